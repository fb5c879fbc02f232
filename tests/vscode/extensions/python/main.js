const { EventEmitter } = require("vscode");

exports.activate = () => {
  const changed = new EventEmitter();
  let folder;
  return {
    select(chosen) {
      folder = chosen;
      changed.fire();
    },
    environments: {
      getActiveEnvironmentPath: () => ({ path: folder ? `${folder}/bin/python` : "python" }),
      resolveEnvironment: async ({ path }) => (path === "python" ? undefined : { executable: { sysPrefix: folder } }),
      onDidChangeActiveEnvironmentPath: changed.event,
    },
  };
};
