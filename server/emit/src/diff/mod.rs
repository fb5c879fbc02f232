//! The differences between two scenes, in terms of their nodes.

mod matching;
mod tree;

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

use serde::Serialize;
use syntax::ast::Name;

use matching::Matching;
pub use tree::{Tree, key};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Difference {
    /// In the new scene, or for a removed node in the old. The root is `.`.
    pub path: String,
    #[serde(flatten)]
    pub change: Change,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "change", rename_all = "snake_case")]
pub enum Change {
    Added {
        r#type: Name,
    },
    Removed {
        r#type: Name,
    },
    /// To another parent, from this path.
    Moved {
        from: String,
    },
    /// Places among its siblings count from 1.
    Reordered {
        from: usize,
        to: usize,
    },
    Renamed {
        from: Name,
        to: Name,
    },
    Retyped {
        from: Name,
        to: Name,
    },
    /// Whether the node is now surely there, and once.
    Certainty {
        certain: bool,
    },
    /// A value is spelt as the emitter spells it, or is an expression in backticks. It is absent on the side whose class
    /// has no such property.
    Changed {
        property: Name,
        from: Option<String>,
        to: Option<String>,
    },
}

impl Display for Change {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Change::Added { r#type } => write!(out, "added ({type})"),
            Change::Removed { r#type } => write!(out, "removed ({type})"),
            Change::Moved { from } => write!(out, "moved from {from}"),
            Change::Reordered { from, to } => write!(out, "moved among its siblings from place {from} to {to}"),
            Change::Renamed { from, .. } => write!(out, "renamed from {from}"),
            Change::Retyped { from, to } => write!(out, "class changed from {from} to {to}"),
            Change::Certainty { certain: true } => write!(out, "is now always there"),
            Change::Certainty { certain: false } => write!(out, "may now be absent, or there more than once"),
            Change::Changed { property, from, to } => {
                let [from, to] = [from, to].map(|value| value.as_deref().unwrap_or("nothing"));
                write!(out, "{property} changed from {from} to {to}")
            }
        }
    }
}

/// Removals in the old scene's order, then the rest in the new one's.
pub fn diff(old: &Tree, new: &Tree) -> Vec<Difference> {
    let matching = Matching::new(old, new);
    let removed = old.nodes.iter().enumerate().filter(|(index, _)| matching.new_of[*index].is_none());
    let removal = |(index, node): (usize, &tree::Node)| Difference {
        path: old.path(index),
        change: Change::Removed { r#type: node.type_name.clone() },
    };
    let mut differences: Vec<Difference> = removed.map(removal).collect();
    let reordered = reordered(old, new, &matching);
    for (index, node) in new.nodes.iter().enumerate() {
        let mut note = |change: Change| differences.push(Difference { path: new.path(index), change });
        let Some(partner) = matching.old_of[index] else {
            note(Change::Added { r#type: node.type_name.clone() });
            continue;
        };
        let before = &old.nodes[partner];
        if before.parent.map(|parent| matching.new_of[parent]) != node.parent.map(Some) {
            note(Change::Moved { from: old.path(partner) });
        }
        let changes = [
            reordered[index].clone(),
            (before.name != node.name).then(|| Change::Renamed { from: before.name.clone(), to: node.name.clone() }),
            (before.type_name != node.type_name)
                .then(|| Change::Retyped { from: before.type_name.clone(), to: node.type_name.clone() }),
            (before.certain != node.certain).then_some(Change::Certainty { certain: node.certain }),
        ];
        changes.into_iter().flatten().for_each(&mut note);
        let is_same = |name: &&Name| {
            before.values.get(*name).map(|value| &value.key) == node.values.get(*name).map(|value| &value.key)
        };
        for property in
            before.values.keys().chain(node.values.keys()).filter(|name| !is_same(name)).collect::<BTreeSet<_>>()
        {
            let (from, to) = (before.value(property), node.value(property));
            if from.as_ref().map(|value| &value.key) != to.as_ref().map(|value| &value.key) {
                note(Change::Changed {
                    property: property.clone(),
                    from: from.map(|value| value.text),
                    to: to.map(|value| value.text),
                });
            }
        }
    }
    differences
}

/// By new node: the fewest of each parent's lasting children that must move to give their new order.
fn reordered(old: &Tree, new: &Tree, matching: &Matching) -> Vec<Option<Change>> {
    let mut changes = vec![None; new.nodes.len()];
    for (parent, partner) in
        new.nodes.iter().zip(&matching.old_of).filter_map(|(node, partner)| Some((node, &old.nodes[(*partner)?])))
    {
        let places =
            |(to, child): (usize, &usize)| Some((partner.children.binary_search(&matching.old_of[*child]?).ok()?, to));
        let lasting: Vec<(usize, usize)> = parent.children.iter().enumerate().filter_map(places).collect();
        // The longest run that is still in order: the last of the best run of each length, and what comes before each.
        let (mut ends, mut previous) = (Vec::<usize>::new(), Vec::new());
        for (index, (from, to)) in lasting.iter().enumerate() {
            let length = ends.partition_point(|end| lasting[*end].0 < *from);
            previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
            match ends.get_mut(length) {
                Some(end) => *end = index,
                None => ends.push(index),
            }
            changes[parent.children[*to]] = Some(Change::Reordered { from: from + 1, to: to + 1 });
        }
        for kept in std::iter::successors(ends.last().copied(), |index| previous[*index]) {
            changes[parent.children[lasting[kept].1]] = None;
        }
    }
    changes
}
