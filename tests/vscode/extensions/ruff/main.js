const { LanguageClient } = require("vscode-languageclient/node");

exports.activate = () => {
  const server = { command: `${process.env.SCENELENS_ENV}/bin/ruff`, args: ["server"] };
  const options = {
    documentSelector: [{ language: "python" }],
    initializationOptions: { settings: { lint: { enable: false } } },
  };
  return new LanguageClient("ruff", server, options).start();
};
