// The Inspector view.
import assert from "node:assert/strict";

import { eventually } from "./launch.mjs";
import { LEVEL } from "./scenes.mjs";

const type = (text) => async (control) => {
  await control.fill(text);
  await control.press("Enter");
};

/** The node, the control, what is done to it, and the text that it replaces with what. */
const EDITS = [
  ["Player", "position y", type("3.5"), "Vec2(1.0, 2.0)", "Vec2(1.0, 3.5)"],
  ["Player", "rotation", type("2"), ', texture="', ', rotation=2.0, texture="'],
  ["Player", "z_index", (it) => it.press("ArrowUp"), ', texture="', ', z_index=1, texture="'],
  ["Player", "flip_h", (it) => it.press("Space"), '.png"', '.png", flip_h=True'],
  ["Player", "filter", (it) => it.selectOption("nearest"), '.png"', '.png", filter="nearest"'],
  ["Player", "colour picker", (it) => it.fill("#ff8000"), '.png"', '.png", colour=(1.0, 0.502, 0.0, 1.0)'],
  ["Player", "texture", type("art/moth.png"), "keeper.png", "moth.png"],
  ["Player", "Reset position", (it) => it.click(), " position=Vec2(1.0, 2.0),", ""],
  ["Rock", "shape radius", type("20.5"), "12.0", "20.5"],
  ["Rock", "gravity_scale slider", (it) => it.fill("2.53"), '"static"', '"static", gravity_scale=2.5'],
  ["Rock", "collision_mask bit 2", (it) => it.click(), ", shape=", ", collision_mask=5, shape="],
];

const control = (inspector, label) => inspector.getByLabel(label, { exact: true });

export const tests = {
  async "each kind of editor makes one edit, which one undo takes back"(editor) {
    const scene = `# fmt: off\n${LEVEL}\nORIGIN = Vec2(0, 0)\n`;
    await editor.openScene("kinds.py", scene);
    for (const [node, label, act, from, to] of EDITS) {
      const inspector = await editor.inspect(node);
      const before = await inspector.locator("main").innerHTML();
      await act(control(inspector, label));
      await editor.expectText(scene.replace(from, to));
      await eventually(async () => assert.notEqual(await inspector.locator("main").innerHTML(), before));
      await editor.press("Control+z");
      await editor.expectText(scene);
      await eventually(async () => assert.equal(await inspector.locator("main").innerHTML(), before));
    }
  },

  async "quick edits from the keyboard all reach a file with a BOM and CRLF"(editor) {
    const saved = (text) => `\ufeff${text.replaceAll("Player", "Héros 😀").replaceAll("\n", "\r\n")}`;
    await editor.openScene("windows.py", saved(LEVEL));
    const inspector = await editor.inspect("Héros 😀");
    await control(inspector, "position x").fill("10");
    await editor.page.keyboard.press("Tab");
    await editor.page.keyboard.type("-0.25\n", { delay: 60 });
    const expected = saved(LEVEL.replace("1.0, 2.0", "10.0, -0.25"));
    await editor.expectText(expected.slice(1));
    await editor.press("Control+s");
    await eventually(() => assert.equal(editor.read("windows.py"), expected));
  },

  async "an asset is chosen from the disk"(editor) {
    const scene = LEVEL.replace("Timer, ", "Texture, Timer, ").replace(
      '"art/keeper.png"',
      'Texture("art/keeper.png", filter="nearest")',
    );
    await editor.openScene("asset.py", `# fmt: off\n${scene}`);
    await control(await editor.inspect("Player"), "Choose a file for texture").click();
    await editor.pick("art");
    await editor.pick("moth.png");
    await editor.expectText(`# fmt: off\n${scene.replace("keeper", "moth")}`);
  },

  async "what cannot be written says why, and changes nothing"(editor) {
    await editor.openScene("refused.py", LEVEL);
    const inspector = await editor.inspect("Clock");
    const duration = inspector.getByRole("group", { name: "duration: Expression" });
    assert.equal(await control(duration, "duration").inputValue(), "3");
    assert(await control(duration, "duration").isDisabled());
    await duration.getByRole("button", { name: "SECONDS" }).click();
    await editor.expectCursorAt("SECONDS))");

    await editor.inspect("Rock");
    for (const [text, reason] of [
      ["heavy", "Type a number"],
      ["-4", "mass"],
    ]) {
      await type(text)(control(inspector, "mass"));
      await inspector.getByRole("alert").getByText(reason).waitFor();
    }
    assert.equal(await editor.text(), LEVEL);
  },
};
