use model::FaultKind;
use syntax::Span;

use crate::arguments::expression_at;
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::spelling::shown;
use edit::delete;

pub static RULE: Rule = Rule {
    code: "handler-not-callable",
    summary: "A signal is connected to something that cannot be called",
    severity: Severity::Error,
    explanation: "
`connect` takes any value, and the signal raises `TypeError` when it fires. The usual cause is calling the handler
instead of passing it.
",
    fix: Some(
        "
Removes the parentheses from a call with no arguments. Unsafe, because the handler no longer runs at that point.
",
    ),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, Timer


class Bomb(Node2D):
    def on_ready(self):
        fuse = self.add_child(Timer(duration=3.0, autostart=True))
        fuse.timeout.connect(self.explode())

    def explode(self):
        self.visible = False
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, Timer


class Bomb(Node2D):
    def on_ready(self):
        fuse = self.add_child(Timer(duration=3.0, autostart=True))
        fuse.timeout.connect(self.explode)

    def explode(self):
        self.visible = False
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for fault in &context.faults {
        let FaultKind::HandlerNotCallable { value } = &fault.kind else { continue };
        let span = context.span(fault.source);
        findings.report(span, || {
            let call = expression_at(context, fault.source).and_then(|handler| handler.as_call());
            let advice = match call {
                Some(call) if call.arguments.is_empty() => " Pass the function without calling it.",
                Some(_) => " Put the call in a lambda.",
                None => "",
            };
            let parentheses = call
                .map(|call| {
                    Span::new(context.document.absolute(fault.source.statement, call.function.span).end, span.end)
                })
                .filter(|parentheses| context.document.slice(*parentheses) == "()");
            Finding::new(format!(
                "The handler is {}, so the signal raises TypeError when it fires.{advice}",
                shown(value)
            ))
            .with_fixes(parentheses.map(|span| Fix::new("Remove the call", Safety::Unsafe, [delete(span)])))
        });
    }
}
