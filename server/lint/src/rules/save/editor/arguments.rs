//! What a save does to one argument, given the value that the live node holds.

use std::path::Path;
use std::sync::Arc;

use model::{Class, Coercion, PropertyKind, Unknown, Value};
use syntax::ast::{ArgumentKind, Call, Expr, ExprKind, UnaryOperator};

/// What the emitter writes as a call, shapes aside. These take any arguments and always have a source form.
const ALWAYS_WRITTEN: [&str; 6] = ["Vec2", "Vec3", "Quat", "Path", "Resource", "PhysicsMaterial"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Treatment {
    /// It is left alone until the value is edited.
    Same,
    /// It is never overwritten, so an edit is lost.
    Kept,
    /// The same value is written another way, or left off as a default.
    Respelt,
    /// An expression is replaced by its value.
    Inlined,
    Unproved,
}

pub fn treatment(expr: &Expr, class: &Arc<Class>, property: &str, value: &Value) -> Treatment {
    let Some(call) = expr.as_call() else {
        return match is_literal(expr) {
            true if value.is_opaque() || agrees(expr, value) => Treatment::Same,
            true => Treatment::Respelt,
            false => Treatment::Kept,
        };
    };
    let Some(callee) = call.function.as_name() else { return Treatment::Kept };
    let has_names = || call.arguments.iter().any(|argument| has_names(&argument.value));
    let is_emitted = match value {
        Value::Vector(vector) => callee == if vector.dimension == 2 { "Vec2" } else { "Vec3" },
        Value::Quat(_) => callee == "Quat",
        Value::Path(_) => callee == "Path",
        Value::Record(record, _) if is_shape(record) => {
            let is_read = *callee == record.name && call.arguments.iter().all(|it| is_shape_literal(&it.value));
            return if is_read { Treatment::Same } else { Treatment::Kept };
        }
        Value::Record(record, _) if *callee == record.name => {
            if value.unknown().is_some() && !ALWAYS_WRITTEN.contains(&callee.as_str()) {
                return Treatment::Unproved;
            }
            true
        }
        Value::Unknown(Unknown::Broken) => return Treatment::Unproved,
        Value::Unknown(_) if ALWAYS_WRITTEN.contains(&callee.as_str()) => match class.property(property) {
            Some(declared) => match (declared.kind, &declared.coercion) {
                (PropertyKind::Spatial(dimension), _) => *callee == format!("Vec{dimension}"),
                (PropertyKind::Plain | PropertyKind::FilePath, Coercion::None) => true,
                _ if matches!(declared.default, Value::Quat(_)) => callee == "Quat",
                _ => return Treatment::Unproved,
            },
            None => return Treatment::Unproved,
        },
        Value::Unknown(_) => return Treatment::Unproved,
        _ => false,
    };
    match is_emitted {
        false => Treatment::Kept,
        true if has_names() => Treatment::Inlined,
        true if call_agrees(call, class, property, value) => Treatment::Same,
        true => Treatment::Respelt,
    }
}

pub fn is_shape(class: &Class) -> bool {
    class.is_engine() && (class.name.ends_with("Shape2D") || class.name.ends_with("Shape3D"))
}

/// Whether the expression reads a name, other than to build one of the emitter's own values.
pub fn has_names(expr: &Expr) -> bool {
    let mut found = expr.as_name().is_some();
    let builder = expr.as_call().map(|call| &call.function);
    let builder = builder.filter(|callee| callee.as_name().is_some_and(|name| ALWAYS_WRITTEN.contains(&name.as_str())));
    expr.children(&mut |child| found |= !builder.is_some_and(|it| std::ptr::eq(it, child)) && has_names(child));
    found
}

pub fn holds_absolute_path(value: &Value) -> bool {
    match value {
        Value::Path(path) => path.is_absolute(),
        Value::Record(_, arguments) => arguments.entries.iter().any(|entry| match &entry.value {
            Value::Str(text) => Path::new(text.as_str()).is_absolute(),
            other => holds_absolute_path(other),
        }),
        _ => false,
    }
}

/// What `ast.literal_eval` accepts.
pub fn is_literal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::None | ExprKind::Bool(_) | ExprKind::Str(_) => true,
        ExprKind::Tuple(items) | ExprKind::List(items) | ExprKind::Set(items) => items.iter().all(is_literal),
        ExprKind::Dict(items) => {
            items.iter().all(|item| item.key.as_ref().is_some_and(is_literal) && is_literal(&item.value))
        }
        _ => number(expr).is_some(),
    }
}

fn is_shape_literal(expr: &Expr) -> bool {
    match expr.as_call() {
        Some(call) => call.arguments.iter().all(|argument| number(&argument.value).is_some()),
        None => is_literal(expr),
    }
}

fn number(expr: &Expr) -> Option<f64> {
    match &expr.kind {
        ExprKind::Int(number) => Some(*number as f64),
        ExprKind::Float(number) => Some(*number),
        ExprKind::Unary(UnaryOperator::Minus, operand) => number(operand).map(|number| -number),
        ExprKind::Unary(UnaryOperator::Plus, operand) => number(operand),
        _ => None,
    }
}

/// Whether a literal equals, in Python, the literal that the emitter writes for the value.
fn agrees(literal: &Expr, value: &Value) -> bool {
    match (&literal.kind, value) {
        (_, Value::Enum(enumeration, index)) => agrees(literal, &enumeration.members[*index as usize].1),
        (ExprKind::Tuple(written), Value::Tuple(held)) | (ExprKind::List(written), Value::List(held)) => {
            written.len() == held.len() && written.iter().zip(held.iter()).all(|(item, held)| agrees(item, held))
        }
        (ExprKind::Tuple(_) | ExprKind::List(_), _) => false,
        _ => number(literal).zip(value.as_number()).is_none_or(|(written, held)| written == held),
    }
}

fn call_agrees(call: &Call, class: &Arc<Class>, property: &str, value: &Value) -> bool {
    let has_components = |count: usize, agrees: &dyn Fn(usize, f64) -> bool| {
        // A default is left off unless it is spelt exactly as the emitter would spell it.
        let is_float = |argument: &syntax::ast::Argument| !matches!(argument.value.kind, ExprKind::Int(_));
        call.arguments.len() == count
            && call.arguments.iter().enumerate().all(|(at, argument)| {
                argument.kind == ArgumentKind::Positional && number(&argument.value).is_some_and(|it| agrees(at, it))
            })
            && (call.arguments.iter().all(is_float) || emit::is_default(class, property, value) != Some(true))
    };
    match value {
        Value::Vector(vector) => has_components(vector.len(), &|at, written| is_shortest(written, vector[at])),
        Value::Quat(parts) => has_components(4, &|at, written| written == parts[at]),
        _ => call.arguments.iter().all(|argument| is_literal(&argument.value) || argument.value.as_call().is_some()),
    }
}

/// Whether a number is the shortest decimal for a 32-bit float.
fn is_shortest(written: f64, held: f32) -> bool {
    // Six significant digits always survive the round trip.
    let is_short = written.abs() < 1000.0 && (written * 1000.0).round() / 1000.0 == written;
    written as f32 == held && (is_short || held.to_string().parse() == Ok(written))
}
