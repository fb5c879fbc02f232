//! Textures and shapes that are held more than once, which the emitter builds once, in a local.

use std::collections::hash_map::Entry;
use std::path::Path;
use std::sync::Arc;

use model::{Dict, Value};
use rustc_hash::FxHashMap;

use crate::names::var_name_base;
use crate::value::normalised;

/// Calls `visit` for each texture and primitive shape in a value, with its identity.
pub(crate) fn resources<'a>(value: &'a Value, visit: &mut impl FnMut(*const Dict, &'a Value)) {
    match value {
        Value::Record(class, given) if class.name == "Texture" || class.shape_dimension().is_some() => {
            visit(Arc::as_ptr(given), value)
        }
        Value::Tuple(items) | Value::List(items) => items.iter().for_each(|item| resources(item, visit)),
        Value::Dict(dict) => dict.entries.iter().for_each(|entry| resources(&entry.value, visit)),
        _ => {}
    }
}

/// In the order in which each is first held.
pub(crate) fn shared<'a>(values: impl Iterator<Item = &'a Value>) -> Vec<(*const Dict, &'a Value)> {
    let (mut is_shared, mut found) = (FxHashMap::default(), Vec::new());
    for value in values {
        resources(value, &mut |identity, resource| match is_shared.entry(identity) {
            Entry::Occupied(mut seen) => _ = seen.insert(true),
            Entry::Vacant(first) => {
                first.insert(false);
                found.push((identity, resource));
            }
        });
    }
    found.retain(|(identity, _)| is_shared[identity]);
    found
}

/// The stem of a texture's file, or else the name of the class.
pub(crate) fn local_base(resource: &Value) -> String {
    let Value::Record(class, given) = resource else { return String::new() };
    let path = match given.get("source").map(|entry| &entry.value) {
        Some(Value::Path(path)) => Some(normalised(path)),
        Some(Value::Record(_, resource)) => {
            resource.get("name").and_then(|name| name.value.as_str()).map(|name| normalised(Path::new(name)))
        }
        source => source.and_then(Value::as_str).map(|text| normalised(Path::new(text))),
    };
    let name = path.as_deref().and_then(|path| path.rsplit('/').next()).filter(|name| !matches!(*name, "" | "."));
    let stem = |name: &'_ str| -> usize {
        name.rfind('.').filter(|dot| !name[..*dot].trim_start_matches('.').is_empty()).unwrap_or(name.len())
    };
    var_name_base(name.map_or(&class.name, |name| &name[..stem(name)]))
}
