//! The tree that a scene class builds.

use std::path::Path;
use std::sync::Arc;

use files::FileId;
use syntax::ast::Name;

use crate::class::Class;
use crate::eval::journal::{Journal, Slot, Space};
use crate::eval::memory::freeze;
use crate::eval::state::{Owner, Provenance};
use crate::eval::{Evaluation, MAX_TREE_DEPTH, Observation};
use crate::module::Module;
use crate::source::Source;
use crate::value::{ObjectId, Value};
use crate::{SceneError, Session};

pub(crate) const TOO_DEEP: &str = "the tree is more than 200 nodes deep, so the deeper ones are left out";

#[derive(Debug)]
pub struct Scene {
    /// Depth first, starting with the root.
    pub nodes: Vec<SceneNode>,
    /// A sentence for each limit that cut the tree short.
    pub limits: Vec<String>,
}

#[derive(Debug)]
pub struct SceneNode {
    pub name: Option<Name>,
    pub class: Option<Name>,
    /// It exists, once, whenever its parent does.
    pub certain: bool,
    /// It has no children but these.
    pub complete: bool,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// The call that built it. For the root, the name of its class.
    pub source: Source,
    /// The properties that the project's code sets.
    pub values: Vec<NodeValue>,
}

#[derive(Debug)]
pub struct NodeValue {
    pub name: Name,
    pub value: Value,
    /// The expression that decides it.
    pub source: Source,
}

impl Scene {
    /// The engine's `node.path`, if every name on it is known.
    pub fn path(&self, node: usize) -> Option<String> {
        let lineage = std::iter::successors(Some(node), |node| self.nodes[*node].parent);
        let names: Vec<&Name> = lineage.map(|node| self.nodes[node].name.as_ref()).collect::<Option<_>>()?;
        Some(names.iter().rev().flat_map(|name| ["/", name]).collect())
    }
}

impl Session<'_> {
    /// The scene of a file or folder: the named class, or else the one that the engine would pick.
    pub fn scene(&self, path: &Path, class: Option<&str>) -> Result<Scene, SceneError> {
        let (file, name) = match class {
            Some(name) => (self.file_with_class(path, name), name.into()),
            None => self.primary_class(path)?,
        };
        let _document = self.files().document(file).map_err(|error| SceneError::Unreadable(path.into(), error))?;
        let module = self.module(file);
        let classes = module.as_deref().map(node_classes).unwrap_or_default();
        let chosen = classes.iter().rfind(|(class, _)| class.name == name).zip(module.as_deref());
        let candidates = || classes.iter().map(|(class, _)| class.name.clone()).collect();
        let ((class, source), module) =
            chosen.ok_or_else(|| SceneError::NoSuchClass { name: name.to_string(), candidates: candidates() })?;
        Ok(self.build(module, class, *source))
    }

    /// One for each node class at the top level of the file, in order.
    pub fn scenes(&self, file: FileId) -> Vec<Scene> {
        let Some(module) = self.module(file) else { return Vec::new() };
        node_classes(&module).into_iter().map(|(class, source)| self.build(&module, class, source)).collect()
    }

    /// The file itself, or the one of a folder scene's two files that has the class.
    fn file_with_class(&self, path: &Path, name: &str) -> FileId {
        let mut namesake = path.file_name().unwrap_or_default().to_owned();
        namesake.push(".py");
        let has_class = |file: &FileId| {
            self.module(*file).is_some_and(|module| node_classes(&module).iter().any(|(class, _)| class.name == name))
        };
        let inside = [path.join("__init__.py"), path.join(namesake)].map(|path| self.files().file_id(&path));
        inside.into_iter().find(has_class).unwrap_or_else(|| self.files().file_id(path))
    }

    fn build(&self, module: &Module, class: &Arc<Class>, source: Source) -> Scene {
        let (evaluation, root) = Evaluation::scene(self, module, class, source);
        let limit = |observation: &Observation| {
            if let Observation::Limit(limit) = observation { Some(limit.to_string()) } else { None }
        };
        let mut scene = Scene { nodes: Vec::new(), limits: evaluation.observations().filter_map(limit).collect() };
        let mut pending = vec![Visit { node: root, parent: None, certain: true, exposed: false, depth: 0 }];
        while let Some(visit) = pending.pop() {
            scene.add(&evaluation.journal, visit, &mut pending);
        }
        scene.limits.sort();
        scene.limits.dedup();
        scene
    }
}

fn node_classes(module: &Module) -> Vec<(&Arc<Class>, Source)> {
    let mut classes: Vec<_> = module
        .globals()
        .filter_map(|(_, value)| if let Value::Class(class) = value { Some(class) } else { None })
        .filter_map(|class| Some((class, class.source.filter(|source| class.is_node() && source.file == module.file)?)))
        .collect();
    classes.sort_by_key(|(_, source)| *source);
    classes.dedup_by_key(|(_, source)| *source);
    classes
}

struct Visit {
    node: ObjectId,
    parent: Option<usize>,
    certain: bool,
    /// Unknown code has had an ancestor.
    exposed: bool,
    depth: usize,
}

impl Scene {
    fn add(
        &mut self,
        journal: &Journal,
        Visit { node, parent, certain, exposed, depth }: Visit,
        pending: &mut Vec<Visit>,
    ) {
        let Owner::Instance(instance) = journal.owner(node) else { return };
        let index = self.nodes.len();
        let exposed = exposed || journal.peek_slot(node, Slot::Exposed).is_some();
        let mut complete =
            !exposed && journal.peek_slot(node, Slot::Incomplete).is_none() && !instance.class.builds_children();
        for entry in std::iter::successors(journal.peek_slot(node, Slot::Children), |entry| journal.peek_before(*entry))
        {
            let Some(child) = journal.entry(entry).value.as_object() else { continue };
            match journal.attachment(
                entry,
                journal.peek_slot(child, Slot::Parent),
                journal.peek_slot(child, Slot::Doubted),
            ) {
                Some(certain) if depth < MAX_TREE_DEPTH => {
                    pending.push(Visit { node: child, parent: Some(index), certain, exposed, depth: depth + 1 })
                }
                Some(_) => {
                    complete = false;
                    self.limits.push(TOO_DEEP.to_owned());
                }
                None => {}
            }
        }
        let is_known = instance.provenance != Provenance::Mystery;
        let (mut values, is_closed) = values_of(journal, node, &instance.class);
        let name = match values.iter().position(|(name, ..)| name == "name") {
            Some(at) => values.remove(at).1.as_str().cloned(),
            None => (is_known && is_closed).then(|| instance.class.name.clone()),
        };
        parent.into_iter().for_each(|parent| self.nodes[parent].children.push(index));
        self.nodes.push(SceneNode {
            name,
            class: is_known.then(|| instance.class.name.clone()),
            certain,
            complete: complete && is_known,
            parent,
            children: Vec::new(),
            source: instance.source,
            values: values
                .into_iter()
                .filter_map(|(name, value, source)| Some(NodeValue { name, value, source: source? }))
                .collect(),
        });
    }
}

/// The name and properties that a node was constructed with or assigned, and whether those are all.
fn values_of(journal: &Journal, node: ObjectId, class: &Class) -> (Vec<(Name, Value, Option<Source>)>, bool) {
    let changed = journal.peek_slot(node, Slot::Changed);
    let settled = |name: &str, value: &Value, written: u32| {
        if name != "name" && changed.is_some_and(|changed| changed > written) {
            return Value::Unknown(crate::Unknown::Escaped);
        }
        freeze(value, true, &mut |container| match container {
            Value::Container(id) => journal
                .peek_slot(*id, Slot::Contents)
                .map_or(Value::RUNTIME, |entry| journal.entry(entry).value.clone()),
            other => other.clone(),
        })
    };
    let constructed = journal.peek_slot(node, Slot::Contents);
    let (mut values, mut is_closed) = (Vec::new(), false);
    if let Some((written, Value::Dict(dict))) = constructed.map(|entry| (entry, &journal.entry(entry).value)) {
        is_closed = !dict.open;
        for entry in &dict.entries {
            let name = entry.key.as_str().cloned().unwrap_or_default();
            values.push((
                name.clone(),
                settled(&name, &entry.value, written),
                entry.written.map(|written| written.origin),
            ));
        }
    }
    for cell in journal.cells_of(node, Space::Attribute) {
        let name = &journal.cell(cell).name;
        let latest = journal.peek(cell).filter(|entry| !journal.entry(*entry).value.is_unbound());
        let Some(written) = latest.filter(|_| name == "name" || class.property(name).is_some()) else { continue };
        let assigned =
            (name.clone(), settled(name, &journal.entry(written).value, written), journal.entry(written).origin);
        match values.iter_mut().find(|(earlier, ..)| earlier == name) {
            Some(earlier) if Some(written) > constructed => *earlier = assigned,
            Some(_) => {}
            None => values.push(assigned),
        }
    }
    (values, is_closed)
}
