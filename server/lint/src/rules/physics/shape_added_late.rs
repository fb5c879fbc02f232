use physics::Problem;

use super::report::{report, swap_rows};
use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "shape-added-late",
    summary: "A body gets its shape after it has entered the tree",
    severity: Severity::Warning,
    explanation: "
A body is built once, as it enters the tree. One that has no shape then is never built, whatever it is given later. A
body's own `on_ready` is too late, and so is any moment after its `add_child` on a parent that is already running.
",
    fix: Some("Exchanges the statement with the `add_child` just before it. Unsafe."),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import CollisionShape3D, Node3D, PhysicsBody3D


class Level(Node3D):
    def on_ready(self):
        ball = PhysicsBody3D(name="Ball")
        self.add_child(ball)
        ball.add_child(CollisionShape3D())
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import CollisionShape3D, Node3D, PhysicsBody3D


class Level(Node3D):
    def on_ready(self):
        ball = PhysicsBody3D(name="Ball")
        ball.add_child(CollisionShape3D())
        self.add_child(ball)
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    report(context, findings, |body, problem| {
        let Problem::LateShape { holder } = problem else { return None };
        let source = if *holder == body.node { body.written("shape") } else { body.other(*holder).attached() }?;
        Some((source, move || {
            let fix = body
                .attached()
                .and_then(|it| swap_rows(context, it.statement, source.statement, "Give the shape first"));
            Finding::new(format!("{} is already in the tree, which it entered with no shape, so the engine builds no body for it. Give it the shape before it is added.", body.name())).with_fixes(fix)
        }))
    });
}
