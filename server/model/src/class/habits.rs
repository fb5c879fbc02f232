//! What some of the engine's constructors compute from their arguments, as observed. Their summaries say only that
//! they compute something.

use std::sync::Arc;

use super::Class;
use crate::source::Written;
use crate::value::operators::truth;
use crate::value::{Unknown, Value, Vector};

/// A value, and where a user wrote what it comes from.
pub(crate) type Given = (Value, Option<Written>);

const COMPUTED: Given = (Value::Unknown(Unknown::Computed), None);

/// Properties that change what else a constructor sets, or that it sets with no assignment in its own text.
const INDIRECT: [(&str, &[&str]); 6] = [
    ("Button", &["focus_mode", "size_x", "size_y"]),
    ("Label", &["size_x", "size_y"]),
    ("RadioButton", &["size_x", "size_y"]),
    ("DirectionalLight3D", &["direction", "rotation"]),
    ("OrbitCamera3D", &["position", "rotation"]),
    ("SpinBox", &["min_value", "max_value"]),
];

pub(super) fn touches(class: &Arc<Class>, property: &str) -> bool {
    INDIRECT.iter().any(|(name, properties)| properties.contains(&property) && class.extends(name))
}

/// Whether the class's own `__init__` does more than its summary shows.
pub(crate) fn is_indirect(class: &str) -> bool {
    INDIRECT.iter().any(|(name, _)| *name == class)
}

/// One run of an engine class's own `__init__`.
pub(crate) struct Construction<'a> {
    /// The class of the instance, which may be a subclass.
    pub class: &'a Arc<Class>,
    /// The argument of a named parameter.
    pub parameter: &'a dyn Fn(&str) -> Option<Given>,
    /// What the constructors further up the chain have set a property, or `name`, to.
    pub earlier: &'a dyn Fn(&str) -> Option<Given>,
}

impl Construction<'_> {
    /// The properties that the `__init__` of `owner` ends by setting.
    pub fn results(&self, owner: &str) -> Vec<(&'static str, Given)> {
        let optional = |name: &'static str, convert: &dyn Fn(&Value) -> Option<Value>| {
            let given = self.argument(name);
            (!matches!(given.0, Value::None)).then(|| (name, converted(given, convert)))
        };
        match owner {
            "Button" => self.button(),
            "Slider" => self.slider(),
            "SpinBox" => {
                let (low, high) = (self.property("min_value").0, self.property("max_value").0);
                vec![("value", converted(self.argument("value"), &|value| clamp(value, &low, &high)))]
            }
            "SplitContainer" => {
                let within = |ratio: &Value| clamp(ratio, &Value::Float(0.05), &Value::Float(0.95));
                vec![("split_ratio", converted(self.argument("split_ratio"), &within))]
            }
            "DockPanel" => {
                let (title, name) = (self.argument("title"), self.property("name").0);
                vec![("title", if truth(&title.0) == Some(false) { (name, None) } else { title })]
            }
            "AudioPlayer" | "AudioPlayer2D" | "AudioPlayer3D" => {
                optional("stream", &|clip| Some(clip.clone())).into_iter().collect()
            }
            "TerminalEmulator" => ["cols", "rows"].map(|name| (name, self.argument(name))).into(),
            "CSGBox3D" => {
                let vector = |size: &Value| Vector::from_arguments(3, std::slice::from_ref(size)).map(Value::Vector);
                optional("size", &vector).into_iter().collect()
            }
            // These two keep tuples of NumPy scalars.
            "ReflectionProbe3D" => {
                ["size", "origin_offset"].into_iter().filter_map(|name| optional(name, &|_| None)).collect()
            }
            "IrradianceVolume3D" => {
                let spacing = optional("spacing", &|spacing| spacing.as_number().map(Value::Float));
                optional("extents", &|_| None).into_iter().chain(spacing).collect()
            }
            "Camera3D" => optional("look_at", &|_| None).map(|_| ("rotation", COMPUTED)).into_iter().collect(),
            "OrbitCamera3D" => vec![("position", COMPUTED), ("rotation", COMPUTED)],
            "PhysicsRoot2D" => {
                let ignored = ["visible", "update_mode"].into_iter().filter(|name| (self.earlier)(name).is_some());
                ignored.map(|name| (name, (self.default(name), None))).collect()
            }
            _ => Vec::new(),
        }
    }

    /// A button that stands for an action has no text and takes no focus.
    fn button(&self) -> Vec<(&'static str, Given)> {
        let (text, has_action) = (self.argument("text"), truth(&self.property("action").0));
        let text = match (&text.0, has_action) {
            (Value::None, Some(true)) => (Value::text(""), None),
            (Value::None, Some(false)) => (self.default("text"), None),
            (Value::None, None) => COMPUTED,
            _ => text,
        };
        let focus = match has_action {
            Some(true) => Some((Value::text("none"), None)),
            Some(false) => None,
            None => Some(COMPUTED),
        };
        [("text", text)].into_iter().chain(focus.map(|focus| ("focus_mode", focus))).collect()
    }

    fn slider(&self) -> Vec<(&'static str, Given)> {
        let bound =
            |property: &str, parameter: &str| (self.earlier)(property).unwrap_or_else(|| self.argument(parameter));
        let (low, high, mut value) =
            (bound("min_value", "min_val"), bound("max_value", "max_val"), self.argument("value"));
        if matches!(value.0, Value::None) {
            let middle = low.0.as_number().zip(high.0.as_number()).map(|(low, high)| Value::Float((low + high) / 2.0));
            value = middle.map_or(COMPUTED, |middle| (middle, None));
        }
        vec![("min_value", low), ("max_value", high), ("value", value)]
    }

    fn argument(&self, name: &str) -> Given {
        (self.parameter)(name).unwrap_or(COMPUTED)
    }

    fn property(&self, name: &str) -> Given {
        (self.earlier)(name).unwrap_or_else(|| (self.default(name), None))
    }

    fn default(&self, name: &str) -> Value {
        match self.class.property(name) {
            Some(property) => property.default.clone(),
            None if name == "name" => Value::Str(self.class.name.clone()),
            None => COMPUTED.0,
        }
    }
}

fn converted((value, written): Given, convert: &dyn Fn(&Value) -> Option<Value>) -> Given {
    (convert(&value).unwrap_or(Value::Unknown(value.unknown().unwrap_or(Unknown::Computed))), written)
}

/// A value that equals a bound becomes that bound, which may be a float where the value is an int.
fn clamp(value: &Value, low: &Value, high: &Value) -> Option<Value> {
    let capped = if value.as_number()? < high.as_number()? { value } else { high };
    Some(if capped.as_number()? > low.as_number()? { capped } else { low }.clone())
}
