use physics::Problem;

use super::report::report;
use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
code: "degenerate-collider",
summary: "A collider's size is NaN, or its scale is zero or not finite",
severity: Severity::Error,
explanation: "
The engine raises `ValueError` for a body whose world scale is zero, infinite or NaN on any axis, for a size that is NaN,
and for a segment whose end is not finite. A size of zero or less is reported by `shape-arguments`.
",
fix: None,
example: Example {
bad: &[(
"scene.py",
r#"
from simvx.core import BoxShape3D, Node3D, PhysicsBody3D


class Level(Node3D):
    def on_ready(self):
        self.add_child(PhysicsBody3D(scale=(1, 0, 1), shape=BoxShape3D()))
"#,
)],
good: &[(
"scene.py",
r#"
from simvx.core import BoxShape3D, Node3D, PhysicsBody3D


class Level(Node3D):
    def on_ready(self):
        self.add_child(PhysicsBody3D(scale=(1, 0.1, 1), shape=BoxShape3D()))
"#,
)],
},
check,
};

fn check(context: &Context, findings: &mut Findings) {
    report(context, findings, |subject, problem| {
        let (source, fault) = match problem {
            Problem::RefusedSize { holder } => {
                (subject.other(*holder).value("shape")?, "a shape whose size is not finite")
            }
            Problem::RefusedScale => (subject.value("scale")?, "a world scale that is zero or not finite"),
            _ => return None,
        };
        Some((source, move || {
            Finding::new(format!("{} has {fault}, so the engine raises ValueError.", subject.name()))
        }))
    });
}
