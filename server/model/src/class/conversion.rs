//! What the engine's own `coerce=` functions make of a value, as observed.

use std::sync::Arc;

use super::{Class, Enumeration};
use crate::engine::Engine;
use crate::value::{DictEntry, Value, Vector};

#[derive(Debug, Clone)]
pub(crate) enum Conversion {
    /// A member, or `None`.
    Member(Arc<Enumeration>),
    /// A float, or a tuple of two or four.
    Inset,
    /// A `Vec2`, or `None`.
    Size,
    /// A `Vec3`.
    Point,
    /// An `AudioClip`, or `None`.
    Clip(Arc<Class>),
    /// Only `None` is known to stay as it is.
    Optional,
}

impl Conversion {
    pub fn of(property: &str, engine: &Engine) -> Option<Conversion> {
        let member = |name: &str| engine.core_class(name)?.enumeration.clone().map(Conversion::Member);
        match property {
            "anchor" => member("Anchor"),
            "cursor_shape" => member("CursorShape"),
            "inset" => Some(Conversion::Inset),
            "max_size" => Some(Conversion::Size),
            "pivot" => Some(Conversion::Point),
            "stream" => engine.core_class("AudioClip").map(Conversion::Clip),
            "drag_threshold" => Some(Conversion::Optional),
            _ => None,
        }
    }

    /// `None` if the result is unknown, or the engine raises.
    pub fn apply(&self, value: &Value) -> Option<Value> {
        let floats =
            || value.iterate()?.iter().map(|item| item.as_number().map(Value::Float)).collect::<Option<Vec<_>>>();
        match (self, value) {
            (Conversion::Inset, _) => value
                .as_number()
                .map(Value::Float)
                .or_else(|| floats().filter(|sides| matches!(sides.len(), 2 | 4)).map(Value::tuple)),
            (Conversion::Point, _) => Vector::from_arguments(3, std::slice::from_ref(value)).map(Value::Vector),
            (_, Value::None) => Some(Value::None),
            (Conversion::Member(enumeration), _) => enumeration.by_value(value),
            (Conversion::Size, _) => {
                Vector::from_arguments(2, &floats().filter(|sides| sides.len() == 2)?).map(Value::Vector)
            }
            (Conversion::Clip(clip), Value::Record(class, _)) if class.is(clip) => Some(value.clone()),
            (Conversion::Clip(_), Value::Str(path)) if path.is_empty() => None,
            (Conversion::Clip(clip), Value::Str(_) | Value::Path(_)) => {
                let source = DictEntry { key: Value::text("source"), value: value.clone(), written: None };
                Some(Value::record(clip, vec![source], false))
            }
            _ => None,
        }
    }
}
