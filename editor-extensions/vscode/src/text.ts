// Names come from scenes, so they must stay text wherever VS Code reads markup.
import { window } from "vscode";

const WORD_JOINER = "\u2060";

/** Notifications make links, to commands too, of `[label](target)`, and lists make icons of `$(name)`. */
export function plain(text: string): string {
  return text.replace(/([\]$])\(/g, `$1${WORD_JOINER}(`);
}

export function warn(text: string): void {
  void window.showWarningMessage(plain(text));
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
