//! Recording what the code names: signals, actions, groups and `NodePath` values.

use std::sync::Arc;

use syntax::Span;
use syntax::ast::{Attribute, ExprKind, Name, StatementKind};

use super::Machine;
use super::arguments::{Argument, Arguments};
use super::journal::Space;
use super::state::{Mode, Provenance};
use crate::class::{Class, PropertyKind};
use crate::fault::FaultKind;
use crate::scene::Phase;
use crate::source::{Source, Written};
use crate::uses::seen::Seen;
use crate::uses::{
    ActionKind, ActionUse, Handler, LookupKind, Naming, SignalKind, SignalUse, Text, Timing, Trail, naming_parameters,
};
use crate::value::{ObjectId, Value};

impl Argument {
    pub(super) fn text(&self) -> Option<Text> {
        Some(Text { value: self.value.as_str().cloned(), written: self.written? })
    }
}

impl Machine<'_> {
    pub(super) fn note(&mut self, seen: Seen) {
        if self.run.checks {
            self.run.journal.revision += 1;
            self.run.uses.entry(self.run.journal.step).or_default().push(seen);
        }
    }

    pub(super) fn timing(&self) -> Timing {
        match self.context {
            context if context.mode == Mode::Dead => Timing::Never,
            context if context.survey || context.root.is_none() => Timing::Later,
            context if context.doubt > 0 => Timing::Perhaps,
            context if context.phase == Phase::Construction => Timing::Construction,
            _ => Timing::Startup,
        }
    }

    /// A call of a method that is not the user's.
    pub(super) fn note_call(&mut self, base: &Value, callee: &Attribute, arguments: &Arguments) {
        let method = callee.name.name.as_str();
        let receiver = match base {
            Value::External(name) => name.strip_prefix("simvx.").unwrap_or_default(),
            _ => callee.value.last_name().map_or("", Name::as_str),
        };
        if let Some((naming, parameters)) = naming_parameters(receiver, method) {
            for (position, keyword) in parameters.iter().enumerate() {
                let unknown = || Text { value: None, written: arguments.call.into() };
                let text = arguments.get(position, keyword).and_then(Argument::text).unwrap_or_else(unknown);
                match naming {
                    Naming::Group => self.note(Seen::Group(text)),
                    Naming::Action(kind) => self.note_action(text, kind),
                }
            }
            if let Some(sources) = arguments.get(1, "bindings").filter(|_| method == "add_action") {
                self.note_sources(sources.written);
            }
            return;
        }
        match (base, method) {
            (_, "load") if matches!(receiver, "InputMap" | "input_map") => {
                self.note_action(Text { value: None, written: arguments.call.into() }, ActionKind::Declare)
            }
            (Value::Unknown(_), "reparent") => {
                let parent = arguments.list.first().and_then(|first| first.value.as_object());
                self.note(Seen::Added { parent, child: None });
            }
            (Value::Unknown(_), _) => {
                if let Some((kind, wanted)) = LookupKind::of_method(method).zip(arguments.list.first()) {
                    let is_optional =
                        arguments.list.len() > 1 || !matches!(kind, LookupKind::Path | LookupKind::Expect);
                    self.note_lookup(None, kind, wanted, (is_optional, false), Trail::UNKNOWN);
                }
            }
            (Value::Signal(Some(signal)), _) => self.note_signal(signal, callee, arguments),
            _ => {}
        }
    }

    fn note_signal(&mut self, (owner, name): &(ObjectId, Name), callee: &Attribute, arguments: &Arguments) {
        let may_run = self.context.mode != Mode::Dead;
        let kind = match callee.name.name.as_str() {
            "connect" => {
                let handler = arguments.get(0, "fn").filter(|_| may_run);
                SignalKind::Connect { handler: handler.and_then(|handler| self.handler(handler)) }
            }
            "disconnect" => SignalKind::Disconnect,
            "emit" => {
                let is_counted = may_run && !self.is_expected(&["TypeError"]);
                SignalKind::Emit { arguments: arguments.plain().filter(|_| is_counted).map(|values| values.len()) }
            }
            _ => return,
        };
        let at = self.at(callee.value.as_attribute().map_or(callee.value.span, |signal| signal.name.span));
        self.note(Seen::Signal(SignalUse { name: name.clone(), at, class: self.class_of(*owner), kind }));
    }

    fn handler(&self, argument: &Argument) -> Option<Handler> {
        let (function, receiver) = match &argument.value {
            Value::Function(function) => (function, None),
            Value::Method(method) => (&method.function, method.receiver.as_ref()),
            _ => return None,
        };
        let instance = receiver.and_then(Value::as_object).map(|object| self.instance(object));
        (function.body.is_some() && !function.is_wrapped).then_some(Handler {
            written: argument.written?,
            function: function.clone(),
            is_bound: receiver.is_some(),
            rests_on: instance.filter(|it| it.provenance != Provenance::Built).map(|it| it.class.clone()),
        })
    }

    /// Evaluates the `node.signal` of `node.signal.connect(...)`, and reports one that the node does not have.
    pub(super) fn signal(&mut self, signal: &Attribute, span: Span) -> Value {
        let (owner, name) = (self.receiver(&signal.value), &signal.name.name);
        let value = self.attribute(&owner, &signal.name, span);
        let Some(object) = owner.as_object().filter(|_| matches!(value, Value::Unknown(_))) else { return value };
        let (class, provenance) = (self.class_of(object), self.instance(object).provenance);
        let is_closed = class.is_node() && !class.is_opaque && class.member("__getattr__").is_none();
        if is_closed
            && self.context.mode != Mode::Dead
            && !name.starts_with('_')
            && class.member(name).is_none()
            && !class.mro().any(|class| self.engine_usage_has(class, name))
            && self.run.journal.find(object, Space::Attribute, name).is_none_or(|cell| self.value_of(cell).is_unbound())
        {
            let outer = self.context.rests_on;
            self.context.rests_on = match provenance {
                Provenance::Built => outer,
                Provenance::Existing { like: Some(like) } if self.instance(like).provenance == Provenance::Built => {
                    self.context.root
                }
                _ => Some(object),
            };
            self.fault(self.at(signal.name.span), FaultKind::UnknownSignal { class, name: name.clone() });
            self.context.rests_on = outer;
        }
        value
    }

    fn engine_usage_has(&self, class: &Class, name: &Name) -> bool {
        let usage = class.module.as_ref().and_then(|module| self.engine.usage(module, &class.name));
        usage.is_some_and(|usage| usage.attributes.contains(name))
    }

    /// Reports a name that `Input`, or a namespace of controls such as `Key`, does not have.
    pub(super) fn check_engine_member(&mut self, class: &Arc<Class>, shown: &str, name: &Name, span: Span) {
        if name.starts_with('_') || class.mro().any(|class| self.engine_usage_has(class, name)) {
            return;
        }
        let usages = class.mro().filter_map(|class| self.engine.usage(class.module.as_ref()?, &class.name));
        let members: Vec<Name> = usages.flat_map(|usage| usage.attributes.iter().cloned()).collect();
        if !members.is_empty() {
            self.fault(self.at(span), FaultKind::MissingMember { owner: shown.into(), name: name.clone(), members });
        }
    }

    /// An assignment to an attribute of a known object.
    pub(super) fn note_assignment(&mut self, object: ObjectId, name: &Name, argument: &Argument, target: Source) {
        let class = self.class_of(object);
        match (name.as_str(), &argument.value) {
            (_, Value::Signal(None)) => {
                let at = Source { span: Span::new(target.span.end - name.len() as u32, target.span.end), ..target };
                self.note(Seen::Signal(SignalUse { name: name.clone(), at, class, kind: SignalKind::Declare }));
            }
            ("input_context", context) => self.note_context(context, argument.written.unwrap_or(target.into())),
            ("name", value) if class.is_node() => {
                let is_held = self.is_live() && self.instance(object).provenance.is_constructed();
                if !is_held || value.as_str().is_some() && self.context.doubt > object.0 {
                    self.note(Seen::Named(value.as_str().cloned()));
                }
            }
            _ => self.note_path(object, &class, name, argument),
        }
    }

    /// The keywords of a constructor that has just run. `is_whole` says that no other call gives it any.
    pub(super) fn note_paths(&mut self, object: ObjectId, given: &[Argument], is_whole: bool) {
        let class = self.class_of(object);
        for (name, argument) in given.iter().filter_map(|argument| Some((argument.keyword.as_ref()?, argument))) {
            self.note_path(object, &class, name, argument);
        }
        for member in class.mro().filter(|class| is_whole && !class.is_engine()).flat_map(|class| &class.members) {
            if let (Value::Property(property), Some(source)) = (&member.value, member.source)
                && property.kind == PropertyKind::NodePath
                && property.default.as_str().is_some_and(|path| !path.is_empty())
                && class.member(&member.name).is_some_and(|(_, found)| std::ptr::eq(found, member))
                && !given.iter().any(|argument| argument.keyword.as_ref() == Some(&member.name))
                && let Some(unit) = self.unit_of(source.file)
                && let StatementKind::Assign { value, .. } =
                    &*self.run.units[unit as usize].document.statements()[source.statement as usize].kind
                && let Some(first) = value.as_call().and_then(|call| call.arguments.first())
            {
                let written = Some(Source { span: first.value.span, ..source }.into());
                let default = Argument { keyword: None, value: property.default.clone(), written };
                self.note_lookup(Some(object), LookupKind::Default, &default, (true, false), Trail::UNKNOWN);
            }
        }
    }

    fn note_path(&mut self, object: ObjectId, class: &Class, name: &str, argument: &Argument) {
        if argument.value.as_str().is_some_and(|path| !path.is_empty())
            && class.property(name).is_some_and(|property| property.kind == PropertyKind::NodePath)
        {
            self.note_lookup(Some(object), LookupKind::Property, argument, (false, false), Trail::UNKNOWN);
        }
    }

    /// The signals and actions that a class's body declares.
    pub(super) fn note_class(&mut self, class: &Arc<Class>) {
        for (member, at) in class.members.iter().filter_map(|member| Some((member, member.source?))) {
            match &member.value {
                Value::Signal(_) => {
                    let at = Source { span: Span::new(0, at.span.end.min(member.name.len() as u32)), ..at };
                    let (name, class) = (member.name.clone(), class.clone());
                    self.note(Seen::Signal(SignalUse { name, at, class, kind: SignalKind::Declare }));
                }
                context if member.name == "input_context" => self.note_context(context, at.into()),
                _ => {}
            }
        }
    }

    /// The arguments of an `@on_input(...)`.
    pub(super) fn note_input_handler(&mut self, arguments: &Arguments) {
        let actions = arguments.list.iter().filter(|it| it.keyword.is_none() && it.value.as_str().is_some());
        actions.filter_map(Argument::text).for_each(|text| self.note_action(text, ActionKind::Handler));
    }

    /// A value for a property, which names an action if it is a button's `action`.
    pub(super) fn note_button_action(&mut self, class: &Arc<Class>, name: &str, argument: &Argument) {
        if name == "action"
            && class.member(name).is_some_and(|(owner, _)| owner.is_engine() && owner.name == "Button")
            && let Some(text) = argument.text().filter(|text| text.value.as_ref().is_some_and(|it| !it.is_empty()))
        {
            self.note_action(text, ActionKind::Button);
        }
    }

    /// A node's `input_context`, or the first argument of an `InputContext`.
    pub(super) fn note_context(&mut self, context: &Value, written: Written) {
        let unknown = Text { value: None, written };
        match self.contents(context) {
            // Its own call declared its actions.
            Value::None | Value::Record(..) => {}
            Value::Dict(dict) => {
                for entry in dict.entries.iter().filter(|entry| entry.key.as_str().is_some() || entry.key.is_opaque()) {
                    let key = entry.written.map(|value| self.key_of(value.at).unwrap_or(value.at).into());
                    let text = Text { value: entry.key.as_str().cloned(), written: key.unwrap_or(written) };
                    self.note_action(text, ActionKind::Declare);
                    self.note_sources(entry.written);
                }
                dict.open.then(|| self.note_action(unknown, ActionKind::Declare));
            }
            _ => self.note_action(unknown, ActionKind::Declare),
        }
    }

    fn key_of(&mut self, value: Source) -> Option<Source> {
        let (unit, mut key) = (self.unit_of(value.file)?, None);
        self.run.units[unit as usize].document.statements()[value.statement as usize].kind.walk(&mut |expr| {
            if let ExprKind::Dict(items) = &expr.kind {
                key = key.or_else(|| Some(items.iter().find(|item| item.value.span == value.span)?.key.as_ref()?.span));
            }
        });
        Some(Source { span: key?, ..value })
    }

    /// The string literals in a list of an action's sources.
    fn note_sources(&mut self, list: Option<Written>) {
        let Some((at, unit)) = list.and_then(|list| Some((list.at, self.unit_of(list.at.file)?))) else { return };
        let document = self.run.units[unit as usize].document.clone();
        document.statements()[at.statement as usize].kind.walk(&mut |expr| {
            if let (ExprKind::List(items) | ExprKind::Tuple(items), true) = (&expr.kind, expr.span == at.span) {
                for item in items.iter().filter(|item| item.as_str().is_some()) {
                    let text = Text { value: item.as_str().cloned(), written: Source { span: item.span, ..at }.into() };
                    self.note_action(text, ActionKind::Source);
                }
            }
        });
    }

    fn note_action(&mut self, text: Text, kind: ActionKind) {
        let error = if kind == ActionKind::Button { "ValueError" } else { "KeyError" };
        let is_guarded = self.context.mode == Mode::Dead || self.is_expected(&[error]);
        self.note(Seen::Action(ActionUse { text, kind, is_guarded }));
    }
}
