// The Inspector's page.
import type { FromInspector, ToInspector } from "../src/messages";
import { element } from "./dom";
import { Row } from "./row";

const host = acquireVsCodeApi();
const filter = element("input", {
  type: "text",
  placeholder: "Filter properties",
  ariaLabel: "Filter properties",
  oninput: applyFilter,
});
const heading = element("h1");
const header = element("header", {}, heading, filter);
const main = element("main");
const rows = new Map<string, Row>();
let shown = { key: "", layout: "" };

document.body.append(header, main);
window.addEventListener("message", ({ data }: MessageEvent<ToInspector>) => {
  if (data.kind === "node") showNode(data);
  else if (data.kind === "notice") showNotice(data.text);
  else if (data.node.key === shown.key) rows.get(data.property)?.refuse(data.reason);
});
showNotice("");
host.postMessage("ready");

function showNotice(text: string): void {
  shown = { key: "", layout: "" };
  header.hidden = true;
  main.replaceChildren(element("p", {}, text));
}

function showNode({ node, name, type, rows: properties }: ToInspector & { kind: "node" }): void {
  header.hidden = false;
  heading.replaceChildren(name, element("span", {}, type === name ? "" : type));
  const layout = JSON.stringify(properties.map((property) => [property.owner, property.name]));
  if (node.key === shown.key && layout === shown.layout) {
    properties.forEach((property) => rows.get(property.name)?.update(property));
    return;
  }
  shown = { key: node.key, layout };
  rows.clear();
  const sections = new Map<string, HTMLElement>();
  for (const property of properties) {
    const row = new Row(property, (action) =>
      host.postMessage({ node, property: property.name, action } satisfies FromInspector),
    );
    const section = sections.get(property.owner) ?? element("section", {}, element("h2", {}, property.owner));
    section.append(row.element);
    sections.set(property.owner, section);
    rows.set(property.name, row);
  }
  // What is particular to the node's class comes first.
  main.replaceChildren(...[...sections.values()].reverse());
  applyFilter();
}

function applyFilter(): void {
  const wanted = filter.value.trim().toLowerCase().replaceAll(" ", "_");
  rows.forEach((row, name) => (row.element.hidden = !name.toLowerCase().includes(wanted)));
}
