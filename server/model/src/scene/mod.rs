//! The tree that a scene class builds.

mod build;
mod transform;

use std::path::Path;
use std::sync::Arc;

use files::FileId;
use rustc_hash::FxHashMap;
use syntax::ast::Name;

use crate::analysis::Plan;
use crate::class::Class;
use crate::fault::Fault;
use crate::source::{Source, Written};
use crate::value::{ObjectId, Value};
use crate::{SceneError, Session};
pub use transform::Transform;

pub(crate) const TOO_DEEP: &str = "the tree is more than 200 nodes deep, so the deeper ones are left out";

#[derive(Debug, Clone)]
pub struct Scene {
    /// Depth first, starting with the root.
    pub nodes: Vec<SceneNode>,
    /// A sentence for each limit that cut the tree short.
    pub limits: Vec<String>,
    /// Two scenes with the same one have the same nodes in the same places, and differ only by `refreshed`.
    pub shape: u64,
    /// The nodes whose name, class, values or sources each edit since then may have changed. It only grows.
    pub refreshed: Vec<usize>,
    index: FxHashMap<ObjectId, usize>,
}

#[derive(Debug, Clone)]
pub struct SceneNode {
    pub name: Option<Name>,
    pub class: Option<Arc<Class>>,
    /// It exists, once, whenever its parent does.
    pub certain: bool,
    /// It has no children but these.
    pub complete: bool,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// The call that built it. For the root, the name of its class.
    pub built: Site,
    /// The call that last gave it a parent.
    pub attached: Option<Site>,
    /// The properties that the project's code sets, and `name` if it does.
    pub values: Vec<NodeValue>,
    /// The properties that the engine's constructors are known to set besides.
    pub implied: Vec<(Name, Value)>,
    /// What a physics root or joint was given that is not a property, by parameter.
    pub arguments: Box<[(&'static str, Value)]>,
    /// Its constructor may have been given other values, or unknown code may have changed some.
    pub has_other_values: bool,
    object: ObjectId,
    holds_containers: bool,
    /// The evaluator has seen each child that the project's code gives it.
    is_tracked: bool,
}

#[derive(Debug, Clone)]
pub struct NodeValue {
    pub name: Name,
    /// As the engine stores it: converted and clamped.
    pub value: Value,
    /// Where the deciding expression is.
    pub written: Written,
    /// Present if an assignment set it, rather than the constructor.
    pub assigned: Option<Box<Site>>,
    /// The constructor's argument that the assignment overrides.
    pub overrides: Option<Box<(Value, Written)>>,
}

/// One execution of a piece of code.
#[derive(Debug, Clone)]
pub struct Site {
    pub source: Source,
    pub phase: Phase,
    /// Among a scene's attachments and assignments, a later one has a greater number. 0 for any other site.
    pub order: u32,
    /// The callee of each call that led here, innermost first. For a hook or the root's constructor, the node's `built`.
    pub callers: Arc<[Source]>,
    /// The innermost object whose method was running: see [`Scene::node_of`].
    pub receiver: Option<ObjectId>,
}

/// What the engine was doing, innermost first: a constructor called from `on_ready` is in `Ready`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub enum Phase {
    #[default]
    Construction,
    EnterTree,
    Ready,
}

/// How far to run a scene.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stage {
    /// As `load_scene` gives it.
    Constructed,
    /// After `on_enter_tree` and `on_ready`.
    Ready,
}

impl Scene {
    /// The engine's `node.path`, if every name on it is known.
    pub fn path(&self, node: usize) -> Option<String> {
        let names: Vec<&Name> = self.lineage(node).map(|node| self.nodes[node].name.as_ref()).collect::<Option<_>>()?;
        Some(names.iter().rev().flat_map(|name| ["/", name]).collect())
    }

    /// The node, then its ancestors.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |node| self.nodes[*node].parent)
    }

    /// The node that a [`Value::Object`] of the same evaluation stands for.
    pub fn node_of(&self, object: ObjectId) -> Option<usize> {
        self.index.get(&object).copied()
    }
}

impl SceneNode {
    pub fn class_name(&self) -> Option<&str> {
        self.class.as_ref().map(|class| class.name.as_str())
    }

    pub fn value(&self, name: &str) -> Option<&NodeValue> {
        self.values.iter().find(|value| value.name == name)
    }
}

impl Session<'_> {
    /// The scene of a file or folder: the named class, or else the one that the engine would pick.
    pub fn scene(&self, path: &Path, class: Option<&str>, stage: Stage) -> Result<Arc<Scene>, SceneError> {
        let (file, name) = match class {
            Some(name) => (self.scene_file(path, class)?, name.into()),
            None => self.primary_class(path)?,
        };
        let _document = self.files().document(file).map_err(|error| SceneError::Unreadable(path.into(), error))?;
        self.scene_of(file, &name, stage)
            .ok_or_else(|| SceneError::NoSuchClass { name: name.to_string(), candidates: self.node_class_names(file) })
    }

    /// What a top-level class of the file builds when it is called with no arguments.
    pub fn scene_of(&self, file: FileId, class: &str, stage: Stage) -> Option<Arc<Scene>> {
        self.evaluate(file, Plan::Scene(class.into(), stage)).ok()?.scenes().first().cloned()
    }

    /// The mistakes that building it runs into.
    pub fn scene_faults(&self, file: FileId, class: &str, stage: Stage) -> Vec<Fault> {
        let analysis = self.evaluate(file, Plan::Scene(class.into(), stage));
        analysis.iter().flat_map(|analysis| analysis.faults()).cloned().collect()
    }

    /// The scene of each node class at the top level of the file, in order, once it is ready.
    pub fn scenes(&self, file: FileId) -> Vec<Arc<Scene>> {
        self.node_class_names(file).iter().filter_map(|name| self.scene_of(file, name, Stage::Ready)).collect()
    }

    pub(crate) fn node_class_names(&self, file: FileId) -> Vec<Name> {
        self.module(file).iter().flat_map(|module| module.node_classes()).map(|class| class.name.clone()).collect()
    }
}
