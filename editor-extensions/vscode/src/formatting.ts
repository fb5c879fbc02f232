// Formatting on request. Formatting on save needs none of this: the server answers `willSaveWaitUntil`.
import * as vscode from "vscode";
import { DocumentFormattingRequest, DocumentRangeFormattingRequest } from "vscode-languageclient";

import { PYTHON, type Server } from "./server";

interface Manifest {
  categories?: string[];
  activationEvents?: string[];
}

/**
 * With two formatters and no default, VS Code uses neither. So this one steps aside for another extension's until a
 * default is chosen.
 */
export function offerFormatter(server: Server, ownId: string): vscode.Disposable {
  const format = async (document: vscode.TextDocument, range?: vscode.Range) => {
    const client = await server.running();
    await server.configure(document.uri);
    const convert = client.code2ProtocolConverter;
    const params = {
      textDocument: convert.asTextDocumentIdentifier(document),
      options: { tabSize: 4, insertSpaces: true },
    };
    const edits = range
      ? await client.sendRequest(DocumentRangeFormattingRequest.type, { ...params, range: convert.asRange(range) })
      : await client.sendRequest(DocumentFormattingRequest.type, params);
    return client.protocol2CodeConverter.asTextEdits(edits);
  };
  let registration: vscode.Disposable | undefined;
  const update = () => {
    const hasDefault = vscode.workspace.getConfiguration("editor", { languageId: "python" }).get("defaultFormatter");
    if (
      hasDefault ||
      !vscode.extensions.all.some((it) => it.id !== ownId && formatsPython(it.packageJSON as Manifest))
    ) {
      registration ??= vscode.Disposable.from(
        vscode.languages.registerDocumentFormattingEditProvider(PYTHON, {
          provideDocumentFormattingEdits: (document) => format(document),
        }),
        vscode.languages.registerDocumentRangeFormattingEditProvider(PYTHON, {
          provideDocumentRangeFormattingEdits: format,
        }),
      );
    } else {
      registration?.dispose();
      registration = undefined;
    }
  };
  update();
  return vscode.Disposable.from(
    vscode.extensions.onDidChange(update),
    vscode.workspace.onDidChangeConfiguration(update),
    {
      dispose: () => void registration?.dispose(),
    },
  );
}

function formatsPython({ categories = [], activationEvents = [] }: Manifest): boolean {
  return categories.includes("Formatters") && activationEvents.includes("onLanguage:python");
}
