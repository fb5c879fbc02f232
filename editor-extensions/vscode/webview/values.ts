// Values as people read and type them.
import type { Value } from "../src/protocol";

const WORDS = new Map<string, Value>([
  ["None", null],
  ["True", true],
  ["False", false],
  ["inf", { float: "inf" }],
  ["-inf", { float: "-inf" }],
]);

/** The shortest digits that give the same 32-bit float, which is what a vector holds. */
export function shortSingle(number: number): number {
  for (let digits = 1; digits < 10; digits++) {
    const short = Number(number.toPrecision(digits));
    if (Math.fround(short) === number) return short;
  }
  return number;
}

export function shown(value: Value): string {
  const all = (items: Value[]) => items.map(shown).join(", ");
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "object") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${all(value)}]`;
  if ("float" in value) return value.float;
  if ("vec" in value) return `(${all(value.vec.map((it) => (typeof it === "number" ? shortSingle(it) : it)))})`;
  if ("quat" in value) return `(${all(value.quat)})`;
  if ("tuple" in value) return `(${all(value.tuple)})`;
  if ("path" in value) return shown(value.path);
  if ("dict" in value) return `{${value.dict.map(([key, item]) => `${shown(key)}: ${shown(item)}`).join(", ")}}`;
  if ("record" in value)
    return `${value.record[0]}(${value.record[1].map(([key, item]) => `${key}=${shown(item)}`).join(", ")})`;
  return "a value with no source form";
}

/** Undefined if it is no number. */
export function parseNumber(text: string): Value | undefined {
  const trimmed = text.trim();
  if (trimmed.endsWith("inf")) return WORDS.get(trimmed);
  return trimmed !== "" && Number.isFinite(Number(trimmed)) ? Number(trimmed) : undefined;
}

/** A number, `None`, `True`, `False` or a quoted string. */
export function parseScalar(text: string): Value | undefined {
  const trimmed = text.trim();
  return WORDS.has(trimmed) ? WORDS.get(trimmed) : (/^(["'])([^\\]*)\1$/.exec(trimmed)?.[2] ?? parseNumber(trimmed));
}
