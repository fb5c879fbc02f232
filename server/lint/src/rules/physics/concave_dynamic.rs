use physics::Problem;

use super::report::report;
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "concave-dynamic",
    summary: "A body that can move has a concave mesh for a shape",
    severity: Severity::Error,
    explanation: "
A `ConcaveMeshShape3D` is for level geometry. On a dynamic or kinematic body or a character, the engine raises as the
body enters the tree. Make the body static, or use a `ConvexHullShape3D`.
",
    fix: Some("Makes the body static. Unsafe."),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import ConcaveMeshShape3D, Node3D, PhysicsBody3D


class Level(Node3D):
    def on_ready(self):
        ground = ConcaveMeshShape3D([(0, 0, 0), (9, 0, 0), (0, 0, 9)], [0, 1, 2])
        self.add_child(PhysicsBody3D(shape=ground))
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import ConcaveMeshShape3D, Node3D, PhysicsBody3D


class Level(Node3D):
    def on_ready(self):
        ground = ConcaveMeshShape3D([(0, 0, 0), (9, 0, 0), (0, 0, 9)], [0, 1, 2])
        self.add_child(PhysicsBody3D(shape=ground, mode="static"))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    report(context, findings, |subject, problem| {
        let Problem::ConcaveDynamic { holder } = problem else { return None };
        Some((subject.other(*holder).value("shape")?, move || {
            Finding::new(format!(
                "{} is not static, so a `ConcaveMeshShape3D` makes it raise as it enters the tree.",
                subject.name()
            ))
            .with_fixes(
                subject.set("mode", "\"static\"").map(|edit| Fix::new("Make it static", Safety::Unsafe, [edit])),
            )
        }))
    });
}
