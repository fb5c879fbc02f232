// Listens on a socket in the run's private scratch folder.
const { rmSync } = require("node:fs");
const { createServer } = require("node:http");
const { text } = require("node:stream/consumers");
const { runInThisContext } = require("node:vm");

const vscode = require("vscode");

exports.activate = () => {
  rmSync(process.env.DRIVER_SOCKET, { force: true });
  createServer(async (request, response) => {
    const { source, args } = JSON.parse(await text(request));
    try {
      response.end(JSON.stringify({ value: await runInThisContext(`(${source})`)(vscode, ...args) }));
    } catch (error) {
      response.end(JSON.stringify({ error: String(error) }));
    }
  }).listen(process.env.DRIVER_SOCKET);
};
