//! Finding nodes as the code runs: by path, by name or class, and through `parent` and `children`.

use std::ops::ControlFlow;
use std::sync::Arc;

use syntax::Span;
use syntax::ast::{Expr, ExprKind, Name, StatementKind};

use super::arguments::{Argument, Arguments};
use super::journal::{Slot, Space};
use super::state::{Instance, Owner, Provenance, Scope};
use super::{MAX_TREE_DEPTH, Machine};
use crate::class::Class;
use crate::fault::{Early, FaultKind};
use crate::source::Source;
use crate::uses::path::{Tree, ancestor, walk};
use crate::uses::seen::{Seen, SeenLookup, name_in};
use crate::uses::{End, LookupKind, Timing, Trail, leaves, segments};
use crate::value::{ObjectId, Value};

/// A guess reads each child's name, and would then be replayed after an edit to any of them.
const MAX_GUESSED_CHILDREN: usize = 256;

/// The tree as it surely is now.
struct Present<'m, 's>(&'m mut Machine<'s>);

/// The same, if the scene being checked turns out to be the whole tree and keeps its default name.
struct Alone<'m, 's>(Present<'m, 's>);

/// The tree as start-up has left it, whatever other code may have done to it.
struct Likely<'m, 's>(&'m mut Machine<'s>);

impl Tree for Present<'_, '_> {
    type Node = ObjectId;

    fn parent(&mut self, node: ObjectId) -> End<ObjectId> {
        let machine = &mut *self.0;
        let is_scene_root = |machine: &mut Machine| {
            machine.instance(node).provenance == Provenance::Built
                && matches!(machine.slot(node, Slot::Parent), Some(Value::Bool(true)))
        };
        match machine.parent_of(node) {
            Some(parent) => End::Found(parent),
            None if machine.is_loose(node) || is_scene_root(machine) => End::AboveRoot,
            None => End::Unknown,
        }
    }

    fn child(&mut self, node: ObjectId, name: &str) -> End<ObjectId> {
        let Some(children) = self.0.known_children(node) else { return End::Unknown };
        for child in children.into_iter().rev() {
            self.0.spend(16);
            match self.is_named(child, name) {
                Some(true) => return End::Found(child),
                Some(false) => {}
                None => return End::Unknown,
            }
        }
        End::Missing(node)
    }

    fn is_named(&mut self, node: ObjectId, name: &str) -> Option<bool> {
        Some(self.0.name_of(node).as_str()? == name)
    }
}

impl Tree for Alone<'_, '_> {
    type Node = ObjectId;

    fn parent(&mut self, node: ObjectId) -> End<ObjectId> {
        if self.0.0.instance(node).provenance == Provenance::Supposed { End::AboveRoot } else { self.0.parent(node) }
    }

    fn child(&mut self, node: ObjectId, name: &str) -> End<ObjectId> {
        self.0.child(node, name)
    }

    fn is_named(&mut self, node: ObjectId, name: &str) -> Option<bool> {
        let known = self.0.is_named(node, name).or_else(|| Likely(self.0.0).is_named(node, name));
        let instance = self.0.0.instance(node);
        known.or((instance.provenance == Provenance::Supposed).then(|| instance.class.name == name))
    }
}

impl Likely<'_, '_> {
    fn children(&mut self, node: ObjectId) -> Vec<ObjectId> {
        let journal = &mut self.0.run.journal;
        let newest = journal.read_slot(node, Slot::Children);
        if std::iter::successors(newest, |entry| journal.peek_before(*entry)).nth(MAX_GUESSED_CHILDREN).is_some() {
            return Vec::new();
        }
        self.0.children(node).into_iter().map(|(child, _)| child).collect()
    }

    fn find(&mut self, node: ObjectId, name: &str, is_direct: bool) -> Option<ObjectId> {
        let mut pending: Vec<ObjectId> = self.children(node).into_iter().rev().collect();
        for _ in 0..MAX_GUESSED_CHILDREN {
            let next = pending.pop()?;
            if self.is_named(next, name)? {
                return Some(next);
            }
            if !is_direct {
                pending.extend(self.children(next).into_iter().rev());
            }
        }
        None
    }
}

impl Tree for Likely<'_, '_> {
    type Node = ObjectId;

    fn parent(&mut self, node: ObjectId) -> End<ObjectId> {
        self.0.slot(node, Slot::Parent).and_then(|parent| parent.as_object()).map_or(End::Unknown, End::Found)
    }

    fn child(&mut self, node: ObjectId, name: &str) -> End<ObjectId> {
        let mut children = self.children(node);
        children.retain(|child| self.is_named(*child, name) != Some(false));
        match children[..] {
            [only] if self.is_named(only, name).is_some() => End::Found(only),
            _ => End::Unknown,
        }
    }

    fn is_named(&mut self, node: ObjectId, name: &str) -> Option<bool> {
        let journal = &mut self.0.run.journal;
        let assigned = journal.find(node, Space::Attribute, "name").and_then(|cell| journal.read(cell));
        let constructed = journal.read_slot(node, Slot::Contents);
        Some(name_in(journal, node, assigned, constructed)? == name)
    }
}

impl Machine<'_> {
    /// A call of one of the engine's methods that look for nodes.
    pub(super) fn look_up(&mut self, from: ObjectId, kind: LookupKind, arguments: &Arguments) -> Value {
        let Some(wanted) = arguments.get(0, if kind.is_path() { "path" } else { "target" }) else {
            return self.unknown_relative(from, kind != LookupKind::Find);
        };
        let direct = arguments.keyword("direct").map_or(Some(false), |direct| self.truth(&direct.value));
        let has_default = arguments.get(1, "default").is_some() || arguments.open_keywords;
        let (text, is_direct) = (wanted.value.as_str(), direct == Some(true));
        let mut trail = match (kind, text) {
            (LookupKind::Path, Some(path)) => walk(&mut Present(self), from, path),
            (LookupKind::Ancestor, Some(name)) => Trail::of(ancestor(&mut Present(self), from, name)),
            (LookupKind::Find | LookupKind::Expect, _) if direct.is_some() => {
                Trail::of(match self.find(from, &wanted.value, if is_direct { 1 } else { MAX_TREE_DEPTH }, is_direct) {
                    Some(found) => found.map_or(End::Missing(from), End::Found),
                    None => End::Unknown,
                })
            }
            _ => Trail::UNKNOWN,
        };
        let is_early = kind.is_path() && self.check_early_path(from, wanted, &trail, has_default);
        let end = trail.end;
        if self.run.checks {
            let is_optional = match kind {
                LookupKind::Path | LookupKind::Expect => has_default,
                LookupKind::Find => !self.is_dereferenced(arguments.call) || self.is_expected(&["AttributeError"]),
                _ => true,
            } || direct.is_none();
            if is_early {
                trail = Trail::UNKNOWN;
            } else if let Some(path) = text.filter(|path| kind.is_path() && path.starts_with('/')) {
                trail = walk(&mut Alone(Present(self)), from, path);
            }
            self.note_lookup(Some(from), kind, wanted, (is_optional || is_early, is_direct), trail);
        }
        match end {
            End::Found(node) => Value::Object(node),
            // What it gives, if anything, is no node that the evaluator knows.
            End::Missing(_) => Value::RUNTIME,
            _ if kind == LookupKind::Ancestor && self.is_loose(from) => self.absent("ancestor", from, arguments.call),
            _ => {
                let may_leave = kind == LookupKind::Ancestor || kind.is_path() && text.is_none_or(|path| leaves(path));
                let unknown = self.unknown_relative(from, may_leave);
                match self.guess(from, kind, &wanted.value, is_direct) {
                    Some(node) if kind == LookupKind::Expect || kind.is_path() && !has_default => Value::Object(node),
                    Some(node) if !has_default => Value::Optional(node),
                    _ => unknown,
                }
            }
        }
    }

    /// Breaks with the result of `node.children["Name"]`, and otherwise continues with what is subscripted.
    pub(super) fn named_child(&mut self, container: &Expr, index: &Expr) -> ControlFlow<Value, Value> {
        let is_one_name = index.as_str().is_some_and(|name| !name.is_empty() && !name.contains('/') && name != "..");
        let Some(list) = container.as_attribute().filter(|it| is_one_name && it.name.name == "children") else {
            return ControlFlow::Continue(self.receiver(container));
        };
        let owner = self.receiver(&list.value);
        let has_list = |class: &Arc<Class>| class.is_node() && class.member("children").is_none();
        let node = match owner {
            Value::Object(node) if has_list(&self.instance(node).class) => node,
            _ => return ControlFlow::Continue(self.attribute(&owner, &list.name, container.span)),
        };
        self.require_init(node, &list.name.name, self.at(container.span));
        let (value, written) = self.eval_written(index);
        let name = Argument { keyword: None, value, written: Some(written) };
        let direct = Argument { keyword: Some("direct".into()), value: Value::Bool(true), written: None };
        ControlFlow::Break(self.look_up(node, LookupKind::Path, &Arguments::none(written.at).with(vec![name, direct])))
    }

    /// Whether a dot follows the call, so that a `None` from it raises.
    fn is_dereferenced(&self, call: Source) -> bool {
        let mut found = false;
        self.document().statements()[call.statement as usize].kind.walk(&mut |expr| {
            found |= expr.as_attribute().is_some_and(|attribute| attribute.value.span == call.span);
        });
        found
    }

    pub(super) fn note_lookup(
        &mut self,
        receiver: Option<ObjectId>,
        kind: LookupKind,
        wanted: &Argument,
        (is_optional, is_direct): (bool, bool),
        trail: Trail<ObjectId>,
    ) {
        let is_name = wanted.value.as_str().is_some() || matches!(wanted.value, Value::Unknown(_));
        let Some(text) = wanted.text().filter(|_| is_name) else { return };
        let timing = match (kind, self.timing()) {
            (LookupKind::Property | LookupKind::Default, timing) if timing != Timing::Never => Timing::Later,
            (_, timing) => timing,
        };
        self.note(Seen::Lookup(SeenLookup {
            kind,
            text,
            receiver,
            is_optional: is_optional || self.is_expected(&["KeyError"]),
            is_direct,
            timing,
            trail,
            moment: if timing == Timing::Later { u32::MAX } else { self.run.journal.now.entries },
        }));
    }

    /// In search of faults, a stand-in for the node that a lookup most likely finds.
    fn guess(&mut self, from: ObjectId, kind: LookupKind, wanted: &Value, is_direct: bool) -> Option<ObjectId> {
        if !self.run.checks || kind == LookupKind::FindAll {
            return None;
        }
        let provenance = self.instance(from).provenance;
        let start = match provenance {
            Provenance::Existing { like } if !self.has_slot(from, Slot::Children) => like?,
            Provenance::Built | Provenance::Supposed => from,
            _ => return None,
        };
        let (text, tree) = (wanted.as_str()?, &mut Likely(self));
        let found = match kind {
            LookupKind::Path => walk(tree, start, text).end.found(),
            LookupKind::Ancestor => ancestor(tree, start, text).found(),
            _ => tree.find(start, text, is_direct),
        };
        let like = found.filter(|found| self.instance(*found).provenance == Provenance::Built)?;
        self.assume_not_overridden(from);
        let instance =
            Instance { provenance: Provenance::Existing { like: Some(like) }, ..self.instance(like).clone() };
        Some(self.run.journal.allocate(Owner::Instance(instance)))
    }

    /// The children, when no other can be there and each surely is.
    fn known_children(&mut self, node: ObjectId) -> Option<Vec<ObjectId>> {
        let instance = self.instance(node);
        let is_ours = instance.provenance.is_constructed() && !instance.class.builds_children();
        let is_changing = !self.is_live() || node.0 < self.context.repeat || !self.has_fuel();
        if !is_ours || is_changing || self.has_slot(node, Slot::Incomplete) || self.has_slot(node, Slot::Exposed) {
            return None;
        }
        self.run.journal.write_slot(node, Slot::Searched, Value::None);
        self.children(node).into_iter().map(|(child, is_certain)| is_certain.then_some(child)).collect()
    }

    /// `node.parent` and `node.children`.
    pub(super) fn relatives(&mut self, node: ObjectId, name: &Name, span: Span) -> Value {
        self.require_init(node, name, self.at(span));
        let known = if name != "parent" {
            self.known_children(node).map(|children| Value::tuple(children.into_iter().map(Value::Object).collect()))
        } else if self.is_loose(node) {
            Some(self.absent("parent", node, self.at(span)))
        } else {
            self.parent_of(node).map(Value::Object)
        };
        known.unwrap_or_else(|| self.unknown_relative(node, name == "parent"))
    }

    /// A node that runs its hooks has the parent that it was perhaps added to.
    fn parent_of(&mut self, node: ObjectId) -> Option<ObjectId> {
        let is_settled = self.is_live() && !self.has_slot(node, Slot::Doubted);
        self.slot(node, Slot::Parent).filter(|_| is_settled)?.as_object()
    }

    pub(super) fn unknown_relative(&mut self, mut node: ObjectId, is_above: bool) -> Value {
        for _ in 0..if is_above { MAX_TREE_DEPTH } else { 0 } {
            let Some(parent) = self.parent_of(node) else { break };
            node = parent;
        }
        if !is_above || self.context.root != Some(node) {
            self.expose(&Value::Object(node));
        }
        Value::RUNTIME
    }

    pub(super) fn name_of(&mut self, node: ObjectId) -> Value {
        self.given_value(node, "name").unwrap_or_else(|| match self.type_of(node) {
            Value::Class(class) => Value::Str(class.name.clone()),
            unknown => unknown,
        })
    }

    /// The first descendant with this name or class: `Some(None)` if there surely is none.
    fn find(&mut self, node: ObjectId, wanted: &Value, levels: usize, is_direct: bool) -> Option<Option<ObjectId>> {
        if levels == 0 {
            return is_direct.then_some(None);
        }
        for child in self.known_children(node)? {
            self.spend(16);
            let is_it = match wanted {
                Value::Class(class) => self.is_instance(child, class)?,
                _ => self.name_of(child).as_str()? == wanted.as_str()?,
            };
            let found = if is_it {
                Some(child)
            } else {
                super::with_stack(|| self.find(child, wanted, levels - 1, is_direct))?
            };
            if found.is_some() {
                return Some(found);
            }
        }
        Some(None)
    }

    pub(super) fn is_instance(&self, object: ObjectId, class: &Arc<Class>) -> Option<bool> {
        let instance = self.instance(object);
        let derives = instance.class.mro().any(|ancestor| ancestor.is(class));
        (derives || instance.provenance == Provenance::Built && !instance.class.is_opaque).then_some(derives)
    }

    /// Whether the node has surely never had a parent.
    fn is_loose(&mut self, node: ObjectId) -> bool {
        self.is_live()
            && self.instance(node).provenance.is_constructed()
            && !self.instance(node).class.is_opaque
            && node.0 >= self.context.repeat
            && ![Slot::Parent, Slot::Doubted, Slot::Exposed].into_iter().any(|slot| self.has_slot(node, slot))
            && self
                .run
                .journal
                .find(node, Space::Attribute, "parent")
                .is_none_or(|cell| self.value_of(cell).is_unbound())
    }

    /// The top of the node's tree, if that surely is in no scene yet.
    pub(super) fn loose_top(&mut self, mut node: ObjectId) -> Option<ObjectId> {
        for _ in 0..MAX_TREE_DEPTH {
            match self.slot(node, Slot::Parent) {
                Some(Value::Object(_)) if !self.has_slot(node, Slot::Exposed) => node = self.parent_of(node)?,
                _ => return self.is_loose(node).then_some(node),
            }
        }
        None
    }

    /// Reports a path that needs a parent which the node does not have yet.
    fn check_early_path(
        &mut self,
        from: ObjectId,
        path: &Argument,
        trail: &Trail<ObjectId>,
        has_default: bool,
    ) -> bool {
        let Some((text, written)) = path.value.as_str().zip(path.written).filter(|(text, _)| leaves(text)) else {
            return false;
        };
        let Some(top) = self.loose_top(from).filter(|_| self.run.checks) else { return false };
        let early = match (trail.end, segments(text).next()) {
            (End::AboveRoot, _) => Early::Above,
            (End::Missing(_), _) if text.starts_with('/') && trail.reached.is_empty() && !has_default => {
                Early::Absolute
            }
            // The first segment may be the name that the node's maker gives it.
            (End::Unknown, Some((at, first))) if text.starts_with('/') && !has_default => {
                let rest = text[at + first.len()..].trim_start_matches('/');
                let mut misses = |path: &str| matches!(walk(&mut Present(self), top, path).end, End::Missing(_));
                if !(misses(first) && misses(rest)) || self.instance(top).class.name == first {
                    return false;
                }
                Early::Absolute
            }
            _ => return false,
        };
        if self.surely_runs_early() {
            self.fault_in_value(written, FaultKind::TooEarly(early));
        }
        true
    }

    /// The `None` that `parent`, `tree`, `app` or `ancestor` gives before the node is attached.
    pub(super) fn absent(&mut self, member: &'static str, node: ObjectId, at: Source) -> Value {
        self.absent = Some((at, member));
        let document = self.document();
        if let StatementKind::Assign { targets, value, .. } = &*document.statements()[self.row as usize].kind
            && value.span == at.span
            && self.is_checking()
        {
            match &targets[0].kind {
                ExprKind::Name(name) => {
                    self.run.journal.write(self.frame, Space::Absent, name, Value::text(member), Some(at.into()))
                }
                ExprKind::Attribute(target)
                    if self.constructor_row().is_some()
                        && self.store_count(&self.class_of(node), &target.name.name) == Some(1)
                        && self.surely_runs_early() =>
                {
                    self.fault(at, FaultKind::TooEarly(Early::Kept(member.into())))
                }
                _ => {}
            }
        }
        Value::None
    }

    /// Evaluates what stands before a dot or a subscript.
    pub(super) fn receiver(&mut self, expr: &Expr) -> Value {
        let value = self.eval(expr);
        if matches!(value, Value::None) && self.is_checking() {
            let absent = match &expr.kind {
                ExprKind::Name(name) => self.absent_in(name),
                _ => self.absent.take().filter(|(at, _)| *at == self.at(expr.span)).map(|(at, name)| (at, name.into())),
            };
            if let Some((at, member)) = absent.filter(|_| self.surely_runs_early()) {
                self.fault(at, FaultKind::TooEarly(Early::Used(member)));
            }
        }
        value
    }

    fn absent_in(&mut self, variable: &str) -> Option<(Source, Name)> {
        let journal = &mut self.run.journal;
        let absent = journal.read(journal.find(self.frame, Space::Absent, variable)?)?;
        let bound = journal.read(journal.find(self.frame, Space::Variable, variable)?)?;
        let entry = journal.entry(absent);
        (bound == absent + 1).then_some((journal.origin(absent)?.at, entry.value.as_str()?.clone()))
    }

    /// The `def` of the running function, if that is an `__init__`.
    fn constructor_row(&self) -> Option<u32> {
        let Scope::Function(row) = self.frame_of(self.frame).scope else { return None };
        let kind = &*self.run.units[self.unit as usize].document.statements()[row as usize].kind;
        matches!(kind, StatementKind::Function(header) if header.name.name == "__init__").then_some(row)
    }

    /// Under an undecided condition, only a constructor's own code is sure to run before there is a tree.
    fn surely_runs_early(&self) -> bool {
        let is_unguarded = |header: u32| {
            let rows = &self.run.units[self.unit as usize].document.statements()[header as usize..=self.row as usize];
            let mut is_guarded = false;
            for statement in rows {
                statement.kind.walk(&mut |expr| {
                    is_guarded |= expr.as_name().is_some_and(|name| matches!(name.as_str(), "hasattr" | "getattr"));
                });
            }
            !is_guarded
        };
        self.is_live() && (self.context.doubt == 0 || self.constructor_row().is_some_and(is_unguarded))
    }
}
