//! Where a node is in the world.

use std::sync::Arc;

use super::{Scene, SceneNode};
use crate::class::PropertyKind;
use crate::value::{Unknown, Value, Vector};

/// Each part may be unknown on its own.
#[derive(Debug, Clone)]
pub struct Transform {
    /// A vector.
    pub position: Value,
    /// Radians in 2D, and a quaternion in 3D.
    pub rotation: Value,
    /// A vector.
    pub scale: Value,
}

const COMPUTED: Value = Value::Unknown(Unknown::Computed);

impl SceneNode {
    /// What a property holds: the value that was given, or else its default.
    pub fn effective(&self, name: &str) -> Value {
        let implied = || self.implied.iter().find(|(implied, _)| implied == name).map(|(_, value)| value);
        let given = self.value(name).map(|given| &given.value).or_else(implied);
        match (given, self.class.as_ref().and_then(|class| Some((class, class.property(name)?)))) {
            (Some(value), _) => value.clone(),
            (_, None) => Value::RUNTIME,
            _ if self.has_other_values => Value::Unknown(Unknown::Escaped),
            (_, Some((class, _))) if class.touched().properties.contains(name) => COMPUTED,
            (_, Some((_, property))) if property.kind == PropertyKind::Custom => COMPUTED,
            (_, Some((_, property))) => property.accept(&property.default).unwrap_or(COMPUTED),
        }
    }

    /// What its class gives a property, whatever has happened to this node.
    pub fn default(&self, name: &str) -> Option<Value> {
        let property = self.class.as_ref()?.property(name)?;
        property.accept(&property.default).ok()
    }

    /// The engine's class that gives it a transform.
    fn space(&self) -> Option<&'static str> {
        ["Node2D", "Node3D"].into_iter().find(|space| self.class.as_ref().is_some_and(|class| class.extends(space)))
    }

    /// With `is_at_rest`, a part that the code is not seen to set has its default.
    fn local_transform(&self, is_at_rest: bool) -> Transform {
        // Controls add their layout, and bones their pose.
        let is_plain = |method: &str| {
            let owner = self.class.as_ref().and_then(|class| class.member(method)).map(|(owner, _)| owner);
            owner.is_none_or(|owner| owner.is_engine() && Some(owner.name.as_str()) == self.space())
        };
        if !is_plain("_recompute_global_transform") || !is_plain("_layout_offset") {
            return Transform::unknown(COMPUTED);
        }
        let [position, rotation, scale] = ["position", "rotation", "scale"].map(|name| match self.effective(name) {
            Value::Unknown(_) if is_at_rest && self.value(name).is_none() => self.default(name).unwrap_or(COMPUTED),
            value => value,
        });
        Transform { position, rotation, scale }
    }
}

impl Scene {
    /// `None` unless the node is a `Node2D` or `Node3D`. A parent of any other kind ends the chain, as does `top_level`.
    pub fn world_transform(&self, node: usize) -> Option<Transform> {
        self.transform(node, false)
    }

    /// The same, when the scene's caller leaves its root where it is.
    pub fn transform_at_rest(&self, node: usize) -> Option<Transform> {
        self.transform(node, true)
    }

    fn transform(&self, node: usize, is_root_at_rest: bool) -> Option<Transform> {
        let space = self.nodes[node].space()?;
        let mut chain = Vec::new();
        for node in self.lineage(node).map(|node| &self.nodes[node]) {
            if node.space() != Some(space) {
                let could_be_spatial = node.class.as_ref().is_none_or(|class| class.is_opaque);
                chain.extend(could_be_spatial.then(|| Transform::unknown(Value::RUNTIME)));
                break;
            }
            chain.push(node.local_transform(is_root_at_rest && node.parent.is_none()));
            let has_2d_parent = space == "Node2D" && node.parent.is_some();
            match has_2d_parent.then(|| node.effective("top_level")) {
                None | Some(Value::Bool(false)) => {}
                Some(Value::Bool(true)) => break,
                Some(other) => return Some(Transform::unknown(other.derived())),
            }
        }
        chain.into_iter().rev().reduce(|parent, local| parent.applied_to(&local))
    }
}

impl Transform {
    fn unknown(reason: Value) -> Transform {
        Transform { position: reason.clone(), rotation: reason.clone(), scale: reason }
    }

    /// Scales multiply axis by axis whatever the rotations, so there is never any shear.
    pub fn applied_to(&self, local: &Transform) -> Transform {
        let scaled = combine(&local.position, &self.scale, |length, factor| length * factor);
        let rotation = match (&self.rotation, &local.rotation) {
            (Value::Quat(outer), Value::Quat(inner)) => Value::Quat(Arc::new(product(**outer, **inner))),
            (outer, inner) => (outer.as_number().zip(inner.as_number()))
                .map_or_else(|| first_unknown(outer, inner), |(outer, inner)| Value::Float(outer + inner)),
        };
        Transform {
            position: combine(&self.position, &rotate(&self.rotation, &scaled), |origin, offset| origin + offset),
            rotation,
            scale: combine(&self.scale, &local.scale, |outer, inner| outer * inner),
        }
    }
}

fn first_unknown(first: &Value, second: &Value) -> Value {
    if first.unknown().is_some() { first.derived() } else { second.derived() }
}

fn combine(left: &Value, right: &Value, operator: fn(f32, f32) -> f32) -> Value {
    let (Value::Vector(left), Value::Vector(right)) = (left, right) else { return first_unknown(left, right) };
    let components = left.iter().zip(right.iter()).map(|(left, right)| f64::from(operator(*left, *right)));
    Value::Vector(Vector::new(left.dimension, components))
}

fn rotate(rotation: &Value, vector: &Value) -> Value {
    let Value::Vector(Vector { dimension, components }) = vector else { return vector.derived() };
    let [x, y, z] = components.map(f64::from);
    let rotated = match (rotation, rotation.as_number().map(f64::sin_cos), dimension) {
        _ if [x, y, z] == [0.0; 3] => [x, y, z],
        (_, Some((sine, cosine)), 2) => [x * cosine - y * sine, x * sine + y * cosine, 0.0],
        (Value::Quat(quat), _, 3) => {
            let conjugate = [quat[0], -quat[1], -quat[2], -quat[3]];
            let [_, x, y, z] = product(product(**quat, [0.0, x, y, z]), conjugate);
            [x, y, z]
        }
        _ => return rotation.derived(),
    };
    Value::Vector(Vector::new(*dimension, rotated))
}

/// Hamilton's, of two quaternions with the real part first.
fn product([a, b, c, d]: [f64; 4], [e, f, g, h]: [f64; 4]) -> [f64; 4] {
    [
        a * e - b * f - c * g - d * h,
        a * f + b * e + c * h - d * g,
        a * g - b * h + c * e + d * f,
        a * h + b * g - c * f + d * e,
    ]
}
