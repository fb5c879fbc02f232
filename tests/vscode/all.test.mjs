// One VS Code serves every test, since it is slow to start. Each test has files of its own.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { Editor } from "./editor.mjs";
import * as editing from "./editing.mjs";
import * as inspector from "./inspector.mjs";
import { ROOT } from "./launch.mjs";
import * as server from "./server.mjs";
import * as tree from "./tree.mjs";

let editor;
before(async () => (editor = await Editor.start((project) => [server, editing].forEach((it) => it.prepare(project)))));
after(() => editor?.close());

for (const [name, steps] of Object.entries({
  ...server.opening,
  ...editing.tests,
  ...tree.tests,
  ...inspector.tests,
  ...server.tests,
})) {
  test(name, async () => {
    try {
      await steps(editor);
    } catch (error) {
      const folder = join(ROOT, "target/vscode-failures");
      mkdirSync(folder, { recursive: true });
      await editor.page.screenshot({ path: join(folder, `${name.replaceAll(/\W+/g, "-")}.png`) });
      throw error;
    } finally {
      await editor.tidy();
    }
  });
}
