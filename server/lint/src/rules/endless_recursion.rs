use model::FaultKind;

use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "endless-recursion",
    summary: "A prefab contains itself",
    severity: Severity::Error,
    explanation: "A class whose `__init__` or `on_ready` always builds another of itself, directly or through other \
                  classes, never finishes: Python raises `RecursionError`. Recursion with any condition on its way is \
                  left alone.",
    fix: None,
    example: Example {
        bad: &[(
            "rope.py",
            r#"
from simvx.core import Node2D


class Link(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Link())
"#,
        )],
        good: &[(
            "rope.py",
            r#"
from simvx.core import Node2D


class Link(Node2D):
    def __init__(self, remaining=8, **kwargs):
        super().__init__(**kwargs)
        if remaining:
            self.add_child(Link(remaining - 1))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for fault in context.faults.iter().filter(|fault| matches!(fault.kind, FaultKind::EndlessRecursion)) {
        let span = context.span(fault.source);
        findings.report(span, || {
            let callee = context.document.slice(span);
            Finding::new(format!("Calling `{callee}` always leads to this call again, so it raises RecursionError."))
        });
    }
}
