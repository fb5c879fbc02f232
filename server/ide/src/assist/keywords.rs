//! The keywords of a node's constructor, and how a property is summed up.

use std::sync::Arc;

use model::{Class, Coercion, Function, Property, Value};
use syntax::ast::{Expr, Name};

use super::scope::{Holder, Place, Scope};

pub(super) struct Constructor {
    /// The class of the node. For `super().__init__`, the one that the call is written in.
    pub class: Arc<Class>,
    /// The class whose `__init__` is called.
    pub called: Arc<Class>,
    /// Those that can be given by position come first, and then the most derived class's.
    pub parameters: Vec<Parameter>,
    pub positional: usize,
}

pub(super) struct Parameter {
    pub name: Name,
    /// Absent if it is required, or stands for several properties.
    pub default: Option<Value>,
    pub property: Option<Arc<Property>>,
    pub is_keyword: bool,
}

impl Constructor {
    pub fn called_by(scope: &Scope, place: Place, callee: &Expr) -> Option<Constructor> {
        let class = scope.holder(place, Holder::Callee(callee))?.class;
        let is_super = scope.super_init(place, callee).is_some();
        let called = if is_super { class.bases.iter().find(|base| base.is_node())? } else { &class }.clone();
        let initialisers: Vec<&Arc<Function>> = (called.mro())
            .filter_map(|owner| match &owner.own_member("__init__")?.value {
                Value::Function(function) => Some(function),
                _ => None,
            })
            .collect();
        let by_position = initialisers.first()?.parameters.iter().skip(1).filter(|it| it.is_positional());
        let mut names: Vec<Name> = by_position.map(|parameter| parameter.name.clone()).collect();
        let positional = names.len();

        let mut keywords = called.keywords(scope.session).names;
        keywords
            .extend(class.properties().iter().map(|(name, _)| name.clone()).filter(|it| called.property(it).is_none()));
        let declared =
            |name: &Name| initialisers.iter().find_map(|it| it.parameters.iter().find(|it| it.name == *name));
        // Where a property is first declared: a subclass may repeat one only to change its default.
        let depth = |name: &Name| {
            let declares = |(_, owner): &(usize, &Arc<Class>)| owner.own_member(name).is_some();
            class.mro().enumerate().filter(declares).last().map_or(0, |(depth, _)| depth + 1)
        };
        keywords.retain(|name| !name.starts_with('_'));
        keywords.sort_by_cached_key(|name| if declared(name).is_some() { 0 } else { depth(name).max(1) });
        names.extend(keywords.iter().filter(|name| !names[..positional].contains(name)).cloned().collect::<Vec<_>>());

        let parameter = |name: Name| {
            let property = class.property(&name).cloned();
            let default = match (declared(&name), &property) {
                (Some(declared), _) => declared.default.clone(),
                (None, property) => property.as_ref().map(|property| property.default.clone()),
            };
            Parameter { is_keyword: keywords.contains(&name), name, default, property }
        };
        let parameters = names.into_iter().map(parameter).collect();
        Some(Constructor { class, called, parameters, positional })
    }
}

impl Parameter {
    /// Such as `duration=1.0 (0.001 to 3600)`.
    pub fn summary(&self) -> String {
        let default = self.default.as_ref().map(|default| format!("={}", shown(default))).unwrap_or_default();
        let range = self.property.as_deref().and_then(range).map(|[low, high]| format!(" ({low} to {high})"));
        format!("{}{default}{}", self.name, range.unwrap_or_default())
    }
}

pub(super) fn range(property: &Property) -> Option<[String; 2]> {
    let bounds = property.range.as_ref().filter(|bounds| !bounds.iter().any(Value::is_opaque))?;
    Some(bounds.each_ref().map(shown))
}

/// The only values that a property takes, if it lists them.
pub(crate) fn choices(property: &Property) -> Vec<Value> {
    let mut choices = match (&property.choices, &property.coercion) {
        (Some(choices), _) => choices.as_sequence().unwrap_or_default().to_vec(),
        (_, Coercion::Enum(enumeration)) => enumeration
            .distinct_members()
            .unwrap_or_else(|| enumeration.members.iter().filter_map(|(name, _)| enumeration.member(name)).collect()),
        _ => Vec::new(),
    };
    choices.retain(|choice| choice.unknown().is_none());
    choices
}

/// A value as Python, cut short if it is long.
pub(super) fn shown(value: &Value) -> String {
    const MAX_BYTES: usize = 80;
    let text = if value.is_opaque() { "…".to_owned() } else { value.to_string() };
    if text.len() > MAX_BYTES { format!("{}…", &text[..text.floor_char_boundary(MAX_BYTES)]) } else { text }
}

/// With at most this many decimals, and no needless zero.
pub(super) fn rounded(number: f64, decimals: usize) -> String {
    let text = format!("{number:.decimals$}");
    let text = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if text == "-0" { "0".into() } else { text.into() }
}
