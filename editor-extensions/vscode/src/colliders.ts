// The panel with the server's picture of the scene's colliders.
import * as vscode from "vscode";

import { loadPage } from "./page";
import type { Picture } from "./protocol";
import type { Scenes } from "./scenes";
import type { Server } from "./server";

export class Colliders {
  private panel?: vscode.WebviewPanel;
  private width?: number;
  private latest = 0;

  constructor(
    private readonly server: Server,
    private readonly scenes: Scenes,
    private readonly context: vscode.ExtensionContext,
  ) {
    context.subscriptions.push(scenes.onDidChange(() => this.update()));
  }

  show(): void {
    if (this.panel) {
      this.panel.reveal(undefined, true);
      return;
    }
    this.panel = vscode.window.createWebviewPanel("scenelens.colliders", "Colliders", {
      viewColumn: vscode.ViewColumn.Beside,
      preserveFocus: true,
    });
    this.panel.onDidDispose(() => (this.panel = undefined));
    this.panel.webview.onDidReceiveMessage((width: number) => {
      this.width = width;
      void this.update();
    });
    loadPage(this.panel.webview, this.context.extensionUri, "colliders");
  }

  private async update(): Promise<void> {
    const { panel, width } = this;
    const { scene, fault } = this.scenes;
    // Half-typed text leaves the last good picture on show.
    if (!panel?.visible || (scene && fault)) return;
    const turn = ++this.latest;
    const pictures = scene
      ? await this.server.ask<Picture[]>("physics", scene.document, { width }).catch(() => undefined)
      : [];
    if (!pictures || panel !== this.panel || turn !== this.latest) return;
    panel.title = scene ? `Colliders: ${scene.tree.class}` : "Colliders";
    await panel.webview.postMessage(pictures.find((picture) => picture.class === scene?.tree.class)?.svg ?? "");
  }
}
