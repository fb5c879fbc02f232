//! `Property(...)` and its subclasses, as called in a class body.

use std::sync::Arc;

use syntax::ast::ParameterKind;

use super::Machine;
use super::arguments::Arguments;
use crate::class::property::colour;
use crate::class::{Class, Coercion, Property, PropertyKind};
use crate::fault::FaultKind;
use crate::value::operators::truth;
use crate::value::{Unknown, Value};

impl Machine<'_> {
    pub(super) fn declare_property(&mut self, class: &Arc<Class>, kind: PropertyKind, arguments: &Arguments) -> Value {
        let option = |machine: &mut Self, name: &str| {
            arguments
                .keyword(name)
                .map(|argument| machine.exported(&argument.value))
                .filter(|value| !matches!(value, Value::None))
        };
        let flag = |machine: &mut Self, name: &str, default: bool| {
            option(machine, name).map_or(Some(default), |value| truth(&value))
        };
        let init = class.member("__init__").map(|(owner, member)| (owner.is_engine(), &member.value));
        let Some((true, Value::Function(init))) = init else {
            return Value::Property(Arc::new(Property::new(PropertyKind::Custom, Value::RUNTIME)));
        };
        let position = init
            .parameters
            .iter()
            .skip(1)
            .position(|parameter| parameter.name == "default" && parameter.kind == ParameterKind::Ordinary);
        let given =
            arguments.get(position.unwrap_or(usize::MAX), "default").map(|argument| self.exported(&argument.value));
        let factory = option(self, "default_factory");
        if kind == PropertyKind::Plain && !arguments.open_keywords && !arguments.open_positional {
            self.check_default(given.as_ref(), factory.is_some(), arguments);
        }
        let fallback = init
            .parameters
            .iter()
            .find(|parameter| parameter.name == "default")
            .and_then(|parameter| parameter.default.clone());
        let default = match factory {
            Some(factory) => {
                let made = self.call(&factory, Arguments::none(arguments.callee));
                self.exported(&made)
            }
            None => given.or(fallback).unwrap_or(Value::RUNTIME),
        };
        let mut property = Property::new(kind, default);
        let mut is_readable = !arguments.open_keywords;
        match kind {
            PropertyKind::Colour => {
                let has_alpha = flag(self, "has_alpha", true);
                is_readable &= has_alpha.is_some();
                property.kind = if has_alpha == Some(false) { PropertyKind::OpaqueColour } else { kind };
                property.default = colour(&property.default, has_alpha != Some(false)).unwrap_or(Value::RUNTIME);
            }
            PropertyKind::Bitmask => {
                let bits =
                    option(self, "bits").map_or(Some(32), |bits| bits.as_int()).filter(|bits| (1..63).contains(bits));
                property.range = Some([Value::Int(0), bits.map_or(Value::RUNTIME, |bits| Value::Int((1 << bits) - 1))]);
            }
            PropertyKind::Spatial(_) => {
                let dimension = arguments
                    .get(0, "dim")
                    .and_then(|argument| argument.value.as_int())
                    .filter(|dimension| *dimension == 2)
                    .unwrap_or(3);
                property.kind = PropertyKind::Spatial(dimension as u8);
                if matches!(property.default, Value::None) {
                    property.default = Value::tuple(vec![Value::Float(0.0); dimension as usize]);
                }
            }
            _ => {}
        }
        if let Some(range) = option(self, "range") {
            property.range = Some(
                range.iterate().and_then(|bounds| bounds.try_into().ok()).unwrap_or([Value::RUNTIME, Value::RUNTIME]),
            );
        }
        property.choices = option(self, "enum")
            .map(|choices| choices.iterate().filter(|_| choices.as_str().is_none()).map_or(choices, Value::list));
        property.clamp = flag(self, "clamp", true).unwrap_or(false);
        property.scalar = flag(self, "scalar", false).unwrap_or(false);
        property.on_change = option(self, "on_change").and_then(|hook| hook.as_str().cloned());
        property.coercion = match (option(self, "coerce"), &property.default) {
            (Some(Value::Class(class)), _) => class.enumeration.clone().map_or(Coercion::Other, Coercion::Enum),
            (Some(Value::External(name)), _) if name.as_str() == "bool" => Coercion::Bool,
            (None, Value::Enum(enumeration, _)) => Coercion::Enum(enumeration.clone()),
            (None, _) => Coercion::None,
            (Some(_), _) => Coercion::Other,
        };
        match &property.coercion {
            // The catalogue keeps the default as written, and converts it when it is loaded.
            Coercion::Other if !matches!(property.default, Value::None) && !self.session.is_reading_engine() => {
                property.default = Value::Unknown(Unknown::Computed)
            }
            Coercion::Enum(enumeration) => {
                property.default = enumeration.by_value(&property.default).unwrap_or(Value::RUNTIME)
            }
            _ => {}
        }
        if !is_readable {
            property.kind = PropertyKind::Custom;
        }
        Value::Property(Arc::new(property))
    }

    fn check_default(&mut self, default: Option<&Value>, has_factory: bool, arguments: &Arguments) {
        let reason = match (default, has_factory) {
            (Some(_), true) => "it has both a default and a `default_factory`",
            (None, false) => "it has neither a default nor a `default_factory`",
            (Some(Value::List(_) | Value::Dict(_)), _) => {
                "a list or dict as a default would be shared, and needs `default_factory`"
            }
            _ => return,
        };
        self.fault(arguments.callee, FaultKind::BadDeclaration { reason });
    }
}
