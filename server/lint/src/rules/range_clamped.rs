use model::{FaultKind, Rejection};
use syntax::ast::StatementKind;

use super::physics::zero_mass;
use crate::arguments::{expression_at, is_number_literal};
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::spelling::shown;

pub static RULE: Rule = Rule {
    code: "range-clamped",
    summary: "A value is outside its property's range, and is silently clamped",
    severity: Severity::Warning,
    explanation: "
A `Property` with a `range` stores the nearest bound in place of a number outside it, and says nothing. A label with
`font_size=96` is drawn at 72. The rule is silent for a property with `clamp=False`, such as a light's `intensity`,
which keeps what it is given. A body's mass of zero or less is reported by `zero-mass`.
",
    fix: Some(
        "
Replaces a literal with the value that the engine stores. Unsafe: the scene stays as it is, but what the author wanted
is lost.
",
    ),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Label, Node2D


class Level(Node2D):
    def on_ready(self):
        self.add_child(Label("Game over", font_size=96))
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Label, Node2D


class Level(Node2D):
    def on_ready(self):
        self.add_child(Label("Game over", font_size=72))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for fault in context.faults.iter().filter(|fault| !zero_mass::covers(context, fault)) {
        let FaultKind::RejectedValue { class, property, value, rejection: Rejection::Clamped(stored) } = &fault.kind
        else {
            continue;
        };
        let span = context.span(fault.source);
        findings.report(span, || {
            let range = match class.property(property).and_then(|property| property.range.as_ref()) {
                Some([low, high]) if !low.is_opaque() && !high.is_opaque() => format!("runs from {low} to {high}"),
                _ => format!("stops at {stored}"),
            };
            let is_augmented = matches!(context.kind(fault.source.statement), StatementKind::AugmentedAssign { .. });
            let literal = expression_at(context, fault.source).filter(|expr| is_number_literal(expr) && !is_augmented);
            let (owner, given) = (&class.name, shown(value));
            Finding::new(format!(
                "`{owner}.{property}` {range}, so the engine silently stores `{stored}` instead of {given}."
            ))
            .with_fixes(literal.map(|_| Fix::replace(span, &stored.to_string(), Safety::Unsafe)))
        });
    }
}
