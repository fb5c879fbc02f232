// The Inspector view: it gives the page the selected node's properties, and turns the page's changes into edits.
import { relative, sep } from "node:path";

import * as vscode from "vscode";

import type { FromInspector, InspectorRow, ToInspector } from "./messages";
import { loadPage } from "./page";
import type { PropertyRow, Value } from "./protocol";
import { type Scene, type SceneNode, toRange } from "./scene";
import type { Scenes } from "./scenes";
import type { Server } from "./server";
import { reasonOf, warn } from "./text";

export class Inspector implements vscode.WebviewViewProvider {
  private view?: vscode.WebviewView;
  private latest = 0;

  constructor(
    private readonly server: Server,
    private readonly scenes: Scenes,
    private readonly context: vscode.ExtensionContext,
  ) {
    context.subscriptions.push(
      vscode.window.registerWebviewViewProvider("scenelens.inspector", this),
      scenes.onDidChange(() => this.update()),
      scenes.onDidSelect(() => this.update()),
    );
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    view.onDidDispose(() => (this.view = undefined));
    view.webview.onDidReceiveMessage((message: FromInspector | "ready") =>
      message === "ready"
        ? this.update()
        : this.perform(message).catch((error: unknown) => {
            const { node, property } = message;
            if (view.visible && node.key === this.scenes.selected?.key)
              this.post({ kind: "refused", node, property, reason: reasonOf(error) });
            else warn(reasonOf(error));
          }),
    );
    loadPage(view.webview, this.context.extensionUri, "inspector");
  }

  private async update(): Promise<void> {
    if (!this.view?.visible) return;
    const turn = ++this.latest;
    const { scene, selected, fault } = this.scenes;
    if (!scene || !selected) {
      this.post({ kind: "notice", text: "Select a node to see its properties." });
      return;
    }
    // Half-typed text leaves the last good values on show, and the tree says why.
    if (fault) return;
    try {
      const rows = await this.rows(scene, selected);
      const node = scene.addressOf(selected);
      if (turn === this.latest)
        this.post({ kind: "node", node, name: selected.label, type: selected.type ?? "", rows });
    } catch (error) {
      if (turn === this.latest && scene.tree.version === scene.document.version)
        this.post({ kind: "notice", text: reasonOf(error) });
    }
  }

  private async rows(scene: Scene, node: SceneNode): Promise<InspectorRow[]> {
    const { properties } = await this.server.ask<{ properties: PropertyRow[] }>(
      "nodeProperties",
      scene.document,
      scene.about(node),
    );
    const source = ({ state, range }: PropertyRow) =>
      state === "kept-expression" && range ? scene.document.getText(toRange(range)) : undefined;
    return properties.map((row) => ({ ...row, expression: source(row) }));
  }

  private async perform({ node: address, property, action }: FromInspector): Promise<void> {
    const set = (value: Value) => this.scenes.edit(address, "setProperty", () => ({ property, value }));
    if (action.kind === "set") return set(action.value);
    if (action.kind === "reset") return this.scenes.change(address, () => ({ kind: "reset", property }));
    const [scene, node] = await this.scenes.locate(address);
    const row = (await this.rows(scene, node)).find(({ name }) => name === property);
    if (action.kind === "reveal") {
      if (row?.range) await this.scenes.reveal(scene, toRange(row.range), true);
      return;
    }
    const project = vscode.Uri.parse(scene.tree.project);
    const [file] =
      (await vscode.window.showOpenDialog({ defaultUri: project, title: `Choose a file for ${property}` })) ?? [];
    if (file) await set(withPath(row?.value, relative(project.fsPath, file.fsPath).replaceAll(sep, "/")));
  }

  private post(message: ToInspector): void {
    void this.view?.webview.postMessage(message);
  }
}

/** The same kind of value for another file, so that `Texture("a.png", filter="nearest")` keeps its filter. */
function withPath(value: Value | undefined, path: string): Value {
  if (typeof value !== "object" || value === null) return path;
  if ("path" in value) return { path };
  if (!("record" in value)) return path;
  const [name, fields] = value.record;
  const source = fields.find(([field]) => field === "source");
  return source
    ? { record: [name, fields.map((field) => (field === source ? ["source", withPath(source[1], path)] : field))] }
    : path;
}
