use edit::{CallSite, replace};
use physics::Problem;

use super::report::report;
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "dimension-mix",
    summary: "A body is given a shape of the other dimension",
    severity: Severity::Error,
    explanation: "
A 3D body with a 2D shape raises as it enters the tree, and so does a 2D body with a 3D shape.
",
    fix: Some("Changes a sphere, circle or capsule to its counterpart. Unsafe."),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import CircleShape2D, Node3D, PhysicsBody3D


class Level(Node3D):
    def on_ready(self):
        self.add_child(PhysicsBody3D(shape=CircleShape2D(radius=0.3)))
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node3D, PhysicsBody3D, SphereShape3D


class Level(Node3D):
    def on_ready(self):
        self.add_child(PhysicsBody3D(shape=SphereShape3D(radius=0.3)))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    report(context, findings, |subject, problem| {
        let Problem::WrongDimension { holder, shape } = problem else { return None };
        Some((subject.other(*holder).value("shape")?, move || {
            let mut pairs = [("SphereShape3D", "CircleShape2D"), ("CapsuleShape3D", "CapsuleShape2D")]
                .into_iter()
                .flat_map(|(a, b)| [(a, b), (b, a)]);
            let fix = pairs.find(|(given, _)| given == shape).and_then(|(_, wanted)| {
                let source = subject.other(*holder).written("shape")?;
                let site = CallSite::at(context.document, source.statement, source.span)?;
                site.call.function.as_name().filter(|name| *name == shape)?;
                let edit = replace(context.document.absolute(site.row, site.call.function.span), wanted);
                Some(Fix::new(
                    format!("Change to `{wanted}`"),
                    Safety::Unsafe,
                    context.engine_import(wanted, site.row)?.into_iter().chain([edit]),
                ))
            });
            let dimension = if subject.is_2d() { 2 } else { 3 };
            Finding::new(format!(
                "{} is a {dimension}D body, so a `{shape}` makes it raise as it enters the tree.",
                subject.name()
            ))
            .with_fixes(fix)
        }))
    });
}
