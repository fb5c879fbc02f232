//! Reading and writing attributes.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use syntax::ast::{Attribute, Expr, ExprKind, Identifier, Name, StatementKind};
use syntax::{Span, Traits};

use super::arguments::{Argument, Arguments};
use super::calls::Callee;
use super::journal::{Slot, Space};
use super::state::{Instance, Owner, Provenance};
use super::variables::is_constant_name;
use super::{Machine, TOP_FRAME, builtins};
use crate::class::{Class, Function, FunctionKind, Property, Role};
use crate::fault::FaultKind;
use crate::source::{Source, Written};
use crate::uses::seen::Seen;
use crate::value::{Method, ObjectId, Unknown, Value};

/// For each of the user's classes, how many statements assign each attribute something other than `None`.
pub(super) type Stores = FxHashMap<Source, FxHashMap<Name, u32>>;

/// Properties that a control's anchors, container or content may change at any time.
const LAID_OUT: [&str; 3] = ["position", "size_", "margin_"];

impl Machine<'_> {
    pub(super) fn attribute(&mut self, base: &Value, name: &Identifier, span: Span) -> Value {
        let native = || Value::Native(Arc::new((base.clone(), name.name.clone())));
        match base {
            Value::Object(object) | Value::Optional(object) => self.instance_attribute(*object, &name.name, span),
            Value::Class(class) => self.class_attribute(class, name),
            Value::Module(module) if !self.is_reassigned(&name.name) => self.module_attribute(module, name),
            Value::Super(object, after) => match self.class_of(*object).member_after(after, &name.name) {
                Some((owner, member)) => self.bind_member(*object, owner, &name.name, &member.value, span),
                // `object.__init__`
                None if name.name == "__init__" && !self.instance(*object).class.is_opaque => {
                    Value::External("print".into())
                }
                None => {
                    self.escape(base);
                    if name.name == "__init__" {
                        self.run.journal.write_slot(*object, Slot::Contents, Value::RUNTIME);
                    }
                    Value::RUNTIME
                }
            },
            Value::External(dotted) => {
                if dotted == "simvx.Input"
                    && self.is_checking()
                    && let Some(Value::Class(class)) = self.engine.export("simvx.core.input.state", "_Input")
                {
                    self.check_engine_member(&class, "Input", &name.name, name.span);
                }
                builtins::external(&format!("{dotted}.{}", name.name))
            }
            Value::Container(_) | Value::Str(_) | Value::Tuple(_) | Value::List(_) | Value::Set(_) | Value::Dict(_) => {
                native()
            }
            Value::Signal(_) => native(),
            Value::Path(_) => builtins::data_attribute(base, &name.name).unwrap_or_else(native),
            _ => builtins::data_attribute(base, &name.name).unwrap_or_else(|| base.derived()),
        }
    }

    fn class_attribute(&mut self, class: &Arc<Class>, name: &Identifier) -> Value {
        if let Some(member) = class.enumeration.as_ref().and_then(|enumeration| enumeration.member(&name.name)) {
            return member;
        }
        match class.member(&name.name).map(|(owner, member)| (owner, &member.value)) {
            Some((owner, Value::Function(function))) => {
                let receiver = matches!(function.kind, FunctionKind::Class).then(|| Value::Class(class.clone()));
                match function.kind {
                    FunctionKind::Static | FunctionKind::Accessor(_) => Value::Function(function.clone()),
                    _ => Value::Method(Arc::new(Method { receiver, function: function.clone(), owner: owner.clone() })),
                }
            }
            Some((_, value))
                if value.is_data() && (!is_constant_name(&name.name) || self.is_reassigned(&name.name)) =>
            {
                Value::RUNTIME
            }
            Some((_, value)) => self.constant(&name.name, value),
            None if name.name == "__name__" => Value::Str(class.name.clone()),
            None => {
                // The catalogue leaves out an enum's methods, whose names are in lower case.
                let is_meant_as_member = class.enumeration.as_ref().is_some_and(|enumeration| {
                    name.name.starts_with(char::is_uppercase) || enumeration.member(&name.name.to_uppercase()).is_some()
                });
                if class.is_engine() && self.is_checking() && class.extends("DeviceControls") {
                    self.check_engine_member(class, &class.name, &name.name, name.span);
                } else if class.is_engine() && is_meant_as_member && !class.is_opaque {
                    self.fault(
                        self.at(name.span),
                        FaultKind::MissingEnumMember { class: class.clone(), name: name.name.clone() },
                    );
                }
                Value::RUNTIME
            }
        }
    }

    /// Whether this evaluation has assigned an attribute of this name on some module or class.
    fn is_reassigned(&mut self, name: &str) -> bool {
        self.run.journal.find(TOP_FRAME, Space::Attribute, name).is_some_and(|cell| !self.value_of(cell).is_unbound())
    }

    pub(super) fn instance_attribute(&mut self, object: ObjectId, name: &Name, span: Span) -> Value {
        let Instance { class, provenance, .. } = self.instance(object).clone();
        let member = class.member(name);
        match member.map(|(owner, member)| (owner, &member.value)) {
            Some((_, Value::Property(property))) => {
                let value = self.read_property(object, &class, name, property);
                self.note_read(property, &value, span);
                return value;
            }
            Some((owner, value @ Value::Function(function))) if matches!(function.kind, FunctionKind::Accessor(_)) => {
                return self.bind_member(object, owner, name, value, span);
            }
            None if class.is_node() && matches!(name.as_str(), "parent" | "children") => {
                return self.relatives(object, name, span);
            }
            _ => {}
        }
        let stored = self.run.journal.find(object, Space::Attribute, name).map(|cell| self.value_of(cell));
        if let Some(value) = stored.filter(|value| !value.is_unbound()) {
            return value;
        }
        let is_existing = matches!(provenance, Provenance::Existing { .. });
        match member
            .filter(|(_, member)| !(is_existing && member.value.is_data() && self.store_count(&class, name).is_some()))
        {
            Some((_, member)) if member.value.is_data() => {
                let may_change = provenance != Provenance::Built || self.staleness(object, 0).is_some();
                if may_change && !is_constant_name(name) || self.is_reassigned(name) {
                    return Value::RUNTIME;
                }
                self.assume_not_overridden(object);
                self.constant(name, &member.value)
            }
            Some((owner, member)) => self.bind_member(object, owner, name, &member.value, span),
            None if name == "__class__" => self.type_of(object),
            None => self.guess_attribute(object, &class, name).unwrap_or_else(|| {
                // The engine's own attributes may be nodes below this one.
                if class.builds_children() {
                    self.mark(object, Slot::Incomplete);
                }
                Value::RUNTIME
            }),
        }
    }

    pub(super) fn type_of(&self, object: ObjectId) -> Value {
        let instance = self.instance(object);
        if instance.provenance == Provenance::Built { Value::Class(instance.class.clone()) } else { Value::RUNTIME }
    }

    fn bind_member(&mut self, object: ObjectId, owner: &Arc<Class>, name: &Name, value: &Value, span: Span) -> Value {
        let method = |receiver: Value, function: &Arc<Function>| {
            Value::Method(Arc::new(Method {
                receiver: Some(receiver),
                function: function.clone(),
                owner: owner.clone(),
            }))
        };
        match value {
            Value::Function(function) => match &function.kind {
                FunctionKind::Plain => method(Value::Object(object), function),
                FunctionKind::Static => value.clone(),
                FunctionKind::Class => method(Value::Class(self.class_of(object)), function),
                FunctionKind::Accessor(_) if function.body.is_none() => self.engine_accessor(object, name, span),
                FunctionKind::Accessor(_) => {
                    self.assume_not_overridden(object);
                    let callee = Callee {
                        function,
                        receiver: Some(Value::Object(object)),
                        owner: Some(owner),
                        constructs: None,
                    };
                    self.follow(callee, Arguments::none(self.at(span)))
                }
            },
            Value::Signal(_) => Value::Signal(Some(Arc::new((object, name.clone())))),
            Value::Class(_) => {
                self.assume_not_overridden(object);
                value.clone()
            }
            _ => Value::RUNTIME,
        }
    }

    fn engine_accessor(&mut self, object: ObjectId, name: &Name, span: Span) -> Value {
        if !self.instance(object).class.is_node() {
            return Value::Unknown(Unknown::Computed);
        }
        if matches!(name.as_str(), "name" | "tree" | "app" | "path" | "viewport_size") {
            self.require_init(object, name, self.at(span));
        }
        match name.as_str() {
            "name" => self.name_of(object),
            "tree" if self.loose_top(object).is_some() => self.absent("tree", object, self.at(span)),
            "app" if self.loose_top(object).is_some() => self.absent("app", object, self.at(span)),
            _ => Value::Unknown(Unknown::Computed),
        }
    }

    /// A new stand-in for the object in an attribute, when one statement assigns it and a sibling shows what with.
    fn guess_attribute(&mut self, object: ObjectId, class: &Arc<Class>, name: &Name) -> Option<Value> {
        let Provenance::Existing { like: Some(sibling) } = self.instance(object).provenance else { return None };
        let entry = self.run.journal.read(self.run.journal.find(sibling, Space::Attribute, name)?)?;
        let held = self.run.journal.entry(entry).value.clone();
        if self.store_count(class, name) != Some(1) {
            return None;
        }
        if matches!(held, Value::Signal(_)) {
            return Some(Value::Signal(Some(Arc::new((object, name.clone())))));
        }
        let held = held.as_object().filter(|held| self.instance(*held).provenance == Provenance::Built)?;
        let instance =
            Instance { provenance: Provenance::Existing { like: Some(held) }, ..self.instance(held).clone() };
        Some(Value::Object(self.run.journal.allocate(Owner::Instance(instance))))
    }

    /// `None` when no method of the user's assigns the attribute at all.
    pub(super) fn store_count(&mut self, class: &Arc<Class>, name: &Name) -> Option<u32> {
        let mut total = None;
        for source in class.mro().filter_map(|class| class.source) {
            if !self.stores.contains_key(&source) {
                let unit = self.unit_of(source.file)?;
                let rows = self.run.units[unit as usize].document.statements();
                let mut counts = FxHashMap::default();
                let body = &rows[source.statement as usize..rows[source.statement as usize].block_end as usize];
                for statement in body.iter().filter(|statement| statement.traits.contains(Traits::STORES_ATTRIBUTE)) {
                    for (name, is_none) in stored_attributes(&statement.kind) {
                        *counts.entry(name.clone()).or_default() += u32::from(!is_none);
                    }
                }
                self.stores.insert(source, counts);
            }
            if let Some(count) = self.stores[&source].get(name) {
                *total.get_or_insert(0) += count;
            }
        }
        total
    }

    fn read_property(&mut self, object: ObjectId, class: &Arc<Class>, name: &Name, property: &Property) -> Value {
        if LAID_OUT.iter().any(|prefix| name.starts_with(prefix)) && class.extends("Control") {
            return Value::Unknown(Unknown::Computed);
        }
        self.given_value(object, name).unwrap_or_else(|| {
            let is_computed =
                class.touched().properties.contains(name) || property.kind == crate::class::PropertyKind::Custom;
            match property.accept(&property.default) {
                Ok(default) if !is_computed && !matches!(default, Value::List(_) | Value::Dict(_) | Value::Set(_)) => {
                    default
                }
                _ => Value::Unknown(Unknown::Computed),
            }
        })
    }

    /// The value that a property, or the name, was assigned or constructed with. `None` if it surely has its default.
    pub(super) fn given_value(&mut self, object: ObjectId, name: &str) -> Option<Value> {
        let journal = &mut self.run.journal;
        let assigned = journal.find(object, Space::Attribute, name).and_then(|cell| journal.read(cell));
        let assigned = assigned.filter(|entry| !journal.entry(*entry).value.is_unbound());
        let constructed =
            journal.read_slot(object, Slot::Contents).filter(|entry| assigned.is_none_or(|assigned| assigned < *entry));
        let contents = constructed.map(|entry| self.trusted(entry));
        match &contents {
            Some(Value::Dict(values)) => match values.get(name) {
                Some(entry) => return Some(entry.value.clone()),
                None if values.open => return Some(Value::Unknown(Unknown::Caller)),
                None => {}
            },
            Some(unknown) => return Some(unknown.derived()),
            None if assigned.is_none() && self.instance(object).provenance != Provenance::Built => {
                return Some(Value::RUNTIME);
            }
            None => {}
        }
        assigned.map(|entry| self.trusted(entry))
    }

    pub(super) fn assign_attribute(
        &mut self,
        target: &Expr,
        attribute: &Attribute,
        value: Value,
        written: Option<Written>,
    ) {
        let name = &attribute.name.name;
        match self.receiver(&attribute.value) {
            Value::Object(object) | Value::Optional(object) => {
                self.set_attribute(object, name, Argument { keyword: None, value, written }, self.at(target.span));
            }
            Value::Vector(mut vector) => {
                let component = ["x", "y", "z"].iter().position(|axis| name == axis).zip(value.as_number());
                let changed = component.map_or_else(
                    || value.derived(),
                    |(axis, number)| {
                        vector.components[axis] = number as f32;
                        Value::Vector(vector)
                    },
                );
                self.write_back(&attribute.value, changed);
            }
            Value::Record(..) | Value::Quat(_) => self.write_back(&attribute.value, Value::RUNTIME),
            base => {
                match name.as_str() {
                    "name" if matches!(base, Value::Unknown(_)) => self.note(Seen::Named(value.as_str().cloned())),
                    "input_context" => self.note_context(&value, written.unwrap_or(self.at(target.span).into())),
                    _ => {}
                }
                self.expose(&value);
                if matches!(base, Value::Class(_) | Value::Module(_)) {
                    self.run.journal.write(TOP_FRAME, Space::Attribute, name, Value::RUNTIME, None);
                }
            }
        }
    }

    /// Stores a changed copy of a value in the name or attribute that it was read from.
    pub(super) fn write_back(&mut self, place: &Expr, value: Value) {
        self.note_change_in_place(place, &value);
        if place.as_name().is_some() || place.as_attribute().is_some_and(|it| is_repeatable(&it.value)) {
            self.assign(place, value, None);
        } else if place.as_attribute().is_some() {
            self.caveat(self.at(place.span), "this changes a value in place, on a node that is not followed");
        }
    }

    pub(super) fn set_attribute(&mut self, object: ObjectId, name: &Name, argument: Argument, target: Source) {
        if self.run.checks {
            self.note_assignment(object, name, &argument, target);
        }
        let class = self.class_of(object);
        let origin = Some(argument.written.unwrap_or(target.into()));
        let value = match class.member(name).map(|(owner, member)| (owner, &member.value)) {
            Some((_, Value::Property(property))) => {
                self.check_early_assignment(object, &class, name, property, &argument.value, target);
                let value = self.validate(&class, name, property, &argument, false);
                self.run.journal.write(object, Space::Attribute, name, value, origin);
                return self.run_on_change(object, &class, property);
            }
            Some((owner, Value::Function(getter))) => match &getter.kind {
                FunctionKind::Accessor(Some(setter)) if setter.body.is_some() => {
                    let callee = Callee {
                        function: setter,
                        receiver: Some(Value::Object(object)),
                        owner: Some(owner),
                        constructs: None,
                    };
                    self.follow(callee, Arguments::none(target).with(vec![argument]));
                    return;
                }
                FunctionKind::Accessor(Some(_)) => {
                    return self.set_through_engine(object, &class, name, argument, target);
                }
                FunctionKind::Accessor(None) if owner.is_engine() && !class.is_opaque => {
                    return self
                        .fault(target, FaultKind::ReadOnlyAttribute { class: owner.clone(), name: name.clone() });
                }
                _ => argument.value,
            },
            _ => match &argument.value {
                Value::Signal(None) => Value::Signal(Some(Arc::new((object, name.clone())))),
                _ => argument.value,
            },
        };
        self.run.journal.write(object, Space::Attribute, name, value, origin);
    }

    fn set_through_engine(
        &mut self,
        object: ObjectId,
        class: &Arc<Class>,
        name: &Name,
        argument: Argument,
        target: Source,
    ) {
        let origin = Some(argument.written.unwrap_or(target.into()));
        if class.role == Role::Node && name == "name" {
            self.require_init(object, name, target);
            let value = self.validate_name(class, &argument, false);
            return self.run.journal.write(object, Space::Attribute, name, value, origin);
        }
        if let Some(parts) = self.split_view(class, name, &argument) {
            self.require_init(object, name, target);
            for part in parts {
                self.run.journal.write(object, Space::Attribute, &part.keyword.unwrap_or_default(), part.value, origin);
            }
            return;
        }
        self.check_early_motion(object, name, target);
        self.apply_effects(object, name, &Arguments::none(target).with(vec![argument]));
    }

    /// A user's `on_change` method runs only if the value differs, which is not tracked.
    pub(super) fn run_on_change(&mut self, object: ObjectId, class: &Arc<Class>, property: &Property) {
        let hook =
            property.on_change.as_ref().filter(|hook| class.member(hook).is_some_and(|(owner, _)| !owner.is_engine()));
        if let Some(hook) = hook {
            self.perhaps(|machine| machine.call_by_name(object, hook));
        }
    }
}

/// The attributes of `self` that a statement assigns, and whether it assigns them `None`.
pub(super) fn stored_attributes(statement: &StatementKind) -> Vec<(&Name, bool)> {
    let is_none = matches!(statement, StatementKind::Assign { value, .. } if value.kind == ExprKind::None);
    let mut stored = Vec::new();
    statement.targets(&mut |target| {
        let own =
            target.as_attribute().filter(|attribute| attribute.value.as_name().is_some_and(|base| base == "self"));
        stored.extend(own.map(|attribute| (&attribute.name.name, is_none)));
    });
    stored
}

/// Whether evaluating it a second time does nothing more: names, attributes, items and node look-ups.
fn is_repeatable(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Name(_) => true,
        ExprKind::Attribute(attribute) => is_repeatable(&attribute.value),
        ExprKind::Subscript(operands) => operands.iter().all(is_repeatable),
        ExprKind::Call(call) => {
            call.function.last_name().is_some_and(|name| matches!(name.as_str(), "node_at" | "find"))
                && is_repeatable(&call.function)
                && call.arguments.iter().all(|argument| is_repeatable(&argument.value))
        }
        _ => Value::of_literal(expr).is_some(),
    }
}
