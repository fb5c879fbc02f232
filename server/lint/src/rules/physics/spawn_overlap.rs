use physics::number;
use rustc_hash::FxHashSet;

use super::report::{Subject, found};
use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
code: "spawn-overlap",
summary: "A dynamic body starts inside another body",
severity: Severity::Warning,
explanation: "
The solver pushes the two apart in the first frames. A shape is centred on its body, and a capsule's `height` is its whole
length. In an editor, the action Separate moves the body clear.

Bodies that overlap by 0.01 or less are only touching. The rule is silent for areas, one-way bodies, pairs with no dynamic
body, pairs whose layers and masks do not meet, and bodies whose shape or pose is unknown. On the builtin backend a pair
must overlap both as it is posed and with the rotations that the backend ignores left out.
",
fix: None,
example: Example {
bad: &[(
"scene.py",
r#"
from simvx.core import BoxShape3D, Node3D, PhysicsBody3D, SphereShape3D


class Level(Node3D):
    def on_ready(self):
        self.add_child(PhysicsBody3D(name="Floor", mode="static", shape=BoxShape3D((9, 0.5, 9))))
        self.add_child(PhysicsBody3D(name="Ball", position=(0, 0.5, 0), shape=SphereShape3D()))
"#,
)],
good: &[(
"scene.py",
r#"
from simvx.core import BoxShape3D, Node3D, PhysicsBody3D, SphereShape3D


class Level(Node3D):
    def on_ready(self):
        self.add_child(PhysicsBody3D(name="Floor", mode="static", shape=BoxShape3D((9, 0.5, 9))))
        self.add_child(PhysicsBody3D(name="Ball", position=(0, 1, 0), shape=SphereShape3D()))
"#,
)],
},
check,
};

fn check(context: &Context, findings: &mut Findings) {
    let mut seen = FxHashSet::default();
    for (scene, overlap) in &found(context).overlaps {
        let body = Subject::new(context, *scene, overlap.node);
        let other = body.other(overlap.other);
        let (own, others) = (body.instance(), other.instance());
        // Two bodies of one prefab are its own file's to report.
        let is_within_a_prefab = own == others && body.built().is_none();
        let Some(source) = own.or(others).filter(|source| !is_within_a_prefab && seen.insert(*source)) else {
            continue;
        };
        findings.report(context.span(source), || {
            let view = if overlap.is_of_stand_ins { ", as the builtin backend approximates their shapes" } else { "" };
            let (name, other_name, depth) = (body.name(), other.name(), number(overlap.depth));
            Finding::new(format!("{name} starts {depth} inside {other_name}{view}, so the solver pushes them apart."))
                .with_related(others.map(|source| (context.span(source), format!("{other_name} is built here"))))
        });
    }
}
