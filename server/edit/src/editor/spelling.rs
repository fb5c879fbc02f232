//! Writing names and values as this file would, with the imports that they need.

use std::sync::Arc;

use emit::UsedTypes;
use model::{Class, ModuleName, PropertyKind, Rejection, Value};
use syntax::ast::Name;
use syntax::{Document, apply_edits, layout};

use super::patch::Patch;
use super::{Result, State, refusal};
use crate::replace;

impl State {
    /// What the engine would store. It refuses what the engine would reject or clamp.
    pub(super) fn stored(&self, class: &Arc<Class>, property: &str, value: &Value) -> Result<Value> {
        if property == "name" {
            let is_name = value.as_str().is_some_and(|name| !name.is_empty() && !name.contains('/') && name != "..");
            return if is_name { Ok(value.clone()) } else { Err(refusal!("A name is text, not empty, with no `/`.")) };
        }
        let declared = class.property(property);
        match declared.ok_or_else(|| refusal!("`{}` has no property `{property}`.", class.name))?.accept(value) {
            Ok(Value::Unknown(_)) if declared.is_some_and(|it| matches!(it.kind, PropertyKind::Spatial(_))) => {
                Err(refusal!("`{property}` takes a vector."))
            }
            Ok(stored) => Ok(if stored.unknown().is_some() { value.clone() } else { stored }),
            Err(Rejection::Type { expected }) => Err(refusal!("`{property}` takes {expected}.")),
            Err(Rejection::NotAmong(_)) => Err(refusal!("{value} is not one of the choices of `{property}`.")),
            Err(Rejection::Clamped(to)) => Err(refusal!("The engine would clamp `{property}` to {to}.")),
        }
    }

    pub(super) fn spell_value(&self, value: &Value, patch: &mut Patch) -> Result<String> {
        let mut used = UsedTypes::new();
        let text = emit::emit_value(value, &mut used).map_err(|why| refusal!("The value cannot be written: {why}."))?;
        let mut edits = Vec::new();
        for name in &used {
            let spelt = self.spell_name(emit::helper_import_module(name), name, patch)?;
            if spelt != name.as_str() {
                Document::new(&text).statements()[0].kind.walk(&mut |expr| {
                    edits.extend((expr.as_name() == Some(name)).then(|| replace(expr.span, &spelt)));
                });
            }
        }
        Ok(apply_edits(&text, &edits))
    }

    /// The name itself, an alias that the file has for it, or a dotted name through a module that the file imports.
    pub(super) fn spell_name(&self, module: &str, name: &str, patch: &mut Patch) -> Result<String> {
        let wanted = self.engine.export(module, name).unwrap_or(Value::External(format!("{module}.{name}").into()));
        let bound = self.module.global(name);
        if bound.is_some_and(|bound| bound.same(&wanted)) {
            return Ok(name.to_owned());
        }
        let through = |(global, value): (&Name, &Value)| match value {
            _ if value.same(&wanted) => Some(global.to_string()),
            Value::Module(ModuleName::Engine(held))
                if self.engine.export(held, name).is_some_and(|it| it.same(&wanted)) =>
            {
                Some(format!("{global}.{name}"))
            }
            _ => None,
        };
        match self.module.globals().filter_map(through).min() {
            Some(spelt) => Ok(spelt),
            None if bound.is_some() => Err(refusal!("The file already gives `{name}` another meaning.")),
            None => {
                patch.imports.insert((module.into(), name.into()));
                Ok(name.to_owned())
            }
        }
    }

    /// A new statement as a whole line or lines, wrapped as the project asks.
    pub(super) fn laid_out(&self, statement: &str, indent: &str) -> String {
        let wrapped = layout::statement(statement, indent, self.style);
        format!("{indent}{}{}", wrapped.as_deref().unwrap_or(statement), self.document().line_ending())
    }
}
