use super::{SNAPSHOT, level, linked};
use crate::diagnostic::Severity;
use crate::findings::Finding;
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "bad-snapshot",
    summary: "A live snapshot of this file cannot be used",
    severity: Severity::Warning,
    explanation: "
The snapshot is corrupt, is in a newer format, or is of another file or class. Nothing in it is reported or written.
`scenelens sync --discard` deletes it.
",
    fix: None,
    example: Example {
        bad: &[level!("Vec2(1.0, 2.0)"), (SNAPSHOT, r#"{"version": 2}"#)],
        good: &[(
            SNAPSHOT,
            r#"{"version": 1, "scene": "level.py", "nodes": [{"id": 1, "class": "Level", "name": "Level"}]}"#,
        )],
    },
    check: |context, findings| {
        for fault in &linked(context).faults {
            findings.report(Default::default(), || Finding::new(fault));
        }
    },
};
