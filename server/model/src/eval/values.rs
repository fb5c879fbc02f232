//! Giving a value to a node's property or name.

use std::sync::Arc;

use syntax::ast::Name;

use super::Machine;
use super::arguments::Argument;
use super::journal::Slot;
use super::state::{Provenance, Scope};
use crate::class::{Class, Property, PropertyKind, Rejection};
use crate::fault::FaultKind;
use crate::source::Source;
use crate::value::operators::{equals, truth};
use crate::value::{ObjectId, Unknown, Value};

/// Classes that measure their `text` as they are built.
const MEASURES_TEXT: [&str; 4] = ["Label", "CheckBox", "RadioButton", "TextEdit"];
/// The engine's `on_change` methods that need an initialised node.
const NEEDS_INIT: [&str; 6] = [
    "_on_visible_changed",
    "_invalidate_transform",
    "_invalidate_z_cache",
    "_on_size_changed",
    "_on_rect_changed",
    "_on_mass_changed",
];

impl Machine<'_> {
    /// The value that the property will hold.
    pub(super) fn validate(
        &mut self,
        class: &Arc<Class>,
        name: &Name,
        property: &Property,
        argument: &Argument,
        is_constructing: bool,
    ) -> Value {
        self.note_asset_value(class, name, argument);
        self.note_button_action(class, name, argument);
        let value = self.frozen(&argument.value);
        match property.accept(&value) {
            Ok(stored) => {
                if let Some((written, (expected, when))) =
                    argument.written.zip(unusable(class, name, &stored, is_constructing))
                {
                    self.fault_in_value(
                        written,
                        FaultKind::UnusableValue {
                            class: class.clone(),
                            property: name.clone(),
                            value,
                            expected,
                            when,
                        },
                    );
                }
                // A list stays the very list that it was given, which may yet change.
                if matches!(argument.value, Value::Container(_)) && stored.same(&self.frozen(&argument.value)) {
                    argument.value.clone()
                } else {
                    stored
                }
            }
            Err(rejection) => self.reject(class, name, argument, value, rejection),
        }
    }

    /// A constructor takes any false value for "no name", and gives the empty string for it here.
    pub(super) fn validate_name(&mut self, class: &Arc<Class>, argument: &Argument, is_constructing: bool) -> Value {
        let value = self.contents(&argument.value);
        match value.as_str() {
            _ if is_constructing && truth(&value) == Some(false) => Value::text(""),
            Some(name) if !name.is_empty() => Value::Str(name.clone()),
            _ if value.is_opaque() || !value.is_data() => value.derived(),
            _ => self.reject(
                class,
                &Name::new_static("name"),
                argument,
                value,
                Rejection::Type { expected: "a string that is not empty" },
            ),
        }
    }

    fn reject(
        &mut self,
        class: &Arc<Class>,
        property: &Name,
        argument: &Argument,
        value: Value,
        rejection: Rejection,
    ) -> Value {
        let stored =
            if let Rejection::Clamped(bound) = &rejection { bound.clone() } else { Value::Unknown(Unknown::Broken) };
        if let Some(written) = argument.written {
            self.fault_in_value(
                written,
                FaultKind::RejectedValue { class: class.clone(), property: property.clone(), value, rejection },
            );
        }
        stored
    }

    /// The `size_x` and `size_y` that a control's `size` stands for.
    pub(super) fn split_view(&mut self, class: &Arc<Class>, view: &Name, argument: &Argument) -> Option<Vec<Argument>> {
        class.views().iter().find(|name| name.as_str() == Some(view))?;
        let given = self.contents(&argument.value);
        if given.as_number().is_some()
            || matches!(given, Value::None)
            || given.as_sequence().is_some_and(|items| items.len() < 2)
        {
            self.reject(class, view, argument, given.clone(), Rejection::Type { expected: "a Vec2 or two numbers" });
        }
        let components = given.iterate().unwrap_or_default();
        let mut parts = Vec::new();
        for (index, axis) in ["x", "y"].into_iter().enumerate() {
            let name = Name::from(format!("{view}_{axis}"));
            let value = components.get(index).and_then(Value::as_number).map_or_else(|| given.derived(), Value::Float);
            let part = Argument { keyword: Some(name.clone()), value, written: argument.written };
            parts.push(Argument { value: self.validate(class, &name, class.property(&name)?, &part, false), ..part });
        }
        Some(parts)
    }

    pub(super) fn check_early_assignment(
        &mut self,
        object: ObjectId,
        class: &Class,
        name: &Name,
        property: &Property,
        value: &Value,
        target: Source,
    ) {
        let notifies = property.on_change.as_ref().is_some_and(|hook| NEEDS_INIT.contains(&hook.as_str()))
            && equals(value, &property.default) == Some(false);
        if class.is_node() && (notifies || matches!(property.kind, PropertyKind::Spatial(_))) {
            self.require_init(object, name, target);
        }
    }

    /// Reports a use of a node that its `super().__init__` call has yet to set up.
    pub(super) fn require_init(&mut self, object: ObjectId, member: &Name, mut source: Source) {
        let instance = self.instance(object);
        let is_new =
            matches!(instance.provenance, Provenance::Built | Provenance::Supposed) && !instance.class.is_opaque;
        if !is_new || !self.is_live() || self.has_slot(object, Slot::Contents) || self.has_slot(object, Slot::Changed) {
            return;
        }
        let mut frame = self.frame_of(self.frame);
        while !self.is_constructor_frame(frame.unit, frame.scope) {
            let Some((caller, call)) = frame.caller else { return };
            (frame, source) = (self.frame_of(caller), call);
        }
        self.fault(source, FaultKind::UsedBeforeInit { member: member.clone() });
    }

    fn is_constructor_frame(&self, unit: u32, scope: Scope) -> bool {
        let Scope::Function(row) = scope else { return false };
        let header = &self.run.units[unit as usize].document.statements()[row as usize].kind;
        matches!(&**header, syntax::ast::StatementKind::Function(header) if header.name.name == "__init__")
    }
}

/// Whether its `texture` is the engine's property, which the renderer loads.
fn is_drawn(class: &Arc<Class>) -> bool {
    class.member("texture").is_some_and(|(owner, _)| owner.is_engine())
}

/// What a property needs, and when it fails, if it stores this value only to fail on it later.
fn unusable(
    class: &Arc<Class>,
    property: &str,
    value: &Value,
    is_constructing: bool,
) -> Option<(&'static str, &'static str)> {
    match property {
        "rotation"
            if value.is_data() && !matches!(value, Value::Quat(_) | Value::Record(..)) && class.extends("Node3D") =>
        {
            Some(("a Quat", "when it reads the node's world rotation"))
        }
        "texture" if matches!(value, Value::Record(given, _) if given.name == "Resource") && is_drawn(class) => {
            Some(("a path or a Texture, such as the resource's `.path`", "when it loads the texture"))
        }
        "text" if value.as_number().is_some_and(|number| number != 0.0) => {
            let measurers = &MEASURES_TEXT[..if is_constructing { MEASURES_TEXT.len() } else { 1 }];
            measurers
                .iter()
                .any(|name| class.extends(name))
                .then_some(("a string", "when it measures or draws the text"))
        }
        _ => None,
    }
}
