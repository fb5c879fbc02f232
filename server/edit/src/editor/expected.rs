//! The tree that an operation means to give, and the test of whether it did.

use model::{Scene, SceneNode, Value};
use syntax::ast::Name;

use super::{Result, State, refusal};

/// Nodes are indices of the scene before the operation.
pub(super) struct Expected {
    pub children: Vec<Vec<usize>>,
    pub change: Change,
}

pub(super) enum Change {
    /// Another spelling of the same tree.
    Nothing,
    /// `None` removes the value.
    Value {
        node: usize,
        property: Name,
        value: Option<Value>,
    },
    Added {
        parent: usize,
        class: Name,
        values: Vec<(Name, Value)>,
    },
    Removed(usize),
    /// `anywhere`: it may have any place among its siblings.
    Moved {
        node: usize,
        parent: usize,
        anywhere: bool,
    },
    Extracted {
        node: usize,
        class: Name,
    },
}

impl Expected {
    /// A moved node comes last.
    pub fn new(scene: &Scene, change: Change) -> Expected {
        let mut children: Vec<Vec<usize>> = scene.nodes.iter().map(|node| node.children.clone()).collect();
        if let Change::Removed(node) | Change::Moved { node, .. } = change {
            scene.nodes[node].parent.into_iter().for_each(|parent| children[parent].retain(|child| *child != node));
        }
        if let Change::Moved { node, parent, .. } = change {
            children[parent].push(node);
        }
        Expected { children, change }
    }

    /// For each node of the new scene, the old one that it is. `paths` are the strings that were rewritten.
    pub fn check(&self, state: &State, new: &Scene, paths: &[(Name, Name)]) -> Result<Vec<Option<usize>>> {
        let mut origins = vec![None; new.nodes.len()];
        let mut pending = vec![(0, 0)];
        while let Some((was, is)) = pending.pop() {
            origins[is] = Some(was);
            self.check_node(state, was, &new.nodes[is], paths)?;
            let differs = || refusal!("The edit would not leave {} with the intended children.", state.label(was));
            let (mut wanted, mut found) = (&self.children[was][..], new.nodes[is].children.clone());
            match &self.change {
                Change::Added { parent, class, values } if *parent == was => {
                    let is_it = |child: &usize| is_new_node(&new.nodes[*child], class, values);
                    found.remove(found.iter().rposition(is_it).ok_or_else(differs)?);
                }
                Change::Moved { node, parent, anywhere: true } if *parent == was => {
                    let is_it = |child: &usize| self.check_node(state, *node, &new.nodes[*child], paths).is_ok();
                    pending.push((*node, found.remove(found.iter().rposition(is_it).ok_or_else(differs)?)));
                    wanted = &wanted[..wanted.len() - 1];
                }
                _ => {}
            }
            if wanted.len() != found.len() {
                return Err(differs());
            }
            pending.extend(wanted.iter().copied().zip(found));
        }
        Ok(origins)
    }

    fn check_node(&self, state: &State, index: usize, new: &SceneNode, paths: &[(Name, Name)]) -> Result<()> {
        let old = &state.scene.nodes[index];
        let (mut class, mut exempt, mut may_follow) = (old.class_name(), None, false);
        match &self.change {
            Change::Extracted { node, class: prefab } if *node == index => {
                (class, exempt) = (Some(prefab.as_str()), Some("name"))
            }
            Change::Value { node, property, value } if *node == index => {
                exempt = Some(property.as_str());
                let written = new.value(property).filter(|found| found.written.origin.file == state.file);
                let holds = match value {
                    Some(value) => written.is_some_and(|found| holds(&found.value, value)),
                    None => written.is_none_or(|found| !super::ownership::is_in_class(state, found.written.origin)),
                };
                if !holds {
                    return Err(refusal!("Other code decides `{property}` of {}.", state.label(index)));
                }
            }
            // A prefab may pass its own values on to its parts.
            Change::Value { node, .. } => may_follow = state.scene.lineage(index).any(|above| above == *node),
            _ => {}
        }
        let is_renamed = exempt == Some("name") && matches!(self.change, Change::Value { .. });
        if class != new.class_name() || old.name != new.name && !is_renamed || old.certain && !new.certain {
            return Err(refusal!("The edit would also change or displace {}.", state.label(index)));
        }
        let differs = |name: &&Name| match (old.value(name), new.value(name)) {
            _ if exempt == Some(name.as_str()) => false,
            (Some(old), Some(new)) => {
                let is_path =
                    |(was, is): &(Name, Name)| (old.value.as_str(), new.value.as_str()) == (Some(was), Some(is));
                let is_known = old.value.unknown().is_none() && !paths.iter().any(is_path);
                is_known && !alike(&old.value, &new.value) && !(may_follow && self.is_written_apart(state, old))
            }
            (old, new) => old.or(new).is_some_and(|only| only.value.unknown().is_none()),
        };
        match old.values.iter().chain(&new.values).map(|value| &value.name).find(differs) {
            Some(name) => Err(refusal!("The edit would also change `{name}` of {}.", state.label(index))),
            None => Ok(()),
        }
    }

    /// Whether the value comes from other text than the one being set.
    fn is_written_apart(&self, state: &State, value: &model::NodeValue) -> bool {
        let Change::Value { node, property, .. } = &self.change else { return false };
        let set = state.scene.nodes[*node].value(property);
        value.written.at != value.written.origin || set.is_none_or(|set| set.written.at != value.written.at)
    }
}

fn is_new_node(node: &SceneNode, class: &str, values: &[(Name, Value)]) -> bool {
    let has = |(name, value): &(Name, Value)| node.value(name).is_some_and(|found| holds(&found.value, value));
    node.certain && node.class_name() == Some(class) && values.iter().all(has)
}

/// A value that was written counts even if the engine, or code that cannot be followed, may then change it.
pub(super) fn holds(found: &Value, wanted: &Value) -> bool {
    use model::Unknown::{Computed, Escaped};
    alike(found, wanted) || matches!(found, Value::Unknown(Computed | Escaped))
}

/// Whether two values are the same, although they may come from two evaluations.
pub(super) fn alike(left: &Value, right: &Value) -> bool {
    use Value::*;
    let spelling = |value| emit::emit_value(value, &mut Default::default()).ok();
    match (left, right) {
        _ if left.same(right) => true,
        (Tuple(left), Tuple(right)) | (List(left), List(right)) => {
            left.len() == right.len() && left.iter().zip(right.iter()).all(|(left, right)| alike(left, right))
        }
        (Int(_), Float(_)) | (Float(_), Int(_)) => {
            left.as_number().map(f64::to_bits) == right.as_number().map(f64::to_bits)
        }
        _ => match (spelling(left), spelling(right)) {
            (Option::None, Option::None) => std::mem::discriminant(left) == std::mem::discriminant(right),
            (left, right) => left == right,
        },
    }
}
