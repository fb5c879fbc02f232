use physics::Problem;

use super::report::report;
use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
code: "shape-without-body",
summary: "A collider is not the child of a body",
severity: Severity::Warning,
explanation: "
A `CollisionShape2D` or `CollisionShape3D` does something only as the direct child of a body or area of its own dimension.
Anywhere else it is ignored, with no message. The rule is silent for a `pickable` one, which the mouse can pick.
",
fix: None,
example: Example {
bad: &[(
"scene.py",
r#"
from simvx.core import BoxShape3D, CollisionShape3D, Node3D


class Level(Node3D):
    def on_ready(self):
        table = Node3D(name="Table")
        table.add_child(CollisionShape3D(shape=BoxShape3D()))
        self.add_child(table)
"#,
)],
good: &[(
"scene.py",
r#"
from simvx.core import BoxShape3D, CollisionShape3D, Node3D, PhysicsBody3D


class Level(Node3D):
    def on_ready(self):
        table = PhysicsBody3D(name="Table", mode="static")
        table.add_child(CollisionShape3D(shape=BoxShape3D()))
        self.add_child(table)
"#,
)],
},
check,
};

fn check(context: &Context, findings: &mut Findings) {
    report(context, findings, |subject, problem| {
        let Problem::NoBody { is_under_other_dimension } = problem else { return None };
        Some((subject.built()?, move || {
            let parent = subject.other(subject.scene.nodes[subject.node].parent.unwrap_or(0)).name();
            let fault =
                if *is_under_other_dimension { "a body of the other dimension" } else { "not a physics body or area" };
            Finding::new(format!("{} collides with nothing: its parent, {parent}, is {fault}.", subject.name()))
        }))
    });
}
