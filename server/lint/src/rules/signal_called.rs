use model::FaultKind;

use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use edit::insert;

pub static RULE: Rule = Rule {
    code: "signal-called",
    summary: "A signal is called like a function",
    severity: Severity::Error,
    explanation: "A signal is not callable, so the call raises `TypeError`. Its `emit` method is what fires it.",
    fix: Some("Calls `emit` instead. Safe."),
    example: Example {
        bad: &[(
            "player.py",
            r#"
from simvx.core import Node2D, Signal


class Player(Node2D):
    died = Signal()

    def on_ready(self):
        self.died()
"#,
        )],
        good: &[(
            "player.py",
            r#"
from simvx.core import Node2D, Signal


class Player(Node2D):
    died = Signal()

    def on_ready(self):
        self.died.emit()
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for fault in context.faults.iter().filter(|fault| matches!(fault.kind, FaultKind::SignalCalled)) {
        let span = context.span(fault.source);
        findings.report(span, || {
            Finding::new("A signal cannot be called, so this raises TypeError. Fire it with `.emit(...)`.")
                .with_fixes([Fix::new("Call `emit`", Safety::Safe, [insert(span.end, ".emit")])])
        });
    }
}
