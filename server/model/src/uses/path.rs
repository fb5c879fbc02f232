//! The engine's rules for finding a node by path or by name, over any tree.

use std::iter::successors;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::scene::Scene;

/// Among more siblings than this, repeated lookups go through a table.
const SHORT_LIST: usize = 32;

/// Nodes that are numbered depth first, from the root at 0: those of a scene, or of a stage document.
pub trait Hierarchy {
    fn parent_of(&self, node: usize) -> Option<usize>;

    fn children_of(&self, node: usize) -> &[usize];

    /// Innermost first.
    fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        successors(self.parent_of(node), |node| self.parent_of(*node))
    }

    /// The node and its descendants.
    fn subtree(&self, node: usize) -> Range<usize> {
        node..successors(Some(node), |node| self.children_of(*node).last().copied()).last().unwrap_or(node) + 1
    }
}

impl Hierarchy for Scene {
    fn parent_of(&self, node: usize) -> Option<usize> {
        self.nodes[node].parent
    }

    fn children_of(&self, node: usize) -> &[usize] {
        &self.nodes[node].children
    }
}

/// How a lookup ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End<N> {
    Found(N),
    /// This node has nothing of the wanted name.
    Missing(N),
    /// The path goes up from a node that has no parent.
    AboveRoot,
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Trail<N> {
    /// The node that each of [`segments`] reaches, as far as the lookup gets.
    pub reached: Vec<N>,
    pub end: End<N>,
}

pub(crate) trait Tree {
    type Node: Copy;

    fn parent(&mut self, node: Self::Node) -> End<Self::Node>;

    /// The last child of this name.
    fn child(&mut self, node: Self::Node, name: &str) -> End<Self::Node>;

    fn is_named(&mut self, node: Self::Node, name: &str) -> Option<bool>;
}

/// The parts of a path that count, each with its byte offset.
pub fn segments(path: &str) -> impl Iterator<Item = (usize, &str)> {
    let starts = std::iter::once(0).chain(path.match_indices('/').map(|(at, _)| at + 1));
    starts.zip(path.split('/')).filter(|(_, segment)| !segment.is_empty())
}

/// Whether a path may lead out of the subtree that it starts in.
pub fn leaves(path: &str) -> bool {
    path.starts_with('/') || segments(path).any(|(_, segment)| segment == "..")
}

/// The engine's `node_at`.
pub(crate) fn walk<T: Tree>(tree: &mut T, mut node: T::Node, path: &str) -> Trail<T::Node> {
    let mut reached = Vec::new();
    let mut rest = segments(path).map(|(_, segment)| segment).peekable();
    if path.starts_with('/') {
        loop {
            match tree.parent(node) {
                End::Found(parent) => node = parent,
                End::AboveRoot => break,
                _ => return Trail::UNKNOWN,
            }
        }
        match rest.peek().map_or(Some(false), |first| tree.is_named(node, first)) {
            Some(true) => reached.extend(rest.next().map(|_| node)),
            Some(false) => {}
            None => return Trail::UNKNOWN,
        }
    }
    for segment in rest {
        match if segment == ".." { tree.parent(node) } else { tree.child(node, segment) } {
            End::Found(next) => node = next,
            end => return Trail { reached, end },
        }
        reached.push(node);
    }
    Trail { reached, end: End::Found(node) }
}

/// The engine's `ancestor`.
pub(crate) fn ancestor<T: Tree>(tree: &mut T, mut node: T::Node, name: &str) -> End<T::Node> {
    loop {
        match tree.parent(node) {
            End::Found(parent) => node = parent,
            end => return end,
        }
        match tree.is_named(node, name) {
            Some(true) => return End::Found(node),
            Some(false) => {}
            None => return End::Unknown,
        }
    }
}

impl<N> End<N> {
    pub fn found(self) -> Option<N> {
        if let End::Found(node) = self { Some(node) } else { None }
    }

    pub(crate) fn map<M>(self, convert: impl FnOnce(N) -> Option<M>) -> End<M> {
        match self {
            End::Found(node) => convert(node).map_or(End::Unknown, End::Found),
            End::Missing(node) => convert(node).map_or(End::Unknown, End::Missing),
            End::AboveRoot => End::AboveRoot,
            End::Unknown => End::Unknown,
        }
    }
}

impl<N: Copy> Trail<N> {
    pub(crate) const UNKNOWN: Trail<N> = Trail { reached: Vec::new(), end: End::Unknown };

    /// Of a lookup by name.
    pub(crate) fn of(end: End<N>) -> Trail<N> {
        Trail { reached: end.found().into_iter().collect(), end }
    }
}

/// A scene, taken for the whole tree.
pub(crate) struct Finder<'a> {
    pub scene: &'a Scene,
    /// For a node with many children that has been asked twice: those children by name.
    tables: FxHashMap<usize, Option<Names<'a>>>,
    everywhere: Option<Names<'a>>,
}

/// Nodes in order, by name if that is known.
type Names<'a> = FxHashMap<Option<&'a str>, Vec<usize>>;

impl<'a> Finder<'a> {
    pub fn new(scene: &'a Scene) -> Finder<'a> {
        Finder { scene, tables: FxHashMap::default(), everywhere: None }
    }

    fn by_name(scene: &'a Scene, nodes: impl Iterator<Item = usize>) -> Names<'a> {
        let mut names = Names::default();
        nodes.for_each(|node| names.entry(scene.nodes[node].name.as_deref()).or_default().push(node));
        names
    }

    /// With `None`, the children whose names are unknown.
    pub fn children_named(&mut self, node: usize, name: Option<&str>) -> Vec<usize> {
        let (scene, children) = (self.scene, &self.scene.nodes[node].children);
        if children.len() > SHORT_LIST {
            let build = |table: &mut Option<Names<'a>>| {
                table.get_or_insert_with(|| Finder::by_name(scene, children.iter().copied()));
            };
            if let Some(table) = self.tables.entry(node).and_modify(build).or_default() {
                return named(table, name).to_vec();
            }
        }
        children.iter().copied().filter(|child| scene.nodes[*child].name.as_deref() == name).collect()
    }

    /// Depth first.
    pub fn descendants_named(&mut self, node: usize, name: Option<&str>, is_direct: bool) -> Vec<usize> {
        if is_direct {
            return self.children_named(node, name);
        }
        let scene = self.scene;
        let all = named(self.everywhere.get_or_insert_with(|| Finder::by_name(scene, 0..scene.nodes.len())), name);
        let end = scene.subtree(node).end;
        all[all.partition_point(|other| *other <= node)..all.partition_point(|other| *other < end)].to_vec()
    }
}

fn named<'n>(names: &'n Names<'n>, name: Option<&'n str>) -> &'n [usize] {
    names.get(&name).map_or(&[], Vec::as_slice)
}

impl Tree for Finder<'_> {
    type Node = usize;

    fn parent(&mut self, node: usize) -> End<usize> {
        self.scene.nodes[node].parent.map_or(End::AboveRoot, End::Found)
    }

    fn child(&mut self, node: usize, name: &str) -> End<usize> {
        match self.children_named(node, Some(name)).last() {
            Some(child) => End::Found(*child),
            None if self.children_named(node, None).is_empty() => End::Missing(node),
            None => End::Unknown,
        }
    }

    /// A root whose maker may name it is taken to keep its default name.
    fn is_named(&mut self, node: usize, name: &str) -> Option<bool> {
        let node = &self.scene.nodes[node];
        Some(node.name.as_deref().or(node.class_name().filter(|_| node.parent.is_none()))? == name)
    }
}

impl Scene {
    /// Where `node_at` leads if this scene is the whole tree, and its nodes have only the children that it lists.
    pub fn lookup(&self, from: usize, path: &str) -> Trail<usize> {
        walk(&mut Finder::new(self), from, path)
    }

    /// What `find_all` gives for a name. `find` and `expect` give the first.
    pub fn find_all(&self, from: usize, name: &str, is_direct: bool) -> Vec<usize> {
        Finder::new(self).descendants_named(from, Some(name), is_direct)
    }
}
