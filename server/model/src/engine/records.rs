//! The catalogue's records, and turning them back into classes and values.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use syntax::ast::{Name, ParameterKind};

use super::{CORE, Engine};
use crate::class::conversion::Conversion;
use crate::class::summary::{Constructor, Effects, When};
use crate::class::{
    Class, Coercion, Definition, Enumeration, Function, FunctionKind, Member, Parameter, Property, PropertyKind,
};
use crate::value::{DictEntry, Value, Vector};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct ModuleRecord {
    #[serde(skip_serializing_if = "is_default")]
    pub classes: BTreeMap<Name, Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub constants: BTreeMap<Name, Json>,
    /// Sorted.
    #[serde(skip_serializing_if = "is_default")]
    pub others: Vec<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub all: Option<Vec<Name>>,
    /// It may have other names too.
    #[serde(skip_serializing_if = "is_default")]
    pub open: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct ClassRecord {
    #[serde(skip_serializing_if = "is_default")]
    pub bases: Vec<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub opaque: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub dataclass: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub abstract_base: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub merges_properties: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enumeration: Option<EnumRecord>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub properties: Vec<(Name, PropertyRecord)>,
    #[serde(skip_serializing_if = "is_default")]
    pub constants: BTreeMap<Name, Json>,
    /// The names of the other members, by kind.
    #[serde(skip_serializing_if = "is_default")]
    pub members: BTreeMap<MemberKind, Vec<Name>>,
    /// Of the methods and setters that have any.
    #[serde(skip_serializing_if = "is_default")]
    pub effects: BTreeMap<Name, Effects>,
    /// Those of `__init__`: each name after a mark for its kind, then any default.
    #[serde(skip_serializing_if = "is_default")]
    pub parameters: Vec<(String, Vec<Json>)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constructor: Option<Constructor>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum MemberKind {
    Signal,
    Method,
    Abstract,
    Static,
    ReadOnly,
    Settable,
    Other,
}

#[derive(Serialize, Deserialize)]
pub(super) struct EnumRecord {
    pub members: Vec<(Name, Json)>,
    pub acts_as_value: bool,
    pub lenient: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct PropertyRecord {
    #[serde(skip_serializing_if = "is_default")]
    kind: PropertyKind,
    default: Json,
    /// `bool`, `?` for any other callable, or an enum's class.
    #[serde(skip_serializing_if = "is_default")]
    coerce: Option<Name>,
    #[serde(skip_serializing_if = "is_default")]
    range: Option<[Json; 2]>,
    #[serde(skip_serializing_if = "is_default")]
    soft: bool,
    #[serde(skip_serializing_if = "is_default")]
    choices: Option<Json>,
    #[serde(skip_serializing_if = "is_default")]
    scalar: bool,
    #[serde(skip_serializing_if = "is_default")]
    on_change: Option<Name>,
}

const PARAMETER_MARKS: [(ParameterKind, &str); 5] = [
    (ParameterKind::ExtraKeywords, "**"),
    (ParameterKind::ExtraPositional, "*"),
    (ParameterKind::KeywordOnly, "="),
    (ParameterKind::PositionalOnly, "/"),
    (ParameterKind::Ordinary, ""),
];

impl ModuleRecord {
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.classes.keys().chain(self.constants.keys()).chain(&self.others)
    }
}

impl ClassRecord {
    pub fn into_class(mut self, path: &str, engine: &Engine) -> Arc<Class> {
        let (module, name) = path
            .rsplit_once('.')
            .map_or((CORE.into(), path), |(module, name)| (Name::from(format!("{CORE}.{module}")), name));
        let mut definition = Definition {
            module: Some(module),
            is_opaque: self.opaque,
            is_dataclass: self.dataclass,
            is_abstract_base: self.abstract_base,
            merges_properties: self.merges_properties,
            ..Definition::named(name.into())
        };
        definition.bases = self.bases.iter().filter_map(|base| engine.class(base)).collect();
        definition.enumeration = self.enumeration.take().map(|EnumRecord { members, acts_as_value, lenient }| {
            let members = members.into_iter().map(|(name, value)| (name, decode(&value, engine))).collect();
            Arc::new(Enumeration {
                name: name.into(),
                module: definition.module.clone(),
                members,
                acts_as_value,
                lenient,
            })
        });
        let mut add = |name: Name, value: Value| definition.members.push(Member { name, value, source: None });
        for (name, property) in std::mem::take(&mut self.properties) {
            add(name.clone(), Value::Property(Arc::new(property.into_property(&name, engine))));
        }
        self.constants.iter().for_each(|(name, value)| add(name.clone(), decode(value, engine)));
        let no_parameters: Arc<[Parameter]> = Arc::default();
        let mut function = |name: &Name, parameters: Arc<[Parameter]>| {
            let function = Function::new(name.clone(), parameters, None);
            _ = function.effects.set(self.effects.remove(name).unwrap_or_default());
            function
        };
        for (kind, name) in self.members.iter().flat_map(|(kind, names)| names.iter().map(move |name| (*kind, name))) {
            let mut method = function(name, no_parameters.clone());
            match kind {
                MemberKind::Signal | MemberKind::Other => {
                    add(name.clone(), if kind == MemberKind::Signal { Value::Signal(None) } else { Value::RUNTIME });
                    continue;
                }
                MemberKind::Method => {}
                MemberKind::Abstract => method.is_abstract = true,
                MemberKind::Static => method.kind = FunctionKind::Static,
                MemberKind::ReadOnly => method.kind = FunctionKind::Accessor(None),
                MemberKind::Settable => method.kind = FunctionKind::Accessor(Some(Arc::new(method.clone()))),
            }
            add(name.clone(), Value::Function(Arc::new(method)));
        }
        if let Some(mut constructor) = self.constructor {
            let init = function(
                &"__init__".into(),
                self.parameters.iter().map(|parameter| decode_parameter(parameter, engine)).collect(),
            );
            constructor.only_forwards = matches!(&init.parameters[..], [_, extra] if extra.kind == ParameterKind::ExtraKeywords)
                && constructor
                    .forward
                    .as_ref()
                    .is_some_and(|forward| forward.extra_keywords && forward.arguments.is_empty())
                && constructor.assignments.iter().all(|assignment| assignment.2 == When::Sometimes)
                && constructor.consumes.is_empty()
                && !crate::class::habits::is_indirect(name);
            _ = init.constructor.set(constructor);
            add(init.name.clone(), Value::Function(Arc::new(init)));
        }
        Class::new(definition)
    }
}

impl PropertyRecord {
    pub fn of(property: &Property) -> PropertyRecord {
        PropertyRecord {
            kind: property.kind,
            default: encode(&property.default),
            coerce: match &property.coercion {
                Coercion::None => None,
                Coercion::Bool => Some("bool".into()),
                Coercion::Enum(enumeration) => Some(class_path(enumeration.module.as_deref(), &enumeration.name)),
                Coercion::Other => Some("?".into()),
            },
            range: property.range.as_ref().map(|bounds| bounds.each_ref().map(encode)),
            soft: !property.clamp,
            choices: property.choices.as_ref().map(encode),
            scalar: property.scalar,
            on_change: property.on_change.clone(),
        }
    }

    fn into_property(self, name: &str, engine: &Engine) -> Property {
        let is_converted = self.coerce.as_deref() == Some("?");
        let mut property = Property {
            conversion: is_converted.then(|| Conversion::of(name, engine)).flatten(),
            kind: self.kind,
            default: decode(&self.default, engine),
            coercion: match self.coerce.as_deref() {
                None => Coercion::None,
                Some("bool") => Coercion::Bool,
                Some(path) => engine
                    .class(path)
                    .and_then(|class| class.enumeration.clone())
                    .map_or(Coercion::Other, Coercion::Enum),
            },
            range: self.range.map(|bounds| bounds.map(|bound| decode(&bound, engine))),
            clamp: !self.soft,
            choices: self.choices.map(|choices| decode(&choices, engine)),
            scalar: self.scalar,
            on_change: self.on_change,
        };
        if is_converted && !matches!(property.default, Value::None | Value::Enum(..)) {
            property.default = property.accept(&property.default).unwrap_or(Value::RUNTIME);
        }
        property
    }
}

/// How the catalogue names a class.
pub(super) fn class_path(module: Option<&str>, name: &str) -> Name {
    let within_core = module.and_then(|module| module.strip_prefix(CORE)).unwrap_or_default();
    format!("{within_core}.{name}")[1..].into()
}

pub(super) fn encode_parameter(parameter: &Parameter) -> (String, Vec<Json>) {
    let mark = PARAMETER_MARKS.iter().find(|(kind, _)| *kind == parameter.kind).map_or("", |(_, mark)| mark);
    (format!("{mark}{}", parameter.name), parameter.default.iter().map(encode).collect())
}

fn decode_parameter((marked, default): &(String, Vec<Json>), engine: &Engine) -> Parameter {
    let unmarked = PARAMETER_MARKS.iter().find_map(|(kind, mark)| Some((*kind, marked.strip_prefix(mark)?)));
    let (kind, name) = unmarked.unwrap_or((ParameterKind::Ordinary, marked));
    Parameter { name: name.into(), kind, default: default.first().map(|default| decode(default, engine)) }
}

/// Scalars are themselves and tuples are arrays. Anything else is an object with one key, or none if it is unknown.
pub(crate) fn encode(value: &Value) -> Json {
    let all = |items: &[Value]| items.iter().map(encode).collect::<Json>();
    match value {
        Value::None => Json::Null,
        Value::Bool(flag) => json!(flag),
        Value::Int(number) => json!(number),
        Value::Float(number) if number.is_finite() => json!(number),
        Value::Float(number) => json!({ "float": number.to_string() }),
        Value::Str(text) => json!(text),
        Value::Tuple(items) => all(items),
        Value::List(items) => json!({ "list": all(items) }),
        Value::Set(items) => json!({ "set": all(items) }),
        Value::Vector(vector) => {
            json!({ "vector": vector.iter().map(|component| encode(&Value::Float(f64::from(*component)))).collect::<Json>() })
        }
        Value::Quat(quat) => json!({ "quat": quat[..] }),
        Value::Enum(enumeration, index) => {
            json!({ "enum": [class_path(enumeration.module.as_deref(), &enumeration.name), enumeration.members[*index as usize].0] })
        }
        Value::Record(class, _) if class.role == crate::Role::Theme => {
            json!({ "theme": class_path(class.module.as_deref(), &class.name) })
        }
        Value::Dict(dict) if !dict.open && dict.entries.is_empty() => json!({ "dict": [] }),
        Value::Record(class, given) if !given.open && (class.is_dataclass || class.shape_dimension().is_some()) => {
            let arguments: Json =
                given.entries.iter().map(|entry| json!([encode(&entry.key), encode(&entry.value)])).collect();
            json!({ "record": [class_path(class.module.as_deref(), &class.name), arguments] })
        }
        _ => json!({}),
    }
}

pub(crate) fn decode(json: &Json, engine: &Engine) -> Value {
    let all =
        |items: &Json| items.as_array().into_iter().flatten().map(|item| decode(item, engine)).collect::<Vec<_>>();
    let tagged = |tag: &str, inner: &Json| {
        Some(match tag {
            "float" => Value::Float(inner.as_str()?.parse().ok()?),
            "list" => Value::list(all(inner)),
            "set" => Value::set(all(inner)),
            "vector" => Value::Vector(Vector::from_arguments(inner.as_array()?.len() as u8, &all(inner))?),
            "quat" => Value::Quat(Arc::new(serde_json::from_value(inner.clone()).ok()?)),
            "enum" => engine.class(inner[0].as_str()?)?.enumeration.as_ref()?.member(inner[1].as_str()?)?,
            "dict" => Value::dict(Vec::new(), false),
            "record" => {
                let entry = |pair: &Json| DictEntry {
                    key: decode(&pair[0], engine),
                    value: decode(&pair[1], engine),
                    written: None,
                };
                Value::record(
                    &engine.class(inner[0].as_str()?)?,
                    inner[1].as_array()?.iter().map(entry).collect(),
                    false,
                )
            }
            _ => Value::Record(engine.class(inner.as_str()?)?, Arc::default()),
        })
    };
    match json {
        Json::Null => Value::None,
        Json::Bool(flag) => Value::Bool(*flag),
        Json::Number(number) => {
            number.as_i64().map(Value::Int).or(number.as_f64().map(Value::Float)).unwrap_or(Value::RUNTIME)
        }
        Json::String(text) => Value::text(text),
        Json::Array(_) => Value::tuple(all(json)),
        Json::Object(object) => object
            .iter()
            .next()
            .and_then(|(tag, inner)| tagged(tag, inner))
            .unwrap_or(Value::Unknown(crate::Unknown::Computed)),
    }
}
