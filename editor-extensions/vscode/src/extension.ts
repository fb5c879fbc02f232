import * as vscode from "vscode";

import { Colliders } from "./colliders";
import { offerFormatter } from "./formatting";
import { Inspector } from "./inspector";
import { NodeCommands } from "./nodeCommands";
import { sceneCommands } from "./sceneCommands";
import { Scenes } from "./scenes";
import { SERVED, Server } from "./server";
import { setContext, showStatus } from "./status";
import { reasonOf, warn } from "./text";
import { SceneTreeView } from "./tree";

/** What the key bindings pass to a command on a node. */
const FOCUSED_ROW = "focused";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const { subscriptions } = context;
  const server = (running = new Server(context));
  startWhenNeeded(server, subscriptions);
  const scenes = new Scenes(server, subscriptions);
  const nodeCommands = new NodeCommands(server, scenes);
  const colliders = new Colliders(server, scenes, context);
  const tree = new SceneTreeView(scenes, nodeCommands, subscriptions);
  new Inspector(server, scenes, context);
  subscriptions.push(showStatus(server, scenes), offerFormatter(server, context.extension.id));

  const commands: Record<string, (argument?: unknown) => void | Promise<void>> = {
    ...sceneCommands(server, scenes, subscriptions),
    showColliders: () => colliders.show(),
    restart: () => server.restart(),
    showLog: () => server.log.show(),
  };
  for (const [name, command] of Object.entries(nodeCommands.all())) {
    commands[name] = (argument) => (argument === FOCUSED_ROW ? tree.onFocusedRow(command) : command(argument));
  }
  for (const [name, command] of Object.entries(commands)) {
    const run = async (argument?: unknown) => {
      try {
        await command(argument);
      } catch (error) {
        warn(reasonOf(error));
      }
    };
    subscriptions.push(vscode.commands.registerCommand(`scenelens.${name}`, run));
  }
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** Any JSON or Markdown file activates the extension, since VS Code cannot do so by a file's name. */
function startWhenNeeded(server: Server, subscriptions: vscode.Disposable[]): void {
  const consider = (document: vscode.TextDocument) => {
    if (vscode.languages.match(SERVED, document)) server.start();
  };
  subscriptions.push(vscode.workspace.onDidOpenTextDocument(consider));
  vscode.workspace.textDocuments.forEach(consider);
  void vscode.workspace.findFiles("**/{simvx,fbproject,an,scenelens}.toml", "**/node_modules", 16).then((markers) => {
    if (markers.length > 0) server.start();
    if (markers.some(({ path }) => path.endsWith("/simvx.toml"))) setContext("hasScenes", true);
  });
}
