use model::FaultKind;

use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "bad-property",
    summary: "A `Property` is declared in a way that the engine refuses",
    severity: Severity::Error,
    explanation: "
`Property(...)` checks its own arguments, so a faulty declaration raises as soon as its class is defined. It needs
either a default or a `default_factory`, and not both. A list or dict cannot be the default.
",
    fix: None,
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, Property


class Player(Node2D):
    items = Property((), default_factory=list)
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, Property


class Player(Node2D):
    items = Property(default_factory=list)
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for fault in &context.faults {
        let FaultKind::BadDeclaration { reason } = &fault.kind else { continue };
        findings
            .report(context.span(fault.source), || Finding::new(format!("This declaration raises, because {reason}.")));
    }
}
