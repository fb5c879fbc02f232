// The environment that is selected in Microsoft's Python extension, which need not be installed.
import { type Disposable, type Event, type LogOutputChannel, type Uri, extensions, workspace } from "vscode";

import { reasonOf } from "./text";

interface PythonApi {
  environments: {
    getActiveEnvironmentPath(resource?: Uri): { path: string };
    resolveEnvironment(path: { path: string }): Promise<{ executable: { sysPrefix?: string } } | undefined>;
    onDidChangeActiveEnvironmentPath: Event<unknown>;
  };
}

/** Gives `use` the environment's folder when it is known, and whenever it changes. */
export function followEnvironment(use: (folder?: string) => void, log: LogOutputChannel): Disposable {
  const subscriptions: Disposable[] = [];
  const report = (error: unknown) => log.warn(`The selected Python environment is unknown: ${reasonOf(error)}`);
  let isConnected = false;
  const connect = async () => {
    const extension = extensions.getExtension<PythonApi>("ms-python.python");
    if (isConnected || !extension) return;
    isConnected = true;
    const { environments } = await extension.activate();
    const read = async () => {
      const selected = environments.getActiveEnvironmentPath(workspace.workspaceFolders?.[0]?.uri);
      use((await environments.resolveEnvironment(selected))?.executable.sysPrefix);
    };
    subscriptions.push(environments.onDidChangeActiveEnvironmentPath(() => read().catch(report)));
    await read();
  };
  // It appears later if the workspace starts untrusted.
  subscriptions.push(extensions.onDidChange(() => connect().catch(report)));
  connect().catch(report);
  return { dispose: () => subscriptions.forEach((subscription) => void subscription.dispose()) };
}
