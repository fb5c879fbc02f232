use physics::Problem;

use super::report::{report, swap_rows};
use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "joint-before-bodies",
    summary: "A joint enters the tree before one of its bodies",
    severity: Severity::Warning,
    explanation: "
A joint is built once, as it enters the tree, and only if both its bodies are already there. Otherwise it does nothing,
with no message. Nodes that enter together do so parent first, and in the order in which they were added.
",
    fix: Some("Exchanges the statement with the body's `add_child` just after it. Unsafe."),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node3D, PhysicsBody3D, PinJoint3D, SphereShape3D


class Level(Node3D):
    def on_ready(self):
        a = self.add_child(PhysicsBody3D(mode="static", shape=SphereShape3D()))
        b = PhysicsBody3D(position=(2, 0, 0), shape=SphereShape3D())
        self.add_child(PinJoint3D(body_a=a, body_b=b))
        self.add_child(b)
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node3D, PhysicsBody3D, PinJoint3D, SphereShape3D


class Level(Node3D):
    def on_ready(self):
        a = self.add_child(PhysicsBody3D(mode="static", shape=SphereShape3D()))
        b = PhysicsBody3D(position=(2, 0, 0), shape=SphereShape3D())
        self.add_child(b)
        self.add_child(PinJoint3D(body_a=a, body_b=b))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    report(context, findings, |subject, problem| {
        let Problem::EarlyJoint { body } = problem else { return None };
        Some((subject.attached()?, move || {
            let body = subject.other(*body);
            let rows = subject.attached().zip(body.attached());
            let fix = rows
                .and_then(|(joint, body)| swap_rows(context, joint.statement, body.statement, "Add the body first"));
            Finding::new(format!(
                "{} enters the tree before {}, so it joins nothing. Add it after both bodies.",
                subject.name(),
                body.name()
            ))
            .with_fixes(fix)
        }))
    });
}
