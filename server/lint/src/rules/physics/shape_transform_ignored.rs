use physics::Problem;

use super::report::report;
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "shape-transform-ignored",
    summary: "A collider's own position, rotation or scale is ignored",
    severity: Severity::Warning,
    explanation: "
A body takes only the `shape` of its collider, and centres it on itself. Move, turn or scale the body instead, or change
the shape's sizes.
",
    fix: Some("Removes the keyword. Unsafe: the scene stays as it is, but what the author wanted is lost."),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import CollisionShape3D, Node3D, PhysicsBody3D


class Level(Node3D):
    def on_ready(self):
        wall = PhysicsBody3D(name="Wall", mode="static")
        wall.add_child(CollisionShape3D(position=(0, 2, 0)))
        self.add_child(wall)
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import CollisionShape3D, Node3D, PhysicsBody3D


class Level(Node3D):
    def on_ready(self):
        wall = PhysicsBody3D(name="Wall", mode="static", position=(0, 2, 0))
        wall.add_child(CollisionShape3D())
        self.add_child(wall)
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    report(context, findings, |subject, problem| {
        let Problem::IgnoredTransform { collider, property } = problem else { return None };
        Some((subject.other(*collider).written(property)?, move || {
            let collider = subject.other(*collider);
            let is_given =
                subject.scene.nodes[collider.node].value(property).is_some_and(|given| given.assigned.is_none());
            let removal =
                collider.call().filter(|_| is_given).and_then(|call| Some(call.remove(&[call.keyword(property)?])));
            Finding::new(format!(
                "The `{property}` of the collider {} does not reach its body. Set it on {} instead.",
                collider.name(),
                subject.name()
            ))
            .with_fixes(removal.map(|edits| Fix::new(format!("Remove `{property}`"), Safety::Unsafe, edits)))
        }))
    });
}
