use model::Value;
use physics::Problem;

use super::report::report;
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "uneven-scale",
    summary: "A round collider is scaled unevenly",
    severity: Severity::Error,
    explanation: "
A body's world scale reaches its collider. A sphere, circle, capsule or segment needs the same magnitude on every axis,
and a cylinder the same on X and Z. Otherwise the engine raises `ValueError` as the body enters the tree. To stretch
only the look, scale a child.
",
    fix: Some("Gives every axis of the body's own scale the largest factor. Unsafe."),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node3D, PhysicsBody3D, SphereShape3D


class Level(Node3D):
    def on_ready(self):
        self.add_child(PhysicsBody3D(scale=(1, 1.4, 1), shape=SphereShape3D()))
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node3D, PhysicsBody3D, SphereShape3D


class Level(Node3D):
    def on_ready(self):
        self.add_child(PhysicsBody3D(scale=(1.4, 1.4, 1.4), shape=SphereShape3D()))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    report(context, findings, |subject, problem| {
        let Problem::UnevenScale { shape, scale, dimension } = problem else { return None };
        Some((subject.value("scale")?, move || {
            let scale = &scale[..usize::from(*dimension)];
            let spell = |factors: &[f32]| {
                format!("({})", factors.iter().map(|factor| format!("{factor:?}")).collect::<Vec<_>>().join(", "))
            };
            let largest = scale.iter().fold(0.0, |largest, factor| factor.abs().max(largest));
            let even = spell(&scale.iter().map(|factor| largest.copysign(*factor)).collect::<Vec<_>>());
            let is_own =
                matches!(subject.scene.nodes[subject.node].effective("scale"), Value::Vector(own) if own[..] == *scale);
            let edit = subject.set("scale", &even).filter(|_| is_own);
            Finding::new(format!(
                "{} has the world scale {}, which a `{shape}` cannot take, so the engine raises ValueError.",
                subject.name(),
                spell(scale)
            ))
            .with_fixes(edit.map(|edit| Fix::new(format!("Change to `{even}`"), Safety::Unsafe, [edit])))
        }))
    });
}
