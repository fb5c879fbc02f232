use model::FaultKind;

use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "read-only-attribute",
    summary: "A read-only attribute of the engine's is assigned",
    severity: Severity::Error,
    explanation: "Nodes have attributes that the engine computes, such as `destroyed`, `path`, `tree` and `app`. \
                  Assigning one raises `AttributeError`. It is usually a flag of the game's own that needs another name.",
    fix: None,
    example: Example {
        bad: &[(
            "ship.py",
            r#"
from simvx.core import Node3D


class Ship(Node3D):
    def on_ready(self):
        self.destroyed = False
"#,
        )],
        good: &[(
            "ship.py",
            r#"
from simvx.core import Node3D


class Ship(Node3D):
    def on_ready(self):
        self.wrecked = False
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for fault in &context.faults {
        let FaultKind::ReadOnlyAttribute { class, name } = &fault.kind else { continue };
        findings.report(context.span(fault.source), || {
            Finding::new(format!(
                "`{}.{name}` is read-only, so this raises AttributeError. Use another name.",
                class.name
            ))
        });
    }
}
