// What the tests do to VS Code and read from it. The selectors are its internals, so its version is pinned.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { dirname, join } from "node:path";
import { text as readText } from "node:stream/consumers";

import { GLANCE, PATIENCE, eventually, launch } from "./launch.mjs";

export class Editor {
  static async start(prepare) {
    const editor = Object.assign(new Editor(), await launch(prepare));
    await eventually(() => editor.run(() => true));
    return editor;
  }

  /** Calls `work(vscode, ...args)` in the extension host, where it sees nothing else of this file. */
  async run(work, ...args) {
    const call = request({
      socketPath: this.socket,
      method: "POST",
      agent: false,
      signal: AbortSignal.timeout(PATIENCE),
    });
    const [response] = await once(call.end(JSON.stringify({ source: String(work), args })), "response");
    const { value, error } = JSON.parse(await readText(response));
    if (error) throw new Error(error);
    return value;
  }

  command(name, ...args) {
    return this.run(
      async (vscode, name, args) => void (await vscode.commands.executeCommand(name, ...args)),
      name,
      args,
    );
  }

  /** As a user would, from the command palette. */
  async palette(title) {
    await this.command("workbench.action.quickOpen", `>scenelens: ${title}`);
    await this.pick(`scenelens: ${title}`);
  }

  pick(label) {
    return this.page.locator(".quick-input-list .label-name").getByText(label, { exact: true }).first().click();
  }

  /** In the user's settings. With no value, it is removed. */
  configure(key, value, languageId) {
    return this.run(
      (vscode, { key, value, languageId }) =>
        vscode.workspace
          .getConfiguration(undefined, languageId && { languageId })
          .update(key, value, true, Boolean(languageId)),
      { key, value, languageId },
    );
  }

  path(name) {
    return join(this.project, name);
  }

  read(name) {
    return readFileSync(this.path(name), "utf8");
  }

  write(name, content) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
  }

  async open(name, content) {
    if (content !== undefined) this.write(name, content);
    await this.run(
      async (vscode, path) => void (await vscode.window.showTextDocument(vscode.Uri.file(path), { preview: false })),
      this.path(name),
    );
    this.name = name;
  }

  /** Opens a scene, and waits for the Scene Tree to show it. */
  async openScene(name, content) {
    await this.open(name, content);
    await eventually(() => this.command("scenelens.tree.focus"));
    await this.page.locator(".pane-header .description", { hasText: name }).waitFor({ state: "attached" });
    await this.tree.getByRole("treeitem").first().waitFor();
  }

  /** Of the buffer that was opened last, unless another is named. */
  text(name = this.name) {
    return this.run(async (vscode, path) => (await vscode.workspace.openTextDocument(path)).getText(), this.path(name));
  }

  expectText(expected, name) {
    return eventually(async () => assert.equal(await this.text(name), expected));
  }

  /** Goes there as Ctrl+G does, which the editor counts as the user's move. */
  async cursorTo(needle) {
    const lines = (await this.text()).split(needle)[0].split("\n");
    await this.focus();
    await this.command("_moveTo", {
      position: { lineNumber: lines.length, column: lines.at(-1).length + 1 },
      source: "keyboard",
    });
  }

  /** `rest` is what follows it on its line. */
  expectCursorAt(rest) {
    const read = ({ window: { activeTextEditor: it } }) =>
      it.document.lineAt(it.selection.active).text.slice(it.selection.active.character);
    return eventually(async () => assert.equal(await this.run(read), rest));
  }

  /** A hover closes when what is under it is redrawn, so this asks until it shows the `content` locator. */
  hoverAtCursor(content) {
    return eventually(async () => {
      await this.command("editor.action.showHover", { focus: "noAutoFocus" });
      await this.page.locator(".editor-instance .monaco-hover").locator(content).first().waitFor({ timeout: GLANCE });
    });
  }

  /** Likewise for the tooltip of a row. */
  hover(row, words) {
    return eventually(async () => {
      await this.page.mouse.move(0, 0);
      await row.hover();
      await this.page.locator(".monaco-hover", { hasText: words }).waitFor({ timeout: GLANCE });
    });
  }

  focus() {
    return eventually(async () => {
      await this.open(this.name);
      await this.page.locator(".editor-instance .monaco-editor.focused").waitFor({ timeout: GLANCE });
    });
  }

  async press(keys) {
    await this.focus();
    await this.page.keyboard.press(keys);
  }

  /** The codes of the errors and warnings. */
  findings(name = this.name) {
    return this.run(
      (vscode, path) =>
        vscode.languages
          .getDiagnostics(vscode.Uri.file(path))
          .filter((it) => it.source === "scenelens" && it.severity <= vscode.DiagnosticSeverity.Warning)
          .map(({ code }) => code?.value ?? code),
      this.path(name),
    );
  }

  expectFindings(expected, name) {
    return eventually(async () => assert.deepEqual(await this.findings(name), expected));
  }

  get tree() {
    return this.page.getByRole("tree", { name: "Scene Tree" });
  }

  node(name) {
    return this.tree
      .getByRole("treeitem")
      .filter({ has: this.page.locator(".label-name").getByText(name, { exact: true }) });
  }

  /** Each row's name, after a space for each ancestor. */
  expectTree(expected) {
    const read = (rows) =>
      rows
        .map((row) => [
          Number(row.dataset.index),
          " ".repeat(row.ariaLevel - 1) + row.querySelector(".label-name").textContent,
        ])
        .sort((a, b) => a[0] - b[0])
        .map((row) => row[1]);
    return eventually(async () => assert.deepEqual(await this.tree.getByRole("treeitem").evaluateAll(read), expected));
  }

  /** As the CSS that draws it. */
  badge(name) {
    return this.node(name)
      .locator(".monaco-icon-label")
      .evaluate((it) => it.ownerDocument.defaultView.getComputedStyle(it, "::after").content);
  }

  expectSelected(name) {
    return this.node(name).and(this.page.locator(".selected")).waitFor();
  }

  expectFocused(name) {
    return this.node(name).and(this.page.locator(".selected.focused")).waitFor();
  }

  /** Clicks a node, and gives the Inspector once it shows it. */
  async inspect(name) {
    await this.node(name).locator(".label-name").click();
    const inspector = await this.webview("inspector");
    await inspector.locator("h1", { hasText: name }).waitFor();
    return inspector;
  }

  webview(name) {
    return eventually(async () => {
      for (const frame of this.page.frames()) if (await frame.locator(`body.${name}`).count()) return frame;
      throw new Error(`There is no ${name} page.`);
    });
  }

  get status() {
    return this.page.locator('[id="scenelens.scenelens.status"]');
  }

  notification(words) {
    return this.page.locator(".notifications-toasts .notification-list-item", { hasText: words });
  }

  /** The scenelens servers that this VS Code has started. */
  servers() {
    const listing = execFileSync("ps", ["-o", "pid=,args=", "--sid", String(this.serverProcess)], { encoding: "utf8" });
    return [...listing.matchAll(/^ *(\d+) (.*\/scenelens) server$/gm)].map(([, id, program]) => ({
      id: Number(id),
      program,
    }));
  }

  async tidy() {
    await this.command("workbench.action.closeQuickOpen");
    await this.command("notifications.clearAll");
    await this.run(async (vscode) => {
      await vscode.workspace.saveAll();
      await vscode.commands.executeCommand("workbench.action.closeAllEditors");
    });
    // The next test must not click a row of this one's scene.
    await this.tree.getByRole("treeitem").first().waitFor({ state: "detached" });
  }
}
