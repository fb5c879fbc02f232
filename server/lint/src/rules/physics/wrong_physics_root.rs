use physics::Problem;

use super::report::report;
use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "wrong-physics-root",
    summary: "A body is under a physics root of the other dimension",
    severity: Severity::Warning,
    explanation: "
A 3D body under a `PhysicsRoot2D` never moves. A 2D body passes over a `PhysicsRoot` and joins the default world, so it
gets neither that root's gravity nor its backend; this is reported when the root has no 3D body either. Neither logs a
warning.
",
    fix: None,
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node3D, PhysicsBody3D, PhysicsRoot2D, SphereShape3D


class Level(Node3D):
    def on_ready(self):
        world = self.add_child(PhysicsRoot2D())
        world.add_child(PhysicsBody3D(shape=SphereShape3D()))
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node3D, PhysicsBody3D, PhysicsRoot, SphereShape3D


class Level(Node3D):
    def on_ready(self):
        world = self.add_child(PhysicsRoot())
        world.add_child(PhysicsBody3D(shape=SphereShape3D()))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    report(context, findings, |subject, problem| {
        let Problem::WrongRoot { root, dimension } = problem else { return None };
        Some((subject.attached()?, move || {
            let (name, root) = (subject.name(), subject.other(*root).name());
            Finding::new(match dimension {
                2 => format!(
                    "{name} is a 2D body, so it ignores the 3D root {root} and joins the default world. Use a `PhysicsRoot2D`."
                ),
                _ => format!("{name} is a 3D body under the 2D root {root}, so it never moves. Use a `PhysicsRoot`."),
            })
        }))
    });
}
