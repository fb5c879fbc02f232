// Bundles the extension into the given folder, with the licences of the packages that the bundle holds.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

import { build } from "esbuild";

const output = resolve(process.argv[2]);
const common = { absWorkingDir: import.meta.dirname, outdir: join(output, "dist"), bundle: true, minify: true };

await build({
  ...common,
  entryPoints: ["webview/inspector.ts", "webview/colliders.ts", "webview/*.css"],
  target: "es2022",
});
const { metafile } = await build({
  ...common,
  entryPoints: ["src/extension.ts"],
  platform: "node",
  target: "node20",
  external: ["vscode"],
  metafile: true,
});

const packages = new Set(
  Object.keys(metafile.inputs).flatMap((path) => path.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []),
);
const notices = [...packages].sort().map((relative) => {
  const folder = join(import.meta.dirname, relative);
  const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  if (!licence) throw new Error(`${name} is bundled, and has no licence file`);
  return `== ${name} ${version}\n\n${readFileSync(join(folder, licence), "utf8").trim()}\n`;
});
writeFileSync(join(output, "dist", "NOTICES.txt"), notices.join("\n"));
