use live::State;

use super::{SNAPSHOT, level, report};
use crate::diagnostic::Severity;
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "unsaved-node",
    summary: "A live scene has nodes that differ from those of its source",
    severity: Severity::Warning,
    explanation: "
The visual editor or a running game has added, removed, renamed, moved or reordered a node. An added node is reported
at its parent.

The editor's actions write the change or discard it, and so does `scenelens sync`. `--fix` leaves it alone.
",
    fix: None,
    example: Example {
        bad: &[
            level!("Vec2(1.0, 2.0)"),
            (
                SNAPSHOT,
                r#"
{"version": 1, "scene": "level.py", "nodes": [
  {"id": 1, "class": "Level", "name": "Level", "children": [2], "current": {"children": [2, 3]}},
  {"id": 2, "class": "Node2D", "name": "Tower", "parent": 1, "values": {"position": {"vec": [1.0, 2.0]}}},
  {"id": 3, "class": "Node2D", "name": "Gate", "parent": 1, "added": true}
]}
"#,
            ),
        ],
        good: &[level!("Vec2(1.0, 2.0)", "self.add_child(Node2D(name=\"Gate\"))")],
    },
    check: |context, findings| report(context, findings, |it| it.state == State::Unsaved && it.kind.name().is_none()),
};
