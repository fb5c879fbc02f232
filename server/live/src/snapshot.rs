//! The snapshot format. `docs/live.md` describes it.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use edit::names::is_identifier;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use syntax::Document;
use syntax::ast::Name;

use crate::Data;
use crate::typed::Counts;

const VERSION: u64 = 1;
const MAX_DEPTH: usize = 200;
const MAX_PLACES: usize = 64;

/// Once it is parsed, a node is known by its index, and ids mean nothing.
#[derive(Deserialize)]
pub(crate) struct Snapshot {
    version: u64,
    pub scene: String,
    source: Option<Source>,
    /// The file as it was when the link began.
    #[serde(default)]
    pub text: String,
    #[serde(skip)]
    pub counts: OnceLock<Counts>,
    pub nodes: Vec<Node>,
    /// The nodes that are in the live tree, depth first.
    #[serde(skip)]
    pub present: Vec<usize>,
}

#[derive(Deserialize)]
struct Source {
    length: u64,
    sha256: String,
}

#[derive(Deserialize)]
pub(crate) struct Node {
    id: usize,
    pub class: Name,
    /// Where the project defines an added node's class.
    pub file: Option<String>,
    pub name: Name,
    pub parent: Option<usize>,
    #[serde(default)]
    pub children: Vec<usize>,
    #[serde(default)]
    pub values: BTreeMap<Name, Data>,
    #[serde(default)]
    pub attributes: BTreeMap<Name, Data>,
    #[serde(default)]
    pub current: Current,
    #[serde(default)]
    pub derived: Vec<Name>,
    #[serde(default)]
    pub earlier: BTreeMap<Name, Vec<Data>>,
    #[serde(default)]
    pub places: Vec<(Option<usize>, Name)>,
    #[serde(default)]
    pub added: bool,
    #[serde(default)]
    pub removed: bool,
    #[serde(default)]
    pub reordered: bool,
}

/// What has changed since the baseline, even if it has changed back.
#[derive(Default, Deserialize, PartialEq)]
#[serde(default)]
pub(crate) struct Current {
    pub name: Option<Name>,
    pub parent: Option<usize>,
    pub children: Option<Vec<usize>>,
    pub values: BTreeMap<Name, Data>,
    pub attributes: BTreeMap<Name, Data>,
}

impl Snapshot {
    /// The error is a clause about the snapshot.
    pub fn parse(text: &str) -> Result<Snapshot, String> {
        #[derive(Deserialize)]
        struct Header {
            version: u64,
        }
        let parsed = serde_json::from_str::<Snapshot>(text);
        let header = || serde_json::from_str::<Header>(text).ok().map(|header| header.version);
        if let Some(version) =
            parsed.as_ref().map_or_else(|_| header(), |it| Some(it.version)).filter(|it| *it != VERSION)
        {
            return Err(format!(
                "it is in version {version} of the format, and this scenelens reads version {VERSION}"
            ));
        }
        let mut snapshot = parsed.map_err(|error| format!("it is corrupt: {error}"))?;
        snapshot.resolve().and_then(|()| snapshot.walk()).map_err(|cause| format!("it is corrupt: {cause}"))?;
        Ok(snapshot)
    }

    /// Whether this is the very text that the baseline was built from.
    pub fn is_of(&self, document: &Document) -> bool {
        self.source.as_ref().is_some_and(|source| {
            let digest = || document.rope().chunks().fold(Sha256::new(), Sha256::chain_update).finalize();
            source.length == u64::from(document.len()) && format!("{:x}", digest()) == source.sha256
        })
    }

    pub fn has_changes(&self) -> bool {
        self.nodes.iter().any(|node| node.current != Current::default())
    }

    pub fn root(&self) -> &Node {
        &self.nodes[self.present[0]]
    }

    /// From below the root.
    pub fn path(&self, node: usize) -> String {
        let lineage = std::iter::successors(Some(&self.nodes[node]), |node| Some(&self.nodes[node.parent_now()?]));
        let below_root = lineage.take(MAX_DEPTH).filter(|node| node.parent.is_some());
        let mut names: Vec<&str> = below_root.map(|node| node.name_now().as_str()).collect();
        names.reverse();
        if names.is_empty() { self.nodes[node].name_now().to_string() } else { names.join("/") }
    }

    fn resolve(&mut self) -> Result<(), &'static str> {
        let indices: FxHashMap<usize, usize> = self.nodes.iter().map(|node| node.id).zip(0..).collect();
        if indices.len() != self.nodes.len() {
            return Err("two nodes have one id");
        }
        let resolve = |id: &mut usize| indices.get(id).map(|index| *id = *index).is_some();
        for node in &mut self.nodes {
            let maps = [&node.values, &node.current.values, &node.current.attributes];
            let mut names = maps.into_iter().flat_map(BTreeMap::keys).chain([&node.class]);
            if !names.all(|name| is_identifier(name)) {
                return Err("the name of a class or property is not an identifier");
            }
            if node.places.len() > MAX_PLACES {
                return Err("a node has too many places");
            }
            // The link forgets nodes that came and went, but not the mentions of them.
            for parent in [&mut node.parent, &mut node.current.parent] {
                parent.iter_mut().for_each(|id| *id = indices.get(id).copied().unwrap_or(0));
            }
            node.places.retain_mut(|(parent, _)| parent.as_mut().is_none_or(resolve));
            node.children.retain_mut(resolve);
            node.current.children.iter_mut().for_each(|children| children.retain_mut(resolve));
        }
        Ok(())
    }

    fn walk(&mut self) -> Result<(), &'static str> {
        let root = self.nodes.iter().position(|node| node.parent.is_none()).ok_or("it has no root")?;
        let (mut stack, mut seen) = (vec![(root, None, 1)], vec![false; self.nodes.len()]);
        while let Some((index, parent, depth)) = stack.pop() {
            let node = &self.nodes[index];
            if std::mem::replace(&mut seen[index], true) || node.removed || node.parent_now() != parent {
                return Err("its nodes do not form a tree");
            }
            if depth > MAX_DEPTH {
                return Err("its tree is more than 200 nodes deep");
            }
            self.present.push(index);
            stack.extend(node.children_now().iter().rev().map(|child| (*child, Some(index), depth + 1)));
        }
        let is_whole =
            self.nodes.iter().zip(seen).all(|(node, is_seen)| is_seen || node.removed && node.parent.is_some());
        if is_whole { Ok(()) } else { Err("a node is neither in the tree nor removed") }
    }
}

impl Node {
    pub fn name_now(&self) -> &Name {
        self.current.name.as_ref().unwrap_or(&self.name)
    }

    pub fn parent_now(&self) -> Option<usize> {
        self.current.parent.or(self.parent)
    }

    pub fn children_now(&self) -> &[usize] {
        self.current.children.as_ref().unwrap_or(&self.children)
    }

    /// `None` stands for the default.
    pub fn value_now(&self, property: &str) -> Option<&Data> {
        self.current.values.get(property).or_else(|| self.values.get(property))
    }

    /// What it held before its current value. Any of these may have been written into the source.
    pub fn history(&self, property: &str) -> impl Iterator<Item = &Data> {
        let first = self.values.get(property).or_else(|| self.attributes.get(property));
        first.into_iter().chain(self.earlier.get(property).into_iter().flatten())
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        [&self.name, self.name_now()].into_iter().chain(self.places.iter().map(|(_, name)| name))
    }

    pub fn parents(&self) -> impl Iterator<Item = usize> {
        [self.parent, self.current.parent].into_iter().chain(self.places.iter().map(|(parent, _)| *parent)).flatten()
    }
}
