//! A document's nodes and the paths under which the runtime indexes them: the counterpart of `an.stage.tree`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use model::uses::Hierarchy;
use rustc_hash::FxHashMap;
use syntax::Span;

use crate::word::Word;

/// The path of the container that holds the scene's entities, which is the camera.
pub const CAMERA: &str = "root";

/// Nothing is escaped, so a name with a slash can spell another node's path.
pub fn join(prefix: &str, name: &str) -> String {
    if prefix.is_empty() { name.to_owned() } else { format!("{prefix}/{name}") }
}

/// What the paths of a node's children start with. `prefix` is what the node's own `path` starts with.
pub fn child_prefix(scope: Option<&str>, path: &Arc<str>, prefix: &Arc<str>) -> Arc<str> {
    match scope {
        None => path.clone(),
        Some("") => prefix.clone(),
        Some(scope) => join(prefix, scope).into(),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Scene,
    Overlay,
}

impl Layer {
    /// Its key in the document.
    pub fn key(self) -> &'static str {
        match self {
            Layer::Scene => "scene",
            Layer::Overlay => "overlay",
        }
    }
}

#[derive(Debug)]
pub struct Node {
    pub name: Word,
    pub path: Arc<str>,
    /// Its whole object.
    pub span: Span,
    pub layer: Layer,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub visual: Option<Visual>,
    /// Those of its settings that differ from their defaults, with where each value is written.
    pub values: Vec<(&'static str, Span)>,
    /// The earlier node that held its path.
    pub displaces: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Visual {
    pub kind: Box<str>,
    /// What a channel can swap, by the name of the set.
    pub sets: BTreeMap<Box<str>, SwapSet>,
    pub has_stroke: bool,
    pub has_dashes: bool,
}

#[derive(Debug)]
pub struct SwapSet {
    pub declared: Span,
    pub keys: BTreeMap<Box<str>, SwapKey>,
}

#[derive(Debug)]
pub struct SwapKey {
    pub declared: Span,
    pub texture: Option<Box<str>>,
}

impl Node {
    /// Its visual's kind, if it draws anything itself.
    pub fn kind(&self) -> &str {
        self.visual.as_ref().map_or("container", |visual| &visual.kind)
    }

    pub fn sets(&self) -> impl Iterator<Item = (&str, &SwapSet)> {
        self.visual.iter().flat_map(|visual| &visual.sets).map(|(name, set)| (&**name, set))
    }

    pub fn set(&self, name: &str) -> Option<&SwapSet> {
        self.visual.as_ref()?.sets.get(name)
    }
}

/// Both layers as one tree. The scene's root comes first, and holds the scene's entities and then the overlay's.
#[derive(Debug, Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    /// The runtime neither indexes it nor lets anything animate it, so it is not among the nodes.
    pub(crate) overlay_root: Option<Node>,
    index: FxHashMap<Arc<str>, usize>,
}

impl Tree {
    /// Nodes must come in document order.
    pub(crate) fn push(&mut self, mut node: Node) -> usize {
        let number = self.nodes.len();
        node.displaces = self.index.insert(node.path.clone(), number);
        if let Some(parent) = node.parent {
            self.nodes[parent].children.push(number);
        }
        self.nodes.push(node);
        number
    }

    /// The node that a channel with this target animates: the last with the path in either layer, or the camera.
    pub fn target(&self, path: &str) -> Option<usize> {
        self.index.get(path).copied()
    }

    /// Each node that some target reaches, in document order.
    pub fn targets(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().enumerate().filter(|(number, node)| self.target(&node.path) == Some(*number)).map(|it| it.1)
    }

    /// The node for a path that goes through a scoped container by name, as `set__front/wall` does for `set/wall`.
    pub fn through_container(&self, path: &str) -> Option<usize> {
        let (container, rest) = path.split_once('/')?;
        let (entity, cut) = container.split_once("__")?;
        let node = self.target(&join(entity, rest))?;
        // The compiler still takes `__front` where it has cut an environment into bands instead.
        (cut == "front" || self.ancestors(node).any(|ancestor| *self.nodes[ancestor].path == *container))
            .then_some(node)
    }

    /// Whether a scope gives the node another path than its parent's and its name would.
    pub fn is_rescoped(&self, node: usize) -> bool {
        let Node { parent, path, name, .. } = &self.nodes[node];
        parent.is_some_and(|parent| parent > 0 && **path != join(&self.nodes[parent].path, &name.text))
    }

    /// A node and its descendants, in document order.
    pub fn walk(&self, node: usize) -> &[Node] {
        &self.nodes[self.subtree(node)]
    }

    /// As `walk`, with the containers that each node is drawn inside: outermost first, and without the layer's root.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = (&Node, Vec<&Node>)> {
        self.subtree(node).map(|node| (&self.nodes[node], self.containers(node)))
    }

    /// Every node below a layer's root.
    pub fn walk_children(&self, layer: Layer) -> &[Node] {
        &self.nodes[self.range(layer)]
    }

    /// The scene's nodes and then the overlay's, without the roots.
    pub fn walk_document(&self) -> &[Node] {
        &self.nodes[1..]
    }

    pub fn paths(&self, layer: Layer) -> BTreeSet<&str> {
        self.walk_children(layer).iter().map(|node| &*node.path).collect()
    }

    /// The layer's last node with this path.
    pub fn node_at(&self, layer: Layer, path: &str) -> Option<usize> {
        let range = self.range(layer);
        std::iter::successors(self.target(path), |node| self.nodes[*node].displaces).find(|node| range.contains(node))
    }

    /// From the layer's root down to the node at a path, each with its path. The root stands under its name.
    pub fn chain(&self, layer: Layer, path: &str) -> Option<Vec<(&Node, &str)>> {
        let node = self.node_at(layer, path)?;
        let root = if layer == Layer::Scene { &self.nodes[0] } else { self.overlay_root.as_ref()? };
        let below = self.containers(node).into_iter().chain([&self.nodes[node]]).map(|node| (node, &*node.path));
        Some([(root, &*root.name.text)].into_iter().chain(below).collect())
    }

    /// Outermost first, and without the layer's root.
    pub fn containers(&self, node: usize) -> Vec<&Node> {
        let mut containers: Vec<_> = self.ancestors(node).filter(|it| *it > 0).map(|it| &self.nodes[it]).collect();
        containers.reverse();
        containers
    }

    fn range(&self, layer: Layer) -> Range<usize> {
        let overlay = self.nodes.partition_point(|node| node.layer == Layer::Scene);
        if layer == Layer::Scene { 1..overlay } else { overlay..self.nodes.len() }
    }
}

impl Hierarchy for Tree {
    fn parent_of(&self, node: usize) -> Option<usize> {
        self.nodes[node].parent
    }

    fn children_of(&self, node: usize) -> &[usize] {
        &self.nodes[node].children
    }
}
