//! What the text of a collision shape's constructor call says, with nothing run and no name looked up.

use std::sync::Arc;

use model::{Class, Engine, Value, Vector};
use syntax::Document;
use syntax::ast::{ArgumentKind, Call, Expr, ExprKind, StatementKind};

use crate::names::CORE;
use crate::value::{equal, fields};

/// Whether the expression builds exactly this shape, however it is spelt. False for any other kind of value.
pub fn expression_describes(expression: &str, value: &Value) -> bool {
    let Value::Record(class, given) = value else { return false };
    let Some(Some(arguments)) = with_call(expression, |call| calls(call, class).then(|| read(call, class))) else {
        return false;
    };
    fields(class, given).zip(arguments).all(|((parameter, held), argument)| {
        let written = match (&held, argument.or_else(|| parameter.default.clone())) {
            (Value::Vector(vector), Some(point)) => components(&point, vector.len()),
            (_, Some(Value::Vector(_))) => None,
            (_, written) => written,
        };
        written.is_some_and(|written| equal(&held, &written) == Some(true))
    })
}

/// Whether the expression calls this shape's class with arguments that only running it would tell.
pub fn expression_is_opaque(expression: &str, value: &Value) -> bool {
    let Value::Record(class, _) = value else { return false };
    with_call(expression, |call| calls(call, class).then(|| read(call, class).is_none())).unwrap_or(false)
}

/// Whether the expression builds a primitive shape whose geometry is all written out.
pub fn expression_reads_a_shape(expression: &str, engine: &Engine) -> bool {
    let read = |call: &Call| match engine.export(CORE, call.function.as_name()?)? {
        Value::Class(class) if calls(call, &class) => read(call, &class),
        _ => None,
    };
    with_call(expression, read).is_some()
}

fn with_call<T>(expression: &str, inspect: impl FnOnce(&Call) -> Option<T>) -> Option<T> {
    let document = Document::new(expression.trim());
    let [statement] = document.statements() else { return None };
    let StatementKind::Expression(expr) = &*statement.kind else { return None };
    let rest = document.slice(syntax::Span::new(statement.span.end, document.len()));
    inspect(expr.as_call().filter(|_| !rest.trim_start().starts_with(';') && document.first_error().is_none())?)
}

fn calls(call: &Call, class: &Class) -> bool {
    class.shape_dimension().is_some() && call.function.as_name() == Some(&class.name)
}

/// What each parameter is given, if the arguments fit and each is a literal.
fn read(call: &Call, class: &Arc<Class>) -> Option<Vec<Option<Value>>> {
    let parameters = class.parameters()?;
    let mut given = vec![None; parameters.len()];
    for (position, argument) in call.arguments.iter().enumerate() {
        let index = match &argument.kind {
            ArgumentKind::Positional => position,
            ArgumentKind::Keyword(keyword) => parameters.iter().position(|parameter| parameter.name == *keyword)?,
            _ => return None,
        };
        // Of a repeated keyword, which only the compiler refuses, the engine reads the last.
        let is_repeated = given.get_mut(index)?.replace(literal(&argument.value)?).is_some();
        if is_repeated && call.arguments.get(index).is_some_and(|first| first.kind == ArgumentKind::Positional) {
            return None;
        }
    }
    Some(given)
}

fn literal(expr: &Expr) -> Option<Value> {
    let all = |items: &mut dyn Iterator<Item = &Expr>| items.map(Value::of_literal).collect::<Option<Vec<_>>>();
    match &expr.kind {
        ExprKind::Call(call) => {
            let name = call.function.as_name()?;
            let dimension = [("Vec2", 2), ("Vec3", 3)].into_iter().find(|(vector, _)| name == vector)?.1;
            let is_plain = call.arguments.iter().all(|argument| argument.kind == ArgumentKind::Positional);
            let numbers = all(&mut call.arguments.iter().map(|argument| &argument.value)).filter(|_| is_plain)?;
            let numbers: Vec<Value> = numbers.iter().map(number).collect::<Option<_>>()?;
            Vector::from_arguments(dimension, &numbers).map(Value::Vector)
        }
        // These are literals, and the geometry of no shape.
        ExprKind::Set(items) => all(&mut items.iter()).map(|_| Value::None),
        ExprKind::Dict(items) => {
            let keys: Vec<&Expr> = items.iter().map(|item| item.key.as_ref()).collect::<Option<_>>()?;
            all(&mut keys.into_iter().chain(items.iter().map(|item| &item.value))).map(|_| Value::None)
        }
        _ => Value::of_literal(expr),
    }
}

/// Python's `float(value)`.
fn number(value: &Value) -> Option<Value> {
    value.as_number().or_else(|| value.as_str()?.trim().parse().ok()).map(Value::Float)
}

/// The point at the precision that a shape stores it at.
fn components(point: &Value, dimension: usize) -> Option<Value> {
    let Some(items) = point.as_sequence() else { return matches!(point, Value::Vector(_)).then(|| point.clone()) };
    let numbers: Vec<Value> = items.iter().map(number).collect::<Option<_>>().filter(|_| items.len() == dimension)?;
    Vector::from_arguments(dimension as u8, &numbers).map(Value::Vector)
}
