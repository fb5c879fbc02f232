use physics::Problem;

use super::report::report;
use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
code: "rotation-ignored",
summary: "A rotated collider collides as if it were not rotated",
severity: Severity::Info,
explanation: "
The builtin 3D backend takes a box's rotation into account only against a sphere, and a capsule's or cylinder's never. So
a tilted box is a ramp for a ball, and a level box for everything else. A `ConvexHullShape3D` keeps its rotation.

The rule reports a rotation that changes the collider's bounds, when the scene holds a body that would show it.
",
fix: None,
example: Example {
bad: &[(
"scene.py",
r#"
from simvx.core import BoxShape3D, Node3D, PhysicsBody3D, Quat


class Level(Node3D):
    def on_ready(self):
        ramp = BoxShape3D((4, 0.1, 2))
        self.add_child(PhysicsBody3D(mode="static", rotation=Quat(0.966, 0, 0, 0.259), shape=ramp))
        self.add_child(PhysicsBody3D(position=(0, 5, 0), shape=BoxShape3D()))
"#,
)],
good: &[(
"scene.py",
r#"
from simvx.core import BoxShape3D, Node3D, PhysicsBody3D, Quat, SphereShape3D


class Level(Node3D):
    def on_ready(self):
        ramp = BoxShape3D((4, 0.1, 2))
        self.add_child(PhysicsBody3D(mode="static", rotation=Quat(0.966, 0, 0, 0.259), shape=ramp))
        self.add_child(PhysicsBody3D(position=(0, 5, 0), shape=SphereShape3D()))
"#,
)],
},
check,
};

fn check(context: &Context, findings: &mut Findings) {
    report(context, findings, |subject, problem| {
        let Problem::IgnoredRotation = problem else { return None };
        Some((subject.value("rotation")?, move || {
            Finding::new(format!(
                "On the builtin backend, {} collides as if it were not rotated. Only a box against a sphere keeps its rotation.",
                subject.name()
            ))
        }))
    });
}
