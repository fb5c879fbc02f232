// What passes between the extension and the Inspector's page.
import type { PropertyRow, Value } from "./protocol";

/** Finds a node again after the text has changed. */
export interface NodeAddress {
  uri: string;
  class: string;
  key: string;
}

export interface InspectorRow extends PropertyRow {
  /** The source of a kept expression. */
  expression?: string;
}

export type ToInspector =
  | { kind: "notice"; text: string }
  | { kind: "node"; node: NodeAddress; name: string; type: string; rows: InspectorRow[] }
  | { kind: "refused"; node: NodeAddress; property: string; reason: string };

export type PropertyAction =
  { kind: "set"; value: Value } | { kind: "reset" } | { kind: "reveal" } | { kind: "browse" };

export interface FromInspector {
  node: NodeAddress;
  property: string;
  action: PropertyAction;
}
