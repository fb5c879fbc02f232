//! Keeping every lookup on its node: the change is played on each tree that the scene is a part of.

use std::collections::BTreeMap;
use std::sync::Arc;

use files::FileId;
use model::uses::{End, Lookup, LookupKind, Text, Timing, segments};
use model::{Scene, Session, Source, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::ast::{ExprKind, FStringPart, Name};
use syntax::{Edit, Encoding};

use super::expected::{Change, Expected};
use super::patch::Patch;
use super::{Result, State, refusal};

/// With more files than this using the scene, directly or not, its lookups are not checked and the edit is refused.
const MAX_USERS: usize = 256;

/// What an operation must do about lookups.
#[derive(Default)]
pub(super) struct Lookups {
    pub edits: Vec<Edit>,
    /// Each string that changes, with what it becomes.
    pub rewritten: Vec<(Name, Name)>,
    /// What the scene's own lookups do beforehand, if the operation may move a statement past one.
    outcomes: Option<Outcomes>,
}

struct Outcomes {
    reached: FxHashSet<usize>,
    missed: usize,
}

/// One tree, before and after.
struct Trial {
    old: Arc<Scene>,
    new: Scene,
    /// The node that is changed, in each instance of the scene.
    changed: Vec<usize>,
    /// Each with its receiver, if that is known.
    lookups: Vec<(Option<usize>, Lookup)>,
}

impl Lookups {
    pub fn of(session: &Session, state: &State, expected: &Expected) -> Result<Lookups> {
        let node = match &expected.change {
            Change::Nothing => return Ok(Lookups::default()),
            Change::Value { property, .. } if property != "name" => return Ok(Lookups::default()),
            Change::Extracted { .. } => {
                return Ok(Lookups { outcomes: Outcomes::of(session, state, &state.scene), ..Lookups::default() });
            }
            Change::Value { node, .. } | Change::Removed(node) | Change::Moved { node, .. } => *node,
            Change::Added { parent, .. } => *parent,
        };
        let mut trials = Vec::new();
        for (file, index, scene) in state.trees_with_scene(session)? {
            trials.extend(Trial::of(session, state, expected, node, (file, index, scene)));
        }
        let mut new_texts = BTreeMap::<Source, (Name, Name)>::new();
        let each = || trials.iter().flat_map(|trial| trial.lookups.iter().map(move |(from, it)| (trial, *from, it)));
        for (trial, from, lookup) in each() {
            let Some((from, text)) = from.zip(lookup.text.value.as_ref()) else {
                trial.require_unrelated(state, expected, from, lookup)?;
                continue;
            };
            if !trial.holds(from, lookup, text) {
                let literal = session.literal(&lookup.text).filter(|literal| literal.file == state.file);
                let (literal, new) =
                    literal.zip(trial.respelt(from, lookup, text)).ok_or_else(|| state.broken(&lookup.text))?;
                new_texts.entry(literal).or_insert((text.clone(), new));
            }
        }
        // One string may serve several lookups.
        for (trial, from, lookup) in
            each().filter(|(.., it)| new_texts.values().any(|(old, _)| it.text.value.as_ref() == Some(old)))
        {
            let new = session.literal(&lookup.text).and_then(|literal| new_texts.get(&literal));
            if new.is_some_and(|(_, new)| from.is_none_or(|from| !trial.holds(from, lookup, new))) {
                return Err(state.broken(&lookup.text));
            }
        }
        let mut patch = Patch::default();
        for (source, (old, new)) in &new_texts {
            let (old, new) = (Value::Str(old.clone()), Value::Str(new.clone()));
            state
                .expression(*source)
                .map_or(Ok(()), |expr| state.rewrite(source.statement, expr, (&old, &new), &mut patch))?;
        }
        let is_moved = matches!(expected.change, Change::Moved { .. });
        let outcomes = is_moved.then(|| Outcomes::of(session, state, &state.scene)).flatten();
        Ok(Lookups { edits: patch.edits, rewritten: new_texts.into_values().collect(), outcomes })
    }

    /// Whether the lookups, run where they now stand, find what they did. `origins` maps the new nodes to the old.
    pub fn check(&self, session: &Session, new: &State, scene: &Scene, origins: &[Option<usize>]) -> Result<()> {
        let Some((before, after)) =
            self.outcomes.as_ref().and_then(|it| Some((it, Outcomes::of(session, new, scene)?)))
        else {
            return Ok(());
        };
        let is_new = |node: &usize| origins[*node].is_none_or(|origin| !before.reached.contains(&origin));
        if after.missed > before.missed || new.prefabs.is_empty() && after.reached.iter().any(is_new) {
            return Err(refusal!("A lookup would run before its node is in place, or start from another node."));
        }
        Ok(())
    }
}

impl Outcomes {
    fn of(session: &Session, state: &State, exact: &Scene) -> Option<Outcomes> {
        let (analysis, uses) = (session.analysis(state.file).ok()?, session.uses(state.file)?);
        let index =
            analysis.scenes().iter().position(|scene| scene.nodes[0].built.source == exact.nodes[0].built.source);
        let index = index.filter(|_| !uses.lookups.is_empty())?;
        let twins = counterparts(exact, &analysis.scenes()[index], 0);
        let nodes: FxHashMap<usize, usize> = twins.into_iter().map(|(exact, other)| (other, exact)).collect();
        let own = || uses.lookups.iter().filter(|lookup| lookup.receiver.is_some_and(|place| place.scene == index));
        Some(Outcomes {
            reached: own().filter_map(|lookup| nodes.get(&lookup.end.found()?.node).copied()).collect(),
            missed: own().filter(|lookup| lookup.missed_then || !matches!(lookup.end, End::Found(_))).count(),
        })
    }
}

impl Trial {
    fn of(session: &Session, state: &State, expected: &Expected, node: usize, tree: Tree) -> Option<Trial> {
        let (file, index, old) = tree;
        let uses = session.uses(file)?;
        let here = uses.lookups.iter().filter(|it| it.receiver.is_none_or(|place| place.scene == index));
        let mut lookups: Vec<_> = here.map(|it| (it.receiver.map(|place| place.node), it.clone())).collect();
        // What a prefab looks up as it runs is seen only in its own scene, and is tried from each instance here.
        let mut known = FxHashMap::<Source, Vec<Lookup>>::default();
        for (at, instance) in old.nodes.iter().enumerate() {
            for source in instance.class.iter().flat_map(|class| class.mro()).filter_map(|class| class.source) {
                let is_first = !known.contains_key(&source);
                let found = known.entry(source).or_insert_with(|| lookups_of(session, source));
                let wanted = found.iter().filter(|it| {
                    if it.receiver.is_some() { at != 0 || source != old.nodes[0].built.source } else { is_first }
                });
                lookups.extend(wanted.map(|it| (it.receiver.map(|_| at), it.clone())));
            }
        }
        if lookups.is_empty() {
            return None;
        }
        let (mut new, mut changed) = (Scene::clone(&old), Vec::new());
        for root in state.instances(&old) {
            let twins = counterparts(&state.scene, &old, root);
            changed.extend(twins.get(&node));
            play(expected, &twins, &mut new);
        }
        if matches!(expected.change, Change::Removed(_)) {
            lookups.retain(|(from, _)| from.is_none_or(|from| !old.lineage(from).any(|it| changed.contains(&it))));
        }
        Some(Trial { old, new, changed, lookups })
    }

    /// Whether `text` leads, after the change, where the lookup led before it.
    fn holds(&self, from: usize, lookup: &Lookup, text: &str) -> bool {
        let written = lookup.text.value.as_deref().unwrap_or_default();
        let (before, after) = (reach(&self.old, from, lookup, written), reach(&self.new, from, lookup, text));
        // A lookup that found nothing may come to find something.
        before.0.is_empty() || before == after || !before.1.is_empty() && after.1.is_empty() && text == written
    }

    /// The string that leads to the same node afterwards.
    fn respelt(&self, from: usize, lookup: &Lookup, text: &str) -> Option<Name> {
        let (found, rest) = reach(&self.old, from, lookup, text);
        let (target, new) = (*found.first()?, &self.new);
        let name = |node: &usize| new.nodes[*node].name.as_deref();
        let respelt: Name = if lookup.kind.is_path() {
            let (mut up, mut down): (Vec<usize>, Vec<usize>) =
                (new.lineage(from).collect(), new.lineage(target).collect());
            let top = *down.last().filter(|top| up.last() == Some(top))?;
            let mut parts = Vec::new();
            if text.starts_with('/') {
                let names_root = self.old.lookup(from, text).reached.first() == Some(&top);
                let old_root = segments(text).next().map(|(_, segment)| segment);
                parts.extend([Some(""), name(&top).or(old_root).filter(|_| names_root)].into_iter().flatten());
                down.pop();
            } else {
                while !up.is_empty() && up.last() == down.last() {
                    (_, _) = (up.pop(), down.pop());
                }
                parts.extend(up.iter().map(|_| ".."));
            }
            parts.extend(down.iter().rev().map(name).collect::<Option<Vec<_>>>()?);
            parts.extend(rest.iter().map(Name::as_str));
            parts.join("/").into()
        } else {
            name(&target)?.into()
        };
        let is_too_deep = lookup.is_direct && respelt.contains('/');
        (!is_too_deep && self.holds(from, lookup, &respelt)).then_some(respelt)
    }

    /// Refuses if a lookup that cannot be followed may be after the changed node.
    fn require_unrelated(
        &self,
        state: &State,
        expected: &Expected,
        from: Option<usize>,
        lookup: &Lookup,
    ) -> Result<()> {
        let keeps_names = match expected.change {
            Change::Moved { node, parent, .. } if state.scene.nodes[node].parent != Some(parent) => true,
            Change::Removed(_) | Change::Value { .. } => false,
            _ => return Ok(()),
        };
        let may_be_after = |node: &usize| match (&lookup.text.value, from) {
            _ if keeps_names && !lookup.kind.is_path() => false,
            (Some(text), _) => {
                let is_lost = |other: usize| {
                    other == *node
                        || matches!(expected.change, Change::Removed(_))
                            && self.old.lineage(other).any(|it| it == *node)
                };
                let is_named = |other: &usize| {
                    segments(text).any(|(_, name)| self.old.nodes[*other].name.as_deref() == Some(name))
                };
                (*node..self.old.nodes.len()).take_while(|other| is_lost(*other)).any(|other| is_named(&other))
            }
            (None, Some(from)) if lookup.kind == LookupKind::Path => {
                let path = self.old.lineage(*node).take_while(|it| *it != from).collect::<Vec<_>>();
                let names: Vec<&str> =
                    path.iter().rev().map(|it| self.old.nodes[*it].name.as_deref().unwrap_or("")).collect();
                let (path_text, start) = (names.join("/"), state.known_start(&lookup.text));
                let is_below = !path.is_empty() && path.last() != Some(&0);
                is_below && (path_text.starts_with(start.as_str()) || start.starts_with(&format!("{path_text}/")))
            }
            (None, _) => false,
        };
        match self.changed.iter().any(may_be_after) {
            true => Err(refusal!(
                "{} has a lookup that may be after this node, and cannot be followed.",
                state.place_of(&lookup.text)
            )),
            false => Ok(()),
        }
    }
}

/// A file, the index of one of its analysis's scenes, and that scene.
type Tree = (FileId, usize, Arc<Scene>);

impl State {
    /// The files that use the scene, and those whose classes it uses.
    pub(super) fn related_files(&self, session: &Session) -> Result<Vec<FileId>> {
        let classes = self.scene.nodes.iter().filter_map(|node| node.class.as_ref()).flat_map(|class| class.mro());
        let mut files: Vec<FileId> = classes.filter_map(|class| Some(class.source?.file)).collect();
        files.extend(self.trees_with_scene(session)?.into_iter().map(|(file, ..)| file));
        files.extend(session.files_mentioning(self.file, self.scene.nodes[0].class_name().unwrap_or_default()));
        files.sort_unstable();
        files.dedup();
        Ok(files)
    }

    /// Refuses if another scene gives an instance of this one a value of its own.
    pub(super) fn require_unset_outside(&self, session: &Session, property: &str) -> Result<()> {
        for (_, _, scene) in self.trees_with_scene(session)? {
            let given =
                self.instances(&scene).filter_map(|root| Some(scene.nodes[root].value(property)?.written.origin));
            let mut outside = given.filter(|it| it.file != self.file || !super::ownership::is_in_class(self, *it));
            if let Some(source) = outside.next() {
                let place = self.place(source.file, source.statement);
                return Err(refusal!("{place} passes `{property}` to this class, and the two would clash."));
            }
        }
        Ok(())
    }

    /// A row of any file, as the start of a sentence.
    pub(super) fn place(&self, file: FileId, row: u32) -> String {
        let start = |document: Arc<syntax::Document>| {
            document.position(document.statements()[row as usize].span.start, Encoding::Utf8)
        };
        let (line, path) = (self.files.document(file).map_or(0, |it| start(it).line) + 1, self.files.path(file));
        match file == self.file {
            true => format!("Line {line}"),
            false => format!("Line {line} of `{}`", path.file_name().unwrap_or_default().to_string_lossy()),
        }
    }

    fn place_of(&self, text: &Text) -> String {
        self.place(text.written.at.file, text.written.at.statement)
    }

    fn broken(&self, text: &Text) -> super::Refusal {
        let path = text.value.as_deref().unwrap_or_default();
        refusal!("{} looks up `{path}`, which would no longer reach the same node.", self.place_of(text))
    }

    /// The fixed text that a computed string starts with.
    fn known_start(&self, text: &Text) -> Name {
        let at = text.written.origin;
        match (at.file == self.file).then(|| self.expression(at)).flatten().map(|expr| &expr.kind) {
            Some(ExprKind::FString(parts)) if let Some(FStringPart::Text(start)) = parts.first() => start.clone(),
            Some(ExprKind::Binary(syntax::ast::BinaryOperator::Add, pair)) => {
                pair[0].as_str().cloned().unwrap_or_default()
            }
            _ => Name::default(),
        }
    }

    /// The nodes of a tree that are of the scene's class.
    fn instances<'a>(&self, tree: &'a Scene) -> impl Iterator<Item = usize> + use<'a> {
        let own = Some(self.scene.nodes[0].built.source);
        (0..tree.nodes.len())
            .filter(move |at| tree.nodes[*at].class.iter().flat_map(|it| it.mro()).any(|it| it.source == own))
    }

    /// The scene as any caller builds it, and each scene of the project that holds one.
    fn trees_with_scene(&self, session: &Session) -> Result<Vec<Tree>> {
        let (mut trees, mut pending, mut seen) = (Vec::new(), vec![self.file], FxHashSet::from_iter([self.file]));
        while let Some(file) = pending.pop() {
            let Ok(analysis) = session.analysis(file) else { continue };
            for (index, scene) in
                analysis.scenes().iter().enumerate().filter(|(_, it)| self.instances(it).next().is_some())
            {
                trees.push((file, index, scene.clone()));
                let users = session.files_mentioning(self.file, scene.nodes[0].class_name().unwrap_or_default());
                let path = self.files.path(file);
                let folder = path.parent().and_then(|folder| folder.file_name()).unwrap_or_default().to_string_lossy();
                let stem = path.file_stem().unwrap_or_default().to_string_lossy();
                // Many scenes are called `Main`. A user of this one also names its module or its package.
                let names_module = |user: &FileId| {
                    self.files
                        .text(*user)
                        .is_ok_and(|text| [&stem, &folder].iter().any(|word| crate::names::has_word(&text, word)))
                };
                pending.extend(users.into_iter().filter(|user| names_module(user) && seen.insert(*user)));
            }
            if seen.len() > MAX_USERS {
                return Err(refusal!("More than {MAX_USERS} files use this scene, too many to check their lookups."));
            }
        }
        Ok(trees)
    }
}

/// The lookups that a class makes from itself, and those of its methods whose receiver is unknown.
fn lookups_of(session: &Session, class: Source) -> Vec<Lookup> {
    let (Ok(analysis), Some(uses)) = (session.analysis(class.file), session.uses(class.file)) else {
        return Vec::new();
    };
    let rows =
        class.statement..analysis.document().statements().get(class.statement as usize).map_or(0, |it| it.block_end);
    let is_its = |lookup: &&Lookup| match lookup.receiver {
        // Each instance has its own value of a `NodePath`, which the instance's tree records.
        Some(_) if matches!(lookup.kind, LookupKind::Property | LookupKind::Default) => false,
        Some(place) => place.node == 0 && analysis.scenes()[place.scene].nodes[0].built.source == class,
        None => {
            lookup.timing == Timing::Later
                && lookup.text.written.at.file == class.file
                && rows.contains(&lookup.text.written.at.statement)
        }
    };
    uses.lookups.iter().filter(is_its).cloned().collect()
}

/// For each node of `exact`, the node under `root` in another evaluation's tree that the same code builds.
fn counterparts(exact: &Scene, other: &Scene, root: usize) -> FxHashMap<usize, usize> {
    let (mut twins, mut pending) = (FxHashMap::default(), vec![(0, root)]);
    while let Some((node, twin)) = pending.pop() {
        twins.insert(node, twin);
        let mut by_source = FxHashMap::<Source, Vec<usize>>::default();
        for child in other.nodes[twin].children.iter().rev() {
            by_source.entry(other.nodes[*child].built.source).or_default().push(*child);
        }
        let pair = |child: &usize| Some((*child, by_source.get_mut(&exact.nodes[*child].built.source)?.pop()?));
        pending.extend(exact.nodes[node].children.iter().filter_map(pair));
    }
    twins
}

/// Changes the links and names of a tree, which then serves only for lookups.
fn play(expected: &Expected, twins: &FxHashMap<usize, usize>, tree: &mut Scene) -> Option<()> {
    let mut detach =
        |node: usize| tree.nodes[node].parent.take().map(|parent| tree.nodes[parent].children.retain(|it| *it != node));
    match &expected.change {
        Change::Removed(node) => detach(*twins.get(node)?)?,
        Change::Moved { node, parent, .. } => {
            let later =
                expected.children[*parent].iter().skip_while(|it| *it != node).nth(1).and_then(|it| twins.get(it));
            let (node, parent) = (*twins.get(node)?, *twins.get(parent)?);
            detach(node);
            let children = &mut tree.nodes[parent].children;
            children.insert(children.iter().position(|it| Some(it) == later).unwrap_or(children.len()), node);
            tree.nodes[node].parent = Some(parent);
        }
        Change::Value { node, value, .. } => {
            let node = &mut tree.nodes[*twins.get(node)?];
            node.name = value.as_ref().and_then(Value::as_str).cloned().or_else(|| node.class_name().map(Name::from));
        }
        Change::Added { parent, class, values } => {
            let (parent, index) = (*twins.get(parent)?, tree.nodes.len());
            let mut node = tree.nodes[parent].clone();
            let name = values.iter().find(|(key, _)| key == "name").and_then(|(_, name)| name.as_str());
            (node.name, node.parent, node.children) = (Some(name.unwrap_or(class).clone()), Some(parent), Vec::new());
            tree.nodes.push(node);
            tree.nodes[parent].children.push(index);
        }
        Change::Nothing | Change::Extracted { .. } => {}
    }
    Some(())
}

/// What a lookup finds, and for a path the segments that are left where the known tree ends.
fn reach(tree: &Scene, from: usize, lookup: &Lookup, text: &str) -> (Vec<usize>, Vec<Name>) {
    let is_named = |node: &usize| tree.nodes[*node].name.as_deref() == Some(text);
    if lookup.kind.is_path() {
        let trail = tree.lookup(from, text);
        let rest = segments(text).skip(trail.reached.len()).map(|(_, segment)| segment.into());
        return (trail.reached.last().copied().into_iter().collect(), rest.collect());
    }
    if lookup.kind == LookupKind::Ancestor {
        return (tree.lineage(from).skip(1).find(is_named).into_iter().collect(), Vec::new());
    }
    // The changed tree is no longer numbered depth first, which `Scene::find_all` relies on.
    let (mut found, mut pending) = (Vec::new(), Vec::from_iter(tree.nodes[from].children.iter().rev().copied()));
    while let Some(node) = pending.pop().filter(|_| found.is_empty() || lookup.kind == LookupKind::FindAll) {
        found.extend(Some(node).filter(is_named));
        pending.extend(tree.nodes[node].children.iter().rev().filter(|_| !lookup.is_direct));
    }
    (found, Vec::new())
}
