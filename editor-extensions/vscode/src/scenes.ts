// Which scene and node the views show: those at the cursor of the last Python editor.
import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError, type WorkspaceEdit } from "vscode-languageclient";

import type { NodeAddress } from "./messages";
import type { NodeChange, SceneTree } from "./protocol";
import { Scene, type SceneNode } from "./scene";
import { PYTHON, type Server, openDocument } from "./server";
import { reasonOf } from "./text";

/** The tree of a large scene is too much to send at each keystroke. */
const PAUSE_MILLISECONDS = 100;

export class Scenes {
  /** While the file cannot be read as a scene, this is its last good tree, and `fault` says why. */
  scene?: Scene;
  fault?: string;
  selected?: SceneNode;

  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly selectionChanged = new vscode.EventEmitter<void>();
  readonly onDidSelect = this.selectionChanged.event;

  private document?: vscode.TextDocument;
  private className?: string;
  /** Where the user put the cursor, until there is a tree of that text to look it up in. */
  private cursor?: vscode.Position;
  private timer?: NodeJS.Timeout;
  private reading = Promise.resolve();
  private lastTurn = Promise.resolve();

  constructor(
    private readonly server: Server,
    subscriptions: vscode.Disposable[],
  ) {
    subscriptions.push(
      server.onDidChange(() => this.refreshSoon()),
      vscode.window.onDidChangeActiveTextEditor((editor) => this.follow(editor)),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
        // An edit from a view shifts the cursor too, and that is no choice of another node.
        if (kind !== undefined && textEditor === vscode.window.activeTextEditor) this.follow(textEditor);
      }),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document !== this.document || contentChanges.length === 0) return;
        clearTimeout(this.timer);
        this.timer = undefined;
        this.refreshSoon();
      }),
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
        if (closed.length > 0 && this.document && !hasTab(this.document)) this.show(undefined);
      }),
      { dispose: () => clearTimeout(this.timer) },
    );
    this.follow(vscode.window.activeTextEditor);
  }

  select(node?: SceneNode): void {
    this.cursor = undefined;
    if (node === this.selected) return;
    this.selected = node;
    this.selectionChanged.fire();
  }

  /** Shows a range of the scene's file. The selected node stays, though its call may serve others too. */
  reveal({ document }: Scene, range: vscode.Range, takesFocus: boolean): Promise<void> {
    const { version } = document;
    return this.inTurn(async () => {
      const viewColumn = vscode.window.visibleTextEditors.find((it) => it.document === document)?.viewColumn;
      const editor = await vscode.window.showTextDocument(document, { viewColumn, preserveFocus: !takesFocus });
      if (document.version !== version) return;
      editor.selection = new vscode.Selection(range.start, range.start);
      editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    });
  }

  /** The scene at the cursor, as its text is now. */
  async current(): Promise<Scene> {
    await this.refresh();
    if (!this.scene || this.fault) throw new Error(this.fault ?? "Open a Python file that defines a node class first.");
    return this.scene;
  }

  /** The node in the text as it is now. */
  async locate(address: NodeAddress): Promise<[Scene, SceneNode]> {
    const document = openDocument(address.uri);
    const scene = document && (await this.read(document, address.class));
    const node = scene?.find(address.key);
    if (!scene || !node) throw new Error("That node is no longer in the scene.");
    return [scene, node];
  }

  edit(address: NodeAddress, method: string, params: (scene: Scene, node: SceneNode) => object): Promise<void> {
    return this.inTurn(async () => {
      const [scene, node] = await this.locate(address);
      const request = { ...scene.about(node), ...params(scene, node) };
      await this.server.apply((await this.server.ask<{ edit: WorkspaceEdit }>(method, scene.document, request)).edit);
      await this.refresh();
    });
  }

  change(address: NodeAddress, change: (scene: Scene, node: SceneNode) => NodeChange): Promise<void> {
    return this.edit(address, "editNode", (scene, node) => ({ change: change(scene, node) }));
  }

  /** Edits and moves of the cursor take turns, so that each is made for the text that the last one left. */
  private inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.lastTurn.then(work);
    this.lastTurn = done.catch(() => undefined);
    return done;
  }

  private follow(editor?: vscode.TextEditor): void {
    if (!editor || !vscode.languages.match(PYTHON, editor.document)) return;
    if (editor.document !== this.document) this.show(editor.document);
    else if (this.selected && this.scene?.sourceOf(this.selected)?.start.isEqual(editor.selection.active)) return;
    this.cursor = editor.selection.active;
    if (this.scene?.document === editor.document && this.scene.tree.version === editor.document.version) {
      this.settleCursor(this.scene);
    }
  }

  private show(document?: vscode.TextDocument): void {
    [this.document, this.className, this.cursor] = [document, undefined, undefined];
    void this.refresh();
  }

  private settleCursor(scene: Scene): void {
    if (!this.cursor) return;
    const node = scene.nodeAt(this.cursor);
    const className = scene.classAt(this.cursor) ?? scene.tree.class;
    if (className !== scene.tree.class) {
      this.className = className;
      void this.refresh();
    } else {
      this.select(node ?? this.selected);
    }
  }

  private refreshSoon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      void this.refresh();
    }, PAUSE_MILLISECONDS);
  }

  private refresh(): Promise<void> {
    return (this.reading = this.reading.then(() => this.update()));
  }

  private async update(): Promise<void> {
    const { document, className, scene: old, selected } = this;
    let scene: Scene | undefined;
    let fault: string | undefined;
    try {
      // The class may have been renamed or deleted.
      scene =
        document &&
        (await this.read(document, className).catch((error: unknown) => {
          if (className === undefined) throw error;
          return this.read(document);
        }));
    } catch (error) {
      // The edit that overtook the request brings another.
      if (error instanceof ResponseError && error.code === LSPErrorCodes.ContentModified) return;
      fault = reasonOf(error);
      scene = old?.document === document && !this.server.hasFailed ? old : undefined;
    }
    if (document !== this.document) return;
    [this.scene, this.fault] = [scene, fault];
    const isSameScene = scene?.nodes[0]?.key === old?.nodes[0]?.key;
    // A renamed node keeps its place.
    const successor =
      isSameScene && selected ? scene?.nodes[Math.min(selected.index, scene.nodes.length - 1)] : undefined;
    this.selected = scene?.find(this.selected?.key) ?? successor ?? scene?.nodes[0];
    this.changed.fire();
    if (scene && scene.tree.version === document?.version) this.settleCursor(scene);
  }

  private async read(document: vscode.TextDocument, className?: string): Promise<Scene> {
    return new Scene(document, await this.server.ask<SceneTree>("sceneTree", document, { class: className }));
  }
}

function hasTab(document: vscode.TextDocument): boolean {
  const shows = ({ input }: vscode.Tab) =>
    (input instanceof vscode.TabInputText
      ? input.uri
      : input instanceof vscode.TabInputTextDiff
        ? input.modified
        : ""
    ).toString() === document.uri.toString();
  return vscode.window.tabGroups.all.some((group) => group.tabs.some(shows));
}
