use std::sync::Arc;

use model::{Class, FaultKind, Property, PropertyKind, Rejection, Source, Value};
use syntax::Edit;
use syntax::ast::{ArgumentKind, Expr, ExprKind, StatementKind};

use crate::arguments::{Passed, expression_at, graded, is_number_literal};
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::spelling::{british, shown};
use edit::insert;

pub static RULE: Rule = Rule {
    code: "wrong-type",
    summary: "A property is given a value of the wrong type",
    severity: Severity::Error,
    explanation: "
A `Property` with a range takes only numbers, a colour takes a tuple of 3 or 4 numbers, a bitmask takes an int, and a
position or scale takes a vector or a sequence. The engine raises on anything else, in a constructor or an assignment.

It stores a few other values as given and fails when it uses them: a number as a label's `text`, or a tuple as a 3D
`rotation`. The rule reports these too. It does not report what the engine accepts, such as
an int for a float.
",
    fix: Some(
        r#"
Writes a literal in the type that is needed: `"2.5"` as `2.5`, `5` as `"5"`, `scale=2` as `(2, 2)`, and a hex string or
`"red"` through `Colour`. These are safe, unless the result would be clamped. Wrapping an
expression in `str` is unsafe.
"#,
    ),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, Timer


class Level(Node2D):
    def on_ready(self):
        self.add_child(Timer(duration="2.5"))
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, Timer


class Level(Node2D):
    def on_ready(self):
        self.add_child(Timer(duration=2.5))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for fault in &context.faults {
        let (class, property, value, expected, when) = match &fault.kind {
            FaultKind::RejectedValue { class, property, value, rejection: Rejection::Type { expected } } => {
                (class, property, value, *expected, None)
            }
            FaultKind::UnusableValue { class, property, value, expected, when } => {
                (class, property, value, *expected, Some(when))
            }
            _ => continue,
        };
        findings.report(context.span(fault.source), || {
            let result = match when {
                Some(when) => format!(". The engine stores {} and raises {when}", shown(value)),
                None => format!(", so the engine raises on {}", shown(value)),
            };
            let fix = convert(context, fault.source, class, property, value, expected);
            Finding::new(format!("`{}.{property}` needs {expected}{result}.", class.name))
                .with_fixes(fix.map(|fix| graded(context, fault.source, fix)))
        });
    }
}

fn convert(
    context: &Context,
    source: Source,
    class: &Arc<Class>,
    name: &str,
    value: &Value,
    expected: &str,
) -> Option<Fix> {
    let expr = expression_at(context, source)?;
    let span = context.span(source);
    let text = context.document.slice(span);
    let property = class.property(name);
    // The fault is on an unpacked dict, or on a tuple that is shared out between targets, rather than on the value.
    if !holds_one_value(context, source, expr) {
        return None;
    }
    match (property.map(|property| property.kind), &expr.kind, value) {
        (Some(PropertyKind::Colour | PropertyKind::OpaqueColour), ExprKind::Str(colour), _) => {
            name_colour(context, source, colour)
        }
        (Some(PropertyKind::Spatial(dimension)), _, Value::Int(_) | Value::Float(_))
            if is_number_literal(expr) || expr.as_name().is_some() =>
        {
            let components = vec![text; dimension as usize].join(", ");
            Some(Fix::replace(span, &format!("({components})"), Safety::when(name == "scale")))
        }
        (Some(PropertyKind::Bitmask), ExprKind::Float(bits), _) if bits.fract() == 0.0 && bits.abs() < 1e15 => {
            Some(Fix::replace(span, &format!("{bits:.0}"), Safety::Safe))
        }
        (_, ExprKind::Str(digits), _) => {
            let (number, safety) = unquote(property?, digits.trim())?;
            Some(Fix::replace(span, &number, safety))
        }
        (.., Value::Int(_) | Value::Float(_)) if expected.starts_with("a string") && is_number_literal(expr) => {
            Some(Fix::replace(span, &format!("\"{value}\""), Safety::Safe))
        }
        (.., Value::Int(_) | Value::Float(_) | Value::Path(_)) if expected.starts_with("a string") => {
            Some(Fix::new("Convert with `str`", Safety::Unsafe, [insert(span.start, "str("), insert(span.end, ")")]))
        }
        _ => None,
    }
}

fn holds_one_value(context: &Context, source: Source, expr: &Expr) -> bool {
    match (Passed::at(context, source), context.kind(source.statement)) {
        (Some(passed), _) => matches!(passed.argument().kind, ArgumentKind::Positional | ArgumentKind::Keyword(_)),
        (None, StatementKind::Assign { targets, value, .. }) if value.span == expr.span => {
            matches!(&targets[..], [target] if target.as_attribute().is_some())
        }
        (None, kind) => !matches!(kind, StatementKind::AugmentedAssign { .. }) && expr.last_name().is_none(),
    }
}

/// The number that a string spells, if the property takes it.
fn unquote(property: &Property, digits: &str) -> Option<(String, Safety)> {
    let finite = || digits.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Float);
    let number = digits.parse().ok().map(Value::Int).or_else(finite)?;
    let safety = match property.accept(&number) {
        Ok(_) => Safety::Safe,
        Err(Rejection::Clamped(_)) => Safety::Unsafe,
        Err(_) => return None,
    };
    Some((number.to_string(), safety))
}

fn name_colour(context: &Context, source: Source, colour: &str) -> Option<Fix> {
    let is_hex = |digits: &str| matches!(digits.len(), 6 | 8) && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let text = if colour.strip_prefix('#').is_some_and(is_hex) {
        format!("Colour.hex(\"{colour}\")")
    } else {
        let Value::Class(colours) = context.session.engine(context.file).export("simvx.core", "Colour")? else {
            return None;
        };
        let constant = colour.to_lowercase();
        let spellings = [british(&constant), constant].map(|spelling| spelling.to_uppercase());
        format!("Colour.{}", spellings.iter().find(|spelling| colours.member(spelling).is_some())?)
    };
    let mut fix =
        Fix::new(format!("Change to `{text}`"), Safety::Safe, context.engine_import("Colour", source.statement)?);
    fix.edits.push(Edit { span: context.span(source), text });
    Some(fix)
}
