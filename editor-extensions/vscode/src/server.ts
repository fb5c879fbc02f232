// Starts the language server, keeps it running and carries requests to it.
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { findBinary } from "./binary";
import type { Refusal } from "./protocol";
import { followEnvironment } from "./python";
import { plain, reasonOf } from "./text";

export const PYTHON = ["file", "untitled"].map((scheme) => ({ scheme, language: "python" }));
export const SERVED = [
  ...PYTHON,
  ...[
    "**/{simvx.toml,fbproject.toml,scene.json,scene.md}",
    "**/.simvx/config.json",
    "**/*.{fbspr,fbmat,fbsheet,fbanim,fbtiles}",
  ].map((pattern) => ({ scheme: "file", pattern })),
];

/** Leaves out the stock formatter, which would stand against those of JSON and Python. See formatting.ts. */
class Client extends lsp.LanguageClient {
  override registerFeature(feature: Parameters<lsp.LanguageClient["registerFeature"]>[0]): void {
    const method = "registrationType" in feature ? feature.registrationType.method : "";
    if (method !== lsp.DocumentFormattingRequest.method && method !== lsp.DocumentRangeFormattingRequest.method) {
      super.registerFeature(feature);
    }
  }
}

export class Server {
  readonly log = vscode.window.createOutputChannel("scenelens", { log: true });
  private readonly changed = new vscode.EventEmitter<void>();
  /** It has started or stopped, or has looked at a document again. */
  readonly onDidChange = this.changed.event;
  /** It could not start, or has crashed too often. */
  hasFailed = false;

  private client?: Client;
  private starting?: Promise<void>;
  private environment?: string;
  private sentSettings = "";

  constructor(private readonly context: vscode.ExtensionContext) {
    const launchSettings = ["scenelens.path", "scenelens.logLevel"];
    context.subscriptions.push(
      this.log,
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.restartIfStarted()),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (launchSettings.some((setting) => event.affectsConfiguration(setting))) this.restartIfStarted();
        else void this.configure(vscode.window.activeTextEditor?.document.uri);
      }),
    );
  }

  /** Does nothing the second time. */
  start(): void {
    if (!this.starting) void this.restart();
  }

  restart(): Promise<void> {
    if (!this.starting)
      this.context.subscriptions.push(followEnvironment((folder) => this.useEnvironment(folder), this.log));
    return (this.starting = (this.starting ?? Promise.resolve()).then(() => this.launch()));
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => this.log.warn(reasonOf(error)));
  }

  /** The client, once any start that is under way is over. */
  async running(): Promise<lsp.LanguageClient> {
    await this.starting;
    if (!this.client || this.hasFailed) throw new Error("The scenelens server is not running.");
    return this.client;
  }

  /** One of the server's own requests. A refusal is thrown, with its reason. */
  async ask<T extends object>(method: string, document: vscode.TextDocument, params: object = {}): Promise<T> {
    const client = await this.running();
    const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
    const answer = await client.sendRequest<T | Refusal | null>(`scenelens/${method}`, { textDocument, ...params });
    if (!answer) throw new Error("The file cannot be read.");
    if ("reason" in answer) throw new Error(answer.reason);
    return answer;
  }

  /** The whole-file action of a kind, if it has anything to change. */
  async sourceEdit(kind: string, document: vscode.TextDocument): Promise<lsp.WorkspaceEdit | undefined> {
    const client = await this.running();
    const actions = await client.sendRequest(lsp.CodeActionRequest.type, {
      textDocument: client.code2ProtocolConverter.asTextDocumentIdentifier(document),
      range: lsp.Range.create(0, 0, 0, 0),
      context: { diagnostics: [], only: [kind] },
    });
    const action = actions?.find((it) => lsp.CodeAction.is(it));
    if (action?.disabled) throw new Error(action.disabled.reason);
    return action?.edit;
  }

  /** As one step of undo, and only to the text that it was made for. */
  async apply(edit: lsp.WorkspaceEdit): Promise<void> {
    const converted = await (await this.running()).protocol2CodeConverter.asWorkspaceEdit(edit);
    const isStale = ({ textDocument: { uri, version } }: lsp.TextDocumentEdit) =>
      version !== null && openDocument(uri)?.version !== version;
    const changes = edit.documentChanges?.filter((change) => lsp.TextDocumentEdit.is(change)) ?? [];
    if (changes.some(isStale) || !(await vscode.workspace.applyEdit(converted))) {
      throw new Error("The file changed meanwhile, so it was left alone. Try again.");
    }
  }

  /** Sends the settings that apply to a file, if the server holds others. */
  async configure(uri?: vscode.Uri): Promise<void> {
    const scenelens = settingsFor(uri);
    if (!this.client?.isRunning() || JSON.stringify(scenelens) === this.sentSettings) return;
    this.sentSettings = JSON.stringify(scenelens);
    await this.client.sendNotification(lsp.DidChangeConfigurationNotification.type, { settings: { scenelens } });
  }

  private restartIfStarted(): void {
    if (this.starting) void this.restart();
  }

  private useEnvironment(folder?: string): void {
    if (folder === this.environment) return;
    this.environment = folder;
    this.restartIfStarted();
  }

  private async launch(): Promise<void> {
    await this.stop();
    try {
      const command = findBinary(this.context.extensionPath);
      this.log.info(`Starting ${command}`);
      const env: NodeJS.ProcessEnv = {
        ...process.env,
        SCENELENS_LOG: vscode.workspace.getConfiguration("scenelens").get("logLevel"),
      };
      // Unlike the `python` setting, this yields to the project's own, and is passed over if it lacks the engine.
      if (this.environment) env.VIRTUAL_ENV = this.environment;
      const client = new Client("scenelens", { command, args: ["server"], options: { env } }, this.clientOptions());
      client.onNotification(lsp.ShowMessageNotification.type, showMessage);
      client.onDidChangeState(({ newState }) => {
        if (client === this.client)
          this.setFailed(newState === lsp.State.Stopped || newState === lsp.State.StartFailed);
      });
      this.client = client;
      await client.start();
    } catch (error) {
      this.log.error(reasonOf(error));
      this.setFailed(true);
      void this.offerHelp(reasonOf(error));
    }
  }

  private clientOptions(): lsp.LanguageClientOptions {
    const copyToLog = (input: Readable) => createInterface({ input }).on("line", (line) => this.log.info(line));
    return {
      documentSelector: SERVED,
      outputChannel: this.log,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      stdioOptions: { stdout: copyToLog, stderr: copyToLog },
      initializationOptions: () => {
        const settings = settingsFor(vscode.window.activeTextEditor?.document.uri);
        this.sentSettings = JSON.stringify(settings);
        return settings;
      },
      middleware: {
        // The server asks for this when a live snapshot or a file that the scene depends on changes.
        provideDiagnostics: async (document, previous, token, next) => {
          const report = await next(document, previous, token);
          this.changed.fire();
          return report;
        },
        willSaveWaitUntil: async (event, next) => {
          await this.configure(event.document.uri);
          return next(event);
        },
      },
    };
  }

  private setFailed(hasFailed: boolean): void {
    this.hasFailed = hasFailed;
    this.changed.fire();
  }

  private async offerHelp(reason: string): Promise<void> {
    const choice = await vscode.window.showErrorMessage(plain(reason), "Open Settings", "Try Again");
    if (choice === "Open Settings")
      await vscode.commands.executeCommand("workbench.action.openSettings", "scenelens.path");
    if (choice === "Try Again") await this.restart();
  }
}

export function openDocument(uri: string): vscode.TextDocument | undefined {
  const wanted = vscode.Uri.parse(uri).toString();
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === wanted);
}

function settingsFor(uri?: vscode.Uri): object {
  const ours = vscode.workspace.getConfiguration("scenelens", uri);
  const editor = vscode.workspace.getConfiguration("editor", { uri, languageId: "python" });
  return {
    python: ours.get("python"),
    canonical: ours.get("canonical"),
    // The other modes ask that untouched lines stay as they are.
    formatOnSave: editor.get("formatOnSave") === true && editor.get("formatOnSaveMode") === "file",
  };
}

function showMessage({ type, message }: lsp.ShowMessageParams): void {
  if (type === lsp.MessageType.Error) void vscode.window.showErrorMessage(plain(message));
  else if (type === lsp.MessageType.Warning) void vscode.window.showWarningMessage(plain(message));
  else void vscode.window.showInformationMessage(plain(message));
}
