//! A scene reduced to what a comparison looks at.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use model::{Class, Scene, SceneNode, Session, Source, Value};
use rustc_hash::{FxHashMap, FxHasher};
use syntax::ast::Name;

use crate::computed::measured;
use crate::value::{UsedTypes, emit_value, fields, normalised};

/// The default is the tree of no scene at all.
#[derive(Debug, Default)]
pub struct Tree {
    /// Depth first.
    pub(super) nodes: Vec<Node>,
    /// The paths of the nodes that may have children or values which the tree does not show.
    pub unsure: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Node {
    pub name: Name,
    /// For the root, the base of its class.
    pub type_name: Name,
    pub class: Option<Arc<Class>>,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// How many earlier siblings have its name.
    namesakes: usize,
    pub certain: bool,
    /// Of an engine class's properties, only those that are not at their defaults.
    pub values: BTreeMap<Name, Shown>,
    /// A digest of its subtree, without its own name.
    pub content: u64,
}

#[derive(Debug, Clone)]
pub(super) struct Shown {
    pub text: String,
    /// The same for any spelling of the value.
    pub key: String,
}

impl Tree {
    pub fn new(session: &Session, scene: &Scene) -> Tree {
        let mut tree = Tree::default();
        let mut documents = FxHashMap::default();
        let mut text_at = |source: Source| {
            let document = documents.entry(source.file).or_insert_with(|| session.files().document(source.file).ok());
            let text =
                document.as_ref().map(|document| document.slice(document.absolute(source.statement, source.span)));
            text.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
        };
        let mut names: FxHashMap<(Option<usize>, Name), usize> = FxHashMap::default();
        for (index, node) in scene.nodes.iter().enumerate() {
            let mut written = |source: Source| Name::from(format!("`{}`", text_at(source)));
            let name = node
                .name
                .clone()
                .unwrap_or_else(|| node.value("name").map_or("?".into(), |name| written(name.written.origin)));
            let named_class =
                node.class.as_ref().and_then(|class| if index == 0 { class.bases.first() } else { Some(class) });
            let count = names.entry((node.parent, name.clone())).or_default();
            *count += 1;
            tree.nodes.push(Node {
                name,
                type_name: named_class.map_or_else(|| written(node.built.source), |class| class.name.clone()),
                class: node.class.clone(),
                parent: node.parent,
                children: node.children.clone(),
                namesakes: *count - 1,
                certain: node.certain,
                values: values(node, &mut text_at),
                content: 0,
            });
            let has_own_children = node.class.as_ref().is_some_and(|class| class.builds_children());
            if node.has_other_values || !node.complete && !has_own_children {
                tree.unsure.push(tree.path(index));
            }
        }
        for index in (0..tree.nodes.len()).rev() {
            let (node, mut hasher) = (&tree.nodes[index], FxHasher::default());
            node.type_name.hash(&mut hasher);
            node.values.iter().for_each(|(name, value)| (name, &value.key).hash(&mut hasher));
            node.children
                .iter()
                .for_each(|child| (&tree.nodes[*child].name, tree.nodes[*child].content).hash(&mut hasher));
            tree.nodes[index].content = hasher.finish();
        }
        tree
    }

    /// From below the root, which is `.`. The second sibling of a name has `[2]` after it.
    pub(super) fn path(&self, node: usize) -> String {
        let lineage = std::iter::successors(Some(&self.nodes[node]), |node| Some(&self.nodes[node.parent?]));
        let part = |node: &Node| match node.namesakes {
            0 => node.name.to_string(),
            earlier => format!("{}[{}]", node.name, earlier + 1),
        };
        let mut parts: Vec<String> = lineage.filter(|node| node.parent.is_some()).map(part).collect();
        parts.reverse();
        if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
    }
}

impl Node {
    /// `None` if its class has no such property.
    pub fn value(&self, name: &str) -> Option<Shown> {
        self.values.get(name).cloned().or_else(|| Some(Shown::of(&default(self.class.as_ref()?, name)?)))
    }
}

fn default(class: &Class, name: &str) -> Option<Value> {
    let property = class.property(name)?;
    Some(property.accept(&property.default).unwrap_or_else(|_| property.default.clone()))
}

fn values(node: &SceneNode, text_at: &mut impl FnMut(Source) -> String) -> BTreeMap<Name, Shown> {
    let mut values = BTreeMap::new();
    let Some(class) = &node.class else { return values };
    let mut show = |value: &Value, source: Option<Source>| match value.unknown() {
        None if value.is_data() => Some(Shown::of(value)),
        _ => source.map(|source| Shown::expression(text_at(source))),
    };
    // A class of the user's may itself have changed.
    for member in class.mro().rev().filter(|class| !class.is_engine()).flat_map(|class| &class.members) {
        values.extend(
            default(class, &member.name).and_then(|value| Some((member.name.clone(), show(&value, member.source)?))),
        );
    }
    let given = node.values.iter().map(|given| (&given.name, &given.value, Some(given.written.origin)));
    for (name, value, source) in node.implied.iter().map(|(name, value)| (name, value, None)).chain(given) {
        let Some(shown) = show(value, source).filter(|_| name != "name") else { continue };
        if values.contains_key(name) || default(class, name).is_none_or(|default| key(&default) != shown.key) {
            values.insert(name.clone(), shown);
        }
    }
    for (name, _) in measured(node).into_iter().filter(|(name, is_proved)| *is_proved && name.starts_with("size")) {
        values.insert(name.into(), Shown { text: "automatic".to_owned(), key: String::new() });
    }
    values
}

impl Shown {
    fn of(value: &Value) -> Shown {
        Shown { text: emit_value(value, &mut UsedTypes::new()).unwrap_or_else(|_| value.to_string()), key: key(value) }
    }

    /// Stands for a value that is unknown, whatever its layout and quotes.
    fn expression(text: String) -> Shown {
        let mut key = String::from("`");
        let mut quote = None;
        for letter in text.chars() {
            match letter {
                '"' | '\'' if quote.is_none_or(|open| open == letter) => {
                    quote = quote.xor(Some(letter));
                    key.push('"');
                }
                ' ' if quote.is_none() => {}
                ')' | ']' | '}' if quote.is_none() && key.ends_with(',') => {
                    key.replace_range(key.len() - 1.., letter.encode_utf8(&mut [0; 4]))
                }
                _ => key.push(letter),
            }
        }
        Shown { text: format!("`{text}`"), key }
    }
}

/// Ints count as floats, vectors and lists as tuples, members as their values and paths as strings.
pub fn key(value: &Value) -> String {
    let joined = |keys: &mut dyn Iterator<Item = String>| format!("({})", keys.collect::<Vec<_>>().join(","));
    let sorted =
        |keys: &mut dyn Iterator<Item = String>| format!("{:?}", keys.collect::<std::collections::BTreeSet<_>>());
    match value {
        Value::Enum(enumeration, index) => key(&enumeration.members[*index as usize].1),
        Value::Bool(flag) => u8::from(*flag).to_string(),
        Value::Float(number) => (number + 0.0).to_string(),
        Value::Path(path) => key(&Value::Str(normalised(path).into())),
        Value::Vector(vector) => joined(&mut vector.iter().map(|component| (component + 0.0).to_string())),
        Value::Quat(quat) => joined(&mut quat.iter().map(|component| key(&Value::Float(*component)))),
        Value::Tuple(items) | Value::List(items) => joined(&mut items.iter().map(key)),
        Value::Set(items) => sorted(&mut items.iter().map(key)),
        Value::Dict(dict) => {
            sorted(&mut dict.entries.iter().map(|entry| format!("{}:{}", key(&entry.key), key(&entry.value))))
        }
        Value::Record(class, given) => {
            let is_named = |entry: &&model::DictEntry| {
                class.parameters().unwrap_or_default().iter().any(|own| entry.key.as_str() == Some(&own.name))
            };
            let others = given
                .entries
                .iter()
                .filter(|entry| !is_named(entry))
                .map(|entry| format!("{}:{}", entry.key, key(&entry.value)));
            class.name.to_string() + &joined(&mut fields(class, given).map(|(_, field)| key(&field)).chain(others))
        }
        _ => value.to_string(),
    }
}
