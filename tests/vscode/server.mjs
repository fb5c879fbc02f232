// Finding, starting and restarting the server.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { eventually, variable } from "./launch.mjs";
import { LEVEL, LEVEL_TREE } from "./scenes.mjs";

/** The workspace names a server of its own, which leaves a mark when it is run. */
export function prepare(project) {
  mkdirSync(join(project, ".vscode"), { recursive: true });
  const own = join(project, ".vscode/own");
  writeFileSync(join(project, ".vscode/settings.json"), JSON.stringify({ "scenelens.path": own }));
  const script = `#!/bin/sh\ntouch "$0.ran"\nexec '${variable("SCENELENS")}' "$@"\n`;
  writeFileSync(own, script, { mode: 0o755 });
}

function expectServer(editor, isRight) {
  return eventually(() => {
    const servers = editor.servers();
    assert(servers.length === 1 && isRight(servers[0]), JSON.stringify(servers));
    return servers[0];
  });
}

const bundled = (editor) => expectServer(editor, ({ program }) => program.startsWith(editor.extensions));

/** These need the workspace as it is first opened. */
export const opening = {
  async "a project is checked by the bundled server with no file open"(editor) {
    await eventually(async () => assert((await editor.findings("main.py")).includes("unknown-kwarg")));
    await bundled(editor);
  },

  async "a program in the workspace is run only once it is trusted"(editor) {
    assert.equal(await editor.run((vscode) => vscode.workspace.isTrusted), false);
    await editor.configure("scenelens.path", ".vscode/own");
    await editor.command("scenelens.restart");
    await bundled(editor);
    assert(!existsSync(editor.path(".vscode/own.ran")));
    await editor.configure("scenelens.path");

    await editor.command("workbench.trust.manage");
    await editor.page
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
    await eventually(() => assert(existsSync(editor.path(".vscode/own.ran"))));
    await editor.run((vscode) => vscode.workspace.getConfiguration().update("scenelens.path", undefined));
    await bundled(editor);
  },
};

export const tests = {
  async "a crashed server restarts with the unsaved text"(editor) {
    await editor.openScene("crash.py", LEVEL);
    await editor.cursorTo('name="Clock"');
    await editor.command("type", { text: "one_shott=True, " });
    await editor.expectFindings(["unknown-kwarg"]);
    const crashed = await bundled(editor);
    process.kill(crashed.id, "SIGKILL");
    await expectServer(editor, ({ id }) => id !== crashed.id);

    await editor.cursorTo('name="Gun"');
    await editor.command("type", { text: "visibel=True, " });
    await editor.expectFindings(["unknown-kwarg", "unknown-kwarg"]);
    await editor.cursorTo('Rock"');
    await editor.command("type", { text: "Big" });
    await editor.expectTree(LEVEL_TREE.with(3, " BigRock"));
    assert.equal(editor.read("crash.py"), LEVEL);
  },

  async "the selected Python environment reaches the server"(editor) {
    await editor.open("environment.py", LEVEL);
    const line = LEVEL.split("\n").findIndex((it) => it.includes("duration="));
    const definitions = () =>
      editor.run(
        async (vscode, line, column) => {
          const { uri } = vscode.window.activeTextEditor.document;
          const found = await vscode.commands.executeCommand(
            "vscode.executeDefinitionProvider",
            uri,
            new vscode.Position(line, column),
          );
          return found.map((it) => (it.targetUri ?? it.uri).path);
        },
        line,
        LEVEL.split("\n")[line].indexOf("duration="),
      );
    assert.deepEqual(await definitions(), []);
    const select = (folder) =>
      editor.run((vscode, folder) => vscode.extensions.getExtension("ms-python.python").exports.select(folder), folder);
    await select(variable("SCENELENS_ENV"));
    await eventually(async () => assert.match((await definitions()).join(), /site-packages\/simvx\/core\//));
  },

  async "with no server it says what to do, and then finds one on PATH"(editor) {
    const { program } = await bundled(editor);
    const [hidden, onPath] = [`${program}.hidden`, editor.path(".vscode/scenelens")];
    // Extensions get the PATH of a login shell, whatever VS Code was started with.
    await editor.run((_, folder) => (process.env.PATH = folder), dirname(onPath));
    renameSync(program, hidden);
    await editor.palette("Restart Server");
    const message = editor.notification("put scenelens on PATH");
    await message.waitFor();
    renameSync(hidden, onPath);
    await message.getByRole("button", { name: "Try Again" }).click();
    await expectServer(editor, ({ program }) => program === onPath);
    renameSync(onPath, program);

    await editor.configure("scenelens.path", editor.path("missing"));
    await editor.notification("which is not a program").waitFor();
    await editor.configure("scenelens.path");
    await bundled(editor);
    await editor.palette("Show Log");
    await editor.page.locator(".panel .view-line", { hasText: "Starting" }).first().waitFor();
    await editor.command("workbench.action.closePanel");
  },
};
