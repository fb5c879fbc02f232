//! Literal arguments, and how they compare with the values that the engine stores.

use model::Value;
use syntax::ast::{ArgumentKind, Call, Expr, ExprKind, UnaryOperator};

/// Constants, collections of them, and calls of a class by its bare name with nothing else inside.
pub fn is_literal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::None | ExprKind::Str(_) => true,
        ExprKind::Tuple(items) | ExprKind::List(items) => items.iter().all(is_literal),
        ExprKind::Dict(items) => {
            items.iter().all(|item| item.key.as_ref().is_some_and(is_literal) && is_literal(&item.value))
        }
        ExprKind::Call(call) => {
            head(expr).is_some_and(|name| name.starts_with(char::is_uppercase))
                && !unpacks(call)
                && call.arguments.iter().all(|argument| is_literal(&argument.value))
        }
        _ => number(expr).is_some(),
    }
}

/// The bare name that the expression calls.
pub fn head(expr: &Expr) -> Option<&str> {
    Some(expr.as_call()?.function.as_name()?)
}

fn number(expr: &Expr) -> Option<f64> {
    match &expr.kind {
        ExprKind::Bool(flag) => Some(f64::from(*flag)),
        ExprKind::Int(number) => Some(*number as f64),
        ExprKind::Float(number) => Some(*number),
        ExprKind::Unary(UnaryOperator::Plus, operand) => number(operand),
        ExprKind::Unary(UnaryOperator::Minus, operand) => number(operand).map(|number| -number),
        _ => None,
    }
}

/// Whether the stored value holds all that the literal says: nothing was clamped, cut off or changed later.
pub fn is_stored_whole(literal: &Expr, stored: &Value) -> bool {
    let items: Vec<&Expr> = match &literal.kind {
        ExprKind::Tuple(items) | ExprKind::List(items) => items.iter().collect(),
        ExprKind::Call(call) => call.arguments.iter().map(|argument| &argument.value).collect(),
        _ => return equals(literal, stored),
    };
    let numbers = items.iter().map(|item| number(item));
    match stored {
        Value::Record(class, _) => head(literal) == Some(&class.name),
        Value::Vector(vector) => {
            items.len() <= vector.len()
                && numbers.zip(vector.iter()).all(|(given, kept)| given.map(|it| it as f32) == Some(*kept))
        }
        Value::Quat(quat) => numbers.zip(quat.iter()).all(|(given, kept)| given == Some(*kept)),
        // A colour gains its alpha.
        Value::Tuple(kept) | Value::List(kept) => {
            (items.len() == kept.len() || items.len() < kept.len() && matches!(stored, Value::Tuple(_)))
                && items.iter().zip(kept.iter()).all(|(item, kept)| is_stored_whole(item, kept))
        }
        _ => false,
    }
}

/// Whether a constant equals the value, as Python compares them.
fn equals(literal: &Expr, value: &Value) -> bool {
    match (&literal.kind, value) {
        (_, Value::Enum(enumeration, index)) => equals(literal, &enumeration.members[*index as usize].1),
        (ExprKind::None, Value::None) => true,
        (ExprKind::Str(given), Value::Str(kept)) => given == kept,
        _ => number(literal).is_some_and(|given| value.as_number() == Some(given)),
    }
}

fn unpacks(call: &Call) -> bool {
    call.arguments.iter().any(|argument| matches!(argument.kind, ArgumentKind::Star | ArgumentKind::DoubleStar))
}

pub fn is_shape(value: &Value) -> bool {
    matches!(value, Value::Record(class, _) if class.shape_dimension().is_some())
}
