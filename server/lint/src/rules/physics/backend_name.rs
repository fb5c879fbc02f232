use config::backends::{Lack, Registry, Resolution};
use model::FaultKind;

use crate::arguments::expression_at;
use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::Findings;
use crate::rule::{Example, Rule};
use crate::rules::config::json_backend::refusal;

pub static RULE: Rule = Rule {
code: "backend-name",
summary: "A physics root names no installed backend",
severity: Severity::Error,
explanation: "
The engine raises `PhysicsBackendUnavailable` when the root enters the tree. There is no fallback. `builtin` and `auto`
always work; `pymunk` and `jolt` work when they are installed.

Those two are reported as missing only when the project's environment is found and lacks them. No name is reported if the
project's code or another installed package may register a backend whose name cannot be read.
",
fix: Some("Changes a literal to the nearest name, which is safe after one slip, or to `auto`, which is unsafe."),
example: Example {
bad: &[(
"scene.py",
r#"
from simvx.core import Node3D, PhysicsRoot


class Level(Node3D):
    def on_ready(self):
        self.add_child(PhysicsRoot(backend="built-in"))
"#,
)],
good: &[(
"scene.py",
r#"
from simvx.core import Node3D, PhysicsRoot


class Level(Node3D):
    def on_ready(self):
        self.add_child(PhysicsRoot(backend="builtin"))
"#,
)],
},
check,
};

fn check(context: &Context, findings: &mut Findings) {
    for fault in &context.faults {
        let FaultKind::BackendNamed { name, dimension } = &fault.kind else { continue };
        if let Resolution::Refused { lack, .. } =
            Registry::of(context.session, context.file).resolve(Some(name), None, *dimension)
            && lack != Lack::Dimension
        {
            let span = context.span(fault.source);
            let literal = || expression_at(context, fault.source).and_then(|expr| expr.as_str()).map(|_| span);
            findings.report(span, || refusal(name, lack, literal()));
        }
    }
}
