use std::sync::Arc;

use model::{Class, Coercion, FunctionKind, Member, Property, PropertyKind, Role, Value};
use syntax::ast::{ExprKind, StatementKind};

use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::methods::{binding, expects_type_error};
use crate::rule::{Example, Rule};
use edit::insert;

pub static RULE: Rule = Rule {
    code: "shadowed-property",
    summary: "A plain class attribute hides an inherited property",
    severity: Severity::Error,
    explanation: "
The engine raises `TypeError` when a node class gives a plain value to a name that a base declares as a `Property`, a
Python `property` or a theme attribute. To change a default, declare the `Property` again, or assign it in `__init__`.

`input_context` is the exception: it takes a dict or an `InputContext`.
",
    fix: Some(
        "
Declares an ordinary `Property` again, with the new default and the base's range and choices. Unsafe, because its other
options, such as `hint`, are not carried over.
",
    ),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node2D


class Player(Node2D):
    z_index = 10
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, Property


class Player(Node2D):
    z_index = Property(10, range=(-4096, 4096))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for &class in &context.node_classes {
        for member in class.members.iter().filter(|member| is_plain(context, member)) {
            let Some((base, declared, kind)) = managed(class, &member.name) else { continue };
            let Some((row, span)) = binding(context, member).filter(|(row, _)| !expects_type_error(context, *row))
            else {
                continue;
            };
            findings.report(span, || {
                let (name, class, base) = (&member.name, &class.name, &base.name);
                let (advice, fix) = match declared {
                    _ if name == "input_context" => ("It takes a dict or an `InputContext`".into(), None),
                    Value::Property(property) => (
                        format!("Declare the Property again, or assign `self.{name}` in `__init__`"),
                        redeclare(context, row, member, property),
                    ),
                    _ => (format!("Assign `self.{name}` in `__init__`"), None),
                };
                let problem = format!("This hides the {kind} `{base}.{name}`, so defining `{class}` raises TypeError");
                Finding::new(format!("{problem}. {advice}.")).with_fixes(fix)
            });
        }
    }
}

/// Whether the value is surely not a descriptor.
fn is_plain(context: &Context, member: &Member) -> bool {
    use Value::*;
    let is_input_context = member.name == "input_context";
    match &member.value {
        _ if member.name.starts_with("__") => false,
        None | Bool(_) | Int(_) | Float(_) | Str(_) | Path(_) | Range(_) | Vector(_) | Quat(_) | Enum(..) => true,
        Tuple(_) | List(_) | Set(_) => true,
        _ if is_input_context => false,
        Dict(_) | Container(_) => true,
        Class(class) => !class.is_opaque,
        Record(class, _) => class.role == Role::Plain && !class.is_opaque && class.member("__get__").is_none(),
        Unknown(_) => member.source.filter(|source| source.file == context.file).is_some_and(|source| {
            let StatementKind::Assign { value, .. } = context.kind(source.statement) else { return false };
            match &value.kind {
                ExprKind::Call(call) => match context.resolve(&call.function) {
                    Some(Class(class)) => matches!(class.role, Role::Vector(_) | Role::Quat),
                    _ => false,
                },
                ExprKind::FString(_) | ExprKind::Binary(..) | ExprKind::Compare(..) | ExprKind::Unary(..) => true,
                _ => false,
            }
        }),
        _ => false,
    }
}

/// The first base that manages a name, its declaration, and what kind of thing that is.
fn managed<'a>(class: &'a Class, name: &str) -> Option<(&'a Arc<Class>, &'a Value, &'static str)> {
    class.ancestors().iter().find_map(|base| {
        let declared = &base.own_member(name)?.value;
        let kind = match declared {
            Value::Property(_) => "Property",
            Value::Function(function) if matches!(function.kind, FunctionKind::Accessor(_)) => "property",
            Value::Record(attribute, _) if attribute.role == Role::Theme => "theme attribute",
            _ => return None,
        };
        Some((base, declared, kind))
    })
}

fn redeclare(context: &Context, row: u32, member: &Member, property: &Property) -> Option<Fix> {
    let StatementKind::Assign { targets, value, .. } = context.kind(row) else { return None };
    let is_scalar =
        matches!(member.value, Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::Str(_) | Value::Enum(..));
    let keeps_coercion = !matches!(property.coercion, Coercion::Enum(_)) || matches!(member.value, Value::Enum(..));
    let is_ordinary = property.kind == PropertyKind::Plain && !matches!(property.coercion, Coercion::Other);
    if !(is_scalar && keeps_coercion && is_ordinary && matches!(&targets[..], [only] if only.as_name().is_some())) {
        return None;
    }
    property.accept(&member.value).ok()?;
    let is_literal = |value: &Value| {
        matches!(value, Value::Int(_) | Value::Str(_))
            || value.as_number().is_some_and(f64::is_finite) && matches!(value, Value::Float(_))
    };
    let mut options = String::new();
    if let Some([low, high]) = &property.range {
        (is_literal(low) && is_literal(high)).then_some(())?;
        options += &format!(", range=({low}, {high}){}", if property.clamp { "" } else { ", clamp=False" });
    }
    if let Some(choices) = &property.choices {
        choices.as_sequence().filter(|choices| choices.iter().all(is_literal))?;
        options += &format!(", enum={choices}");
    }
    let span = context.document.absolute(row, value.span);
    let mut edits = context.engine_import("Property", row)?;
    edits.extend([insert(span.start, "Property("), insert(span.end, options + ")")]);
    Some(Fix::new("Declare it as a Property", Safety::Unsafe, edits))
}
