//! Writing a snapshot's changes into the source.

use std::collections::BTreeSet;
use std::sync::Arc;

use edit::{Editor, NewNode, NodeId, Refusal};
use files::FileId;
use model::{Module, Scene, Session, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::Document;
use syntax::ast::Name;

use crate::change::{Change, Kind, State};
use crate::compare::{Comparison, default, describes, held};
use crate::{Link, order};

/// A node of the text, a property and its value.
type Setting<'a> = (usize, &'a str, &'a Value);

#[derive(Default)]
pub struct Outcome {
    pub written: usize,
    /// Each has its reason. Their spans mean nothing.
    pub refused: Vec<Change>,
}

/// Writes every change, or `only` one. An added node comes with all that is in it. `forces` writes what was held back
/// only to be safe. The error is a sentence about why the snapshot cannot be used.
pub fn sync(
    session: &Session,
    link: &Link,
    editor: &mut Editor,
    only: Option<&Change>,
    forces: bool,
) -> Result<Outcome, String> {
    let comparison = Comparison::new(link, editor, session)?;
    let module = session.module(link.file).ok_or("The file cannot be read.")?;
    let ids = vec![None; comparison.snapshot.nodes.len()];
    let mut writer = Writer {
        editor,
        comparison,
        module: &module,
        only,
        forces,
        ids,
        removed: FxHashSet::default(),
        outcome: Outcome::default(),
    };
    let placed = writer.comparison.placed();
    writer.write_structure();
    let measured = writer.comparison.measured();
    writer.write_values(writer.wanted(|kind| matches!(kind, Kind::Value(..))));
    for slots in [placed, measured] {
        writer.write_values(writer.comparison.released(&slots, writer.editor.scene()));
    }
    writer.write_attributes();
    Ok(writer.outcome)
}

/// Writes each snapshot into the text that the one before it left.
pub fn sync_all(session: &Session, file: FileId, links: &[Link]) -> Result<(Arc<Document>, Vec<Outcome>), String> {
    let (mut edited, mut outcomes) = (session.files().document(file).map_err(|it| it.to_string())?, Vec::new());
    for link in links {
        let current = session.files().with_document(file, edited);
        let session = Session::new(session.cache(), &current);
        let mut editor = link.editor(&session)?;
        outcomes.push(sync(&session, link, &mut editor, None, false)?);
        edited = editor.document().clone();
    }
    Ok((edited, outcomes))
}

struct Writer<'a, 'e> {
    editor: &'a mut Editor<'e>,
    comparison: Comparison,
    module: &'a Module,
    only: Option<&'a Change>,
    forces: bool,
    /// By node of the snapshot.
    ids: Vec<Option<NodeId>>,
    removed: FxHashSet<usize>,
    outcome: Outcome,
}

impl Writer<'_, '_> {
    fn wanted(&self, is_chosen: fn(&Kind) -> bool) -> Vec<Change> {
        let nodes = &self.comparison.snapshot.nodes;
        let is_wanted = move |change: &&Change| {
            let Some(only) = self.only else { return true };
            let mut lineage = std::iter::successors(Some(change.live), |it| nodes[*it].parent_now()).take(nodes.len());
            match (&only.kind, &change.kind) {
                (Kind::Added | Kind::Moved, Kind::Reordered) if nodes[only.live].parent_now() == Some(change.live) => {
                    true
                }
                (Kind::Added, _) => lineage.any(|it| it == only.live),
                (wanted, kind) if wanted.name().is_some() => only.live == change.live && wanted.name() == kind.name(),
                (wanted, kind) => {
                    only.live == change.live && std::mem::discriminant(wanted) == std::mem::discriminant(kind)
                }
            }
        };
        let changes =
            self.comparison.changes.iter().filter(|it| is_chosen(&it.kind) && !self.removed.contains(&it.live));
        let forced = |change: &Change| match self.forces && change.may_force {
            true => Change { state: State::Unsaved, reason: String::new(), ..change.clone() },
            false => change.clone(),
        };
        changes.filter(is_wanted).map(forced).collect()
    }

    /// One change may make way for another, as a removal frees a name, so it goes round until none succeeds.
    fn write_structure(&mut self) {
        // Each is tried with success once at most, but for an order, which each new sibling may upset.
        let mut done = FxHashSet::default();
        loop {
            for (id, node) in self.ids.iter_mut().zip(&self.comparison.matching.written) {
                *id = node.map(|node| self.editor.id(node));
            }
            let mut changes = self.wanted(|kind| kind.name().is_none());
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
            if !Arc::ptr_eq(self.editor.scene(), &self.comparison.scene) {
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
                let home = live.file.as_ref().and_then(|path| self.project_file(path));
                let child = NewNode { class: self.local_name(&live.class, home), values };
                self.ids[change.live] = Some(self.editor.add_child_from(parent?, &child, home)?);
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
                // Earlier edits may have cleared the way, or changed what goes.
                let mut checked = [Change { node: root, ..change.clone() }];
                self.comparison.hold_back_losses(self.editor, &mut checked[..usize::from(!self.forces)]);
                if checked[0].state != State::Unsaved {
                    return Err(Refusal(checked[0].reason.clone()));
                }
                self.editor.remove(id)?;
                self.removed.insert(change.live);
            }
            Kind::Renamed(name) => self.editor.rename(id?, name)?,
            Kind::Moved => self.editor.reparent(id?, parent?)?,
            Kind::Reordered => self.reorder(change.live)?,
            Kind::Value(..) | Kind::Attribute(..) => {}
        }
        Ok(())
    }

    /// The path is only looked up, so it cannot lead outside the project.
    fn project_file(&self, path: &str) -> Option<FileId> {
        let files = self.editor.session().files();
        let project = files.project(self.comparison.file);
        let path = project.root.join(path);
        files.python_files(&project).iter().copied().find(|file| *files.path(*file) == *path)
    }

    /// The name that the file has for a class, which may be an alias.
    fn local_name(&self, class: &Name, home: Option<FileId>) -> Name {
        let is_it = |it: &model::Class| it.name == *class && (home.is_none() || it.source.map(|it| it.file) == home);
        let names = self.module.globals().filter(|(_, value)| matches!(value, Value::Class(it) if is_it(it)));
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

    fn write_values(&mut self, changes: Vec<Change>) {
        if changes.is_empty() {
            return;
        }
        let (writable, mut refused): (Vec<_>, Vec<_>) = changes.into_iter().partition(|it| it.setting().is_some());
        let (comparison, forces, before) = (&self.comparison, self.forces, self.editor.scene().clone());
        let mut write = |settings: &[Setting]| {
            self.editor.atomically(|editor| {
                let (before, results) = (editor.scene().clone(), editor.set_values(settings));
                comparison.restate(&before, editor, settings)?;
                let stray = comparison.stray_value(&before, editor.scene(), settings).filter(|_| !forces);
                stray.map_or(Ok(results), |what| Err(Refusal(format!("On loading it would change {what} too."))))
            })
        };
        let settings: Vec<_> = writable.iter().filter_map(Change::setting).collect();
        let results = write(&settings)
            .unwrap_or_else(|_| settings.iter().map(|it| write(&[*it]).and_then(|mut one| one.remove(0))).collect());
        for (change, result) in writable.iter().zip(results) {
            match result {
                Ok(()) => self.outcome.written += 1,
                Err(refusal) => refused.push(Change { reason: refusal.0, ..change.clone() }),
            }
        }
        // A part of a prefab may have followed the value that was written for the whole.
        let after = self.editor.scene();
        let has_followed = |change: &Change| {
            let (Kind::Value(property, Some(live)), Some(node)) = (&change.kind, change.node) else { return false };
            let gives = |scene: &Scene| {
                let node = &scene.nodes[node];
                node.value(property).is_some_and(|given| describes(node, property, &given.value, live))
            };
            gives(after) && !gives(&before)
        };
        self.outcome.refused.extend(refused.into_iter().filter(|change| !has_followed(change)));
    }

    fn write_attributes(&mut self) {
        for mut change in self.wanted(|kind| matches!(kind, Kind::Attribute(..))) {
            if let (State::Unsaved, Some(name), Some(node)) = (change.state, change.kind.name(), change.node) {
                let (id, steps) = (self.editor.id(node), self.comparison.steps(change.live, name).unwrap_or_default());
                let write = |editor: &mut Editor| {
                    steps.iter().try_for_each(|(field, value)| editor.set_argument(id, name, field.as_ref(), value))
                };
                let Err(refusal) = self.editor.atomically(write) else {
                    self.outcome.written += 1;
                    continue;
                };
                change.reason = refusal.0;
            }
            self.outcome.refused.push(change);
        }
    }
}

impl Comparison {
    /// States each live value that a constructor gave unasked in `before`, and no longer does: a slider with no `value`
    /// starts in the middle of its range.
    fn restate(&self, before: &Scene, editor: &mut Editor, settings: &[Setting]) -> Result<(), Refusal> {
        let after = editor.scene().clone();
        let mut upset: Vec<(usize, &str, Value)> = Vec::new();
        for at in settings.iter().map(|(node, ..)| *node).collect::<BTreeSet<_>>() {
            let (Some(index), old, new) = (self.matching.live[at], &before.nodes[at], &after.nodes[at]) else {
                continue;
            };
            let live = &self.snapshot.nodes[index];
            let implied: BTreeSet<&Name> = old.implied.iter().chain(&new.implied).map(|(name, _)| name).collect();
            for name in implied.into_iter().filter(|name| new.value(name).is_none() && !live.derived.contains(name)) {
                let now = live.value_now(name).map_or(default(new, name), |it| it.value(&self.engine).ok());
                let gives = |node, now: &Value| held(node, name).is_some_and(|text| describes(node, name, &text, now));
                upset.extend(now.filter(|now| gives(old, now) && !gives(new, now)).map(|now| (at, name.as_str(), now)));
            }
        }
        let settings: Vec<Setting> = upset.iter().map(|(node, name, value)| (*node, *name, value)).collect();
        editor.set_values(&settings).into_iter().zip(&settings).try_for_each(|(result, (_, name, _))| {
            result.map_err(|why| Refusal(format!("On loading it would change `{name}` too. {}", why.0)))
        })
    }

    /// A value that was not set, but has changed with those that were, to one that the live node does not have.
    fn stray_value(&self, before: &Scene, after: &Scene, settings: &[Setting]) -> Option<String> {
        let set: FxHashSet<(usize, &str)> = settings.iter().map(|(node, property, _)| (*node, *property)).collect();
        before.nodes.iter().zip(&after.nodes).enumerate().find_map(|(at, (old, new))| {
            let index = self.matching.live[at]?;
            let live = Some(&self.snapshot.nodes[index]).filter(|live| !live.removed)?;
            let stray = new.values.iter().find(|given| {
                let (name, gives) = (&given.name, |it: Value| describes(new, &given.name, &given.value, &it));
                let now = || live.value_now(name).map_or(default(new, name), |it| it.value(&self.engine).ok());
                given.value.unknown().is_none()
                    && !held(old, name).is_some_and(gives)
                    && !set.contains(&(at, name.as_str()))
                    && !live.derived.contains(name)
                    && now().is_some_and(|now| now.is_data() && !gives(now))
            })?;
            Some(format!("`{}` of `{}`", stray.name, self.snapshot.path(index)))
        })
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
        Kind::Value(..) | Kind::Attribute(..) => 5,
    }
}
