//! What the engine's shapes, textures and other such objects make of their arguments.

use std::sync::Arc;

use syntax::ast::Name;

use super::operators::truth;
use super::{DictEntry, Value, Vector};
use crate::class::{Class, Parameter};

/// The primitive shapes, with their number of dimensions.
const SHAPES: [(&str, u8); 8] = [
    ("SphereShape3D", 3),
    ("BoxShape3D", 3),
    ("CapsuleShape3D", 3),
    ("CylinderShape3D", 3),
    ("CircleShape2D", 2),
    ("RectangleShape2D", 2),
    ("CapsuleShape2D", 2),
    ("SegmentShape2D", 2),
];

impl Class {
    /// The number of dimensions, if it is one of the engine's eight primitive collision shapes.
    pub fn shape_dimension(&self) -> Option<u8> {
        SHAPES.iter().find(|(name, _)| self.is_engine() && self.name == *name).map(|(_, dimension)| *dimension)
    }

    /// Those of its first `__init__`, without `self`.
    pub fn parameters(self: &Arc<Self>) -> Option<&[Parameter]> {
        self.initialisers().first()?.1.as_ref()?.parameters.get(1..)
    }

    /// What an instance keeps of an argument. Unknown if the constructor would raise.
    pub fn field(&self, parameter: &Parameter, given: &Value) -> Value {
        let number = || given.as_number().map(Value::Float);
        let one_of = |choices: &[&str]| given.as_str().filter(|text| choices.contains(&text.as_str())).cloned();
        let kept = match (self.name.as_str(), parameter.name.as_str(), self.shape_dimension()) {
            (_, "radius" | "height", Some(_)) => number(),
            (_, _, Some(dimension)) => {
                given.iterate().and_then(|numbers| Vector::from_arguments(dimension, &numbers)).map(Value::Vector)
            }
            ("Texture", ..) if matches!(given, Value::None) => Some(Value::None),
            ("Texture", "filter", _) => one_of(&["linear", "nearest"]).map(Value::Str),
            ("Texture", "colour_space", _) => one_of(&["linear", "srgb"]).map(Value::Str),
            ("Texture", "premultiply_alpha" | "mipmaps", _) => truth(given).map(Value::Bool),
            ("PhysicsMaterial", "friction" | "restitution", _) => number().filter(|_| given.as_number() >= Some(0.0)),
            ("PhysicsMaterial", ..) => match (&parameter.default, given.as_str().map(Name::as_str)) {
                (Some(Value::Enum(modes, _)), Some("min")) => modes.by_value(&Value::text("minimum")),
                (Some(Value::Enum(modes, _)), Some("max")) => modes.by_value(&Value::text("maximum")),
                (Some(Value::Enum(modes, _)), _) => modes.by_value(given),
                _ => None,
            },
            _ => Some(given.clone()),
        };
        kept.unwrap_or_else(|| given.derived())
    }
}

impl Value {
    pub fn record(class: &Arc<Class>, entries: Vec<DictEntry>, open: bool) -> Value {
        match Value::dict(entries, open) {
            Value::Dict(arguments) => Value::Record(class.clone(), arguments),
            too_large => too_large,
        }
    }
}
