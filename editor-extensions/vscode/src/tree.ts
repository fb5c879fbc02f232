// The Scene Tree view. Its elements are the nodes' keys, so typing that changes no row redraws nothing.
import * as vscode from "vscode";

import type { NodeCommands } from "./nodeCommands";
import type { Scene, SceneNode } from "./scene";
import type { Scenes } from "./scenes";
import { counted, reasonOf, warn } from "./text";

const MIME_TYPE = "application/vnd.code.tree.scenelens.tree";
/** A row's address holds its badges, which only a file decoration can draw. */
const BADGE_SCHEME = "scenelens-badge";
/** In a larger scene, only the root starts open. */
const MAX_OPEN_NODES = 100;
const ICONS: [RegExp, string][] = [
  [/Camera/, "device-camera-video"],
  [/Light/, "lightbulb"],
  [/Timer/, "watch"],
  [/Audio/, "unmute"],
  [/Sprite|Texture|TileMap/, "file-media"],
  [/Label|Text/, "symbol-text"],
  [/Collision|Area/, "screen-full"],
  [/Body/, "circle-large-filled"],
  [/Mesh/, "symbol-method"],
  [/Button|Container|Panel|Control|Canvas/, "window"],
];

export class SceneTreeView implements vscode.TreeDataProvider<string>, vscode.TreeDragAndDropController<string> {
  readonly dragMimeTypes = [MIME_TYPE];
  readonly dropMimeTypes = [MIME_TYPE];
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;

  private readonly view: vscode.TreeView<string>;
  private problems = new Map<string, vscode.Diagnostic[]>();
  private drawn = "";
  private revealing = Promise.resolve();

  constructor(
    private readonly scenes: Scenes,
    private readonly commands: NodeCommands,
    subscriptions: vscode.Disposable[],
  ) {
    this.view = vscode.window.createTreeView("scenelens.tree", {
      treeDataProvider: this,
      dragAndDropController: this,
      showCollapseAll: true,
    });
    subscriptions.push(
      this.view,
      vscode.window.registerFileDecorationProvider({ provideFileDecoration: problemBadge }),
      vscode.window.registerFileDecorationProvider({ provideFileDecoration: unsavedBadge }),
      vscode.commands.registerCommand("scenelens.revealNode", (key: string) => this.revealSource(key)),
      vscode.languages.onDidChangeDiagnostics(({ uris }) => {
        if (uris.some((uri) => uri.toString() === scenes.scene?.document.uri.toString())) this.redraw();
      }),
      scenes.onDidChange(() => this.redraw()),
      scenes.onDidSelect(() => this.showSelection()),
      this.view.onDidChangeVisibility(() => this.showSelection()),
    );
  }

  getChildren(key?: string): string[] {
    const { scene } = this.scenes;
    const nodes = key === undefined ? scene?.nodes.slice(0, 1) : scene?.find(key)?.children;
    return nodes?.map((node) => node.key) ?? [];
  }

  getParent(key: string): string | undefined {
    const node = this.scenes.scene?.find(key);
    return node && this.scenes.scene?.parentOf(node)?.key;
  }

  getTreeItem(key: string): vscode.TreeItem {
    const { scene } = this.scenes;
    const node = scene?.find(key);
    if (!scene || !node) return { id: key, label: "" };
    const problems = this.problems.get(key) ?? [];
    // The parts of a prefab would crowd out the nodes of this file.
    const isOpen =
      node.parent === null || (scene.nodes.length <= MAX_OPEN_NODES && node.children.some((it) => it.range));
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    const type = node.type ?? "unknown class";
    const description = [node.name !== type && type, !node.certain && "maybe", !node.complete && "may have more"]
      .filter(Boolean)
      .join(" · ");
    const notes = [
      ...(node.certain ? [] : ["It may be missing, or be there several times."]),
      ...(node.complete ? [] : ["It may have children that are only known while the game runs."]),
      ...problems.map((problem) => problem.message),
      ...node.changes,
    ];
    const badges = new URLSearchParams({
      problems: String(problems.length),
      error: String(problems.some((problem) => problem.severity === vscode.DiagnosticSeverity.Error)),
      unsaved: String(node.changes.length),
    });
    const tooltip = [`${node.label} (${type})`, ...notes].join("\n");
    return {
      id: key,
      label: node.label,
      description,
      tooltip,
      accessibilityInformation: { label: tooltip },
      iconPath: iconOf(node),
      resourceUri: vscode.Uri.from({ scheme: BADGE_SCHEME, path: `/${badges.toString()}` }),
      collapsibleState: node.children.length === 0 ? None : isOpen ? Expanded : Collapsed,
      contextValue: node.parent === null ? "root" : "child",
      command: { command: "scenelens.revealNode", title: "Reveal Source", arguments: [key] },
    };
  }

  handleDrag(keys: readonly string[], transfer: vscode.DataTransfer): void {
    transfer.set(MIME_TYPE, new vscode.DataTransferItem(keys));
  }

  async handleDrop(target: string | undefined, transfer: vscode.DataTransfer): Promise<void> {
    const { scene } = this.scenes;
    const node = scene?.find((transfer.get(MIME_TYPE)?.value as string[] | undefined)?.[0]);
    const parent = target ?? scene?.nodes[0]?.key;
    if (!scene || !node || parent === undefined || parent === node.key) return;
    await this.commands.reparent(scene.addressOf(node), parent).catch((error: unknown) => warn(reasonOf(error)));
  }

  /** For a key press. The arrow keys move the focus but not the selection, and VS Code tells us only of the selection. */
  async onFocusedRow(act: (key?: string) => Promise<void>): Promise<void> {
    await vscode.commands.executeCommand("list.selectAndPreserveFocus");
    const [key] = this.view.selection;
    await act(key);
    // The next key press is for the node that this one added or renamed.
    if (this.scenes.selected?.key !== key) this.showSelection(true);
  }

  private async revealSource(key: string): Promise<void> {
    const { scene } = this.scenes;
    const node = scene?.find(key);
    // A row of the last scene can be clicked until the next is drawn.
    if (!scene || !node) return;
    const range = scene.sourceOf(node);
    this.scenes.select(node);
    if (range) await this.scenes.reveal(scene, range, false);
  }

  private redraw(): void {
    const { scene, fault } = this.scenes;
    // An older tree's ranges do not fit the findings.
    if (scene && scene.tree.version === scene.document.version) this.problems = problemsByNode(scene);
    this.view.message = scene && fault;
    this.view.description = scene && vscode.workspace.asRelativePath(scene.document.uri);
    this.view.badge = scene?.unsaved
      ? { value: scene.unsaved, tooltip: counted(scene.unsaved, "unsaved live change") }
      : undefined;
    const rows = scene?.nodes.map((node) => {
      const problems = this.problems.get(node.key)?.map(({ message, severity }) => [message, severity]);
      return [node.key, node.name, node.type, node.certain, node.complete, node.changes, problems];
    });
    const drawn = JSON.stringify(rows ?? []);
    if (drawn !== this.drawn) this.changed.fire(undefined);
    this.drawn = drawn;
    this.showSelection();
  }

  /** These take turns, or a slow one could undo a later click. */
  private showSelection(focus = false): void {
    const reveal = async () => {
      const key = this.scenes.selected?.key;
      // To reveal a row of a hidden view would open it.
      if (key === undefined || !this.view.visible) return;
      if (focus || this.view.selection[0] !== key) await this.view.reveal(key, { focus });
    };
    // It fails if the row has gone meanwhile, and the redraw that took it brings another turn.
    this.revealing = this.revealing.then(reveal).catch(() => undefined);
  }
}

/** Live changes have a badge of their own. */
const LIVE_CODES: unknown[] = ["unsaved-value", "unsaved-node", "conflicting-value", "unsavable-value"];

function problemsByNode(scene: Scene): Map<string, vscode.Diagnostic[]> {
  const problems = new Map<string, vscode.Diagnostic[]>();
  for (const problem of vscode.languages.getDiagnostics(scene.document.uri)) {
    const { source, severity, code, range } = problem;
    if (source !== "scenelens" || severity > vscode.DiagnosticSeverity.Warning) continue;
    if (LIVE_CODES.includes(typeof code === "object" ? code.value : code)) continue;
    const node =
      scene.nodeAt(range.start) ?? (scene.classAt(range.start) === scene.tree.class ? scene.nodes[0] : undefined);
    if (node) problems.set(node.key, [...(problems.get(node.key) ?? []), problem]);
  }
  return problems;
}

function iconOf({ name, type, certain, parent }: SceneNode): vscode.ThemeIcon {
  if (name === null || type === null || !certain) return new vscode.ThemeIcon("question");
  const icon = parent === null ? "layers" : ICONS.find(([pattern]) => pattern.test(type))?.[1];
  return new vscode.ThemeIcon(icon ?? "circle-large-outline", new vscode.ThemeColor("icon.foreground"));
}

function badgesOf(uri: vscode.Uri): URLSearchParams {
  return new URLSearchParams(uri.scheme === BADGE_SCHEME ? uri.path.slice(1) : "");
}

function problemBadge(uri: vscode.Uri): vscode.FileDecoration | undefined {
  const badges = badgesOf(uri);
  const count = Number(badges.get("problems"));
  const colour = new vscode.ThemeColor(
    badges.get("error") === "true" ? "list.errorForeground" : "list.warningForeground",
  );
  return count
    ? new vscode.FileDecoration(count > 9 ? "9+" : String(count), counted(count, "problem"), colour)
    : undefined;
}

function unsavedBadge(uri: vscode.Uri): vscode.FileDecoration | undefined {
  const count = Number(badgesOf(uri).get("unsaved"));
  const colour = new vscode.ThemeColor("list.warningForeground");
  return count ? new vscode.FileDecoration("●", counted(count, "unsaved live change"), colour) : undefined;
}
