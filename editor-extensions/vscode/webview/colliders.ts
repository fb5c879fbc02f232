// The collider panel's page. It reports its width, and is sent an SVG document, or nothing if the scene has no bodies.
import { element } from "./dom";

const host = acquireVsCodeApi();
let shown: string | undefined;

window.addEventListener("message", ({ data: svg }: MessageEvent<string>) => {
  if (svg === shown) return;
  shown = svg;
  // It is inline, rather than an image, so that each shape keeps its tooltip.
  document.body.replaceChildren(
    svg
      ? new DOMParser().parseFromString(svg, "image/svg+xml").documentElement
      : element("p", {}, "No scene with physics bodies is open."),
  );
});
const reportWidth = () => host.postMessage(window.innerWidth);
window.addEventListener("resize", reportWidth);
reportWidth();
