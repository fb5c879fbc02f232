// The Scene Tree view.
import assert from "node:assert/strict";

import { eventually } from "./launch.mjs";
import { LEVEL, LEVEL_TREE } from "./scenes.mjs";

const ROCK = LEVEL.match(/.*"Rock".*\n/)[0];

export const tests = {
  async "the tree follows the cursor, and a click reveals the source"(editor) {
    await editor.openScene("follow.py", `${LEVEL}\n\nclass Coin(Node2D):\n    pass\n`);
    await editor.cursorTo('"Gun"');
    await editor.expectTree(LEVEL_TREE);
    await editor.expectSelected("Gun");
    await editor.cursorTo("player =");
    await editor.expectSelected("Player");
    await editor.inspect("Clock");
    await editor.expectCursorAt('Timer(name="Clock", duration=SECONDS))');
    await editor.cursorTo("pass");
    await editor.expectTree(["Coin"]);
  },

  async "problems and unknown parts are marked, and a syntax error keeps the last tree"(editor) {
    const doubt = '        if random.random() > 0.5:\n            self.add_child(Node2D(name="Bonus"))\n';
    await editor.openScene(
      "marks.py",
      `import random\n${LEVEL.replace(ROCK, doubt).replace('name="Gun"', 'name="Gun", visibel=True')}`,
    );
    await editor.node("Bonus").getByText("maybe").waitFor();
    await eventually(async () => assert.match(await editor.badge("Gun"), /1/));
    assert.equal(await editor.badge("Clock"), "none");
    await editor.cursorTo("Timer(name");
    await editor.command("type", { text: "((" });
    await editor.page.locator(".pane-body .message", { hasText: "syntax error on line" }).waitFor();
    await editor.expectTree(LEVEL_TREE.with(3, " Bonus"));
  },

  async "nodes are renamed, added, reordered, copied and deleted from the keyboard"(editor) {
    const { page } = editor;
    await editor.openScene("keys.py", LEVEL);
    await editor.inspect("Player");
    await page.keyboard.press("F2");
    const box = page.locator(".quick-input-box input");
    await box.fill("Hero");
    await box.press("Enter");
    const renamed = LEVEL.replaceAll("Player", "Hero");
    await editor.expectText(renamed);
    await editor.expectFocused("Hero");

    await editor.inspect("Gun");
    await page.keyboard.press("Control+c");
    await eventually(async () =>
      assert.equal(await editor.run((vscode) => vscode.env.clipboard.readText()), "Hero/Gun"),
    );
    await page.keyboard.press("Delete");
    await editor.notification("Gun").waitFor();
    assert.equal(await editor.text(), renamed);

    await editor.inspect("Rock");
    await page.keyboard.press("Insert");
    await box.fill("Camera2D");
    await editor.pick("Camera2D");
    await editor.expectTree(["Level", " Hero", "  Gun", " Rock", "  Camera2D", " Clock"]);
    await editor.expectFocused("Camera2D");

    await editor.inspect("Clock");
    await page.keyboard.press("Alt+ArrowUp");
    await editor.expectTree(["Level", " Hero", "  Gun", " Clock", " Rock", "  Camera2D"]);
    await editor.expectFocused("Clock");
    // That moves the outline to Rock, and leaves Clock selected.
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Delete");
    await editor.expectTree(["Level", " Hero", "  Gun", " Clock"]);
  },

  async "a node is reparented by dragging, and from its menu"(editor) {
    await editor.openScene("drag.py", LEVEL);
    await editor.expectTree(LEVEL_TREE);
    await editor.node("Rock").dragTo(editor.node("Player"));
    await editor.expectText(LEVEL.replace(ROCK, ROCK.replace("self", "player")));
    await editor.expectTree(LEVEL_TREE.with(3, "  Rock"));
    await editor.inspect("Gun");
    await editor.palette("Move Node Under…");
    await editor.pick("Level");
    await eventually(async () =>
      assert.match(await editor.text(), /self\.add_child\(Node2D\(name="Gun"\)\)[^]*node_at\("Gun"\)/),
    );
  },

  async "a name that is markup shows as text everywhere"(editor) {
    const { page } = editor;
    const [html, link] = ["<img src=x onerror=alert(1)>", "[a](command:undo) $(bug)"];
    const scene = LEVEL.replace("Rock", html).replace("Clock", link).replace("art/keeper.png", html);
    const dialogs = [];
    page.on("dialog", (dialog) => dialogs.push(dialog.message()));
    await editor.openScene("markup.py", scene);
    await editor.expectTree(LEVEL_TREE.with(3, ` ${html}`).with(4, ` ${link}`));
    await editor.inspect(html);
    await editor.hover(editor.node(html), html);
    await editor.palette("Show Colliders");
    await (await editor.webview("colliders")).locator("svg text", { hasText: html }).waitFor();
    await editor.expectFindings(["missing-file"]);
    // A body's own hover, and then a finding's.
    for (const place of ["PhysicsBody2D(name", "img src"]) {
      await editor.cursorTo(place);
      await editor.hoverAtCursor(editor.page.getByText(html));
      for (const frame of page.frames()) assert.equal(await frame.locator('img[src$="x"]').count(), 0);
    }

    await editor.inspect("Player");
    await editor.palette("Move Node Under…");
    await page.locator(".quick-input-list", { hasText: /\$\u2060?\(bug\)/ }).waitFor();
    await page.keyboard.press("Escape");
    await editor.palette("Rename Node…");
    await page.locator(".quick-input-title", { hasText: "Rename Node" }).waitFor();
    await page.locator(".quick-input-box input").fill(link);
    await page.keyboard.press("Enter");
    const refusal = editor.notification("command:undo");
    await refusal.waitFor();
    assert.equal(await refusal.locator(".notification-list-item-message a").count(), 0);
    assert.deepEqual(dialogs, []);
  },
};
