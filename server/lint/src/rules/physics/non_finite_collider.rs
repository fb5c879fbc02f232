use physics::Problem;

use super::report::report;
use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "non-finite-collider",
    summary: "A collider's size is infinite, or its pose is not finite",
    severity: Severity::Warning,
    explanation: "
The engine builds a body whose size is infinite, or whose position or rotation is infinite or NaN, with no message. Its
contacts cannot be computed, and may spoil those of the bodies around it. For a floor with no edge, use a large box.
",
    fix: None,
    example: Example {
        bad: &[(
            "scene.py",
            r#"
import math

from simvx.core import BoxShape3D, Node3D, PhysicsBody3D


class Level(Node3D):
    def on_ready(self):
        self.add_child(PhysicsBody3D(mode="static", shape=BoxShape3D((math.inf, 1, math.inf))))
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import BoxShape3D, Node3D, PhysicsBody3D


class Level(Node3D):
    def on_ready(self):
        self.add_child(PhysicsBody3D(mode="static", shape=BoxShape3D((1000, 1, 1000))))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    report(context, findings, |subject, problem| {
        let (source, fault) = match problem {
            Problem::InfiniteSize { holder } => {
                (subject.other(*holder).value("shape")?, "a shape of infinite size".into())
            }
            Problem::UnusablePose { property } => {
                (subject.value(property)?, format!("a {property} that is not finite"))
            }
            _ => return None,
        };
        Some((source, move || {
            Finding::new(format!("{} has {fault}, so its contacts cannot be computed.", subject.name()))
        }))
    });
}
