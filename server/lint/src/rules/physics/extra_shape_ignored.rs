use physics::Problem;
use syntax::ast::StatementKind;

use super::report::report;
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "extra-shape-ignored",
    summary: "A body has more than one collider",
    severity: Severity::Warning,
    explanation: "
A body has one collider: its `shape`, or else its first `CollisionShape` child. The others are ignored, with no message.
The rule is silent for a `pickable` one.
",
    fix: Some("Removes a statement that only adds the collider. Unsafe."),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import BoxShape3D, CollisionShape3D, Node3D, PhysicsBody3D, SphereShape3D


class Level(Node3D):
    def on_ready(self):
        ball = PhysicsBody3D(name="Ball", shape=SphereShape3D())
        ball.add_child(CollisionShape3D(shape=BoxShape3D()))
        self.add_child(ball)
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node3D, PhysicsBody3D, SphereShape3D


class Level(Node3D):
    def on_ready(self):
        ball = PhysicsBody3D(name="Ball", shape=SphereShape3D())
        self.add_child(ball)
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    report(context, findings, |subject, problem| {
        let Problem::ExtraShape { collider, used } = problem else { return None };
        Some((subject.other(*collider).built()?, move || {
            let extra = subject.other(*collider);
            let kept = if *used == subject.node {
                "its own `shape`".into()
            } else {
                format!("the first, {}", subject.other(*used).name())
            };
            let lone = extra.call().filter(|site| context.document.comments(site.row).is_empty()).filter(|site| {
                let StatementKind::Expression(expr) = context.kind(site.row) else { return false };
                expr.as_call().is_some_and(|call| {
                    call.function.as_attribute().is_some_and(|callee| callee.value.last_name().is_some())
                        && matches!(&call.arguments[..], [only] if only.value.span == site.span)
                })
            });
            let fix = lone.map(|site| {
                Fix::new("Remove the collider", Safety::Unsafe, [edit::remove_row(context.document, site.row)])
            });
            Finding::new(format!(
                "{} is ignored: a body has one collider, and {} uses {kept}.",
                extra.name(),
                subject.name()
            ))
            .with_fixes(fix)
        }))
    });
}
