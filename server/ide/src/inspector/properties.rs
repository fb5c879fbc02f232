//! A node's properties.

use live::{Data, Kind, State};
use model::{Coercion, Property, PropertyKind, Value};
use syntax::Span;
use syntax::ast::Name;

use super::Inspector;

/// A value that is absent is unknown, or is not plain data.
pub struct PropertyRow {
    pub name: Name,
    /// The class that declares it.
    pub owner: Option<Name>,
    pub type_name: Name,
    pub range: Option<[f64; 2]>,
    pub choices: Option<Vec<Data>>,
    /// For an enum, the name of each choice.
    pub labels: Option<Vec<Name>>,
    pub default: Option<Data>,
    /// What the text gives.
    pub value: Option<Data>,
    pub live: Option<Data>,
    pub state: State,
    pub reason: Option<String>,
    /// The deciding expression, if it is in this file.
    pub span: Option<Span>,
}

impl Inspector<'_> {
    pub fn properties(&self, index: usize) -> Result<Vec<PropertyRow>, String> {
        let node = self.node(index)?;
        let class = node.class.as_ref().ok_or("The node's class cannot be told.")?;
        let kwargs = emit::iter_runtime_kwargs(self.editor.scene(), index, &mut Default::default());
        let changes = self.comparison.iter().flat_map(|it| &it.changes).filter(|change| change.node == Some(index));
        let changes: Vec<_> = changes.collect();
        let row = |(name, property): &(Name, std::sync::Arc<Property>)| {
            let (given, live) = (node.value(name), self.comparison.as_ref().and_then(|it| it.live_value(index, name)));
            let change =
                changes.iter().find(|change| matches!(&change.kind, Kind::Value(changed, _) if changed == name));
            let is_computed = emit::engine_computed(self.editor.scene(), index, name).is_some();
            let is_indirect = given.is_some_and(|it| edit::is_indirect(self.editor.document(), self.file, it));
            let (state, reason) = match change {
                Some(change) => (change.state, change.reason.as_str()),
                None if is_computed || live.is_some_and(|(_, is_derived)| is_derived) => {
                    (State::EngineComputed, "The engine works it out from the node's content or container.")
                }
                None if kwargs.unemittable.contains(name) => {
                    (State::NoSourceForm, "The engine cannot write such a value as source.")
                }
                None if is_indirect || self.editor.is_expression(index, name) => {
                    (State::KeptExpression, "The source works it out with an expression, which is never overwritten.")
                }
                None if given.is_some() => (State::Saved, ""),
                None => (State::Default, ""),
            };
            let default = property.accept(&property.default).ok().filter(|stored| stored.unknown().is_none());
            let default = default.unwrap_or_else(|| property.default.clone());
            PropertyRow {
                name: name.clone(),
                owner: class.member(name).map(|(owner, _)| owner.name.clone()),
                labels: choices(property).and_then(|choices| choices.iter().map(label).collect()),
                type_name: if is_asset(class, name) { "file".into() } else { type_name(property, &default) },
                range: property.range.as_ref().and_then(|[low, high]| Some([low.as_number()?, high.as_number()?])),
                choices: choices(property).map(|choices| choices.iter().filter_map(Data::of).collect()),
                default: Data::of(&default),
                value: live::held(node, name).filter(|_| !is_computed).as_ref().and_then(Data::of),
                live: live.map(|(data, _)| data.clone()),
                state,
                reason: (!reason.is_empty()).then(|| reason.to_owned()),
                span: given.and_then(|given| self.span(given.written.origin)),
            }
        };
        Ok(class.properties().iter().map(row).collect())
    }
}

/// These take a path as well as an object.
fn is_asset(class: &std::sync::Arc<model::Class>, property: &str) -> bool {
    matches!(property, "texture" | "stream") && class.member(property).is_some_and(|(owner, _)| owner.is_engine())
}

fn label(choice: &Value) -> Option<Name> {
    let Value::Enum(enumeration, index) = choice else { return None };
    Some(enumeration.members[*index as usize].0.clone())
}

/// JSON from some editors has `2` for `2.0`.
pub(super) fn as_declared(property: &Property, value: Value) -> Value {
    let float =
        |value: &Value| if let Value::Int(number) = value { Value::Float(*number as f64) } else { value.clone() };
    match (type_name(property, &property.default).as_str(), &value) {
        ("float", _) => float(&value),
        ("colour", Value::Tuple(items)) => Value::tuple(items.iter().map(float).collect()),
        (_, Value::Record(class, fields)) => {
            let mut entries = fields.entries.to_vec();
            for entry in &mut entries {
                let parameter =
                    class.parameters().into_iter().flatten().find(|it| entry.key.as_str() == Some(&it.name));
                if parameter.is_some_and(|it| matches!(it.default, Some(Value::Float(_)))) {
                    entry.value = float(&entry.value);
                }
            }
            Value::record(class, entries, fields.open)
        }
        _ => value,
    }
}

fn choices(property: &Property) -> Option<Vec<Value>> {
    let choices = crate::assist::choices(property);
    (!choices.is_empty()).then_some(choices)
}

fn type_name(property: &Property, default: &Value) -> Name {
    Name::new(match (property.kind, default) {
        (PropertyKind::Colour | PropertyKind::OpaqueColour, _) => "colour",
        (PropertyKind::Bitmask, _) => "bitmask",
        (PropertyKind::FilePath, _) => "file",
        (PropertyKind::NodePath, _) => "node-path",
        (PropertyKind::Multiline, _) => "multiline",
        _ if matches!(property.coercion, Coercion::Enum(_)) || property.choices.is_some() => "choice",
        (_, Value::Vector(vector)) if vector.len() == 2 => "vec2",
        (_, Value::Vector(_)) => "vec3",
        (_, Value::Quat(_)) => "quat",
        (_, Value::Bool(_)) => "bool",
        (_, Value::Int(_)) => "int",
        (_, Value::Float(_)) => "float",
        (_, Value::Str(_)) => "str",
        (_, Value::Tuple(_)) => "tuple",
        (_, Value::List(_)) => "list",
        _ => "other",
    })
}
