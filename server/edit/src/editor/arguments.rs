//! A constructor's arguments that set no property, such as `material`. The evaluator does not follow these, so the
//! caller must know that the argument decides the attribute.

use model::Value;
use syntax::ast::Name;

use super::expected::{Change, Expected};
use super::ownership::Ownership;
use super::patch::Patch;
use super::{Editor, NodeId, Result, State, refusal};
use crate::CallSite;

impl Editor<'_> {
    /// Sets a keyword of the node's call or, with `field`, one of the call that this keyword is given.
    pub fn set_argument(&mut self, node: NodeId, name: &str, field: Option<&Name>, value: &Value) -> Result<()> {
        let (index, state) = (self.present(node)?, self.state.clone());
        let source = state.scene.nodes[index].built.source;
        Ownership::new(&state).require(source, || format!("{} is built", state.label(index)))?;
        let outer = CallSite::at(state.document(), source.statement, source.span);
        let site = outer.and_then(|outer| match field {
            Some(_) => CallSite::at(outer.document, outer.row, outer.call.arguments[outer.keyword(name)?].value.span),
            None => Some(outer),
        });
        let site = site.ok_or_else(|| refusal!("No call is known to give {} its `{name}`.", state.label(index)))?;
        let (keyword, mut patch) = (field.map_or(name, Name::as_str), Patch::default());
        let text = state.spell_argument(value, &mut patch)?;
        match site.keyword(keyword) {
            Some(at) => state.overwrite(site.row, &site.call.arguments[at].value, text, &mut patch)?,
            None => patch.edits.push(site.add_keyword(keyword, &text)),
        }
        self.attempt(&Expected::new(&state.scene, Change::Nothing), [Ok(patch)])
    }
}

impl State {
    /// The engine's emitter has no spelling for a material.
    fn spell_argument(&self, value: &Value, patch: &mut Patch) -> Result<String> {
        let Value::Record(class, fields) = value else { return self.spell_value(value, patch) };
        let Some(home) = self.engine.home_of(&class.name).filter(|_| class.name == "Material") else {
            return self.spell_value(value, patch);
        };
        let mut keywords = Vec::new();
        for (key, value) in fields.entries.iter().filter_map(|entry| Some((entry.key.as_str()?, &entry.value))) {
            keywords.push(format!("{key}={}", self.spell_value(value, patch)?));
        }
        Ok(format!("{}({})", self.spell_name(home, &class.name, patch)?, keywords.join(", ")))
    }
}
