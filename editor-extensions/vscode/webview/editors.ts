// The control that fits each kind of property. Each commits once for a finished change, never in the middle of one.
import type { InspectorRow } from "../src/messages";
import type { Value } from "../src/protocol";
import { element } from "./dom";
import { parseNumber, parseScalar, shortSingle, shown } from "./values";

export interface Field {
  /** Its accessible name, which no other control has. */
  label: string;
  commit(value: Value): void;
  reject(reason: string): void;
}

/** Over a wider range, a slider is too coarse to use. */
const MAX_SLIDER_SPAN = 1000;

export function editorFor(row: InspectorRow, field: Field, browse: () => void): HTMLElement[] {
  const { type, value, choices, limits } = row;
  const isNumber = type === "int" || type === "float";
  if (value === undefined) {
    if (row.state === "engine-computed" && isNumber) return [textBox(field, "", parseNumber, "a number")];
    return [element("span", { className: "fixed" }, row.state === "engine-computed" ? "computed" : "unknown")];
  }
  if (choices) return [menu(field, value, choices, row.labels)];
  if (type === "file") {
    const button = element(
      "button",
      { ariaLabel: `Choose a file for ${field.label}`, title: "Choose a file", onclick: browse },
      "…",
    );
    return [...byShape(field, value ?? ""), button];
  }
  if (typeof value === "number" && type === "bitmask") return bitmask(field, value);
  if (typeof value === "number" && isNumber) return number(field, value, type === "int", limits);
  if (typeof value === "string" && type === "multiline") {
    const box = element("textarea", { ariaLabel: field.label, defaultValue: value, rows: 3 });
    box.onchange = () => field.commit(box.value);
    return [box];
  }
  if (type === "colour") return colour(field, value) ?? byShape(field, value);
  if (type === "other" && (value === null || typeof value !== "object")) return [scalar(field, value)];
  return byShape(field, value);
}

function byShape(field: Field, value: Value, isSingle = false): HTMLElement[] {
  if (typeof value === "boolean") {
    const box = element("input", { type: "checkbox", ariaLabel: field.label, checked: value });
    box.onchange = () => field.commit(box.checked);
    return [box];
  }
  if (typeof value === "number") return [numberBox(field, isSingle ? shortSingle(value) : value)];
  // A one-line box would drop the line breaks.
  if (typeof value === "string" && /[\r\n]/.test(value)) {
    return editorFor({ name: "", owner: "", type: "multiline", state: "saved", value }, field, () => undefined);
  }
  if (typeof value === "string") return [textBox(field, value, (text) => text, "text")];
  if (value === null || "float" in value) return [scalar(field, value)];
  if ("path" in value)
    return byShape({ ...field, commit: (path) => field.commit({ path: path as string }) }, value.path);
  if ("vec" in value) return parts(field, value.vec, "xyz", (vec) => ({ vec }), true);
  if ("quat" in value) return parts(field, value.quat, "wxyz", (quat) => ({ quat }));
  if (
    "tuple" in value &&
    value.tuple.length > 0 &&
    value.tuple.length <= 4 &&
    value.tuple.every((it) => typeof it === "number")
  ) {
    return parts(field, value.tuple, "1234", (tuple) => ({ tuple }));
  }
  if ("record" in value) return record(field, ...value.record);
  return [element("span", { className: "fixed", title: shown(value) }, shown(value))];
}

function textBox(
  field: Field,
  text: string,
  parse: (text: string) => Value | undefined,
  expected: string,
): HTMLInputElement {
  const box = element("input", { type: "text", ariaLabel: field.label, defaultValue: text, spellcheck: false });
  box.onchange = () => {
    const value = parse(box.value);
    if (value === undefined) field.reject(`Type ${expected}.`);
    else field.commit(value);
  };
  box.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") box.value = box.defaultValue;
  });
  return box;
}

function scalar(field: Field, value: Value): HTMLElement {
  return textBox(field, shown(value), parseScalar, "a number, True, False, None or text in quotes");
}

/** Up and Down step it, by 10 times as much with Shift. */
function numberBox(field: Field, value: number, step = 1, [low, high] = [-Infinity, Infinity]): HTMLInputElement {
  const box = textBox(field, String(value), parseNumber, "a number");
  box.addEventListener("keydown", (event) => {
    const direction = event.key === "ArrowUp" ? 1 : event.key === "ArrowDown" ? -1 : 0;
    const from = parseNumber(box.value);
    if (!direction || typeof from !== "number") return;
    event.preventDefault();
    const to = Math.min(
      high,
      Math.max(low, Number((from + direction * step * (event.shiftKey ? 10 : 1)).toPrecision(12))),
    );
    box.value = String(to);
    field.commit(to);
  });
  return box;
}

function number(field: Field, value: number, isWhole: boolean, limits?: [number, number]): HTMLElement[] {
  if (!limits) return [numberBox(field, value, isWhole ? 1 : 0.1)];
  const [low, high] = limits;
  const step = isWhole ? 1 : Math.min(1, 10 ** Math.floor(Math.log10((high - low) / 100))) || 1;
  const box = numberBox(field, value, step, limits);
  box.title = `From ${low} to ${high}`;
  if (high - low > MAX_SLIDER_SPAN) return [box];
  // The box is its keyboard form.
  const slider = element("input", {
    type: "range",
    ariaLabel: `${field.label} slider`,
    tabIndex: -1,
    title: box.title,
    min: String(low),
    max: String(high),
    step: "any",
  });
  slider.valueAsNumber = value;
  const rounded = () =>
    Math.min(high, Math.max(low, Number((Math.round(slider.valueAsNumber / step) * step).toPrecision(12))));
  slider.oninput = () => (box.value = String(rounded()));
  slider.onchange = () => field.commit(rounded());
  return [box, slider];
}

function menu(field: Field, value: Value, choices: Value[], labels?: string[]): HTMLElement {
  const all = choices.some((choice) => shown(choice) === shown(value)) ? choices : [...choices, value];
  const option = (choice: Value, index: number) =>
    element(
      "option",
      { selected: shown(choice) === shown(value) },
      labels?.[index] ?? (typeof choice === "string" ? choice : shown(choice)),
    );
  const select = element("select", { ariaLabel: field.label }, ...all.map(option));
  select.onchange = () => field.commit(all[select.selectedIndex] ?? null);
  return select;
}

/** A change to one part keeps those just made to others, which the server may not have answered yet. */
function partFields(field: Field, items: Value[], names: string[], whole: (items: Value[]) => Value): Field[] {
  const current = [...items];
  return items.map((_, index) => ({
    ...field,
    label: `${field.label} ${names[index] ?? ""}`,
    commit: (item) => {
      current[index] = item;
      field.commit(whole([...current]));
    },
  }));
}

function parts(
  field: Field,
  items: Value[],
  letters: string,
  whole: (items: Value[]) => Value,
  isSingle = false,
): HTMLElement[] {
  return partFields(field, items, letters.split(""), whole).map((part, index) =>
    element(
      "label",
      { className: "part" },
      letters === "1234" ? "" : letters.charAt(index),
      ...byShape(part, items[index] ?? null, isSingle),
    ),
  );
}

function record(field: Field, name: string, entries: [string, Value][]): HTMLElement[] {
  const [keys, items] = [entries.map(([key]) => key), entries.map(([, item]) => item)];
  const whole = (changed: Value[]): Value => ({
    record: [name, keys.map((key, index) => [key, changed[index] ?? null])],
  });
  const lines = partFields(field, items, keys, whole).map((part, index) =>
    element(
      "div",
      { className: "entry" },
      element("span", {}, keys[index] ?? ""),
      element("div", { className: "controls" }, ...byShape(part, items[index] ?? null)),
    ),
  );
  return [element("div", { className: "record" }, element("span", { className: "fixed" }, name), ...lines)];
}

/** Undefined for a colour that a picker cannot hold. */
function colour(field: Field, value: Value): HTMLElement[] | undefined {
  const items = typeof value === "object" && value && "tuple" in value ? value.tuple : [];
  const channels = items.filter((it): it is number => typeof it === "number" && it >= 0 && it <= 1);
  if (channels.length < 3 || channels.length !== items.length) return undefined;
  const byte = (channel: number) => Math.round(channel * 255);
  const hex = `#${channels
    .slice(0, 3)
    .map((channel) => byte(channel).toString(16).padStart(2, "0"))
    .join("")}`;
  // A channel that looks the same keeps its digits.
  const parse = (text: string): Value | undefined => {
    const bytes = /^#?([\da-f]{2})([\da-f]{2})([\da-f]{2})$/i
      .exec(text.trim())
      ?.slice(1)
      .map((pair) => parseInt(pair, 16));
    bytes?.forEach((chosen, index) => {
      if (chosen !== byte(channels[index] ?? 0)) channels[index] = Number((chosen / 255).toFixed(3));
    });
    return bytes && { tuple: [...channels] };
  };
  const picker = element("input", { type: "color", ariaLabel: `${field.label} picker`, value: hex });
  picker.onchange = () => field.commit(parse(picker.value) ?? value);
  const controls: HTMLElement[] = [picker, textBox(field, hex, parse, "a colour such as #ffcc66")];
  if (channels[3] === undefined) return controls;
  const commit = (alpha: Value) => {
    if (typeof alpha === "number") channels[3] = alpha;
    field.commit({ tuple: [...channels] });
  };
  const alpha = numberBox({ ...field, label: `${field.label} alpha`, commit }, channels[3], 0.1, [0, 1]);
  return [...controls, element("label", { className: "part alpha" }, "a", alpha)];
}

function bitmask(field: Field, value: number): HTMLElement[] {
  let mask = value;
  const bit = (_: unknown, index: number) => {
    // The number is their keyboard form.
    const box = element("input", {
      type: "checkbox",
      ariaLabel: `${field.label} bit ${index}`,
      title: `Bit ${index}: ${2 ** index}`,
      tabIndex: -1,
    });
    box.checked = ((value >>> index) & 1) === 1;
    box.onchange = () => field.commit((mask = (mask ^ (1 << index)) >>> 0));
    return box;
  };
  return [
    numberBox(field, value),
    element("div", { className: "bits" }, ...Array.from({ length: value > 0xffff ? 32 : 16 }, bit)),
  ];
}
