use config::backends::{Lack, Level, Registry, Resolution};
use model::FaultKind;

use super::report::{Subject, found};
use crate::arguments::expression_at;
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
code: "backend-dimension",
summary: "A physics backend has no world of the dimension that it is asked for",
severity: Severity::Error,
explanation: "
`pymunk` is 2D only and `jolt` is 3D only. Naming one for the other dimension raises `PhysicsBackendUnavailable`, whether
a root's `backend` names it or `physics_backend` in `.simvx/config.json` does. The second is reported on the root, or on
the first body of the default world.
",
fix: Some("Changes a root's literal to `auto`. Unsafe."),
example: Example {
bad: &[(
"scene.py",
r#"
from simvx.core import Node3D, PhysicsRoot


class Level(Node3D):
    def on_ready(self):
        self.add_child(PhysicsRoot(backend="pymunk"))
"#,
)],
good: &[(
"scene.py",
r#"
from simvx.core import Node3D, PhysicsRoot


class Level(Node3D):
    def on_ready(self):
        self.add_child(PhysicsRoot(backend="auto"))
"#,
)],
},
check,
};

fn check(context: &Context, findings: &mut Findings) {
    for fault in &context.faults {
        let FaultKind::BackendNamed { name, dimension } = &fault.kind else { continue };
        let resolution = Registry::of(context.session, context.file).resolve(Some(name), None, *dimension);
        if let Resolution::Refused { lack: Lack::Dimension, .. } = resolution {
            let span = context.span(fault.source);
            findings.report(span, || {
                let literal = expression_at(context, fault.source).and_then(|expr| expr.as_str());
                Finding::new(format!("The backend `{name}` has no {dimension}D world, so the engine raises."))
                    .with_fixes(literal.map(|_| Fix::replace(span, "\"auto\"", Safety::Unsafe)))
            });
        }
    }
    for (scene, node, world) in &found(context).worlds {
        // A prefab's body may yet be put under a root that names another backend.
        if let Resolution::Refused { name, level: Level::Setting, lack: Lack::Dimension } =
            world.backend(context.session, context.file)
            && (*node != 0 || world.root.is_some())
            && let Some(source) = Subject::new(context, *scene, *node).instance()
        {
            findings.report(context.span(source), || {
                let dimension = world.dimension;
                Finding::new(format!(
                    "The project's `physics_backend`, `{name}`, has no {dimension}D world, so the engine raises."
                ))
            });
        }
    }
}
