// One answer of `scenelens/sceneTree`, as a tree.
import { type Position, Range, type TextDocument } from "vscode";
import type * as lsp from "vscode-languageclient";

import type { NodeAddress } from "./messages";
import type { NodeRow, SceneTree } from "./protocol";

export interface SceneNode extends NodeRow {
  index: number;
  /** Stays the same through edits that neither rename nor move the node. */
  key: string;
  label: string;
  children: SceneNode[];
}

export class Scene {
  readonly nodes: SceneNode[] = [];
  private readonly byKey = new Map<string, SceneNode>();
  /** The places on each line that are about a node. */
  private readonly byLine = new Map<number, { range: Range; node: SceneNode }[]>();

  constructor(
    readonly document: TextDocument,
    readonly tree: SceneTree,
  ) {
    const namesakes = new Map<string, number>();
    for (const [index, row] of tree.nodes.entries()) {
      const parent = this.parentOf(row);
      const stem = `${parent?.key ?? `${document.uri.toString()}#${tree.class}`}/${JSON.stringify(parent ? row.name : "")}`;
      const count = namesakes.get(stem) ?? 0;
      namesakes.set(stem, count + 1);
      const node = { ...row, index, key: `${stem}${count}`, label: labelOf(row.name), children: [] };
      parent?.children.push(node);
      this.nodes.push(node);
      this.byKey.set(node.key, node);
      for (const range of [row.range ?? [], row.ranges].flat()) this.place(toRange(range), node);
    }
  }

  get unsaved(): number {
    return this.nodes.reduce((sum, node) => sum + node.changes.length, 0);
  }

  find(key?: string): SceneNode | undefined {
    return key === undefined ? undefined : this.byKey.get(key);
  }

  parentOf({ parent }: NodeRow): SceneNode | undefined {
    return parent === null ? undefined : this.nodes[parent];
  }

  /** The node whose code is innermost at a position, or else the first on its line. */
  nodeAt(position: Position): SceneNode | undefined {
    const places = this.byLine.get(position.line) ?? [];
    let best: (typeof places)[number] | undefined;
    for (const place of places.filter(({ range }) => range.contains(position))) {
      if (!best || (best.range.contains(place.range) && !best.range.isEqual(place.range))) best = place;
    }
    return (best ?? places[0])?.node;
  }

  classAt(position: Position): string | undefined {
    return this.tree.classes.find(({ range }) => toRange(range).contains(position))?.name;
  }

  /** For a node that another file builds, it is that of its nearest ancestor in this one. */
  sourceOf(node: SceneNode): Range | undefined {
    const parent = this.parentOf(node);
    return node.range ? toRange(node.range) : parent && this.sourceOf(parent);
  }

  addressOf(node: SceneNode): NodeAddress {
    return { uri: this.document.uri.toString(), class: this.tree.class, key: node.key };
  }

  /** What a request about a node takes. */
  about(node: SceneNode): object {
    return { class: this.tree.class, version: this.tree.version, node: node.index };
  }

  private place(range: Range, node: SceneNode): void {
    for (let line = range.start.line; line <= range.end.line; line++) {
      const places = this.byLine.get(line) ?? [];
      places.push({ range, node });
      this.byLine.set(line, places);
    }
  }
}

export function toRange({ start, end }: lsp.Range): Range {
  return new Range(start.line, start.character, end.line, end.character);
}

function labelOf(name: string | null): string {
  if (name === null) return "(unknown name)";
  return /^\s*$|\p{Cc}/u.test(name) ? JSON.stringify(name) : name;
}
