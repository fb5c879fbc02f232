//! The tree: attaching and removing children, lookups, start-up hooks, and the engine's other methods.

use std::sync::Arc;

use syntax::Span;
use syntax::ast::Name;

use super::arguments::{Argument, Arguments};
use super::journal::{Slot, Space};
use super::state::{Instance, Owner, Provenance, Since};
use super::{MAX_TREE_DEPTH, Machine};
use crate::class::{Class, Definition, Hook};
use crate::fault::FaultKind;
use crate::scene::Phase;
use crate::source::Source;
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
            "add_child" => return self.add_child(object, &first, arguments.call),
            "reparent" => match first.as_object() {
                Some(parent) => _ = self.add_child(parent, &Value::Object(object), arguments.call),
                None => self.lose(&Value::Object(object)),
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
            "node_at" | "find" | "expect" | "find_all" | "walk" | "ancestor" => {
                let found = match name.as_str() {
                    "node_at" => self.node_at(object, &first),
                    "find" | "expect" if arguments.list.len() == 1 => {
                        self.find(object, &first, 0).flatten().map(Value::Object)
                    }
                    _ => None,
                };
                return found.unwrap_or_else(|| self.unknown_relative(object, name == "ancestor"));
            }
            _ => self.apply_effects(object, name, &arguments),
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

    fn add_child(&mut self, parent: ObjectId, child: &Value, call: Source) -> Value {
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

    fn mystery_node(&mut self, source: Source) -> ObjectId {
        let engine = &self.engine;
        let class = self.run.mystery.get_or_insert_with(|| {
            let bases = engine.node_class().into_iter().collect();
            Class::new(Definition { bases, is_opaque: true, ..Definition::named(Name::default()) })
        });
        let instance = Instance { class: class.clone(), source, provenance: Provenance::Mystery };
        self.run.journal.allocate(Owner::Instance(instance))
    }

    /// Makes the node the root of a running scene.
    pub(super) fn start_scene(&mut self, root: ObjectId) {
        self.run.journal.write_slot(root, Slot::Parent, Value::Bool(true));
        self.start(root);
    }

    /// The hooks of a subtree that enters the tree: `on_enter_tree` from the top down, then `on_ready` from the bottom up.
    fn start(&mut self, node: ObjectId) {
        let mut entering = Vec::new();
        self.visit(
            node,
            None,
            0,
            &mut |machine, node, doubtful| {
                if !machine.instance(node).class.startup_hooks(Hook::EnterTree).is_empty() {
                    entering.push((node, doubtful));
                }
            },
            &mut |_, _, _| {},
        );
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
    fn children(&mut self, node: ObjectId) -> Vec<(ObjectId, bool)> {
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

    /// The children, when no other can be there and each surely is.
    fn known_children(&mut self, node: ObjectId) -> Option<Vec<ObjectId>> {
        let instance = self.instance(node);
        let is_ours = matches!(instance.provenance, Provenance::Built | Provenance::Supposed)
            && !instance.class.builds_children();
        let is_changing = !self.is_live() || node.0 < self.context.repeat || !self.has_fuel();
        if !is_ours || is_changing || self.has_slot(node, Slot::Incomplete) || self.has_slot(node, Slot::Exposed) {
            return None;
        }
        self.children(node).into_iter().map(|(child, is_certain)| is_certain.then_some(child)).collect()
    }

    /// `node.parent` and `node.children`.
    pub(super) fn relatives(&mut self, node: ObjectId, name: &Name, span: Span) -> Value {
        self.require_init(node, name, self.at(span));
        let known = if name == "parent" {
            self.parent_of(node).map(Value::Object)
        } else {
            self.known_children(node).map(|children| Value::tuple(children.into_iter().map(Value::Object).collect()))
        };
        known.unwrap_or_else(|| self.unknown_relative(node, name == "parent"))
    }

    /// A node that runs its hooks has the parent that it was perhaps added to.
    fn parent_of(&mut self, node: ObjectId) -> Option<ObjectId> {
        let is_settled = self.is_live() && !self.has_slot(node, Slot::Doubted);
        self.slot(node, Slot::Parent).filter(|_| is_settled)?.as_object()
    }

    fn unknown_relative(&mut self, mut node: ObjectId, is_above: bool) -> Value {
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

    /// The node at a relative path. A name finds the last child that has it.
    pub(super) fn node_at(&mut self, from: ObjectId, path: &Value) -> Option<Value> {
        let found = path.as_str().filter(|path| !path.starts_with('/')).and_then(|path| {
            path.split('/').filter(|segment| !segment.is_empty()).try_fold(from, |node, segment| {
                if segment == ".." {
                    return self.parent_of(node);
                }
                for child in self.known_children(node)?.into_iter().rev() {
                    self.spend(16);
                    if self.name_of(child).as_str()? == segment {
                        return Some(child);
                    }
                }
                None
            })
        });
        let may_leave = path.as_str().is_none_or(|path| path.starts_with('/') || path.contains(".."));
        Some(found.map_or_else(|| self.unknown_relative(from, may_leave), Value::Object))
    }

    /// The first descendant with this name or class: `Some(None)` if there surely is none.
    fn find(&mut self, node: ObjectId, wanted: &Value, depth: usize) -> Option<Option<ObjectId>> {
        for child in self.known_children(node).filter(|_| depth < MAX_TREE_DEPTH)? {
            self.spend(16);
            let is_it = match wanted {
                Value::Class(class) => self.is_instance(child, class)?,
                _ => self.name_of(child).as_str()? == wanted.as_str()?,
            };
            let found = if is_it { Some(child) } else { super::with_stack(|| self.find(child, wanted, depth + 1))? };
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
