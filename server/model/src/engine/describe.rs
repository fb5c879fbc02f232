//! The catalogue's node classes as plain JSON, for people and scripts.

use std::sync::Arc;

use files::{InstalledEngine, Options, Store};
use serde_json::{Map, Value as Json, json};

use super::CORE;
use crate::class::{Class, Coercion, Property};
use crate::value::Value;
use crate::{Cache, Session};

pub fn describe_engine(installed: Option<&Arc<InstalledEngine>>) -> Json {
    let (cache, files) = (Cache::default(), Store::new(Options::default()).snapshot());
    let (session, engine) = (Session::new(&cache, &files), cache.engines.get(installed));
    let mut classes = Map::new();
    for name in engine.names(CORE) {
        if let Some(Value::Class(class)) = engine.export(CORE, &name)
            && class.is_node()
        {
            classes.insert(name.to_string(), describe_class(&class, &session));
        }
    }
    json!({ "version": engine.version(), "classes": classes })
}

fn describe_class(class: &Arc<Class>, session: &Session) -> Json {
    let members = class.mro().flat_map(|class| &class.members);
    let mut signals: Vec<_> =
        members.filter(|member| matches!(member.value, Value::Signal(_))).map(|member| &member.name).collect();
    signals.sort();
    signals.dedup();
    json!({
        "module": class.module,
        "mro": class.mro().map(|class| &class.name).collect::<Vec<_>>(),
        "keywords": class.keywords(session).names,
        "signals": signals,
        "builds_children": class.builds_children(),
        "properties": class.properties().iter().map(|(name, property)| describe_property(name, property)).collect::<Json>(),
    })
}

fn describe_property(name: &str, property: &Property) -> Json {
    let enum_class = match &property.coercion {
        Coercion::Enum(enumeration) => {
            let members: Map<String, Json> =
                enumeration.members.iter().map(|(name, value)| (name.to_string(), plain(value))).collect();
            json!({ "name": enumeration.name, "members": members })
        }
        _ => Json::Null,
    };
    json!({
        "name": name,
        "default": plain(&property.default),
        "range": property.range.as_ref().map(|bounds| bounds.each_ref().map(plain)),
        "clamp": property.clamp,
        "enum": property.choices.as_ref().map(plain),
        "enum_class": enum_class,
    })
}

fn plain(value: &Value) -> Json {
    match value {
        Value::Enum(enumeration, index) => plain(&enumeration.members[*index as usize].1),
        Value::Quat(quat) => json!(quat[..]),
        Value::Tuple(_) | Value::List(_) | Value::Vector(_) if value.unknown().is_none() => {
            value.iterate().iter().flatten().map(plain).collect()
        }
        Value::Float(number) if !number.is_finite() => json!(value.to_string()),
        Value::None | Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::Str(_) => super::records::encode(value),
        _ => json!({ "unknown": true }),
    }
}
