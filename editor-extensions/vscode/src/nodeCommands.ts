// The commands on one node.
import * as vscode from "vscode";

import type { NodeAddress } from "./messages";
import type { Scene, SceneNode } from "./scene";
import type { Scenes } from "./scenes";
import type { Server } from "./server";
import { plain } from "./text";

export class NodeCommands {
  constructor(
    private readonly server: Server,
    private readonly scenes: Scenes,
  ) {}

  /** Each takes the key of a row from a menu, and otherwise acts on the selected node. */
  all(): Record<string, (key?: unknown) => Promise<void>> {
    const on = (act: (scene: Scene, node: SceneNode) => Promise<void>) => async (key?: unknown) => {
      const scene = await this.scenes.current();
      const node = typeof key === "string" ? scene.find(key) : this.scenes.selected;
      if (!node) throw new Error("That node is no longer in the scene.");
      await act(scene, node);
    };
    return {
      addNode: on((scene, node) => this.add(scene, node)),
      renameNode: on((scene, node) => this.rename(scene, node)),
      deleteNode: on((scene, node) => this.scenes.change(scene.addressOf(node), () => ({ kind: "delete" }))),
      moveNode: on((scene, node) => this.move(scene, node)),
      moveNodeUp: on((scene, node) => this.reorder(scene, node, -1)),
      moveNodeDown: on((scene, node) => this.reorder(scene, node, 1)),
      copyNodePath: on(async (_, { path }) => {
        if (path === null) throw new Error("A name on the way to this node is only known while the game runs.");
        await vscode.env.clipboard.writeText(path);
      }),
    };
  }

  async reparent(address: NodeAddress, parentKey: string): Promise<void> {
    const name = this.scenes.scene?.find(address.key)?.name;
    await this.scenes.change(address, (scene) => {
      const parent = scene.find(parentKey);
      if (!parent) throw new Error("That parent is no longer in the scene.");
      return { kind: "move", parent: parent.index };
    });
    this.selectChild(parentKey, (child) => child.name === name);
  }

  private async add(scene: Scene, parent: SceneNode): Promise<void> {
    const { classes } = await this.server.ask<{ classes: string[] }>(
      "childClasses",
      scene.document,
      scene.about(parent),
    );
    const chosen = await vscode.window.showQuickPick(classes, {
      placeHolder: `The class of a new child of ${parent.label}`,
    });
    if (chosen === undefined) return;
    await this.scenes.change(scene.addressOf(parent), () => ({ kind: "add", class: chosen }));
    this.selectChild(parent.key, (child) => child.type === chosen && !scene.find(child.key));
  }

  private async rename(scene: Scene, node: SceneNode): Promise<void> {
    const name = await vscode.window.showInputBox({ title: "Rename Node", value: node.name ?? "" });
    if (name && name !== node.name) await this.scenes.change(scene.addressOf(node), () => ({ kind: "rename", name }));
  }

  private async move(scene: Scene, node: SceneNode): Promise<void> {
    const isOutside = (other: SceneNode) => other !== node && !other.key.startsWith(`${node.key}/`);
    const items = scene.nodes
      .filter((other) => isOutside(other) && other.index !== node.parent)
      .map(({ key, label, path }) => ({
        key,
        label: plain(label),
        description: plain(path?.includes("/") ? path : ""),
      }));
    const chosen = await vscode.window.showQuickPick(items, {
      placeHolder: `The new parent of ${node.label}`,
      matchOnDescription: true,
    });
    if (chosen) await this.reparent(scene.addressOf(node), chosen.key);
  }

  private async reorder(scene: Scene, node: SceneNode, step: number): Promise<void> {
    const parent = scene.parentOf(node);
    const position = (parent?.children.indexOf(node) ?? 0) + step;
    if (!parent?.children[position]) return;
    await this.scenes.change(scene.addressOf(node), () => ({ kind: "reorder", position }));
    this.selectChild(parent.key, (_, index) => index === position);
  }

  private selectChild(parentKey: string, isIt: (child: SceneNode, index: number) => boolean): void {
    this.scenes.select(this.scenes.scene?.find(parentKey)?.children.findLast(isIt) ?? this.scenes.selected);
  }
}
