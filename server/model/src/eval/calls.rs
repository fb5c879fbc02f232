//! Calls: following the user's functions, and standing in for the rest.

use std::sync::Arc;

use syntax::Span;
use syntax::ast::{Call, Expr, ExprKind, Name, ParameterKind, StatementKind};

use super::arguments::{Argument, Arguments};
use super::journal::{Slot, Space};
use super::state::{Frame, Instance, Mode, Owner, Provenance, Scope};
use super::{MAX_CALL_DEPTH, Machine, Observation, Unit};
use crate::class::{Body, Class, Function};
use crate::fault::FaultKind;
use crate::source::Source;
use crate::value::{Method, ObjectId, Unknown, Value};

/// A function that is checked on its own follows calls this deep, into functions of at most this many statements.
const SURVEY_DEPTH: u8 = 3;
const SURVEY_ROWS: u32 = 12;

/// A function about to be called.
pub(super) struct Callee<'a> {
    pub function: &'a Arc<Function>,
    pub receiver: Option<Value>,
    /// The class that defines it.
    pub owner: Option<&'a Arc<Class>>,
    /// The node class to blame for arguments that do not fit.
    pub constructs: Option<&'a Arc<Class>>,
}

impl Machine<'_> {
    pub(super) fn call_expression(&mut self, call: &Call, span: Span) -> Value {
        let ExprKind::Attribute(attribute) = &call.function.kind else {
            let callee = self.eval(&call.function);
            let arguments = self.arguments(call, span);
            self.note_asset_call(None, "", &callee, &arguments);
            return match &callee {
                Value::Class(class) if self.context.survey && call.function.as_name().is_some_and(|it| it == "cls") => {
                    self.call_own_class(class, arguments)
                }
                _ => self.call(&callee, arguments),
            };
        };
        let base = match (attribute.value.as_attribute(), attribute.name.name.as_str()) {
            (Some(signal), "connect" | "disconnect" | "emit") if self.is_checking() => {
                self.signal(signal, attribute.value.span)
            }
            _ => self.receiver(&attribute.value),
        };
        let callee = self.attribute(&base, &attribute.name, call.function.span);
        let arguments = self.arguments(call, span);
        if self.run.checks && !matches!(&callee, Value::Method(method) if method.function.body.is_some()) {
            self.note_call(&base, attribute, &arguments);
        }
        self.note_asset_call(Some(&base), &attribute.name.name, &callee, &arguments);
        match (&callee, attribute.name.name.as_str()) {
            (Value::Native(native), _) => self.call_native(&native.0, &native.1, arguments, Some(&attribute.value)),
            (Value::Unknown(_), "add_child") => self.add_to_unknown_parent(&arguments),
            // Handlers run later.
            (Value::Unknown(_), "connect" | "disconnect" | "subscribe") => Value::RUNTIME,
            (Value::Unknown(_), _) => {
                self.escape(&base);
                self.call(&callee, arguments)
            }
            (Value::Method(_), "add_child") => {
                self.add_child_expression(&callee, arguments, call.arguments.first().map(|first| &first.value))
            }
            _ => self.call(&callee, arguments),
        }
    }

    /// `cls(...)` in a class method, which a subclass may call.
    fn call_own_class(&mut self, class: &Arc<Class>, arguments: Arguments) -> Value {
        let instance =
            Instance { class: class.clone(), source: arguments.call, provenance: Provenance::Existing { like: None } };
        let outer = self.context.rests_on.replace(self.run.journal.allocate(Owner::Instance(instance)));
        let result = self.call(&Value::Class(class.clone()), arguments);
        self.context.rests_on = outer;
        result
    }

    /// The keywords that may be `NodePath` properties.
    fn possible_paths(&self, arguments: &Arguments) -> Vec<Argument> {
        let may_be_path = |argument: &&Argument| {
            matches!(argument.value, Value::Str(_))
                && argument.keyword.as_ref().is_some_and(|keyword| keyword != "name")
        };
        arguments.list.iter().filter(|_| self.run.checks).filter(may_be_path).cloned().collect()
    }

    /// An unknown value that is added as a child is a node from then on, under the name that it was passed by.
    fn add_child_expression(&mut self, callee: &Value, arguments: Arguments, child: Option<&Expr>) -> Value {
        let was_unknown = arguments.list.first().is_some_and(|first| matches!(first.value, Value::Unknown(_)));
        let result = self.call(callee, arguments);
        if let Some(child) = child.filter(|_| was_unknown && matches!(result, Value::Object(_))) {
            self.write_back(child, result.clone());
        }
        result
    }

    pub(super) fn call(&mut self, callee: &Value, arguments: Arguments) -> Value {
        match callee {
            Value::Class(class) if class.is_node() && self.run.checks => {
                let paths = self.possible_paths(&arguments);
                let node = self.instantiate(class, arguments);
                node.as_object().into_iter().for_each(|node| self.note_paths(node, &paths, true));
                node
            }
            Value::Class(class) => {
                if let Some(bindings) = arguments.get(0, "bindings").filter(|_| class.name == "InputContext") {
                    self.note_context(&bindings.value, bindings.written.unwrap_or(arguments.call.into()));
                }
                self.instantiate(class, arguments)
            }
            Value::Function(function) => self.call_factory(function, &arguments).unwrap_or_else(|| {
                self.follow(Callee { function, receiver: None, owner: None, constructs: None }, arguments)
            }),
            Value::Method(method) => self.call_method(method, arguments),
            Value::Native(native) => self.call_native(&native.0, &native.1, arguments, None),
            Value::External(name) => self.call_external(name, arguments),
            Value::Signal(_) => {
                self.fault(arguments.callee, FaultKind::SignalCalled);
                Value::Unknown(Unknown::Broken)
            }
            _ => {
                self.escape(callee);
                self.escape_arguments(&arguments);
                callee.derived()
            }
        }
    }

    fn call_method(&mut self, method: &Method, mut arguments: Arguments) -> Value {
        let Method { function, owner, .. } = method;
        let is_explicit =
            method.receiver.is_none() && arguments.list.first().is_some_and(|first| first.keyword.is_none());
        let receiver = if is_explicit { Some(arguments.list.remove(0).value) } else { method.receiver.clone() };
        match receiver.as_ref().and_then(Value::as_object) {
            Some(object) if function.name == "__init__" => {
                let mut paths = self.possible_paths(&arguments);
                paths.retain(|path| path.written.is_some_and(|it| it.at.statement == arguments.call.statement));
                self.initialise_from(object, owner, arguments);
                self.note_paths(object, &paths, false);
                Value::None
            }
            Some(object) if function.body.is_none() => self.call_engine_method(object, &function.name, arguments),
            None if function.body.is_none() => Value::Unknown(Unknown::Computed),
            object => {
                object.into_iter().for_each(|object| self.assume_not_overridden(object));
                self.follow(Callee { function, receiver, owner: Some(owner), constructs: None }, arguments)
            }
        }
    }

    /// Calls a method of an object by name, with no arguments.
    pub(super) fn call_by_name(&mut self, object: ObjectId, name: &Name) {
        let instance = self.instance(object).clone();
        if let Some((owner, Value::Function(function))) =
            instance.class.member(name).map(|(owner, member)| (owner, &member.value))
        {
            let callee =
                Callee { function, receiver: Some(Value::Object(object)), owner: Some(owner), constructs: None };
            self.follow(callee, Arguments::none(instance.source));
        }
    }

    /// Notes that what follows rests on the class of an object that may really be of a subclass.
    pub(super) fn assume_not_overridden(&mut self, object: ObjectId) {
        let is_supposed = self.context.root == Some(object) && self.instance(object).provenance != Provenance::Built;
        if is_supposed && !self.has_slot(object, Slot::Flagged) {
            self.run.journal.write_slot(object, Slot::Flagged, Value::None);
        }
    }

    /// Runs a function's body if that can and should be done. Otherwise it is unknown code.
    pub(super) fn follow(&mut self, callee: Callee, mut arguments: Arguments) -> Value {
        let body = callee
            .function
            .body
            .as_ref()
            .filter(|body| !callee.function.is_wrapped && !body.is_async && !body.is_generator);
        let unit = body.and_then(|body| self.unit_of(body.source.file));
        match body.zip(unit) {
            Some((body, unit)) if self.should_follow(&callee, body, unit, arguments.callee) => {
                self.enter(callee, body, unit, arguments)
            }
            _ => {
                callee.receiver.iter().for_each(|receiver| self.escape(receiver));
                self.escape_arguments(&arguments);
                if callee.constructs.is_some() && body.is_some() {
                    self.bind_arguments(
                        callee.function.parameters.get(1..).unwrap_or_default(),
                        &mut arguments,
                        callee.constructs,
                    );
                }
                Value::RUNTIME
            }
        }
    }

    fn should_follow(&mut self, callee: &Callee, body: &Body, unit: u32, call: Source) -> bool {
        let row = body.source.statement;
        let is_constructor = callee.constructs.is_some();
        if self.context.depth >= MAX_CALL_DEPTH {
            self.give_up_on_depth(call);
            return false;
        }
        if self.context.survey && !is_constructor {
            let rows = self.run.units[unit as usize].document.statements()[row as usize].block_end - row;
            if self.context.depth >= SURVEY_DEPTH
                || rows > SURVEY_ROWS && body.lambda.is_none()
                || self.context.mode == Mode::Dead
            {
                return false;
            }
        }
        // A constructor that the checked file itself calls is always worth its cost, which the file's size bounds
        // as long as prefabs within prefabs are cut off.
        let is_checked_call = self.context.depth <= 1
            || self.is_checking() && self.context.depth <= SURVEY_DEPTH
            || self.is_initialising(callee);
        if !(self.has_fuel() || is_constructor && is_checked_call && self.run.journal.now.fuel < super::MAX_FUEL) {
            if !self.run.checks {
                self.observe(Observation::Limit(
                    "the scene runs too many statements, so its later loops and calls were not followed",
                ));
            }
            return false;
        }
        // Recursion is followed only while known values decide it.
        let is_undecided = self.context.survey || self.context.doubt > 0;
        let mut callers =
            std::iter::successors(Some(self.frame), |frame| self.frame_of(*frame).caller.map(|(caller, _)| caller));
        let is_running = |frame: &ObjectId| {
            (self.frame_of(*frame).unit, self.frame_of(*frame).scope) == (unit, Scope::Function(row))
        };
        !(is_undecided
            && callers.find(is_running).is_some_and(|frame| self.context.survey || frame.0 < self.context.doubt))
    }

    /// Whether the call goes on with the `__init__` chain of the object whose method is running.
    fn is_initialising(&self, callee: &Callee) -> bool {
        let running = self.frame_of(self.frame).method_of.as_ref().map(|(object, _)| *object);
        self.run.checks && running.is_some() && running == callee.receiver.as_ref().and_then(Value::as_object)
    }

    /// Stops following calls, and reports recursion that nothing can end.
    fn give_up_on_depth(&mut self, call: Source) {
        self.run.journal.now.fuel = self.run.journal.now.fuel.max(self.context.fuel_limit);
        self.observe(Observation::Limit(
            "calls nest too deeply, as when a prefab contains itself, so the rest was not followed",
        ));
        let frames = std::iter::successors(Some(self.frame_of(self.frame)), |frame| {
            frame.caller.map(|(caller, _)| self.frame_of(caller))
        });
        let frames: Vec<&Frame> = frames.take(usize::from(MAX_CALL_DEPTH) / 2).collect();
        let same = |a: &Frame, b: &Frame| (a.unit, a.scope) == (b.unit, b.scope);
        let Some(period) = frames.iter().skip(1).position(|frame| same(frame, frames[0])) else { return };
        let cycle = &frames[..=period];
        let calls = std::iter::once(call).chain(cycle.iter().filter_map(|frame| Some(frame.caller?.1)));
        let own_call = calls.filter(|call| call.file == self.run.units[0].file).min();
        if let Some(call) = own_call.filter(|_| cycle.iter().all(|frame| self.is_straight_line(frame))) {
            self.fault(call, FaultKind::EndlessRecursion);
        }
    }

    fn is_straight_line(&self, frame: &Frame) -> bool {
        let Scope::Function(header) = frame.scope else { return false };
        let rows = self.run.units[frame.unit as usize].document.statements();
        rows[header as usize + 1..rows[header as usize].block_end as usize].iter().all(|statement| {
            let mut is_straight =
                statement.parent == Some(header) && !matches!(*statement.kind, StatementKind::Broken(_));
            statement.kind.walk(&mut |expr| {
                is_straight &= !matches!(
                    expr.kind,
                    ExprKind::Conditional(_) | ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Comprehension(_)
                );
            });
            is_straight
        })
    }

    pub(super) fn enter(&mut self, callee: Callee, body: &Body, unit: u32, mut arguments: Arguments) -> Value {
        let mut parameters = &callee.function.parameters[..];
        let mut receiver = None;
        match (callee.receiver, parameters.split_first()) {
            (Some(value), Some((first, rest))) if first.is_positional() => {
                (receiver, parameters) = (Some((&first.name, value)), rest)
            }
            (Some(value), _) => arguments.list.insert(0, Argument::unwritten(value)),
            (None, _) => {}
        }
        let bound = self.bind_arguments(parameters, &mut arguments, callee.constructs);
        let closure = body.closure.filter(|closure| closure.evaluation == self.run.id).map(|closure| closure.frame);
        let method_of = receiver.as_ref().and_then(|(_, value)| value.as_object()).zip(callee.owner.cloned());
        let row = body.source.statement;
        let frame = Frame {
            unit,
            scope: if body.lambda.is_some() { Scope::Inline } else { Scope::Function(row) },
            enclosing: closure,
            lost_closure: body.closure.is_some() && closure.is_none_or(|frame| self.frame_of(frame).lost_closure),
            method_of: method_of.or_else(|| self.frame_of(closure?).method_of.clone()),
            caller: Some((self.frame, arguments.callee)),
        };
        let is_thorough = self.is_live() && self.has_fuel() && (!self.context.survey || self.context.depth == 0);
        if unit == 0 && is_thorough && body.lambda.is_none() {
            self.visited.insert(row);
        }
        self.in_frame(frame, |machine| {
            machine.context.depth += 1;
            machine.row = row;
            receiver.into_iter().for_each(|(name, value)| machine.bind(name, value));
            let (mut extra_positional, mut extra_keywords) = (bound.extra_positional, bound.extra_keywords);
            for (parameter, argument) in parameters.iter().zip(bound.values) {
                let value = match parameter.kind {
                    ParameterKind::ExtraPositional if arguments.open_positional => {
                        extra_positional.iter().for_each(|value| machine.expose(value));
                        Value::Unknown(Unknown::Caller)
                    }
                    ParameterKind::ExtraPositional => Value::tuple(std::mem::take(&mut extra_positional)),
                    ParameterKind::ExtraKeywords => {
                        let entries =
                            std::mem::take(&mut extra_keywords).into_iter().map(Argument::into_entry).collect();
                        machine.container(Value::dict(entries, arguments.open_keywords))
                    }
                    _ => argument.value,
                };
                machine.run.journal.write(machine.frame, Space::Variable, &parameter.name, value, argument.written);
            }
            match &body.lambda {
                Some(lambda) => machine.eval(&lambda.body),
                None => machine.function_body(row),
            }
        })
    }

    fn function_body(&mut self, row: u32) -> Value {
        let flow = self.block(self.document().statements(), row);
        if flow.falls && flow.returns {
            self.run.journal.write_slot(self.frame, Slot::Contents, Value::None);
        }
        if let Some(since) = flow.return_split {
            self.blur_after_return(since);
        }
        match self.slot(self.frame, Slot::Contents).filter(|value| !value.is_unbound()) {
            Some(value) => value,
            None if flow.falls => Value::None,
            None => Value::Unknown(Unknown::Broken),
        }
    }

    /// The unit of a file whose function is about to run.
    pub(super) fn unit_of(&mut self, file: files::FileId) -> Option<u32> {
        if let Some(unit) = self.run.units.iter().position(|unit| unit.file == file) {
            return Some(unit as u32);
        }
        let module = self.run.dependencies.module(self.session, file)?;
        self.run.units.push(Unit {
            file,
            document: module.document.clone(),
            namespace: Some(module.namespace.clone()),
        });
        Some(self.run.units.len() as u32 - 1)
    }
}
