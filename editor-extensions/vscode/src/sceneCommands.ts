// The commands on a whole scene file.
import * as vscode from "vscode";
import { ExecuteCommandRequest, TextDocumentEdit } from "vscode-languageclient";
import { TextDocument } from "vscode-languageserver-textdocument";

import type { Scenes } from "./scenes";
import { type Server, openDocument } from "./server";

const CANONICAL = "source.canonical.scenelens";
const IS_CANONICAL = "There is nothing to respell in this scene.";
/** Its documents are the canonical forms of the files that their queries name. */
const EMIT_SCHEME = "scenelens-emit";

export function sceneCommands(
  server: Server,
  scenes: Scenes,
  subscriptions: vscode.Disposable[],
): Record<string, () => Promise<void>> {
  const emitChanged = new vscode.EventEmitter<vscode.Uri>();
  subscriptions.push(
    vscode.workspace.registerTextDocumentContentProvider(EMIT_SCHEME, {
      onDidChange: emitChanged.event,
      provideTextDocumentContent: (uri) => {
        const document = openDocument(uri.query);
        return document && canonicalText(server, document);
      },
    }),
    scenes.onDidChange(() => {
      const uri = scenes.scene && emitUri(scenes.scene.document);
      if (uri && openDocument(uri.toString())) emitChanged.fire(uri);
    }),
  );
  const perform = (kind: string, otherwise: string) => async () => {
    const edit = await server.sourceEdit(kind, (await scenes.current()).document);
    if (edit) await server.apply(edit);
    else void vscode.window.showInformationMessage(otherwise);
  };
  return {
    canonicalise: perform(CANONICAL, IS_CANONICAL),
    format: perform("source.format.scenelens", "There is nothing to lay out in this scene."),
    writeLive: perform("source.sync.scenelens", "This file has no live changes."),
    discard: async () => {
      const { document } = await scenes.current();
      const question = "Discard this file's live changes? This cannot be undone.";
      if (!(await vscode.window.showWarningMessage(question, { modal: true }, "Discard"))) return;
      const params = { command: "scenelens.discardLive", arguments: [document.uri.toString()] };
      await (await server.running()).sendRequest(ExecuteCommandRequest.type, params);
    },
    showEmitDiff: async () => {
      const { document } = await scenes.current();
      if (!(await server.sourceEdit(CANONICAL, document))) {
        void vscode.window.showInformationMessage(IS_CANONICAL);
        return;
      }
      const title = `${vscode.workspace.asRelativePath(document.uri)} ↔ as emitted`;
      emitChanged.fire(emitUri(document));
      await vscode.commands.executeCommand("vscode.diff", document.uri, emitUri(document), title);
    },
  };
}

function emitUri({ uri }: vscode.TextDocument): vscode.Uri {
  return vscode.Uri.from({ scheme: EMIT_SCHEME, path: uri.path, query: uri.toString() });
}

async function canonicalText(server: Server, document: vscode.TextDocument): Promise<string> {
  const change = (await server.sourceEdit(CANONICAL, document))?.documentChanges?.[0];
  const edits = TextDocumentEdit.is(change) ? change.edits.filter((edit) => "newText" in edit) : [];
  return TextDocument.applyEdits(TextDocument.create("", "python", 0, document.getText()), edits);
}
