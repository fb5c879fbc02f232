//! The three-way comparison of a snapshot's baseline, its live tree and the text.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use edit::Editor;
use emit::diff::key;
use emit::{Computed, NoSource, UsedTypes, emit_value};
use files::FileId;
use model::{Engine, Scene, SceneNode, Session, Source, Unknown, Value};
use rustc_hash::FxHashMap;
use syntax::ast::{Expr, ExprKind, Name};
use syntax::{Document, Span};

use crate::change::{Change, Kind, State, shown};
use crate::dependents::Dependents;
use crate::matching::Matching;
use crate::snapshot::Snapshot;
use crate::{Link, actions, removal};

pub(crate) const NOT_IN_SOURCE: &str = "No statement is known to build this node.";
const OVERRULED: &str = "It never had the value that the source gives it, so other code may decide it.";

pub struct Comparison {
    pub scene: Arc<Scene>,
    pub changes: Vec<Change>,
    pub(crate) snapshot: Arc<Snapshot>,
    pub(crate) matching: Matching,
    pub(crate) engine: Arc<Engine>,
    pub(crate) document: Arc<Document>,
    pub(crate) file: FileId,
    pub(crate) is_pristine: bool,
    /// By node of the snapshot.
    pub(crate) undeclared_actions: FxHashMap<usize, Name>,
    /// By removed node. They are found before any edit, which would look like typing.
    removal_conflicts: FxHashMap<usize, String>,
}

impl Link {
    /// The error is a sentence.
    pub fn compare(&self, session: &Session) -> Result<Comparison, String> {
        Comparison::new(self, &self.editor(session)?, session)
    }
}

impl Comparison {
    pub(crate) fn new(link: &Link, editor: &Editor, session: &Session) -> Result<Comparison, String> {
        let engine = session.engine(link.file);
        let (snapshot, scene, document) = (link.snapshot()?.clone(), editor.scene().clone(), editor.document().clone());
        let is_pristine = snapshot.is_of(&document);
        let matching = Matching::new(&snapshot, &scene, &engine, is_pristine, None);
        let removal_conflicts =
            if is_pristine { FxHashMap::default() } else { removal::conflicts(&snapshot, &scene, &matching, &engine) };
        let mut comparison = Comparison {
            undeclared_actions: actions::undeclared(session, link.file, &snapshot),
            scene,
            changes: Vec::new(),
            snapshot,
            matching,
            engine,
            document,
            file: link.file,
            is_pristine,
            removal_conflicts,
        };
        comparison.find_changes(editor);
        Ok(comparison)
    }

    /// Compares again after edits, given the pairs of a snapshot's node and the text's that have lasted through them.
    pub(crate) fn follow(&mut self, editor: &Editor, known: &[(usize, usize)]) {
        (self.scene, self.document) = (editor.scene().clone(), editor.document().clone());
        self.matching = Matching::new(&self.snapshot, &self.scene, &self.engine, false, Some(known));
        self.find_changes(editor);
    }

    /// What a node of the text holds in the live tree, if that is not its default, and whether the engine worked it out.
    pub fn live_value(&self, node: usize, property: &str) -> Option<(&crate::Data, bool)> {
        let live = Some(&self.snapshot.nodes[self.matching.live[node]?]).filter(|live| !live.removed)?;
        Some((live.value_now(property)?, live.derived.iter().any(|name| name == property)))
    }

    /// The text's nodes for the children of a live node that the text gives it too, in the live order.
    pub(crate) fn siblings(&self, live: usize) -> Vec<usize> {
        let written = self.snapshot.nodes[live].children_now().iter().filter_map(|child| self.matching.written[*child]);
        written.filter(|child| self.scene.nodes[*child].parent == self.matching.written[live]).collect()
    }

    fn find_changes(&mut self, editor: &Editor) {
        let mut changes = Vec::new();
        for live in self.snapshot.present.iter().copied() {
            self.compare_place(live, &mut changes);
            self.compare_values(live, &mut changes);
            self.compare_attributes(live, &mut changes);
        }
        changes.extend((0..self.snapshot.nodes.len()).filter_map(|live| self.removal(live)));
        let obstacles = editor.obstacles(changes.iter().map(Change::setting));
        for (change, obstacle) in changes.iter_mut().zip(obstacles) {
            if let Some(refusal) = obstacle {
                (change.state, change.reason) = (State::KeptExpression, refusal.0);
            }
        }
        self.hold_back_losses(editor, &mut changes);
        self.hold_back_side_effects(editor, &mut changes);
        self.refuse_undeclared_actions(&mut changes);
        self.changes = changes;
    }

    /// Removals that would delete what has been typed since the link began.
    pub(crate) fn hold_back_losses(&self, editor: &Editor, changes: &mut [Change]) {
        let is_removal = |it: &&mut Change| matches!(it.kind, Kind::Removed) && it.state == State::Unsaved;
        let removals: Vec<&mut Change> = changes.iter_mut().filter(is_removal).filter(|it| it.node.is_some()).collect();
        if self.is_pristine || removals.is_empty() {
            return;
        }
        let nodes: Vec<usize> = removals.iter().filter_map(|it| it.node).collect();
        for (change, reason) in removals.into_iter().zip(self.losses(editor, &nodes)) {
            reason.into_iter().for_each(|reason| change.hold_back(State::Conflicting, reason));
        }
    }

    fn hold_back_side_effects(&self, editor: &Editor, changes: &mut Vec<Change>) {
        let (cell, nodes) = (OnceCell::new(), &self.snapshot.nodes);
        let attributes = nodes.iter().flat_map(|node| node.current.attributes.keys()).cloned().collect();
        let dependents = || cell.get_or_init(|| Dependents::of(editor, self.file, &attributes));
        for change in changes.iter_mut().filter(|it| it.state == State::Unsaved) {
            let parent = nodes[change.live].parent_now().and_then(|parent| self.matching.written[parent]);
            if let Some(reason) = dependents().obstacle(&change.kind, change.node, parent) {
                change.hold_back(State::KeptExpression, reason);
            }
        }
        // Code that never ran for an added node will run for it on loading.
        for live in self.snapshot.present.iter().copied().filter(|live| nodes[*live].added) {
            let Some(node) = self.matching.written[live].filter(|it| !self.scene.nodes[*it].complete) else { continue };
            for (property, reason) in dependents().overwritten(node) {
                if !changes.iter().any(|it| it.live == live && it.kind.name() == Some(property)) {
                    let held = nodes[live].value_now(property).map(|data| data.value(&self.engine).ok());
                    let kind =
                        Kind::Value(property.clone(), held.unwrap_or(default(&self.scene.nodes[node], property)));
                    changes.push(self.change(live, kind, Some((State::KeptExpression, reason))));
                }
            }
        }
    }

    pub(crate) fn change(&self, live: usize, kind: Kind, obstacle: Option<(State, String)>) -> Change {
        let (node, nodes) = (self.matching.written[live], &self.snapshot.nodes);
        let property = match &kind {
            Kind::Value(property, _) => property,
            Kind::Renamed(_) => "name",
            _ => "",
        };
        let given = node.and_then(|node| self.scene.nodes[node].value(property)).map(|given| given.written.origin);
        let mut lineage = std::iter::successors(Some(live), |it| nodes[*it].parent_now()).take(nodes.len());
        let nearest = lineage.find_map(|it| self.matching.written[it]).unwrap_or(0);
        let calls = self.scene.lineage(nearest).map(|it| self.scene.nodes[it].built.source);
        let source = given.into_iter().chain(calls).find(|source| source.file == self.file);
        let span = source.map_or_else(Span::default, |it| self.document.absolute(it.statement, it.span));
        let (state, reason) = obstacle.unwrap_or((State::Unsaved, String::new()));
        let may_force =
            state == State::Conflicting && node.is_some() && matches!(kind, Kind::Value(..) | Kind::Removed);
        Change { path: self.snapshot.path(live), kind, state, reason, may_force, node, span, live }
    }

    fn compare_place(&self, index: usize, changes: &mut Vec<Change>) {
        let (nodes, written) = (&self.snapshot.nodes, &self.matching.written);
        let (live, lost) = (&nodes[index], || Some((State::Conflicting, NOT_IN_SOURCE.to_owned())));
        let mut note = |kind, obstacle| changes.push(self.change(index, kind, obstacle));
        let parent = live.parent_now().map(|parent| (&nodes[parent], written[parent]));
        let Some(node) = written[index].map(|node| &self.scene.nodes[node]) else {
            match parent {
                _ if !live.added && live.name != *live.name_now() => {
                    note(Kind::Renamed(live.name_now().clone()), lost())
                }
                _ if !live.added && live.parent != live.parent_now() => note(Kind::Moved, lost()),
                _ if !live.added && live.reordered => note(Kind::Reordered, lost()),
                _ if !live.added => {}
                // It is written, or refused, with its parent.
                Some((parent, None)) if parent.added => {}
                Some((parent, Some(at))) if parent.added && !self.scene.nodes[at].complete => {
                    // Otherwise it may be one of those that its parent builds, and would then be there twice.
                    let is_built = self.scene.nodes[at].class.as_ref().is_some_and(|class| class.builds_children());
                    if !is_built || !parent.children.contains(&index) {
                        note(Kind::Added, Some((State::Conflicting, "Its parent may build it already.".into())));
                    }
                }
                Some((_, None)) => {
                    note(Kind::Added, Some((State::Conflicting, "No statement is known to build its parent.".into())))
                }
                _ => note(Kind::Added, None),
            }
            return;
        };
        if let Some(name) = live.current.name.as_ref().filter(|name| node.name.as_ref() != Some(name)) {
            let is_typed = !self.is_pristine && node.name.as_ref().is_some_and(|it| !live.names().any(|had| had == it));
            if !(*name == live.name && (is_typed || node.name.is_none())) {
                let conflict = is_typed.then(|| (State::Conflicting, "It has been renamed in the source too.".into()));
                note(Kind::Renamed(name.clone()), conflict);
            }
        }
        if live.current.parent.is_some() && parent.is_some_and(|(_, parent)| parent != node.parent) {
            note(Kind::Moved, None);
        }
        if let Some(child) = self.displaced_stranger(index) {
            let reason = format!("No statement is known to build `{}`.", nodes[child].name_now());
            note(Kind::Reordered, Some((State::Conflicting, reason)));
        } else if live.current.children.is_some() || live.added {
            // An order that was typed stays, unless the live side has changed it too.
            let siblings = self.siblings(index);
            let is_old = |child: &&usize| {
                self.matching.live[**child].is_some_and(|it| !nodes[it].added && nodes[it].current.parent.is_none())
            };
            if !siblings.is_sorted() && (live.reordered || siblings.iter().filter(is_old).is_sorted()) {
                note(Kind::Reordered, None);
            }
        }
        let is_extra = |child: &&usize| {
            let extra = &self.scene.nodes[**child];
            self.matching.live[**child].is_none() && extra.certain && !self.is_own(extra.built.source)
        };
        if let Some(extra) = node.children.iter().find(is_extra).filter(|_| live.added) {
            let name = self.scene.nodes[*extra].name.as_deref().unwrap_or("?");
            note(
                Kind::Reordered,
                Some((State::Conflicting, format!("Its class builds `{name}`, which the live node lacks."))),
            );
        }
    }

    /// A child that the text has no node for, and that has changed places with a sibling.
    fn displaced_stranger(&self, index: usize) -> Option<usize> {
        let live = &self.snapshot.nodes[index];
        let now = live.current.children.as_ref().filter(|_| !live.added)?;
        let before: FxHashMap<usize, usize> = live.children.iter().copied().zip(0..).collect();
        // A new child belongs at the end.
        let mut expected = now.clone();
        expected.sort_by_key(|child| before.get(child).copied().unwrap_or(usize::MAX));
        let places: FxHashMap<usize, usize> = expected.into_iter().zip(0..).collect();
        let mut furthest = 0;
        now.iter().zip(0..).find_map(|(child, at)| {
            furthest = places[child].max(furthest);
            let is_stranger = before.contains_key(child) && self.matching.written[*child].is_none();
            (is_stranger && (places[child] != at || furthest != at)).then_some(*child)
        })
    }

    fn removal(&self, index: usize) -> Option<Change> {
        let (live, written) = (&self.snapshot.nodes[index], &self.matching.written);
        if !live.removed {
            return None;
        }
        let conflict = self.removal_conflicts.get(&index).map(|reason| (State::Conflicting, reason.clone()));
        if let Some(node) = written[index] {
            let parent = self.scene.nodes[node].parent.and_then(|parent| self.matching.live[parent]);
            let goes_with_parent = parent.is_some_and(|parent| self.snapshot.nodes[parent].removed);
            return (!goes_with_parent).then(|| self.change(index, Kind::Removed, conflict));
        }
        let parent = live.parent.filter(|parent| !self.snapshot.nodes[*parent].removed && !live.added)?;
        let may_be_built = self.is_pristine || written[parent].is_none_or(|parent| !self.scene.nodes[parent].complete);
        let obstacle = may_be_built.then(|| (State::Conflicting, NOT_IN_SOURCE.to_owned())).or(conflict)?;
        Some(self.change(index, Kind::Removed, Some(obstacle)))
    }

    fn compare_values(&self, index: usize, changes: &mut Vec<Change>) {
        let (live, written) = (&self.snapshot.nodes[index], self.matching.written[index]);
        let mut properties: BTreeSet<&Name> = live.current.values.keys().collect();
        if live.added {
            let Some(node) = written.map(|node| &self.scene.nodes[node]) else { return };
            // All of an added node is the live side's doing, but for what has since been typed into its call.
            let stated = node.values.iter().map(|it| &it.name).chain(node.implied.iter().map(|(name, _)| name));
            let is_typed = |name: &Name| node.value(name).is_some_and(|it| self.is_own(it.written.origin));
            properties.extend(live.values.keys().chain(stated).filter(|name| *name != "name" && !is_typed(name)));
        }
        let is_authored = |property: &&Name| {
            !live.derived.contains(property)
                || written.is_some_and(|node| self.is_stale_size(live, &self.scene.nodes[node], property))
        };
        for property in properties.into_iter().filter(is_authored) {
            let now = match live.value_now(property) {
                Some(data) => data.value(&self.engine),
                None => match written.and_then(|node| default(&self.scene.nodes[node], property)) {
                    Some(default) if default.is_data() && default.unknown().is_none() => Ok(default),
                    _ => continue,
                },
            };
            if let Some(obstacle) = self.judge(index, property, &now) {
                changes.push(self.change(index, Kind::Value(property.clone(), now.ok()), obstacle));
            }
        }
    }

    /// `None` if the value needs no writing. Otherwise what, if anything, is in the way.
    fn judge(&self, index: usize, property: &Name, now: &Result<Value, String>) -> Option<Option<(State, String)>> {
        let live = &self.snapshot.nodes[index];
        let is_baseline = !live.added && live.current.values.get(property) == live.values.get(property);
        let Some(at) = self.matching.written[index] else {
            return (!is_baseline).then(|| Some((State::Conflicting, NOT_IN_SOURCE.to_owned())));
        };
        let node = &self.scene.nodes[at];
        let given = node.value(property);
        let direct = given.filter(|given| !edit::is_indirect(&self.document, self.file, given));
        let no_form =
            |cause: &dyn Display| Some(Some((State::NoSourceForm, format!("It has no source form: {cause}."))));
        let now = match now {
            Ok(now) => now,
            Err(_) if is_baseline && !live.earlier.contains_key(property) => return None,
            Err(_) if live.added && given.is_some() && !live.current.values.contains_key(property) => return None,
            Err(cause) => return no_form(cause),
        };
        let text = held(node, property).filter(|text| text.unknown().is_none());
        // A constructor of the engine's may set what the text leaves off.
        let is_unstated = given.is_none() && node.implied.iter().all(|(name, _)| name != property);
        let is_set_unseen = is_unstated && node.class.as_ref().is_some_and(|class| class.touches(property));
        let is_described = match &text {
            Some(_) if is_set_unseen && !is_baseline && !live.added => false,
            Some(text) => describes(node, property, text, now),
            None => direct.is_some_and(|given| self.spells(given.written.origin, node, property, now)),
        };
        let was_held = |text: &Value| {
            live.history(property)
                .any(|data| data.value(&self.engine).is_ok_and(|it| describes(node, property, text, &it)))
        };
        // The live node's first value shows whether code that cannot be followed has had the last word.
        let is_overruled = !live.added
            && live.values.contains_key(property)
            && match (&text, direct) {
                _ if is_set_unseen => false,
                (Some(text), _) => !was_held(text),
                (None, Some(given)) if matches!(given.value, Value::Unknown(Unknown::Escaped)) => {
                    let mut first = live.history(property).filter_map(|data| data.value(&self.engine).ok());
                    !first.any(|it| self.spells(given.written.origin, node, property, &it))
                }
                (None, _) => {
                    is_unstated && default(node, property).is_some_and(|it| it.unknown().is_none() && !was_held(&it))
                }
            };
        // The baseline's value came from an argument, which has since been deleted.
        let is_deleted = is_unstated && !is_set_unseen && !is_baseline && live.values.contains_key(property);
        let text = text.filter(|_| (given.is_some() || is_deleted) && !self.is_pristine);
        let typed = text
            .as_ref()
            .filter(|text| !was_held(text) && (!live.added || given.is_some_and(|it| self.is_own(it.written.origin))));
        if is_described || is_baseline && (text.is_none() || typed.is_some()) {
            return None;
        }
        match emit_value(now, &mut UsedTypes::new()) {
            Err(NoSource::Unemittable) => return no_form(&"the engine cannot write such a value"),
            Err(cause) => return no_form(&cause),
            Ok(_) => {}
        }
        if holds_absolute_path(now, property == "texture" || property == "stream") {
            return no_form(&"an absolute path would tie the scene to this machine");
        }
        if let Some(Computed::Placed { container }) = emit::engine_computed(&self.scene, at, property) {
            let class = self.scene.nodes[container].class_name().unwrap_or("container");
            return Some(Some((State::EngineComputed, format!("The `{class}` around it places it."))));
        }
        let typed = typed.map(|text| format!("The source has been changed too, to `{}`.", shown(text)));
        Some(typed.or(is_overruled.then(|| OVERRULED.to_owned())).map(|reason| (State::Conflicting, reason)))
    }

    /// Whether an argument is the value as it stands, although later code may change it.
    fn spells(&self, source: Source, node: &SceneNode, property: &str, value: &Value) -> bool {
        if source.file != self.file {
            return false;
        }
        let mut literal = None;
        self.document.statements()[source.statement as usize].kind.walk(&mut |expr| {
            literal = literal.take().or_else(|| (expr.span == source.span).then(|| literal_value(expr))?);
        });
        let text = self.document.slice(self.document.absolute(source.statement, source.span));
        literal.is_some_and(|literal| describes(node, property, &literal, value))
            || emit_value(value, &mut UsedTypes::new()).is_ok_and(|spelling| spelling == text)
            || emit::expression_describes(&text, value)
    }

    /// Whether a place is in the scene's class.
    fn is_own(&self, source: Source) -> bool {
        let class = self.scene.nodes[0].built.source.statement;
        source.file == self.file
            && (class..self.document.statements()[class as usize].block_end).contains(&source.statement)
    }
}

/// A vector counts as the tuple of its numbers.
pub(crate) fn literal_value(expr: &Expr) -> Option<Value> {
    let parts: Vec<&Expr> = match &expr.kind {
        ExprKind::Tuple(items) | ExprKind::List(items) => items.iter().collect(),
        ExprKind::Call(call) if call.function.last_name().is_some_and(|name| name == "Vec2" || name == "Vec3") => {
            call.arguments.iter().map(|argument| &argument.value).collect()
        }
        _ => return Value::of_literal(expr),
    };
    parts.into_iter().map(literal_value).collect::<Option<_>>().map(Value::tuple)
}

fn stored(node: &SceneNode, property: &str, value: &Value) -> Option<Value> {
    node.class.as_ref()?.property(property)?.accept(value).ok().filter(|stored| stored.unknown().is_none())
}

pub(crate) fn default(node: &SceneNode, property: &str) -> Option<Value> {
    let default = &node.class.as_ref()?.property(property)?.default;
    Some(stored(node, property, default).unwrap_or_else(|| default.clone()))
}

/// What the text gives a property, by saying so or by leaving it off.
pub fn held(node: &SceneNode, property: &str) -> Option<Value> {
    let implied = || node.implied.iter().find(|(name, _)| name == property).map(|(_, value)| value);
    let stated = node.value(property).map(|given| &given.value).or_else(implied).cloned();
    stated.or_else(|| default(node, property).filter(|_| !node.has_other_values))
}

pub(crate) fn describes(node: &SceneNode, property: &str, text: &Value, live: &Value) -> bool {
    let wanted = key(live);
    text.same(live) || key(text) == wanted || stored(node, property, text).is_some_and(|text| key(&text) == wanted)
}

pub(crate) fn holds_absolute_path(value: &Value, is_file: bool) -> bool {
    match value {
        Value::Path(path) => path.is_absolute(),
        Value::Str(text) => is_file && Path::new(text.as_str()).is_absolute(),
        Value::Tuple(items) | Value::List(items) => items.iter().any(|item| holds_absolute_path(item, is_file)),
        Value::Dict(dict) => dict.entries.iter().any(|entry| holds_absolute_path(&entry.value, is_file)),
        Value::Record(_, given) => given
            .entries
            .iter()
            .any(|it| holds_absolute_path(&it.value, it.key.as_str().is_some_and(|key| key == "source"))),
        _ => false,
    }
}
