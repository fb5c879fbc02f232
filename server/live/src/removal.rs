//! Whether a live removal can be written without losing what has been typed since the baseline.

use model::{Engine, NodeValue, Scene};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::matching::{Matching, is_foreign};
use crate::snapshot::Snapshot;

/// A sentence for each removed node of the snapshot that the text has changed too.
pub(crate) fn conflicts(
    snapshot: &Snapshot,
    scene: &Scene,
    matching: &Matching,
    engine: &Engine,
) -> FxHashMap<usize, String> {
    let mut found = FxHashMap::default();
    if !snapshot.nodes.iter().any(|node| node.removed) {
        return found;
    }
    let live_of = |written: usize| matching.live[written].map(|live| &snapshot.nodes[live]);
    let (mut places, mut names) = (FxHashSet::default(), FxHashSet::default());
    for (index, node) in scene.nodes.iter().enumerate() {
        let label = node.name.as_deref().or(node.class_name()).unwrap_or("?");
        let reason = match live_of(index) {
            Some(live) if live.removed => {
                let is_typed = |given: &&NodeValue| {
                    let is_stated = live.value_now(&given.name).is_some() || live.derived.contains(&given.name);
                    is_foreign(live, node, given, engine)
                        || given.name != "name" && given.value.unknown().is_some() && !is_stated
                };
                let Some(given) = node.values.iter().find(is_typed) else { continue };
                format!("The source gives `{label}` a `{}` that the live node never had.", given.name)
            }
            // What has moved live is either moved in the text first, or stops the removal then.
            Some(live) if live.current.parent.is_some() => continue,
            Some(live) if node.parent.and_then(|parent| matching.live[parent]) == live.parent => continue,
            other => {
                if other.is_none() {
                    places.insert((node.class_name(), node.parent));
                    names.insert((node.class_name(), node.name.as_ref()));
                }
                format!("The source has `{label}` inside it, which would be lost.")
            }
        };
        let stays_inside = |above: &usize| live_of(*above).is_none_or(|it| it.removed || it.current.parent.is_none());
        for live in scene.lineage(index).take_while(stays_inside).filter_map(|above| matching.live[above]) {
            if snapshot.nodes[live].removed {
                found.entry(live).or_insert_with(|| reason.clone());
            }
        }
    }
    for (index, live) in snapshot.nodes.iter().enumerate() {
        let (class, parent) = (Some(live.class.as_str()), live.parent.and_then(|parent| matching.written[parent]));
        let is_lost = live.removed && matching.written[index].is_none();
        if is_lost && (places.contains(&(class, parent)) || live.names().any(|it| names.contains(&(class, Some(it))))) {
            found.insert(index, "It may have been renamed or moved in the source.".into());
        }
    }
    found
}
