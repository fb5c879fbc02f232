// The frame of a webview. Its page may load the extension's own script and style, and nothing else.
import { Uri, type Webview } from "vscode";

export function loadPage(webview: Webview, extension: Uri, name: "inspector" | "colliders"): void {
  const folder = Uri.joinPath(extension, "dist");
  const asset = (suffix: string) => webview.asWebviewUri(Uri.joinPath(folder, name + suffix)).toString();
  webview.options = { enableScripts: true, localResourceRoots: [folder] };
  webview.html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}">
<link rel="stylesheet" href="${asset(".css")}">
<body class="${name}"><script src="${asset(".js")}"></script></body>
</html>`;
}
