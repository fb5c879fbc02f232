// Finds the server's program.
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join, resolve } from "node:path";

import { workspace } from "vscode";

const SUFFIX = process.platform === "win32" ? ".exe" : "";

/** The one that the setting names, or the bundled one, or the one on PATH. The error says what to do. */
export function findBinary(extensionFolder: string): string {
  const named = namedPath();
  if (named) {
    const found = [named, named + SUFFIX].find(isProgram);
    if (found) return found;
    throw new Error(`The setting scenelens.path names ${named}, which is not a program. Correct it, or clear it.`);
  }
  // A relative entry of PATH could lead into the workspace.
  const folders = [join(extensionFolder, "server"), ...(process.env.PATH ?? "").split(delimiter).filter(isAbsolute)];
  const found = folders.map((folder) => join(folder, `scenelens${SUFFIX}`)).find(isProgram);
  if (found) return found;
  throw new Error(
    "The scenelens program was not found. Install the extension's package for this platform, " +
      "or put scenelens on PATH, or name it in the setting scenelens.path.",
  );
}

/** In an untrusted workspace VS Code hides the workspace's own value, but the user's could still lead into it. */
function namedPath(): string | undefined {
  const path = workspace
    .getConfiguration("scenelens")
    .get("path", "")
    .replace(/^~(?=[/\\])/, homedir);
  if (!path || isAbsolute(path)) return path;
  const folder = workspace.isTrusted ? workspace.workspaceFolders?.[0]?.uri.fsPath : undefined;
  return folder && resolve(folder, path.replace("${workspaceFolder}", "."));
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
