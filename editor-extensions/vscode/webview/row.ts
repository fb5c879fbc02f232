// One property of the Inspector: its name, editor and state.
import type { InspectorRow, PropertyAction } from "../src/messages";
import type { Value, ValueState } from "../src/protocol";
import { element } from "./dom";
import { editorFor } from "./editors";
import { shown } from "./values";

const STATES: Record<ValueState, string> = {
  default: "Default",
  saved: "Set in the file",
  unsaved: "Unsaved",
  conflicting: "Conflict",
  "kept-expression": "Expression",
  "engine-computed": "Computed by the engine",
  "no-source-form": "Cannot be saved",
};

export class Row {
  private readonly label = element("span", { className: "name", onclick: () => this.send({ kind: "reveal" }) });
  private readonly expression = element("button", {
    className: "expression",
    title: "Go to the expression",
    onclick: () => this.send({ kind: "reveal" }),
  });
  private readonly editor = element("fieldset", { className: "editor" });
  private readonly reset = element("button", { className: "reset", onclick: () => this.send({ kind: "reset" }) }, "↺");
  private readonly state = element("b");
  private readonly live = element("code");
  private readonly reason = element("div");
  private readonly note = element("div", { className: "note" }, this.state, this.expression, this.live, this.reason);
  private readonly refusal = element("div", { className: "refusal", role: "alert" });
  readonly element = element("div", { role: "group" }, this.label, this.editor, this.reset, this.note, this.refusal);
  private drawn = "";
  private isTyping = false;
  private isStale = false;

  constructor(
    private data: InspectorRow,
    private readonly post: (action: PropertyAction) => void,
  ) {
    this.editor.addEventListener("input", () => (this.isTyping = true));
    this.editor.addEventListener("focusout", () => {
      this.isTyping = false;
      // By then the focus has reached its next control.
      setTimeout(() => {
        if (this.isStale) this.draw();
      });
    });
    this.update(data);
  }

  update(data: InspectorRow): void {
    this.data = data;
    const { name, state, value, live, reason, expression } = data;
    Object.assign(this.element, { className: `row ${state}`, ariaLabel: `${name}: ${STATES[state]}` });
    Object.assign(this.label, { textContent: name, title: `${name}: ${STATES[state]}` });
    const title = data.default === undefined ? "Reset to the default" : `Reset to ${shown(data.default)}`;
    Object.assign(this.reset, {
      title,
      ariaLabel: `Reset ${name}`,
      hidden: !data.range || state === "kept-expression",
    });
    const isChanged = live !== undefined && (value === undefined || shown(live) !== shown(value));
    // A live change can have this state for other reasons than an expression, and then the text can still be edited.
    this.editor.disabled = state === "kept-expression" && !isChanged;
    this.note.hidden = state === "saved" || state === "default";
    this.state.textContent = STATES[state];
    this.expression.textContent = expression ?? "";
    this.live.textContent = isChanged ? `live: ${shown(live)}` : "";
    this.reason.textContent = reason ?? "";
    // A running game changes the note all the time, which must not disturb the editor.
    const drawn = JSON.stringify([data.type, data.value, data.limits, data.choices]);
    if (drawn === this.drawn) return;
    this.drawn = drawn;
    this.refusal.textContent = "";
    this.draw();
  }

  refuse(reason: string): void {
    this.draw();
    this.explain(reason);
  }

  private explain(reason: string): void {
    this.refusal.textContent = reason;
    this.refusal.scrollIntoView({ block: "nearest" });
  }

  private send(action: PropertyAction): void {
    this.isTyping = false;
    this.refusal.textContent = "";
    this.post(action);
  }

  /** The focus stays where it was. A box that is being typed in is left until its text is committed or dropped. */
  private draw(): void {
    this.isStale = this.isTyping;
    if (this.isTyping) return;
    const focused = document.hasFocus() && this.editor.contains(document.activeElement) && document.activeElement;
    const field = {
      label: this.data.name,
      commit: (value: Value) => this.send({ kind: "set", value }),
      reject: (reason: string) => this.explain(reason),
    };
    this.editor.replaceChildren(...editorFor(this.data, field, () => this.send({ kind: "browse" })));
    if (!focused) return;
    const controls = [...this.editor.querySelectorAll<HTMLElement>("[aria-label]")];
    const successor = controls.find((control) => control.ariaLabel === focused.ariaLabel);
    successor?.focus();
    if (successor instanceof HTMLInputElement) successor.select();
  }
}
