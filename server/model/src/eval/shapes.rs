//! Engine objects that are not nodes, and the checks that collision shapes make of their arguments.

use std::sync::Arc;

use super::Machine;
use super::arguments::{Argument, Arguments};
use crate::class::Class;
use crate::class::property::is_never_a_number;
use crate::fault::FaultKind;
use crate::value::{Value, Vector};

/// What an argument should have been, and the exception that it raises.
type Refusal = (&'static str, &'static str);

impl Machine<'_> {
    pub(super) fn record(&mut self, class: &Arc<Class>, mut arguments: Arguments) -> Value {
        let Some(parameters) = class.parameters().filter(|_| !class.is_opaque || class.is_dataclass) else {
            arguments.list.iter().for_each(|argument| self.expose(&argument.value));
            return Value::RUNTIME;
        };
        let bound = self.bind_arguments(parameters, &mut arguments, Some(class));
        if let Some(dimension) = class.shape_dimension() {
            let values: Vec<Value> = bound.values.iter().map(|argument| self.frozen(&argument.value)).collect();
            for ((parameter, argument), value) in parameters.iter().zip(&bound.values).zip(&values) {
                if let Some((written, (expected, raises))) =
                    argument.written.zip(refusal(class, dimension, &parameter.name, value, &values))
                {
                    let (class, parameter, value) = (class.clone(), parameter.name.clone(), value.clone());
                    self.fault_in_value(
                        written,
                        FaultKind::ShapeArgument { class, parameter, value, expected, raises },
                    );
                }
            }
        }
        let named = parameters
            .iter()
            .zip(bound.values)
            .map(|(parameter, argument)| Argument { keyword: Some(parameter.name.clone()), ..argument });
        let given = named.filter(|argument| argument.written.is_some()).chain(bound.extra_keywords);
        let entries =
            given.map(|argument| Argument { value: self.exported(&argument.value), ..argument }.into_entry()).collect();
        let is_open = arguments.open_keywords || arguments.open_positional || !bound.extra_positional.is_empty();
        Value::record(class, entries, is_open)
    }
}

fn refusal(class: &Class, dimension: u8, parameter: &str, value: &Value, all: &[Value]) -> Option<Refusal> {
    let is_segment = class.name == "SegmentShape2D";
    if !value.is_data() {
        return None;
    }
    match parameter {
        "radius" | "height" => match (value.as_number(), value.as_str()) {
            (Some(number), _) if is_segment => (number < 0.0).then_some(("zero or more", "ValueError")),
            (Some(number), _) => (number <= 0.0).then_some(("above zero", "ValueError")),
            (_, Some(_)) => is_never_a_number(value).then_some(("a number", "ValueError")),
            _ => Some(("a number", "TypeError")),
        },
        "half_extents" => match point(dimension, value) {
            Err(refusal) => Some(refusal),
            Ok(Some(extents)) => {
                extents.iter().any(|extent| *extent <= 0.0).then_some(("above zero on every axis", "ValueError"))
            }
            Ok(None) => {
                let is_flat = |item: &Value| item.as_number().is_some_and(|extent| extent <= 0.0);
                value.as_sequence()?.iter().any(is_flat).then_some(("above zero on every axis", "ValueError"))
            }
        },
        "a" | "b" => {
            let this = match point(dimension, value) {
                Err(refusal) => return Some(refusal),
                Ok(this) => this?,
            };
            let other = point(dimension, all.get(usize::from(parameter == "a"))?).ok()??;
            (this[..] == other[..]).then_some(("a different point from the segment's other end", "ValueError"))
        }
        _ => None,
    }
}

/// The vector that a shape makes by unpacking the value, if it is known.
fn point(dimension: u8, value: &Value) -> Result<Option<Vector>, Refusal> {
    let expected = if dimension == 2 { "a Vec2 or two numbers" } else { "a Vec3 or three numbers" };
    if value.as_number().is_some() || matches!(value, Value::None) {
        return Err((expected, "TypeError"));
    }
    let Some(components) = value.iterate() else { return Ok(None) };
    match components.len() {
        count if count > usize::from(dimension) => Err((expected, "TypeError")),
        2 if dimension == 3 => Err((expected, "ValueError")),
        count => match components.iter().find(|item| count > 1 && is_never_a_number(item)) {
            Some(item) => Err((expected, if item.as_str().is_some() { "ValueError" } else { "TypeError" })),
            None => Ok(Vector::from_arguments(dimension, &components)),
        },
    }
}
