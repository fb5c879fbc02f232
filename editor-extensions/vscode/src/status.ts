// The status item, and the context keys that menus and views depend on.
import * as vscode from "vscode";

import type { Scenes } from "./scenes";
import type { Server } from "./server";
import { counted } from "./text";

export function showStatus(server: Server, scenes: Scenes): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "scenelens";
  item.command = { command: "workbench.action.quickOpen", title: "Show Commands", arguments: [">scenelens: "] };
  const update = () => {
    const { scene } = scenes;
    const unsaved = scene?.unsaved ?? 0;
    if (server.hasFailed) {
      item.text = "$(error) scenelens";
      item.tooltip = "The server is not running.";
    } else if (scene?.tree.linked) {
      item.text = `$(layers) ${unsaved} unsaved`;
      item.tooltip = `The live scene has ${counted(unsaved, "change")} that this file lacks.`;
    } else {
      item.text = "$(layers) scenelens";
      item.tooltip = "No live scene is linked to this file.";
    }
    item.backgroundColor = unsaved ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    if (scene || server.hasFailed) item.show();
    else item.hide();
    setContext("stopped", server.hasFailed);
    setContext("hasScene", scene !== undefined);
    setContext("hasUnsaved", unsaved > 0);
    if (scene) setContext("hasScenes", true);
  };
  return vscode.Disposable.from(item, scenes.onDidChange(update));
}

const keys = new Map<string, boolean>();

export function setContext(key: string, value: boolean): void {
  if (keys.get(key) !== value) void vscode.commands.executeCommand("setContext", `scenelens.${key}`, value);
  keys.set(key, value);
}
