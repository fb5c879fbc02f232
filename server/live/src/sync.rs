//! Writing a snapshot's changes into the source.

use edit::{Editor, NewNode, NodeId, Refusal};
use model::{Module, Session, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::ast::Name;

use crate::compare::{Change, Comparison, Kind, State};
use crate::{Link, order};

#[derive(Default)]
pub struct Outcome {
    pub written: usize,
    /// Each has its reason. Their spans mean nothing.
    pub refused: Vec<Change>,
}

/// Writes every change, or `only` one. An added node comes with all that is in it. `overwrites` lets the live side win
/// a conflict over a value. The error is a sentence about why the snapshot cannot be used.
pub fn sync(
    session: &Session,
    link: &Link,
    editor: &mut Editor,
    only: Option<&Change>,
    overwrites: bool,
) -> Result<Outcome, String> {
    let comparison = Comparison::new(link, editor, session.engine(link.file))?;
    let module = session.module(link.file).ok_or("The file cannot be read.")?;
    let ids = vec![None; comparison.snapshot.nodes.len()];
    let mut writer = Writer {
        editor,
        comparison,
        module: &module,
        only,
        ids,
        removed: FxHashSet::default(),
        outcome: Outcome::default(),
    };
    writer.write_structure();
    writer.write_values(overwrites);
    Ok(writer.outcome)
}

struct Writer<'a, 'e> {
    editor: &'a mut Editor<'e>,
    comparison: Comparison,
    module: &'a Module,
    only: Option<&'a Change>,
    /// By node of the snapshot.
    ids: Vec<Option<NodeId>>,
    removed: FxHashSet<usize>,
    outcome: Outcome,
}

impl Writer<'_, '_> {
    fn wanted(&self) -> impl Iterator<Item = &Change> {
        let nodes = &self.comparison.snapshot.nodes;
        let is_wanted = move |change: &&Change| {
            let Some(only) = self.only else { return true };
            let mut lineage = std::iter::successors(Some(change.live), |it| nodes[*it].parent_now()).take(nodes.len());
            match (&only.kind, &change.kind) {
                (Kind::Added | Kind::Moved, Kind::Reordered) if nodes[only.live].parent_now() == Some(change.live) => {
                    true
                }
                (Kind::Added, _) => lineage.any(|it| it == only.live),
                (Kind::Value(wanted, _), Kind::Value(property, _)) => only.live == change.live && wanted == property,
                (wanted, kind) => {
                    only.live == change.live && std::mem::discriminant(wanted) == std::mem::discriminant(kind)
                }
            }
        };
        self.comparison.changes.iter().filter(is_wanted).filter(|change| !self.removed.contains(&change.live))
    }

    /// One change may make way for another, as a removal frees a name, so it goes round until none succeeds.
    fn write_structure(&mut self) {
        // Each is tried with success once at most, but for an order, which each new sibling may upset.
        let mut done = FxHashSet::default();
        loop {
            for (id, node) in self.ids.iter_mut().zip(&self.comparison.matching.written) {
                *id = node.map(|node| self.editor.id(node));
            }
            let mut changes: Vec<Change> =
                self.wanted().filter(|it| !matches!(it.kind, Kind::Value(..))).cloned().collect();
            changes.sort_by_key(|change| stage(&change.kind));
            let (before, mut refused) = (self.outcome.written, Vec::new());
            for mut change in changes {
                let is_order = matches!(change.kind, Kind::Reordered);
                if is_order && self.outcome.written > before {
                    break;
                }
                if change.state == State::Unsaved {
                    let key = (change.live, stage(&change.kind));
                    let result = if done.contains(&key) {
                        Err(Refusal("Other code decides it.".into()))
                    } else {
                        self.write(&change)
                    };
                    match result {
                        Ok(()) if is_order => {
                            self.outcome.written += 1;
                            done.insert(key);
                            continue;
                        }
                        Ok(()) => {
                            self.outcome.written += 1;
                            done.retain(|(_, kind)| *kind != stage(&Kind::Reordered));
                            done.insert(key);
                            continue;
                        }
                        Err(refusal) => change.reason = refusal.0,
                    }
                }
                refused.push(change);
            }
            if !std::sync::Arc::ptr_eq(self.editor.scene(), &self.comparison.scene) {
                let indices: FxHashMap<NodeId, usize> =
                    (0..self.editor.scene().nodes.len()).map(|at| (self.editor.id(at), at)).collect();
                let pair = |(live, id): (usize, &Option<NodeId>)| Some((live, *indices.get(id.as_ref()?)?));
                self.comparison.follow(self.editor, &self.ids.iter().enumerate().filter_map(pair).collect::<Vec<_>>());
            }
            if self.outcome.written == before {
                self.outcome.refused = refused;
                return;
            }
        }
    }

    fn write(&mut self, change: &Change) -> Result<(), Refusal> {
        let snapshot = self.comparison.snapshot.clone();
        let live = &snapshot.nodes[change.live];
        let id = self.ids[change.live].ok_or_else(|| Refusal("The node is not in the source.".into()));
        let parent = live
            .parent_now()
            .and_then(|it| self.ids[it])
            .ok_or_else(|| Refusal("Its parent is not in the source.".into()));
        match &change.kind {
            Kind::Added => {
                let name = Some(live.name_now()).filter(|name| **name != live.class);
                let values = name.map(|name| ("name".into(), Value::Str(name.clone()))).into_iter().collect();
                let child = NewNode { class: self.local_name(&live.class), values };
                self.ids[change.live] = Some(self.editor.add_child(parent?, &child)?);
            }
            Kind::Removed => {
                let (id, scene) = (id?, self.editor.scene().clone());
                let root = self.editor.index(id);
                let survivors = snapshot.present.iter().filter(|it| snapshot.nodes[**it].current.parent.is_some());
                let is_inside = |node: usize| scene.lineage(node).any(|above| Some(above) == root);
                if survivors.filter_map(|it| self.editor.index(self.ids[*it]?)).any(is_inside) {
                    return Err(Refusal(
                        "A node that has been moved out of it is still inside it in the source.".into(),
                    ));
                }
                self.editor.remove(id)?;
                self.removed.insert(change.live);
            }
            Kind::Renamed(name) => self.editor.rename(id?, name)?,
            Kind::Moved => self.editor.reparent(id?, parent?)?,
            Kind::Reordered => self.reorder(change.live)?,
            Kind::Value(..) => {}
        }
        Ok(())
    }

    /// The name that the file has for a class, which may be an alias.
    fn local_name(&self, class: &Name) -> Name {
        let names = self.module.globals().filter(|(_, value)| matches!(value, Value::Class(it) if it.name == *class));
        names.map(|(name, _)| name).min_by_key(|name| (*name != class, *name)).unwrap_or(class).clone()
    }

    fn reorder(&mut self, live: usize) -> Result<(), Refusal> {
        let siblings = self.comparison.siblings(live);
        let written = siblings.iter().filter_map(|node| self.ids[self.comparison.matching.live[*node]?]);
        let ids: Vec<NodeId> = written.collect();
        self.editor.atomically(|editor| {
            for at in order::out_of_place(&siblings) {
                let place = |id: NodeId| {
                    let (node, nodes) = (editor.index(id)?, &editor.scene().nodes);
                    nodes[nodes[node].parent?].children.iter().position(|child| *child == node)
                };
                let (own, previous) = (place(ids[at]), at.checked_sub(1).and_then(|before| place(ids[before])));
                editor.reorder(ids[at], previous.map_or(0, |it| if Some(it) < own { it + 1 } else { it }))?;
            }
            Ok(())
        })
    }

    fn write_values(&mut self, overwrites: bool) {
        let mut changes: Vec<Change> = self.wanted().filter(|it| matches!(it.kind, Kind::Value(..))).cloned().collect();
        for change in changes.iter_mut().filter(|it| overwrites && it.state == State::Conflicting && it.node.is_some())
        {
            (change.state, change.reason) = (State::Unsaved, String::new());
        }
        let (writable, refused): (Vec<_>, Vec<_>) = changes.into_iter().partition(|change| change.setting().is_some());
        self.outcome.refused.extend(refused);
        let settings: Vec<_> = writable.iter().filter_map(Change::setting).collect();
        for (change, result) in writable.iter().zip(self.editor.set_values(&settings)) {
            match result {
                Ok(()) => self.outcome.written += 1,
                Err(refusal) => self.outcome.refused.push(Change { reason: refusal.0, ..change.clone() }),
            }
        }
    }
}

/// A parent must be there before anything moves into it, and empty before it goes.
fn stage(kind: &Kind) -> u8 {
    match kind {
        Kind::Renamed(_) => 0,
        Kind::Added => 1,
        Kind::Moved => 2,
        Kind::Removed => 3,
        Kind::Reordered => 4,
        Kind::Value(..) => 5,
    }
}
