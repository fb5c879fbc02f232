//! A `Property`, and what the engine does with a value given to one.

use std::sync::Arc;

use syntax::ast::Name;

use super::Enumeration;
use super::conversion::Conversion;
use crate::value::operators::{contains, truth};
use crate::value::{Unknown, Value, Vector};

#[derive(Debug, Clone)]
pub struct Property {
    pub kind: PropertyKind,
    pub default: Value,
    pub coercion: Coercion,
    /// The bounds, as the numbers that were written.
    pub range: Option<[Value; 2]>,
    pub clamp: bool,
    /// The `enum=` list.
    pub choices: Option<Value>,
    pub scalar: bool,
    pub on_change: Option<Name>,
    /// What a `Coercion::Other` does, where that is known.
    pub(crate) conversion: Option<Conversion>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PropertyKind {
    #[default]
    Plain,
    Colour,
    OpaqueColour,
    Bitmask,
    FilePath,
    Multiline,
    NodePath,
    /// A position or scale, with its number of dimensions.
    Spatial(u8),
    /// A subclass with checks of its own, or a declaration that could not be read in full.
    Custom,
}

#[derive(Debug, Clone)]
pub enum Coercion {
    None,
    Bool,
    Enum(Arc<Enumeration>),
    /// Any other callable, whose result is unknown.
    Other,
}

#[derive(Debug, Clone)]
pub enum Rejection {
    /// The engine raises. `expected` is in words, such as "a number".
    Type { expected: &'static str },
    /// The engine raises `ValueError`.
    NotAmong(Vec<Value>),
    /// The engine silently stores this value instead.
    Clamped(Value),
}

impl Property {
    pub(crate) fn new(kind: PropertyKind, default: Value) -> Property {
        let coercion = Coercion::None;
        Property {
            kind,
            default,
            coercion,
            range: None,
            clamp: true,
            choices: None,
            scalar: false,
            on_change: None,
            conversion: None,
        }
    }

    /// The value that the engine stores. It checks in this order too.
    pub fn accept(&self, given: &Value) -> Result<Value, Rejection> {
        if given.is_opaque() {
            return Ok(given.derived());
        }
        if self.kind == PropertyKind::Custom {
            return Ok(Value::Unknown(Unknown::Computed));
        }
        let value = self.convert(self.coerce(given)?)?;
        if value.is_opaque() || matches!(self.kind, PropertyKind::Spatial(_)) {
            return Ok(value);
        }
        if self.scalar
            && matches!(value, Value::Tuple(_) | Value::List(_) | Value::Set(_) | Value::Dict(_) | Value::Vector(_))
        {
            return Err(Rejection::Type { expected: "a single value" });
        }
        let value = self.fit_range(value)?;
        match &self.choices {
            Some(choices) if contains(choices, &value) == Some(false) => {
                Err(Rejection::NotAmong(choices.iterate().unwrap_or_default()))
            }
            _ => Ok(value),
        }
    }

    fn coerce(&self, value: &Value) -> Result<Value, Rejection> {
        match &self.coercion {
            Coercion::None => Ok(value.clone()),
            Coercion::Bool => Ok(truth(value).map_or(Value::RUNTIME, Value::Bool)),
            Coercion::Enum(enumeration) => enumeration
                .by_value(value)
                .ok_or_else(|| Rejection::NotAmong(enumeration.distinct_members().unwrap_or_default())),
            Coercion::Other => {
                let converted = self.conversion.as_ref().and_then(|conversion| conversion.apply(value));
                Ok(converted.unwrap_or(Value::Unknown(Unknown::Computed)))
            }
        }
    }

    fn convert(&self, value: Value) -> Result<Value, Rejection> {
        use PropertyKind::*;
        let refuse = |expected| Err(Rejection::Type { expected });
        match (self.kind, value.plain()) {
            (Plain | Custom, _) => Ok(value),
            _ if value.is_opaque() => Ok(value),
            (Spatial(_), Value::None) if !matches!(self.default, Value::None) => self.convert(self.default.clone()),
            (Colour | OpaqueColour | Spatial(_), Value::None) => Ok(self.default.clone()),
            (Colour | OpaqueColour, Value::Property(colour)) => Ok(colour.default.clone()),
            (Colour | OpaqueColour, _) => colour(&value, self.kind == Colour),
            (Bitmask, Value::Int(bits)) => Ok(Value::Int(*bits)),
            (Bitmask, _) => refuse("an int"),
            (FilePath | Multiline | NodePath, Value::Str(_)) | (FilePath, Value::None) => Ok(value),
            (NodePath, Value::None) => Ok(Value::text("")),
            (FilePath | Multiline | NodePath, _) => refuse("a string"),
            (Spatial(dimension), point) if is_never_a_point(dimension, point) => {
                refuse(if dimension == 2 { "a Vec2 or two numbers" } else { "a Vec3 or three numbers" })
            }
            (Spatial(dimension), _) => Ok(Vector::from_arguments(dimension, std::slice::from_ref(&value))
                .map_or_else(|| value.derived(), Value::Vector)),
        }
    }

    fn fit_range(&self, value: Value) -> Result<Value, Rejection> {
        let Some([low, high]) = &self.range else { return Ok(value) };
        let number = match value.plain() {
            Value::None if matches!(self.default, Value::None) || self.default.is_opaque() => return Ok(value),
            Value::Object(_) => return Ok(Value::RUNTIME),
            Value::Int(number) => *number as f64,
            Value::Float(number) if number.is_nan() => {
                return Err(Rejection::Type { expected: "a number other than NaN" });
            }
            Value::Float(number) => *number,
            _ => return Err(Rejection::Type { expected: "a number" }),
        };
        let passed = [(low, -1.0), (high, 1.0)].into_iter().find_map(|(bound, side)| {
            let limit = bound.as_number()?;
            (self.clamp && (number == limit || (number - limit) * side > 0.0)).then_some((bound, limit))
        });
        match passed {
            // It is stored as the bound, which may be an int where the value is a float.
            Some((bound, limit)) if number == limit => Ok(bound.clone()),
            // A rounding error in the author's arithmetic is not worth a word.
            Some((bound, limit))
                if value.as_int().is_none() && (number - limit).abs() <= 1e-9 * limit.abs().max(1.0) =>
            {
                Ok(bound.clone())
            }
            Some((bound, _)) => Err(Rejection::Clamped(bound.clone())),
            None => Ok(value),
        }
    }
}

/// A `Vec3` takes one item for all three, and either vector ignores spare ones.
fn is_never_a_point(dimension: u8, value: &Value) -> bool {
    let Some(items) = value.iterate().filter(|_| value.as_sequence().is_some() || value.as_str().is_some()) else {
        return value.as_number().is_some();
    };
    items.len() + usize::from(dimension) < 4 || items.iter().take(dimension.into()).any(is_never_a_number)
}

/// Whether Python's `float` surely raises on it. It reads digits, `nan` and `inf` from a string.
pub(crate) fn is_never_a_number(value: &Value) -> bool {
    match value.as_str() {
        Some(text) => !text.contains(|letter: char| letter.is_numeric() || matches!(letter, 'n' | 'N')),
        None => matches!(value, Value::None) || value.as_sequence().is_some(),
    }
}

pub(crate) fn colour(value: &Value, has_alpha: bool) -> Result<Value, Rejection> {
    let is_numeric = |item: &Value| item.is_opaque() || item.as_number().is_some();
    let Some(items) = value.as_sequence().filter(|items| matches!(items.len(), 3 | 4) && items.iter().all(is_numeric))
    else {
        // A named tuple is an object to us, and a tuple to the engine.
        return if matches!(value, Value::Object(_)) {
            Ok(Value::RUNTIME)
        } else {
            Err(Rejection::Type { expected: "a tuple of 3 or 4 numbers" })
        };
    };
    let mut channels: Vec<Value> =
        items.iter().map(|item| item.as_number().map_or_else(|| item.derived(), Value::Float)).collect();
    if !has_alpha && channels.get(3).and_then(Value::as_number).is_some_and(|alpha| alpha != 1.0) {
        return Err(Rejection::Type { expected: "a colour with no transparency" });
    }
    channels.resize(if has_alpha { 4 } else { 3 }, Value::Float(1.0));
    Ok(Value::tuple(channels))
}
