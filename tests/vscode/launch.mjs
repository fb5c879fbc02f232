// Starts VS Code with the packaged extension, on a copy of the demo game, and opens it in Chromium.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, openSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const ROOT = resolve(import.meta.dirname, "../..");
export const PATIENCE = 1000 * Number(process.env.SCENELENS_PATIENCE ?? 120);
/** How long to wait for something that can be asked for again. */
export const GLANCE = 10_000;
const EXTENSION = join(ROOT, "editor-extensions/vscode");
const require = createRequire(join(EXTENSION, "package.json"));

const SETTINGS = {
  "[python]": { "editor.defaultFormatter": "test.ruff" },
  "breadcrumbs.enabled": false,
  "chat.disableAIFeatures": true,
  "editor.cursorBlinking": "solid",
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "remote.autoForwardPorts": false,
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};
const CHROMIUM_FLAGS = [
  "--disable-gpu",
  "--disable-lcd-text",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

export function variable(name) {
  if (!process.env[name]) throw new Error(`${name} is not set. Run scripts/test-vscode.`);
  return process.env[name];
}

/** Tries `check` until it stops throwing. */
export async function eventually(check) {
  for (const end = Date.now() + PATIENCE; ; await sleep(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

/** `prepare` may add to the game's folder before it is opened. */
export async function launch(prepare = () => {}) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "scenelens-")));
  const [project, extensions, data] = ["lantern keeper", "extensions", "data"].map((name) => join(scratch, name));
  const socket = join(scratch, "driver");
  cpSync(join(ROOT, "fixtures/demo"), project, { recursive: true });
  prepare(project);
  mkdirSync(join(data, "User"), { recursive: true });
  writeFileSync(join(data, "User/settings.json"), JSON.stringify(SETTINGS));
  for (const name of ["driver", "ruff", "python"]) {
    const [from, to] = [join(import.meta.dirname, "extensions", name), join(extensions, name)];
    cpSync(join(from, "package.json"), join(to, "package.json"));
    require("esbuild").buildSync({
      entryPoints: [join(from, "main.js")],
      outdir: to,
      bundle: true,
      platform: "node",
      external: ["vscode"],
      nodePaths: [join(EXTENSION, "node_modules")],
    });
  }

  const env = {
    PATH: "/usr/bin:/bin",
    HOME: scratch,
    DRIVER_SOCKET: socket,
    SCENELENS_ENV: variable("SCENELENS_ENV"),
  };
  // Its own launcher splits arguments at spaces.
  const node = join(variable("CODE_SERVER"), "bin/node");
  const common = [
    join(variable("CODE_SERVER"), "share/code-server/out/node/entry.js"),
    ...["--user-data-dir", data, "--extensions-dir", extensions, "--disable-telemetry", "--disable-update-check"],
  ];
  execFileSync(node, [...common, "--install-extension", variable("SCENELENS_VSIX")], { env, stdio: "pipe" });
  const log = join(scratch, "code-server.log");
  const output = openSync(log, "w");
  const server = spawn(node, [...common, "--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy"], {
    env,
    detached: true,
    stdio: ["ignore", output, output],
  });
  const ended = once(server, "exit");
  const kill = () => server.exitCode === null && server.signalCode === null && process.kill(-server.pid, "SIGKILL");
  process.on("exit", kill);
  process.on("SIGTERM", () => process.exit(1));

  const browser = await require("playwright-core").chromium.launch({
    executablePath: variable("CHROMIUM"),
    args: CHROMIUM_FLAGS,
    // Its sandbox cannot start as root.
    chromiumSandbox: process.getuid?.() !== 0,
  });
  const context = await browser.newContext({
    viewport: { width: 1280, height: 800 },
    permissions: ["clipboard-read", "clipboard-write"],
  });
  context.setDefaultTimeout(PATIENCE);
  const page = await context.newPage();
  const address = await eventually(() => /listening on (http:\S+)/.exec(readFileSync(log, "utf8"))[1]);
  await page.goto(`${address}?folder=${encodeURIComponent(project)}`);
  const close = async () => {
    await browser.close();
    kill();
    await ended;
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  };
  return { page, project, extensions, socket, serverProcess: server.pid, close };
}
