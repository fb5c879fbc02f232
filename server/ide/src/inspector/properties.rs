//! A node's properties.

use live::{Data, Kind, State};
use model::{Coercion, Property, PropertyKind, Value};
use syntax::Span;
use syntax::ast::Name;

use super::Inspector;

/// A value that is absent is unknown, or is not plain data.
pub struct PropertyRow {
    pub name: Name,
    pub type_name: Name,
    pub range: Option<[f64; 2]>,
    pub choices: Option<Vec<Data>>,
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
            let state = match change {
                Some(change) => change.state,
                None if is_computed || live.is_some_and(|(_, is_derived)| is_derived) => State::EngineComputed,
                None if kwargs.unemittable.contains(name) => State::NoSourceForm,
                None if self.editor.is_expression(index, name) => State::KeptExpression,
                None if given.is_some() => State::Saved,
                None => State::Default,
            };
            let default = property.accept(&property.default).ok().filter(|stored| stored.unknown().is_none());
            let default = default.unwrap_or_else(|| property.default.clone());
            PropertyRow {
                name: name.clone(),
                type_name: type_name(property, &default),
                range: property.range.as_ref().and_then(|[low, high]| Some([low.as_number()?, high.as_number()?])),
                choices: choices(property).map(|choices| choices.iter().filter_map(Data::of).collect()),
                default: Data::of(&default),
                value: live::held(node, name).filter(|_| !is_computed).as_ref().and_then(Data::of),
                live: live.map(|(data, _)| data.clone()),
                state,
                reason: change.map(|change| change.reason.clone()).filter(|reason| !reason.is_empty()),
                span: given.and_then(|given| self.span(given.written.origin)),
            }
        };
        Ok(class.properties().iter().map(row).collect())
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
