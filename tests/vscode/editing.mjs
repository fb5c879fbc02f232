// Findings, formatting, renamed files and the live link.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { GLANCE, ROOT, eventually, variable } from "./launch.mjs";
import { LEVEL } from "./scenes.mjs";

const PICTURE = readFileSync(join(ROOT, "fixtures/demo/art/moth.png"));
const UNTIDY = LEVEL.replace("SECONDS = ", "SECONDS   =").replace("Vec2(1.0, 2.0)", "(1,2)");

/** Ruff could miss a settings file that appears while it starts. */
export function prepare(project) {
  mkdirSync(join(project, "saved"));
  writeFileSync(join(project, "saved/ruff.toml"), "line-length = 120\n");
}

export const tests = {
  async "a finding is shown, and its fix is applied"(editor) {
    await editor.open("finding.py", LEVEL.replace("duration", "duratoin"));
    await editor.expectFindings(["unknown-kwarg"]);
    await editor.page.locator(".squiggly-error").waitFor({ state: "attached" });
    await editor.cursorTo("ratoin");
    const fix = editor.page.locator(".action-widget .monaco-list-row.focused", { hasText: "duration" });
    // VS Code drops the request if the findings are refreshed meanwhile.
    await eventually(async () => {
      await editor.press("Control+.");
      await fix.waitFor({ timeout: GLANCE });
    });
    await editor.page.keyboard.press("Enter");
    await editor.expectText(LEVEL);
    await editor.expectFindings([]);
  },

  async "project files are served as they are typed"(editor) {
    await editor.open("nested/simvx.toml", "[display]\nwidth = 960\n");
    await editor.cursorTo("idth");
    await editor.command("type", { text: "w" });
    await eventually(async () => assert.equal((await editor.findings()).length, 1));
  },

  async "stage documents and FreeBodyEngine's files are served too"(editor) {
    editor.write("pond/fbproject.toml", 'name = "Pond"\nassets = "./assets"\n');
    editor.write("pond/assets/frog.png", PICTURE);
    editor.write("pond/assets/plain.fbmat", 'filter = "nearest"\n');
    const stage = '{"scene": {"name": "root", "children": [{"name": "lamp2"}, {"name": "lamp"}]}, "timeline": {}}';
    for (const [name, content, place, code] of [
      ["film/scene.json", stage, '"}]}', "stage-duplicate-path"],
      ["pond/assets/frog.fbspr", 'image = "frog.png"\nmaterial = "plain.fbmat"\n', ".png", "missing-file"],
    ]) {
      await editor.open(name, content);
      await editor.cursorTo(place);
      await editor.command("type", { text: "2" });
      await editor.expectFindings([code]);
    }
  },

  async "an asset's hover shows its picture"(editor) {
    await editor.open("picture.py", LEVEL);
    await editor.cursorTo("keeper.png");
    const pictures = editor.page.locator(".editor-instance .monaco-hover img");
    await eventually(async () => {
      await editor.hoverAtCursor("img");
      assert(await pictures.evaluateAll((all) => all.some((it) => it.naturalWidth > 0)));
    });
  },

  async "a save is formatted by ruff and by scenelens, if editor.formatOnSave is on"(editor) {
    await editor.configure("scenelens.canonical", true);
    const save = async (name, expected) => {
      await editor.open(name, UNTIDY);
      await editor.cursorTo("from");
      await editor.command("type", { text: "# Saved\n" });
      await editor.press("Control+s");
      await eventually(() => assert.equal(editor.read(name), `# Saved\n${expected}`));
    };
    await editor.open("saved/plain.py", "ruff  =  'has started'\n");
    const countEdits = async ({ commands, window }) =>
      (await commands.executeCommand("vscode.executeFormatDocumentProvider", window.activeTextEditor.document.uri, {}))
        .length;
    await eventually(async () => assert(await editor.run(countEdits)));
    await save("saved/off.py", UNTIDY);
    await editor.configure("editor.formatOnSave", true);
    // Only ruff tidies the constant, and only scenelens makes a vector of the tuple.
    await save("saved/on.py", LEVEL);
    // With no default, ruff is still the one formatter, and scenelens does not stand against it.
    await editor.configure("editor.defaultFormatter", undefined, "python");
    await save("saved/no_default.py", LEVEL);
    await editor.configure("editor.formatOnSave");
    await editor.configure("scenelens.canonical");

    await editor.configure("editor.defaultFormatter", "scenelens.scenelens", "python");
    await editor.open("saved/ours.py", UNTIDY);
    await editor.command("editor.action.formatDocument");
    await editor.expectText(UNTIDY.replace("(1,2)", "(1, 2)"));
    await editor.configure("editor.defaultFormatter", "test.ruff", "python");
  },

  async "the emit diff is shown, and then applied"(editor) {
    const [before, after] = [LEVEL.replace("Vec2(1.0, 2.0)", "(1, 2)"), LEVEL];
    await editor.openScene("emit.py", before);
    await editor.palette("Show Emit Diff");
    await editor.page.locator(".monaco-diff-editor .char-insert").first().waitFor({ state: "attached" });
    const emitted = (vscode) =>
      vscode.workspace.textDocuments.find((it) => it.uri.scheme === "scenelens-emit").getText();
    assert.equal(await editor.run(emitted), after);
    assert.equal(await editor.text(), before);
    await editor.palette("Canonicalise Scene");
    await editor.expectText(after);
  },

  async "renaming an asset in the Explorer updates the scene"(editor) {
    editor.write("art/hero.png", PICTURE);
    await editor.openScene("renamed.py", LEVEL.replace("keeper.png", "hero.png"));
    // A row that is still being selected would bring the Scene view back over the Explorer.
    await editor.expectSelected("Level");
    const reveal = (vscode, path) => vscode.commands.executeCommand("revealInExplorer", vscode.Uri.file(path));
    const explorer = editor.page.locator(".explorer-folders-view .monaco-list");
    const timeout = GLANCE;
    // The Explorer drops a rename that has begun if it is redrawn.
    await eventually(async () => {
      await editor.run(reveal, editor.path("art/hero.png"));
      await explorer.locator(".monaco-list-row.focused", { hasText: "hero.png" }).waitFor({ timeout });
      await explorer.press("F2", { timeout });
      await explorer.locator("input").fill("heroine.png", { timeout });
    });
    await editor.page.keyboard.press("Enter");
    await editor.page.getByRole("dialog").getByRole("button", { name: "OK" }).click();
    await editor.expectText(LEVEL.replace("keeper.png", "heroine.png"));
  },

  async "a value changed in the engine is a warning until it is written"(editor) {
    // Without the grandchild, which the engine's own save would lose.
    const scene = LEVEL.replace(/.*"Gun".*\n/, "").replace("/Gun", "");
    await editor.openScene("linked.py", scene);
    const env = { ...process.env, PYTHONPATH: join(ROOT, "editor-extensions/simvx"), PYTHONDONTWRITEBYTECODE: "1" };
    execFileSync(
      join(variable("SCENELENS_ENV"), "bin/python"),
      [join(import.meta.dirname, "game.py"), editor.path("linked.py")],
      { env, cwd: editor.project },
    );
    await editor.expectFindings(["unsaved-value", "unsavable-value"]);
    await editor.status.getByText("2 unsaved").waitFor();
    await eventually(async () => assert.match(await editor.badge("Player"), /●/));
    for (const [node, name, live] of [
      ["Player", "position: Unsaved", "live: (5, 2)"],
      ["Clock", "duration: Expression", "live: 9"],
    ]) {
      await (await editor.inspect(node)).getByRole("group", { name }).getByText(live).waitFor();
    }

    await editor.palette("Write Live Values");
    await editor.expectText(scene.replace("1.0, 2.0", "5.0, 2.0"));
    await editor.status.getByText("1 unsaved").waitFor();
    await editor.palette("Discard Live Values");
    await editor.page.getByRole("dialog").getByRole("button", { name: "Discard" }).click();
    await editor.expectFindings([]);
    await editor.status.getByText("scenelens").waitFor();
  },

  async "the collider preview follows the typing"(editor) {
    await editor.openScene("colliders.py", LEVEL);
    await editor.palette("Show Colliders");
    const preview = await editor.webview("colliders");
    await preview.locator("svg text", { hasText: "Rock" }).waitFor();
    await editor.cursorTo('Rock"');
    await editor.command("type", { text: "Big" });
    await preview.locator("svg text", { hasText: "BigRock" }).waitFor();
  },
};
