//! `simvx.toml` and `.simvx/config.json`, on the command line and in an editor. The rules' own cases are in
//! `fixtures/rules/config-*.md`.

mod assist;
mod cli;
mod history;
mod lsp;

const SETTINGS: &str = ".simvx/config.json";
const JUMPER: &str = "from simvx.core import Input\n\n\ndef is_jumping():\n    return Input.pressed(\"jump\")\n";
