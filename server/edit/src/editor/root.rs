//! A value of the root, whose callers may pass one of their own.
//!
//! It is written as `key=kwargs.pop("key", value)`. A plain keyword beside `**kwargs` would raise for such a caller. So
//! would `kwargs.setdefault`, once the engine's save had added the keyword. An assignment would overrule that save.

use model::{Source, Value};
use syntax::ast::{ArgumentKind, Expr};

use super::ownership::Ownership;
use super::patch::Patch;
use super::{Result, State, refusal};
use crate::CallSite;

impl State {
    /// A keyword that yields to a caller's. `None` if `__init__` does not hand its keywords on.
    pub(super) fn overridable(&self, ownership: &Ownership, property: &str, value: &Value) -> Option<Result<Patch>> {
        let call = self.constructor(ownership, 0);
        let (at, keywords) = match call {
            Some(call) => forwarded(call)?,
            // An `__init__` makes it a class that the loader may pick, and it refuses a file with two.
            None if self.method("__init__").is_none() && self.module.node_classes().len() == 1 => (0, "kwargs"),
            None => return None,
        };
        let mut patch = Patch::default();
        Some(self.spell_value(value, &mut patch).and_then(|text| {
            let argument = format!("{property}={keywords}.pop(\"{property}\", {text})");
            let edit = match call {
                Some(call) => Some(call.insert(at, &argument)),
                None => self.new_method(
                    "def __init__(self, *args, **kwargs):",
                    &[format!("super().__init__(*args, {argument}, **kwargs)")],
                ),
            };
            patch.edits.push(edit.ok_or_else(|| refusal!("The scene's class has no place for an `__init__`."))?);
            Ok(patch)
        }))
    }

    /// The value in such a keyword, if `expr`, which is at `source`, is one.
    pub(super) fn fallback<'a>(&self, source: Source, expr: &'a Expr) -> Option<&'a Expr> {
        let pop = expr.as_call()?;
        let receiver = pop.function.as_attribute().filter(|it| it.name.name == "pop")?.value.as_name()?;
        let [key, fallback] = &pop.arguments[..] else { return None };
        let (call, at) = CallSite::passing(self.document(), source.statement, source.span)?;
        (forwarded(call)?.1 == receiver && call.keyword(key.value.as_str()?) == Some(at)).then_some(&fallback.value)
    }
}

/// The index and name of a call's `**kwargs`.
fn forwarded(call: CallSite<'_>) -> Option<(usize, &str)> {
    let mut unpacked = call.call.arguments.iter().enumerate().filter(|(_, it)| it.kind == ArgumentKind::DoubleStar);
    unpacked.find_map(|(at, it)| Some((at, it.value.as_name()?.as_str())))
}
