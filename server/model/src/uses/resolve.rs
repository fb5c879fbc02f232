//! Turning recorded uses into places in the analysis's scenes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::path::{Finder, ancestor, walk};
use super::seen::{Seen, SeenLookup};
use super::signals::Connections;
use super::{Ambiguity, End, Lookup, LookupKind, MAX_EXAMINED, Place, Timing, Trail, Uses, leaves, orphans};
use crate::Analysis;
use crate::eval::Observation;
use crate::eval::journal::Slot;
use crate::value::ObjectId;

pub(super) fn uses(analysis: &Analysis) -> Uses {
    let mut uses = Uses { unattached: orphans::unattached(&analysis.evaluation), ..Uses::default() };
    let mut finders = FxHashMap::default();
    for seen in analysis.top_level_uses().chain(analysis.evaluation.uses()) {
        match seen {
            Seen::Lookup(seen) => {
                let receiver = seen.receiver.and_then(|receiver| analysis.place_of(receiver));
                let finder = receiver.map(|Place { scene, .. }| {
                    finders.entry(scene).or_insert_with(|| Finder::new(&analysis.scenes()[scene]))
                });
                let lookup = match finder {
                    Some(finder) => {
                        let lookup = resolve(seen, receiver.zip(Some(&mut *finder)));
                        let twins =
                            (uses.ambiguities.len() < MAX_EXAMINED).then(|| twins(analysis, &lookup, finder)).flatten();
                        uses.ambiguities.extend(twins.map(|twins| Ambiguity { lookup: uses.lookups.len(), twins }));
                        lookup
                    }
                    None => resolve(seen, None),
                };
                uses.lookups.push(lookup);
            }
            Seen::Signal(signal) => uses.signals.push(signal.clone()),
            Seen::Action(action) => uses.actions.push(action.clone()),
            Seen::Group(group) => uses.groups.push(group.clone()),
            Seen::Added { .. } | Seen::Named(_) => {}
        }
    }
    uses.misses = misses(analysis, &uses.lookups);
    uses.connections = Connections::of(&uses.signals, analysis.module().file);
    uses
}

/// What the lookup found as it ran, if that is known, and otherwise what it finds in the finished scene.
fn resolve(seen: &SeenLookup, receiver: Option<(Place, &mut Finder)>) -> Lookup {
    let SeenLookup { kind, is_optional, is_direct, timing, moment, .. } = *seen;
    let mut lookup = Lookup {
        kind,
        text: seen.text.clone(),
        receiver: receiver.as_ref().map(|(place, _)| *place),
        is_optional,
        is_direct,
        reached: Vec::new(),
        end: End::Unknown,
        timing,
        missed_then: false,
        moment,
    };
    let Some(((Place { scene, node }, finder), text)) = receiver.zip(seen.text.value.as_deref()) else { return lookup };
    let node_of = |object: ObjectId| finder.scene.node_of(object);
    let then = Trail {
        reached: seen.trail.reached.iter().map_while(|object| node_of(*object)).collect(),
        end: seen.trail.end.map(node_of),
    };
    lookup.missed_then =
        matches!(then.end, End::Missing(_)) && matches!(timing, Timing::Construction | Timing::Startup);
    let trail = match kind {
        _ if lookup.missed_then || matches!(seen.trail.end, End::Found(_)) => then,
        LookupKind::Path | LookupKind::Property | LookupKind::Default => {
            let mut trail = walk(finder, node, text);
            // Which of several namesakes the path went through depends on when it ran.
            let is_unsettled = |node: &usize| {
                (timing != Timing::Later || !finder.scene.nodes[*node].certain) && has_namesake(finder, *node)
            };
            if matches!(trail.end, End::Missing(_)) && trail.reached.iter().any(is_unsettled) {
                trail.end = End::Unknown;
            }
            trail
        }
        LookupKind::Ancestor => Trail::of(ancestor(finder, node, text)),
        LookupKind::Find | LookupKind::FindAll | LookupKind::Expect => {
            let mut reached = finder.descendants_named(node, Some(text), is_direct);
            reached.truncate(if kind == LookupKind::FindAll { usize::MAX } else { 1 });
            let end = match reached.first() {
                Some(first) => End::Found(*first),
                None if finder.descendants_named(node, None, is_direct).is_empty() => End::Missing(node),
                None => End::Unknown,
            };
            Trail { reached, end }
        }
    };
    lookup.reached = trail.reached.into_iter().map(|node| Place { scene, node }).collect();
    lookup.end = trail.end.map(|node| Some(Place { scene, node }));
    lookup
}

fn has_namesake(finder: &mut Finder, node: usize) -> bool {
    let node = &finder.scene.nodes[node];
    node.parent.is_some_and(|parent| finder.children_named(parent, node.name.as_deref()).len() > 1)
}

/// The first set of namesakes among which a lookup picks one.
fn twins(analysis: &Analysis, lookup: &Lookup, finder: &mut Finder) -> Option<Vec<Place>> {
    if matches!(lookup.kind, LookupKind::FindAll | LookupKind::Ancestor | LookupKind::Default)
        || lookup.timing == Timing::Never
    {
        return None;
    }
    let nodes = &finder.scene.nodes;
    let names = super::segments(lookup.text.value.as_deref()?).map(|(_, name)| name);
    names.zip(&lookup.reached).filter(|(name, _)| *name != "..").find_map(|(name, reached)| {
        let mut twins = finder.children_named(nodes[reached.node].parent?, Some(name));
        twins.retain(|twin| nodes[*twin].certain);
        if twins.len() < 2 {
            return None;
        }
        let (evaluation, scene) = (&analysis.evaluation, finder.scene);
        let parent = analysis.object_at(Place { node: nodes[reached.node].parent?, ..*reached })?;
        let is_late = |child: &ObjectId| evaluation.journal.peek_slot(*child, Slot::Parent) >= Some(lookup.moment);
        let late: FxHashSet<usize> =
            evaluation.children_ever(parent).take_while(is_late).filter_map(|child| scene.node_of(child)).collect();
        twins.retain(|twin| !late.contains(twin));
        (twins.len() > 1).then(|| twins.into_iter().map(|node| Place { node, ..*reached }).collect())
    })
}

/// A miss counts if it surely runs, or if that string finds nothing wherever it runs.
fn misses(analysis: &Analysis, lookups: &[Lookup]) -> Vec<usize> {
    let is_miss = |lookup: &Lookup| matches!(lookup.end, End::Missing(_));
    let is_required = |lookup: &Lookup| !lookup.is_optional && lookup.timing != Timing::Never;
    let mut misses: Vec<usize> =
        (0..lookups.len()).filter(|at| is_miss(&lookups[*at]) && is_required(&lookups[*at])).collect();
    if misses.is_empty() {
        return misses;
    }
    let key = |lookup: &'_ Lookup| (lookup.text.written.origin, lookup.text.value.clone());
    let doubted: FxHashSet<_> = lookups.iter().filter(|lookup| !is_miss(lookup)).map(key).collect();
    let tested: FxHashSet<&str> = lookups
        .iter()
        .filter(|lookup| lookup.is_optional && is_miss(lookup))
        .filter_map(|lookup| lookup.wanted())
        .collect();
    let file = analysis.module().file;
    misses.retain(|at| {
        let lookup = &lookups[*at];
        let is_sure = matches!(lookup.timing, Timing::Construction | Timing::Startup);
        let is_ours = lookup.text.written.origin.file == file || lookup.text.written.at.file == file;
        // A prefab's own file reports what it misses within itself.
        (is_ours || is_sure && lookup.text.value.as_deref().is_some_and(leaves))
            && (is_sure || !doubted.contains(&key(lookup)) && lookup.wanted().is_none_or(|name| !tested.contains(name)))
    });
    let mut seen = FxHashSet::default();
    misses.retain(|at| seen.insert((key(&lookups[*at]), lookups[*at].receiver)));
    misses.truncate(MAX_EXAMINED);
    misses
}

impl Analysis {
    pub(super) fn top_level_uses(&self) -> impl Iterator<Item = &Seen> {
        self.module().namespace.observations.iter().filter_map(|observation| match observation {
            Observation::Use(seen) => Some(&**seen),
            _ => None,
        })
    }

    /// The node that an object is, or stands in for.
    pub(super) fn place_of(&self, object: ObjectId) -> Option<Place> {
        let object = self.evaluation.original(object);
        // Each scene's objects are allocated after its root, and before the next root.
        let scene = self.evaluation.roots.partition_point(|root| *root <= object).checked_sub(1)?;
        Some(Place { scene, node: self.scenes()[scene].node_of(object)? })
    }

    pub(super) fn object_at(&self, Place { scene, node }: Place) -> Option<ObjectId> {
        let (root, scene) = (self.evaluation.roots[scene], &self.scenes()[scene]);
        let lineage: Vec<usize> = scene.lineage(node).collect();
        lineage.iter().rev().skip(1).try_fold(root, |parent, node| {
            self.evaluation.children_ever(parent).find(|child| scene.node_of(*child) == Some(*node))
        })
    }
}
