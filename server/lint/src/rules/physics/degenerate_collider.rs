use physics::Problem;

use super::report::report;
use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
code: "degenerate-collider",
summary: "A collider's size or pose is not a usable number",
severity: Severity::Error,
explanation: "
The engine raises `ValueError` for a body whose world scale is zero, infinite or NaN on any axis. An infinite or NaN size,
position or rotation raises too, or else spoils the contacts of the bodies around it. A size of zero or less is reported
by `shape-arguments`.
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
            Problem::UnusableSize { holder } => {
                (subject.other(*holder).value("shape")?, "a shape whose size is not finite".into())
            }
            Problem::UnusablePose { property: "scale" } => {
                (subject.value("scale")?, "a world scale that is zero or not finite".into())
            }
            Problem::UnusablePose { property } => {
                (subject.value(property)?, format!("a {property} that is not finite"))
            }
            _ => return None,
        };
        Some((source, move || Finding::new(format!("{} has {fault}, so it cannot be simulated.", subject.name()))))
    });
}
