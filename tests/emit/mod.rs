//! `scenelens emit`, `scenelens diff`, and the emitter's functions. The `.jsonl` files in `fixtures/emit` hold the
//! engine's answers, which `tests/engine/test_emit.py` records.

mod command;
mod diff;
mod functions;

use std::path::Path;

use serde::de::DeserializeOwned;

fn recorded<T: DeserializeOwned>(name: &str) -> Vec<T> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../fixtures/emit/{name}.jsonl"));
    let text = std::fs::read_to_string(path).unwrap();
    let rows: Vec<T> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(rows.len() >= 50, "{name}");
    rows
}

/// A scene whose `__init__` ends with these lines.
fn scene(body: &str) -> String {
    let body: String = body.lines().map(|line| format!("        {line}\n")).collect();
    format!(
        "from simvx.core import *\n\n\nclass Level(Node2D):\n    def __init__(self):\n        super().__init__()\n{body}"
    )
}
