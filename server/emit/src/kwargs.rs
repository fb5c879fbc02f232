//! The keywords that stand for a node's state.

use std::sync::Arc;

use model::{Class, PropertyKind, Scene, Unknown, Value};
use syntax::ast::Name;

use crate::computed::{entangled, measured};
use crate::value::{Locals, NoSource, UsedTypes, equal, has_fields, spell};

/// These come straight after `name`, and count as their defaults when they are within `TOLERANCE` of them.
const SPATIAL: [&str; 3] = ["position", "rotation", "scale"];
const TOLERANCE: f64 = 1e-9;

/// A property that is in none of the lists is at its default, unless `is_open`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Kwargs {
    /// Each keyword with its spelling, in the emitter's order.
    pub pairs: Vec<(Name, String)>,
    /// These are not at their defaults, and have no source form.
    pub unemittable: Vec<Name>,
    /// The engine worked these out, so it does not write them.
    pub derived: Vec<Name>,
    /// What these hold cannot be told.
    pub unknown: Vec<(Name, Unknown)>,
    /// Other properties may have been set too.
    pub is_open: bool,
}

/// What the emitter would write for a node, before any container has placed it.
pub fn iter_runtime_kwargs(scene: &Scene, node: usize, used: &mut UsedTypes) -> Kwargs {
    let (held, kwargs) = state(scene, node);
    kwargs.with(scene, &held, used, &Locals::default())
}

impl Kwargs {
    pub(crate) fn with(
        mut self,
        scene: &Scene,
        held: &[(&Name, &Value)],
        used: &mut UsedTypes,
        locals: &Locals,
    ) -> Kwargs {
        for (name, value) in held {
            match spell(value, used, locals) {
                Ok(spelling) => self.pairs.push(((*name).clone(), spelling)),
                Err(_) if matches!(value, Value::Object(object) if scene.node_of(*object).is_some()) => {
                    self.unemittable.push((*name).clone())
                }
                Err(NoSource::Unemittable) => self.unemittable.push((*name).clone()),
                Err(NoSource::Unknown(reason)) => self.unknown.push(((*name).clone(), reason)),
            }
        }
        self
    }
}

/// The values to write, in order, and what is known of the rest.
pub(crate) fn state(scene: &Scene, index: usize) -> (Vec<(&Name, &Value)>, Kwargs) {
    let node = &scene.nodes[index];
    let mut kwargs = Kwargs { is_open: node.has_other_values || node.class.is_none(), ..Kwargs::default() };
    let Some(class) = &node.class else { return (Vec::new(), kwargs) };
    for (name, is_proved) in measured(node).into_iter().chain(entangled(scene, index).map(|name| (name, false))) {
        if is_proved {
            kwargs.derived.push(name.into());
        } else {
            kwargs.unknown.push((name.into(), Unknown::Computed));
        }
    }
    for member in class.mro().filter(|class| !class.is_engine()).flat_map(|class| &class.members) {
        if class.property(&member.name).is_some() && !is_predictable(class, &member.name) {
            kwargs.unknown.push((member.name.clone(), Unknown::Runtime));
        }
    }
    let given = node.values.iter().map(|value| (&value.name, &value.value));
    let mut held: Vec<_> = given.chain(node.implied.iter().map(|(name, value)| (name, value))).collect();
    held.retain(|(name, value)| {
        if kwargs.derived.contains(name) || kwargs.unknown.iter().any(|(unknown, _)| unknown == *name) {
            return false;
        }
        let verdict = is_default(class, name, value);
        if verdict.is_none() {
            kwargs.unknown.push(((*name).clone(), value.unknown().unwrap_or(Unknown::Computed)));
        }
        verdict == Some(false)
    });
    held.sort_by_cached_key(|(name, _)| keyword_rank(class, name));
    (held, kwargs)
}

/// Whether a property of the user's holds what it is given, and is left off when it is given nothing.
fn is_predictable(class: &Arc<Class>, name: &str) -> bool {
    let Some(Value::Property(property)) = class.member(name).map(|(_, member)| &member.value) else { return false };
    let has_identity = matches!(&property.default, Value::Record(made, _) if !has_fields(made));
    property.kind != PropertyKind::Custom
        && spatial_rank(class, name).is_none()
        && !has_identity
        && equal(&property.default, &property.default) == Some(true)
}

/// The keyword's place in the emitter's order, if it is one that the emitter writes.
pub fn keyword_rank(class: &Arc<Class>, keyword: &str) -> Option<usize> {
    match spatial_rank(class, keyword) {
        _ if keyword == "name" => Some(0),
        Some(rank) => Some(1 + rank),
        None => Some(1 + SPATIAL.len() + class.property_index(keyword)?),
    }
}

fn spatial_rank(class: &Arc<Class>, keyword: &str) -> Option<usize> {
    SPATIAL.iter().position(|name| *name == keyword).filter(|_| class.extends("Node2D") || class.extends("Node3D"))
}

/// Whether the emitter leaves this stored value off, if that can be told.
pub fn is_default(class: &Arc<Class>, property: &str, value: &Value) -> Option<bool> {
    if property == "name" {
        return Some(*value.as_str()? == class.name);
    }
    let Some(rank) = spatial_rank(class, property) else { return equal(value, &class.property(property)?.default) };
    let is_near = |number: f64, default: f64| (number - default).abs() <= TOLERANCE;
    match value {
        Value::Vector(vector) if property != "rotation" => {
            Some(vector.iter().all(|component| is_near(f64::from(*component), if rank == 0 { 0.0 } else { 1.0 })))
        }
        Value::Quat(quat) if class.extends("Node3D") && !quat.iter().any(|component| component.is_nan()) => {
            Some(quat.iter().zip([1.0, 0.0, 0.0, 0.0]).all(|(component, default)| is_near(*component, default)))
        }
        _ => value.as_number().filter(|_| class.extends("Node2D")).map(|angle| angle.is_nan() || is_near(angle, 0.0)),
    }
}

/// Whether a call without this keyword builds the very same node: the stored value is exactly the default, and no
/// constructor in the chain touches the property. Never true when a user's `__init__` is in the chain.
pub fn can_leave_off(class: &Arc<Class>, property: &str, value: &Value) -> bool {
    let has_own_init = class.mro().any(|class| !class.is_engine() && class.own_member("__init__").is_some());
    if has_own_init || class.is_opaque || class.touches(property) {
        return false;
    }
    let Some(declared) = class.property(property) else { return is_default(class, property, value) == Some(true) };
    let spelling = |value: &Value| crate::emit_value(value, &mut UsedTypes::new()).ok();
    let default = declared.accept(&declared.default).unwrap_or_else(|_| declared.default.clone());
    // `-0.0` equals `0.0`, and is not the same number.
    let signs = |value: &Value| spelling(value).map(|text| text.matches('-').count());
    equal(value, &default) == Some(true) && signs(value) == signs(&default)
}
