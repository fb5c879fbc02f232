//! Textures and shapes that are held more than once, which the emitter builds once, in a local.

use std::path::Path;
use std::sync::Arc;

use model::{Dict, NodeValue, Scene, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::names::var_name_base;
use crate::value::{UsedTypes, emit_value, normalised};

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

/// Those that are held twice and written at least once, in the order in which each is first held. A holder counts even
/// if its value is left off, as a default or for want of a source form.
pub(crate) fn shared<'a>(scene: &'a Scene, written: impl Iterator<Item = &'a Value>) -> Vec<(*const Dict, &'a Value)> {
    let (mut holders, mut found) = (FxHashMap::<_, u32>::default(), Vec::new());
    for node in &scene.nodes {
        let start = found.len();
        for NodeValue { name, value, .. } in &node.values {
            resources(value, &mut |identity, resource| {
                *holders.entry(identity).or_default() += 1;
                found.push((name, identity, resource));
            });
        }
        found[start..].sort_by_key(|(name, ..)| node.class.as_ref().and_then(|class| class.property_index(name)));
    }
    holders.retain(|_, count| *count > 1);
    let mut needed = FxHashSet::default();
    for value in written.take_while(|_| !holders.is_empty()) {
        let mut wanted = Vec::new();
        resources(value, &mut |identity, _| {
            wanted.extend((holders.contains_key(&identity) && !needed.contains(&identity)).then_some(identity))
        });
        if !wanted.is_empty() && emit_value(value, &mut UsedTypes::new()).is_ok() {
            needed.extend(wanted);
        }
    }
    found
        .into_iter()
        .filter_map(|(_, identity, resource)| needed.remove(&identity).then_some((identity, resource)))
        .collect()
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
