// What the server's own requests give. docs/live.md and docs/refactoring.md describe them.
import type { Range } from "vscode-languageclient";

export interface Refusal {
  reason: string;
}

export interface SceneTree {
  class: string;
  classes: { name: string; range: Range }[];
  project: string;
  version: number;
  linked: boolean;
  nodes: NodeRow[];
}

export interface NodeRow {
  name: string | null;
  type: string | null;
  path: string | null;
  parent: number | null;
  certain: boolean;
  complete: boolean;
  range: Range | null;
  ranges: Range[];
  changes: string[];
}

export type NodeChange =
  | { kind: "add"; class: string }
  | { kind: "delete" }
  | { kind: "move"; parent: number }
  | { kind: "reorder"; position: number }
  | { kind: "rename"; name: string }
  | { kind: "reset"; property: string };

export type Value =
  | null
  | boolean
  | number
  | string
  | Value[]
  | { float: string }
  | { vec: Value[] }
  | { quat: Value[] }
  | { tuple: Value[] }
  | { path: string }
  | { dict: [string, Value][] }
  | { record: [string, [string, Value][]] }
  | { unemittable: Refusal };

export type ValueState =
  "saved" | "default" | "unsaved" | "conflicting" | "kept-expression" | "engine-computed" | "no-source-form";

export interface PropertyRow {
  name: string;
  owner: string;
  type: string;
  state: ValueState;
  limits?: [number, number];
  choices?: Value[];
  labels?: string[];
  default?: Value;
  value?: Value;
  live?: Value;
  reason?: string;
  range?: Range;
}

export interface Picture {
  class: string;
  svg: string;
}
