use super::editor::Kind;
use super::report::{Hazard, report};
use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "no-source-form",
    summary: "The editor cannot write a property's value as source",
    severity: Severity::Warning,
    explanation: "
The editor can write numbers, text, vectors, the eight primitive shapes, and textures and sounds that come from files.
It cannot write a function, a node, a set, a hull or mesh shape, pixels in memory, an object of the project's, or a
list that holds one. A save leaves the expression alone, logs an error and keeps the tab marked as modified. A copy of
the node, or a save under a new name, loses the value.

The rule is silent for a value assigned in `on_ready`, which is where the engine advises building such values.

It is a warning in the project's scenes and a hint elsewhere: see [Saving in the editor](../saving.md).
",
    fix: None,
    example: Example {
        bad: &[
            (
                "main.py",
                r#"
from simvx.core import Area3D, ConvexHullShape3D, Node3D

CORNERS = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]


class Level(Node3D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Area3D(shape=ConvexHullShape3D(CORNERS)))
"#,
            ),
            (
                "simvx.toml",
                r#"
main = "main.py"
"#,
            ),
        ],
        good: &[(
            "main.py",
            r#"
from simvx.core import Area3D, BoxShape3D, Node3D


class Level(Node3D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Area3D(shape=BoxShape3D()))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    let place = |hazard: &Hazard| hazard.assignment_span().or_else(|| hazard.argument_span());
    report(context, findings, Kind::NoSourceForm, place, |hazard| {
        Finding::new(format!(
            "The editor cannot write this `{}` as source. Each save of {} reports an error, \
             and a copy of the node or a save under a new name loses the value.",
            hazard.name,
            hazard.label()
        ))
    });
}
