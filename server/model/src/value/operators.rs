//! Python's operators on known values. `None` means that the result is unknown, or that Python would raise.

use std::cmp::Ordering;
use std::sync::Arc;

use syntax::ast::{BinaryOperator, Comparison, UnaryOperator};

use super::{Dict, MAX_ITEMS, MAX_STRING_BYTES, Value, Vector};

pub(crate) fn truth(value: &Value) -> Option<bool> {
    match value.plain() {
        Value::None => Some(false),
        Value::Bool(_) | Value::Int(_) | Value::Float(_) => value.as_number().map(|number| number != 0.0),
        Value::Str(text) => Some(!text.is_empty()),
        Value::Tuple(items) | Value::List(items) | Value::Set(items) => Some(!items.is_empty()),
        Value::Dict(dict) if !dict.entries.is_empty() => Some(true),
        Value::Dict(_) | Value::Range(_) => value.length().map(|length| length > 0),
        Value::Path(_) | Value::Class(_) | Value::Function(_) | Value::Method(_) | Value::Module(_) => Some(true),
        _ => None,
    }
}

pub(crate) fn unary(operator: UnaryOperator, operand: &Value) -> Option<Value> {
    Some(match (operator, operand.plain()) {
        (UnaryOperator::Not, _) => Value::Bool(!truth(operand)?),
        (UnaryOperator::Minus, Value::Float(number)) => Value::Float(-number),
        (UnaryOperator::Minus, Value::Vector(vector)) => {
            Value::Vector(Vector::new(vector.dimension, vector.iter().map(|component| f64::from(-component))))
        }
        (UnaryOperator::Minus, _) => Value::Int(operand.as_int()?.checked_neg()?),
        (UnaryOperator::Plus, same @ (Value::Float(_) | Value::Vector(_))) => same.clone(),
        (UnaryOperator::Plus, _) => Value::Int(operand.as_int()?),
        (UnaryOperator::Invert, Value::Int(number)) if !matches!(operand, Value::Enum(..)) => Value::Int(!number),
        (UnaryOperator::Invert, _) => return None,
    })
}

pub(crate) fn binary(operator: BinaryOperator, left: &Value, right: &Value) -> Option<Value> {
    use BinaryOperator::*;
    let joined = |a: &[Value], b: &[Value]| [a, b].concat();
    Some(match (operator, left.plain(), right.plain()) {
        (_, Value::Vector(vector), _) | (_, _, Value::Vector(vector)) => {
            elementwise(operator, vector.dimension, left, right)?
        }
        (Add, Value::Str(a), Value::Str(b)) => Value::text(format!("{a}{b}")),
        (Add, Value::Tuple(a), Value::Tuple(b)) => Value::tuple(joined(a, b)),
        (Add, Value::List(a), Value::List(b)) => Value::list(joined(a, b)),
        (Multiply, sequence @ (Value::Str(_) | Value::Tuple(_) | Value::List(_)), Value::Int(times))
        | (Multiply, Value::Int(times), sequence @ (Value::Str(_) | Value::Tuple(_) | Value::List(_))) => {
            repeat(sequence, usize::try_from(*times).unwrap_or(0))?
        }
        (Divide, Value::Path(folder), Value::Str(name)) => path(folder.join(name))?,
        (Divide, Value::Path(folder), Value::Path(name)) => path(folder.join(name))?,
        (BitAnd | BitOr | BitXor, Value::Bool(a), Value::Bool(b)) => {
            Value::Bool(truth(&integers(operator, i64::from(*a), i64::from(*b))?)?)
        }
        _ => match (left.as_int(), right.as_int()) {
            (Some(a), Some(b)) => integers(operator, a, b)?,
            _ => Value::Float(floats(operator, left.as_number()?, right.as_number()?)?),
        },
    })
}

fn path(path: std::path::PathBuf) -> Option<Value> {
    (path.as_os_str().len() <= MAX_STRING_BYTES).then(|| Value::Path(path.into()))
}

fn repeat(sequence: &Value, times: usize) -> Option<Value> {
    if let Value::Str(text) = sequence {
        return (text.len().checked_mul(times)? <= MAX_STRING_BYTES).then(|| Value::text(text.repeat(times)));
    }
    let items = sequence.as_sequence()?;
    let total = items.len().checked_mul(times).filter(|total| *total < MAX_ITEMS)?;
    let items = items.iter().cycle().take(total).cloned().collect();
    Some(if matches!(sequence, Value::Tuple(_)) { Value::tuple(items) } else { Value::list(items) })
}

fn integers(operator: BinaryOperator, a: i64, b: i64) -> Option<Value> {
    use BinaryOperator::*;
    let modulo = || a.checked_rem(b).map(|rest| if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest });
    Some(Value::Int(match operator {
        Add => a.checked_add(b)?,
        Subtract => a.checked_sub(b)?,
        Multiply => a.checked_mul(b)?,
        FloorDivide => a.checked_sub(modulo()?)?.checked_div(b)?,
        Modulo => modulo()?,
        Power if b >= 0 => a.checked_pow(b.try_into().ok()?)?,
        ShiftLeft => a.checked_mul(2i64.checked_pow(b.try_into().ok()?)?)?,
        ShiftRight => a >> u32::try_from(b).ok()?.min(63),
        BitOr => a | b,
        BitXor => a ^ b,
        BitAnd => a & b,
        Divide | Power | MatrixMultiply => return floats(operator, a as f64, b as f64).map(Value::Float),
    }))
}

fn floats(operator: BinaryOperator, a: f64, b: f64) -> Option<f64> {
    use BinaryOperator::*;
    let modulo = || {
        let rest = a % b;
        if rest == 0.0 {
            0f64.copysign(b)
        } else if (rest < 0.0) != (b < 0.0) {
            rest + b
        } else {
            rest
        }
    };
    match operator {
        Add => Some(a + b),
        Subtract => Some(a - b),
        Multiply => Some(a * b),
        Divide | FloorDivide | Modulo if b == 0.0 => None,
        Divide => Some(a / b),
        FloorDivide => Some(((a - modulo()) / b).round()),
        Modulo => Some(modulo()),
        Power => Some(a.powf(b)).filter(|power| power.is_finite()),
        _ => None,
    }
}

/// Vectors are NumPy arrays: a number takes the vector's precision.
fn elementwise(operator: BinaryOperator, dimension: u8, left: &Value, right: &Value) -> Option<Value> {
    use BinaryOperator::*;
    let operand = |value: &Value| match value {
        Value::Vector(vector) => (vector.dimension == dimension).then_some(*vector),
        _ => Some(Vector::new(dimension, [value.as_number()?; 3])),
    };
    if !matches!(operator, Add | Subtract | Multiply | Divide) {
        return None;
    }
    let (left, right) = (operand(left)?, operand(right)?);
    let results: Option<Vec<f64>> =
        left.iter().zip(right.iter()).map(|(a, b)| floats(operator, f64::from(*a), f64::from(*b))).collect();
    Some(Value::Vector(Vector::new(dimension, results?)))
}

pub(crate) fn compare(comparison: Comparison, left: &Value, right: &Value) -> Option<bool> {
    match comparison {
        Comparison::Equal => equals(left, right),
        Comparison::NotEqual => equals(left, right).map(|equal| !equal),
        Comparison::Is => identical(left, right),
        Comparison::IsNot => identical(left, right).map(|same| !same),
        Comparison::In => contains(right, left),
        Comparison::NotIn => contains(right, left).map(|found| !found),
        Comparison::Less => order(left, right).map(Ordering::is_lt),
        Comparison::LessOrEqual => order(left, right).map(Ordering::is_le),
        Comparison::Greater => order(left, right).map(Ordering::is_gt),
        Comparison::GreaterOrEqual => order(left, right).map(Ordering::is_ge),
    }
}

pub(crate) fn order(left: &Value, right: &Value) -> Option<Ordering> {
    match (left.plain(), right.plain()) {
        (Value::Str(a), Value::Str(b)) => Some(a.cmp(b)),
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
        _ => left.as_number()?.partial_cmp(&right.as_number()?),
    }
}

pub(crate) fn equals(left: &Value, right: &Value) -> Option<bool> {
    let is_simple = |value: &Value| {
        value.as_number().is_some()
            || matches!(value, Value::None | Value::Str(_) | Value::Enum(..) | Value::Tuple(_) | Value::List(_))
    };
    match (left.plain(), right.plain()) {
        (Value::Str(a), Value::Str(b)) => Some(a == b),
        (Value::Int(a), Value::Int(b)) => Some(a == b),
        (Value::Tuple(a), Value::Tuple(b)) | (Value::List(a), Value::List(b)) => {
            if a.len() != b.len() {
                return Some(false);
            }
            any(a.iter().zip(b.iter()).map(|(a, b)| equals(a, b).map(|equal| !equal))).map(|differ| !differ)
        }
        (a @ (Value::None | Value::Enum(..) | Value::Class(_)), b) if is_simple(b) || matches!(b, Value::Class(_)) => {
            identical(a, b)
        }
        (a, b) => match (a.as_number(), b.as_number()) {
            (Some(a), Some(b)) => Some(a == b),
            _ => (is_simple(a) && is_simple(b)).then_some(false),
        },
    }
}

fn identical(left: &Value, right: &Value) -> Option<bool> {
    let is_unique = |value: &Value| matches!(value, Value::None | Value::Bool(_) | Value::Enum(..) | Value::Class(_));
    match (left, right) {
        _ if left.is_opaque() || right.is_opaque() => None,
        (Value::Class(a), Value::Class(b)) => Some(a.is(b)),
        (Value::Enum(a, i), Value::Enum(b, j)) if a.name == b.name => Arc::ptr_eq(a, b).then(|| {
            a.members[*i as usize].1.same(&b.members[*j as usize].1)
                && (i == j || a.members[*i as usize].1.unknown().is_none())
        }),
        (Value::Object(a), Value::Object(b)) => (a == b).then_some(true),
        _ => (is_unique(left) || is_unique(right)).then(|| left.same(right)),
    }
}

pub(crate) fn contains(container: &Value, item: &Value) -> Option<bool> {
    match container.plain() {
        Value::Tuple(items) | Value::List(items) | Value::Set(items) => {
            any(items.iter().map(|held| equals(held, item)))
        }
        Value::Dict(dict) => position(dict, item).map(|found| found.is_some()),
        Value::Str(text) => Some(text.contains(item.as_str()?.as_str())),
        _ => None,
    }
}

/// Where `key` is in `dict`: `Some(None)` when it is surely absent.
pub(crate) fn position(dict: &Dict, key: &Value) -> Option<Option<usize>> {
    let mut surely_absent = !dict.open;
    for (index, entry) in dict.entries.iter().enumerate() {
        match equals(&entry.key, key) {
            Some(true) => return Some(Some(index)),
            Some(false) => {}
            None => surely_absent = false,
        }
    }
    surely_absent.then_some(None)
}

/// `any` over answers that may be unknown.
pub(crate) fn any(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(false);
    for answer in answers {
        match answer {
            Some(true) => return answer,
            Some(false) => {}
            None => result = None,
        }
    }
    result
}

pub(crate) fn subscript(container: &Value, index: &Value) -> Option<Value> {
    match container.plain() {
        Value::Dict(dict) => Some(dict.entries[position(dict, index)??].value.clone()),
        Value::Class(class) => class.enumeration.as_ref()?.member(index.as_str()?),
        sequence => {
            let index = sequence_index(index, sequence.length()?)?;
            match sequence {
                Value::Tuple(items) | Value::List(items) => Some(items[index].clone()),
                Value::Range(range) => Some(range.at(index)),
                Value::Str(text) => text.chars().nth(index).map(|letter| Value::text(letter.to_string())),
                _ => sequence.iterate()?.into_iter().nth(index),
            }
        }
    }
}

pub(crate) fn sequence_index(index: &Value, length: usize) -> Option<usize> {
    let index = index.as_int()?;
    usize::try_from(if index < 0 { index + length as i64 } else { index }).ok().filter(|index| *index < length)
}

pub(crate) fn slice(container: &Value, [lower, upper, step]: &[Value; 3]) -> Option<Value> {
    if !matches!(container, Value::Tuple(_) | Value::List(_) | Value::Str(_)) {
        return None;
    }
    let mut items = container.iterate()?;
    let length = items.len() as i64;
    let bound = |bound: &Value, absent: i64| match bound {
        Value::None => Some(absent as usize),
        _ => bound.as_int().map(|at| if at < 0 { at + length } else { at }.clamp(0, length) as usize),
    };
    match (lower, upper, if matches!(step, Value::None) { 1 } else { step.as_int()? }) {
        (Value::None, Value::None, -1) => items.reverse(),
        (_, _, step @ 1..) => {
            items =
                items.into_iter().take(bound(upper, length)?).skip(bound(lower, 0)?).step_by(step as usize).collect();
        }
        _ => return None,
    }
    Some(match container {
        Value::Tuple(_) => Value::tuple(items),
        Value::List(_) => Value::list(items),
        _ => Value::text(items.iter().filter_map(Value::as_str).map(|letter| letter.as_str()).collect::<String>()),
    })
}
