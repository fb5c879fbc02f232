//! The tree: attaching and removing children, start-up hooks, and the engine's other methods.

use syntax::ast::{Name, StatementKind};

use super::arguments::{Argument, Arguments};
use super::journal::{Slot, Space};
use super::state::{Instance, Owner, Provenance, Since};
use super::{MAX_TREE_DEPTH, Machine};
use crate::class::{Class, Definition, Hook};
use crate::fault::FaultKind;
use crate::scene::Phase;
use crate::source::Source;
use crate::uses::LookupKind;
use crate::uses::seen::Seen;
use crate::value::{ObjectId, Unknown, Value};

/// The engine's methods that fail on a node whose `__init__` has not run.
const NEEDS_INIT: [&str; 12] = [
    "add_child",
    "add_to_group",
    "remove_from_group",
    "is_in_group",
    "find",
    "find_all",
    "expect",
    "node_at",
    "ancestor",
    "start_coroutine",
    "clear_children",
    "destroy",
];

impl Machine<'_> {
    pub(super) fn call_engine_method(&mut self, object: ObjectId, name: &Name, arguments: Arguments) -> Value {
        if !self.instance(object).class.is_node() {
            self.escape_arguments(&arguments);
            return Value::Unknown(Unknown::Computed);
        }
        if NEEDS_INIT.contains(&name.as_str()) {
            self.require_init(object, name, arguments.callee);
        }
        let first = arguments.list.first().map_or(Value::RUNTIME, |first| first.value.clone());
        match name.as_str() {
            "add_child" => {
                self.check_second_attachment(object, &first, arguments.call);
                return self.add_child(object, &first, arguments.call);
            }
            "reparent" => match first.as_object() {
                Some(parent) => _ = self.add_child(parent, &Value::Object(object), arguments.call),
                None => {
                    self.note(Seen::Added { parent: None, child: Some(object) });
                    self.lose(&Value::Object(object));
                }
            },
            "remove_child" => match first.as_object() {
                Some(child)
                    if self.context.doubt <= child.0
                        && self.slot(child, Slot::Parent).is_some_and(|parent| parent.same(&Value::Object(object))) =>
                {
                    self.set_slot(child, Slot::Parent, Value::None);
                }
                Some(child) => self.set_slot(child, Slot::Doubted, Value::None),
                None => self.doubt_children(object),
            },
            // A destroyed node stays in the tree until the end of the frame.
            "destroy" => self.set_slot(object, Slot::Doubted, Value::None),
            "clear_children" => self.doubt_children(object),
            "walk" => return self.unknown_relative(object, false),
            _ => match LookupKind::of_method(name) {
                Some(kind) => return self.look_up(object, kind, &arguments),
                None => {
                    self.check_early_motion(object, name, arguments.callee);
                    self.note_engine_call(name, arguments.callee);
                    self.apply_effects(object, name, &arguments)
                }
            },
        }
        Value::Unknown(Unknown::Computed)
    }

    /// Does what the catalogue says that the engine's method or setter may do.
    pub(super) fn apply_effects(&mut self, node: ObjectId, name: &Name, arguments: &Arguments) {
        let effects = self.class_of(node).effects_of(name);
        for property in &effects.sets {
            self.run.journal.write(
                node,
                Space::Attribute,
                property,
                Value::Unknown(Unknown::Computed),
                Some(arguments.call.into()),
            );
        }
        if effects.adds_children {
            self.note(Seen::Added { parent: Some(node), child: None });
            self.mark(node, Slot::Incomplete);
            arguments.list.iter().for_each(|argument| self.lose(&argument.value));
        }
        if effects.removes_children && !effects.adds_children {
            self.doubt_children(node);
        }
    }

    /// Code that is only being checked leaves the tree alone.
    fn set_slot(&mut self, node: ObjectId, slot: Slot, value: Value) {
        if self.is_live() {
            self.run.journal.write_slot(node, slot, value);
        }
    }

    pub(super) fn mark(&mut self, node: ObjectId, slot: Slot) {
        if !self.has_slot(node, slot) {
            self.set_slot(node, slot, Value::None);
        }
    }

    /// The value, if it is a node, has gone to a parent that cannot be told.
    fn lose(&mut self, value: &Value) {
        if let Some(node) = value.as_object().filter(|node| self.instance(*node).class.is_node()) {
            self.set_slot(node, Slot::Doubted, Value::None);
            self.expose(value);
        }
    }

    fn doubt_children(&mut self, node: ObjectId) {
        self.children(node).into_iter().for_each(|(child, _)| self.set_slot(child, Slot::Doubted, Value::None));
    }

    pub(super) fn add_to_unknown_parent(&mut self, arguments: &Arguments) -> Value {
        // The root can be reached through the scene tree without ever being handed out.
        self.context.root.into_iter().for_each(|root| self.mark(root, Slot::Incomplete));
        let child = arguments.list.first().map_or(Value::RUNTIME, |first| first.value.clone());
        self.note(Seen::Added { parent: None, child: child.as_object() });
        self.lose(&child);
        child
    }

    /// The `children=` of a container.
    pub(super) fn adopt(&mut self, parent: ObjectId, children: &Argument, call: Source) {
        match self.items(&children.value) {
            Some(children) => children.iter().for_each(|child| _ = self.add_child(parent, child, call)),
            None => {
                self.expose(&children.value);
                self.mark(parent, Slot::Incomplete);
            }
        }
    }

    /// Reports an `add_child` of a node that surely has a parent, or that a loop adds on every turn.
    fn check_second_attachment(&mut self, parent: ObjectId, child: &Value, call: Source) {
        let Value::Object(child) = *child else { return };
        if !self.is_checking() || !self.is_live() || self.instance(child).provenance != Provenance::Built {
            return;
        }
        let earlier = match self.run.journal.read_slot(child, Slot::Parent) {
            Some(entry) => self.standing_attachment(child, entry),
            None if child.0 < self.context.repeat && self.is_added_on_every_turn() => Some((call, parent)),
            None => None,
        };
        if let Some((earlier, former)) = earlier {
            let class = self.class_of(child);
            self.fault(call, FaultKind::AttachedTwice { class, earlier, has_moved: former != parent });
        }
    }

    /// The call and parent of an attachment that always runs with the running one, unless the code means to move the node.
    fn standing_attachment(&mut self, child: ObjectId, entry: u32) -> Option<(Source, ObjectId)> {
        let attachment = self.run.journal.entry(entry);
        let (former, call) = (attachment.value.as_object()?, self.run.journal.origin(entry)?.at);
        let (step, document) = (self.run.journal.step_of(entry).clone(), self.document());
        let block = |row: u32| document.statements()[row as usize].parent;
        let is_paired = step.context.doubt.max(self.context.doubt) <= child.0
            || (step.frame, step.context.doubt) == (self.frame, self.context.doubt)
                && block(step.row) == block(self.row);
        let mut is_later = |node: ObjectId, slot: Slot| self.run.journal.read_slot(node, slot) > Some(entry);
        let is_meant =
            is_later(child, Slot::Doubted) || is_later(child, Slot::Exposed) || is_later(former, Slot::Searched);
        let owner = |frame: ObjectId| self.frame_of(frame).method_of.as_ref().map(|(object, _)| *object);
        let is_by_another = owner(step.frame).zip(owner(self.frame)).is_some_and(|(first, second)| first != second);
        (is_paired && !is_meant && !is_by_another && call.file == self.file()).then_some((call, former))
    }

    /// Whether the running row adds a variable's node, straight in a loop that goes on and removes nothing.
    fn is_added_on_every_turn(&self) -> bool {
        let document = self.document();
        let rows = document.statements();
        let Some(header) = rows[self.row as usize].parent else { return false };
        let mut adds_variable = false;
        rows[self.row as usize].kind.walk(&mut |expr| {
            adds_variable |= expr.as_call().is_some_and(|call| {
                call.function.last_name().is_some_and(|name| name == "add_child")
                    && call.arguments.first().is_some_and(|first| first.value.as_name().is_some())
            });
        });
        let body = &rows[header as usize + 1..rows[header as usize].block_end as usize];
        adds_variable
            && matches!(*rows[header as usize].kind, StatementKind::For { .. } | StatementKind::While(_))
            && body.iter().all(|statement| {
                let mut stays = !matches!(
                    *statement.kind,
                    StatementKind::Break | StatementKind::Continue | StatementKind::Return(_)
                ) && !statement.traits.contains(syntax::Traits::YIELDS);
                statement.kind.walk(&mut |expr| {
                    stays &= expr.last_name().is_none_or(|name| name != "remove_child" && name != "clear_children")
                });
                stays
            })
    }

    fn add_child(&mut self, parent: ObjectId, child: &Value, call: Source) -> Value {
        if !self.is_live() {
            self.note(Seen::Added { parent: Some(parent), child: child.as_object() });
        } else if self.frame == super::TOP_FRAME {
            let name = child.as_object().map(|child| self.name_of(child));
            self.note(Seen::Named(name.and_then(|name| name.as_str().cloned())));
        }
        let child = match child.as_object() {
            Some(child) if self.instance(child).class.is_node() => child,
            _ if self.is_live() => self.mystery_node(call),
            _ => return child.clone(),
        };
        if !self.is_live() {
            return Value::Object(child);
        }
        let Some(is_running) = self.is_running_outside(parent, child) else {
            self.mark(parent, Slot::Incomplete);
            return Value::Object(child);
        };
        let is_certain = parent.0 >= self.context.doubt;
        if let Some(former) =
            self.slot(child, Slot::Parent).and_then(|former| former.as_object()).filter(|_| !is_certain)
        {
            self.mark(former, Slot::Incomplete);
        }
        if parent.0 < self.context.repeat {
            self.mark(parent, Slot::Incomplete);
        }
        let holder = if is_certain { Value::Object(parent) } else { Value::Optional(parent) };
        self.run.journal.write(child, Space::Slot(Slot::Parent), &Name::default(), holder, Some(call.into()));
        self.run.journal.write_slot(parent, Slot::Children, Value::Object(child));
        if is_running {
            self.start(child);
        }
        Value::Object(child)
    }

    /// Whether `node` is in a running scene. `None` if it is within `other`, or too deep to tell.
    fn is_running_outside(&mut self, mut node: ObjectId, other: ObjectId) -> Option<bool> {
        for _ in 0..MAX_TREE_DEPTH {
            match self.slot(node, Slot::Parent).filter(|_| node != other) {
                Some(Value::Object(parent) | Value::Optional(parent)) => node = parent,
                top => return (node != other).then_some(matches!(top, Some(Value::Bool(true)))),
            }
        }
        self.observe(super::Observation::Limit(crate::scene::TOO_DEEP));
        None
    }

    /// It leaves the same trace as a node of the engine's, so that a replay can turn either into the other.
    pub(super) fn mystery_node(&mut self, source: Source) -> ObjectId {
        let engine = &self.engine;
        let class = self.run.mystery.get_or_insert_with(|| {
            let bases = engine.node_class().into_iter().collect();
            Class::new(Definition { bases, is_opaque: true, ..Definition::named(Name::default()) })
        });
        let instance = Instance { class: class.clone(), source, provenance: Provenance::Mystery };
        let node = self.run.journal.allocate(Owner::Instance(instance));
        self.run.journal.write_slot(node, Slot::Contents, Value::RUNTIME);
        node
    }

    /// Makes the node the root of a running scene.
    pub(super) fn start_scene(&mut self, root: ObjectId) {
        self.run.journal.write_slot(root, Slot::Parent, Value::Bool(true));
        self.start(root);
    }

    /// The hooks of a subtree that enters the tree: `on_enter_tree` from the top down, then `on_ready` from the bottom up.
    fn start(&mut self, node: ObjectId) {
        let (mut entering, mut has_hooks) = (Vec::new(), false);
        self.visit(
            node,
            None,
            0,
            &mut |machine, node, doubtful| {
                let class = &machine.instance(node).class;
                entering.extend(class.startup_hooks(Hook::EnterTree).first().map(|_| (node, doubtful)));
                has_hooks |= !entering.is_empty() || !class.startup_hooks(Hook::Ready).is_empty();
            },
            &mut |_, _, _| {},
        );
        if !has_hooks {
            return;
        }
        entering.into_iter().for_each(|(node, doubtful)| self.run_hooks(node, Hook::EnterTree, doubtful));
        self.visit(node, None, 0, &mut |_, _, _| {}, &mut |machine, node, doubtful| {
            if !machine.instance(node).class.startup_hooks(Hook::Ready).is_empty()
                && !machine.has_slot(node, Slot::Readied)
            {
                machine.mark(node, Slot::Readied);
                machine.run_hooks(node, Hook::Ready, doubtful);
            }
        });
    }

    /// `doubtful` is the nearest node on the way down that may not be there.
    fn visit(
        &mut self,
        node: ObjectId,
        doubtful: Option<ObjectId>,
        depth: usize,
        before: &mut impl FnMut(&mut Self, ObjectId, Option<ObjectId>),
        after: &mut impl FnMut(&mut Self, ObjectId, Option<ObjectId>),
    ) {
        before(self, node, doubtful);
        for (child, is_certain) in self.children(node).into_iter().filter(|_| depth < MAX_TREE_DEPTH) {
            super::with_stack(|| {
                self.visit(child, if is_certain { doubtful } else { Some(child) }, depth + 1, before, after)
            });
        }
        after(self, node, doubtful);
    }

    fn run_hooks(&mut self, node: ObjectId, hook: Hook, doubtful: Option<ObjectId>) {
        let (entries, context) = (self.run.journal.now.entries, self.context);
        self.context.doubt = context.doubt.max(doubtful.map_or(0, |doubtful| doubtful.0));
        self.context.phase = if hook == Hook::Ready { Phase::Ready } else { Phase::EnterTree };
        self.class_of(node).startup_hooks(hook).iter().for_each(|name| self.call_by_name(node, name));
        self.context = context;
        if let Some(doubtful) = doubtful {
            self.blur(Since { entries, owners: doubtful.0 });
        }
    }

    /// Each child, and whether it is surely there.
    pub(super) fn children(&mut self, node: ObjectId) -> Vec<(ObjectId, bool)> {
        let mut children = Vec::new();
        let mut next = self.run.journal.read_slot(node, Slot::Children);
        while let Some(entry) = next {
            let child = self.run.journal.entry(entry).value.as_object();
            let (attached, doubted) = child.map_or((None, None), |child| {
                (self.run.journal.read_slot(child, Slot::Parent), self.run.journal.read_slot(child, Slot::Doubted))
            });
            children.extend(child.zip(self.run.journal.attachment(entry, attached, doubted)));
            next = self.run.journal.read_before(entry);
        }
        self.spend(children.len());
        children.reverse();
        children
    }

    pub(super) fn call_signal(
        &mut self,
        signal: Option<&(ObjectId, Name)>,
        method: &str,
        arguments: Arguments,
    ) -> Value {
        match (method, signal, arguments.list.first()) {
            ("connect", _, Some(Argument { value, written: Some(written), .. }))
                if value.is_data() || matches!(value, Value::Signal(_)) =>
            {
                self.fault_in_value(*written, FaultKind::HandlerNotCallable { value: value.clone() });
            }
            ("connect", Some((owner, name)), Some(handler)) if self.is_live() => {
                self.run.journal.write(*owner, Space::Handlers, name, handler.value.clone(), None);
            }
            ("emit", Some((owner, name)), _) if self.is_live() && !self.context.survey => {
                let mut next =
                    self.run.journal.find(*owner, Space::Handlers, name).and_then(|cell| self.run.journal.read(cell));
                let mut handlers = Vec::new();
                while let Some(entry) = next {
                    handlers.push(self.run.journal.entry(entry).value.clone());
                    next = self.run.journal.read_before(entry);
                }
                self.spend(16 * handlers.len());
                // Whether a handler is still connected is not tracked.
                handlers
                    .iter()
                    .rev()
                    .for_each(|handler| self.perhaps(|machine| _ = machine.call(handler, arguments.clone())));
            }
            _ => {}
        }
        Value::RUNTIME
    }
}
