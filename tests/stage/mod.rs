//! Stage documents of `an`. The rules' cases are in `fixtures/rules/stage.md`.

mod commands;
mod damage;
mod editor;
mod vectors;

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::rules::repository;

const PREVIEW: &str = ".an/preview/runtime/scene.json";

fn fixture(name: &str) -> PathBuf {
    repository().join("fixtures/stage").join(name)
}

fn compiled(project: &str) -> String {
    std::fs::read_to_string(fixture("projects").join(project).join(PREVIEW)).unwrap()
}

/// A document whose one animation is played, and animates `alpha` on each target.
fn document(entities: Value, targets: &[String]) -> String {
    let channels: Vec<_> = targets.iter().map(|target| json!({"target": target, "property": "alpha"})).collect();
    let timeline = json!({"tracks": [{"clips": [{"animation_id": "a"}]}]});
    json!({"scene": {"name": "root", "children": entities}, "animations": {"a": {"channels": channels}}, "timeline": timeline})
        .to_string()
}
