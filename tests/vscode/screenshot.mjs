// Takes the picture of the demo game that the README shows.
import { join } from "node:path";

import { Editor } from "./editor.mjs";
import { ROOT } from "./launch.mjs";

const SETTINGS = {
  "editor.fontSize": 13,
  "editor.lightbulb.enabled": "off",
  "editor.occurrencesHighlight": "off",
  "editor.wordWrap": "on",
  "editor.wrappingIndent": "indent",
  "workbench.colorTheme": "Dark Modern",
};

const editor = await Editor.start();
try {
  const { page } = editor;
  for (const [key, value] of Object.entries(SETTINGS)) await editor.configure(key, value);
  await page.setViewportSize({ width: 1360, height: 760 });
  await editor.openScene("main.py");
  await editor.palette("Show Colliders");
  await editor.command("vscode.setEditorLayout", { groups: [{ size: 0.62 }, { size: 0.38 }] });
  await editor.command("workbench.actions.view.problems");
  await page.locator(".markers-panel .monaco-list-row", { hasText: "hud.py" }).waitFor();
  await editor.cursorTo("Keeper(position");
  await editor.command("revealLine", { lineNumber: 11, at: "top" });
  await (await editor.webview("inspector")).locator("h1", { hasText: "Keeper" }).waitFor();
  await (await editor.webview("colliders")).locator("svg text", { hasText: "Oak" }).waitFor();
  await page.mouse.move(0, 0);
  // Colours and hints arrive in their own time.
  await page.waitForTimeout(3000);
  const { y, height } = await page.locator(".part.sidebar").boundingBox();
  const clip = { x: 0, y, width: page.viewportSize().width, height };
  await page.screenshot({ path: join(ROOT, "docs/images/vscode.png"), clip });
} finally {
  await editor.close();
}
