use physics::Problem;

use super::report::{Subject, report};
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "body-without-shape",
    summary: "A physics body has no shape",
    severity: Severity::Warning,
    explanation: "
A body or area is built from its `shape`, or else from its first direct `CollisionShape` child of the same dimension.
With neither, the engine logs a warning and builds nothing. An area with `monitoring=False` needs none.
",
    fix: Some("Gives it a default shape, unless there is a collider somewhere below it. Unsafe."),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node3D, PhysicsBody3D


class Level(Node3D):
    def on_ready(self):
        self.add_child(PhysicsBody3D(name="Ball"))
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node3D, PhysicsBody3D, SphereShape3D


class Level(Node3D):
    def on_ready(self):
        self.add_child(PhysicsBody3D(name="Ball", shape=SphereShape3D()))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    report(context, findings, |subject, problem| {
        let Problem::NoShape = problem else { return None };
        Some((subject.built()?, move || {
            let (shape, collider) = if subject.is_2d() {
                ("RectangleShape2D", "CollisionShape2D")
            } else {
                ("SphereShape3D", "CollisionShape3D")
            };
            let fix = subject.call().filter(|_| !has_collider_below(subject)).and_then(|call| {
                let edits = context
                    .engine_import(shape, call.row)?
                    .into_iter()
                    .chain([subject.set("shape", &format!("{shape}()"))?]);
                Some(Fix::new(format!("Give it a `{shape}`"), Safety::Unsafe, edits))
            });
            Finding::new(format!(
                "{} has no `shape` and no direct `{collider}` child, so the engine builds no body for it.",
                subject.name()
            ))
            .with_fixes(fix)
        }))
    });
}

fn has_collider_below(subject: Subject) -> bool {
    let nodes = &subject.scene.nodes;
    let below = nodes[subject.node + 1..].iter().take_while(|node| node.parent >= Some(subject.node));
    below
        .flat_map(|node| &node.class)
        .any(|class| class.extends("CollisionShape2D") || class.extends("CollisionShape3D"))
}
