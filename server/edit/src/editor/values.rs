//! Setting and removing values, and renaming.

use std::sync::Arc;

use files::FileId;
use model::{Class, NodeValue, Source, Value};
use syntax::ast::{ArgumentKind, StatementKind};
use syntax::{Document, Edit, Traits};

use super::expected::{Change, Expected, alike};
use super::ownership::Ownership;
use super::patch::Patch;
use super::reading::Reading;
use super::{Editor, NodeId, Result, State, blocks, refusal};
use crate::CallSite;
use crate::names::Locals;

impl Editor<'_> {
    /// Edits the literal that decides the value, or else adds a keyword, or else an assignment.
    pub fn set_value(&mut self, node: NodeId, property: &str, value: &Value) -> Result<()> {
        let (index, state) = (self.present(node)?, self.state.clone());
        let value = state.stored(state.class_of(index)?, property, value)?;
        if state.already_gives(index, property, &value) {
            return Ok(());
        }
        let change = Change::Value { node: index, property: property.into(), value: Some(value.clone()) };
        let expected = Expected::new(&state.scene, change);
        let ownership = Ownership::new(&state);
        let given = state.scene.nodes[index].value(property);
        state.require_checkable(&ownership, index, given)?;
        if let Some(given) = given.filter(|given| ownership.owns(given.written.origin)) {
            return self.attempt(&expected, state.rewrites(given, &value));
        }
        let overridable = (index == 0 && !emit::overwrites_keyword(state.class_of(0)?, property))
            .then(|| state.overridable(&ownership, property, &value))
            .flatten();
        let keyword = overridable.or_else(|| {
            state
                .keyword_taker(&ownership, index, property)
                .map(|call| state.with_keyword(call, index, property, &value))
        });
        let Err(reason) = self.attempt(&expected, keyword) else { return Ok(()) };
        if index == 0 {
            state.require_unset_outside(&self.session(), property)?;
        }
        let what = || format!("`{property}` of {} is set", state.label(index));
        let shared = given.and_then(|given| ownership.require(given.written.origin, what).err());
        let reading = Reading::of(&state);
        if index != 0 {
            reading.own_calls(index).map_err(|reason| shared.clone().unwrap_or(reason))?;
        }
        let assign = |editor: &mut Self| {
            editor.give_handle(node)?;
            let state = editor.state.clone();
            let reading = Reading::of(&state);
            let patches = reading.spots_after(index).into_iter().map(|(spot, handle)| {
                let mut patch = Patch::default();
                let statement = format!("{handle}.{property} = {}", state.spell_value(&value, &mut patch)?);
                patch.edits.push(spot.write(&state, &[statement]));
                Ok(patch)
            });
            editor.attempt(&expected, patches)
        };
        let built =
            || ownership.require(state.scene.nodes[index].built.source, || format!("{} is built", state.label(index)));
        self.atomically(assign).map_err(|_| shared.or_else(|| built().err().filter(|_| index != 0)).unwrap_or(reason))
    }

    /// Removes the keyword and the assignments that the scene's own code sets a value with.
    pub fn remove_value(&mut self, node: NodeId, property: &str) -> Result<()> {
        let (index, state) = (self.present(node)?, self.state.clone());
        let Some(given) = state.scene.nodes[index].value(property) else { return Ok(()) };
        let ownership = Ownership::new(&state);
        let what = || format!("`{property}` of {} is set", state.label(index));
        ownership.require(given.written.origin, what)?;
        let reading = Reading::of(&state);
        let assigned = reading.uses.iter().filter(|found| found.subject == Some(index)).filter_map(|found| {
            let StatementKind::Assign { targets, value, .. } = state.kind(found.row) else { return None };
            let source = Source { file: state.file, statement: found.row, span: value.span };
            let target = targets[0].as_attribute().filter(|target| target.name.name == property)?;
            let is_direct = found.mentions.iter().any(|it| it.node == index && it.span == target.value.span);
            (is_direct && reading.builds_in(found.function)).then_some(source)
        });
        let overridden = given.overrides.iter().map(|first| first.1.origin).filter(|it| ownership.owns(*it));
        let mut sources: Vec<Source> = assigned.chain(overridden).chain([given.written.origin]).collect();
        sources.sort();
        sources.dedup();
        let (document, mut edits, mut rows) = (state.document(), Vec::new(), Vec::new());
        for source in sources {
            ownership.require(source, what)?;
            if !state.expression(source).is_some_and(|expr| state.is_literal(expr)) {
                return Err(state.expression_refusal(source.statement, source.span));
            }
            match CallSite::passing(document, source.statement, source.span) {
                Some((call, argument)) => edits.extend(call.remove(&[argument])),
                None => rows.push(source.statement..source.statement + 1),
            }
        }
        edits.extend(blocks::erase(document, &rows, false, None));
        let change = Change::Value { node: index, property: property.into(), value: None };
        self.attempt(&Expected::new(&state.scene, change), [Ok(edits.into())])
    }

    /// Sets the name, rewrites the paths that reach the node, and renames a local that was named after it.
    pub fn rename(&mut self, node: NodeId, name: &str) -> Result<()> {
        let (index, before) = (self.present(node)?, self.state.clone());
        let nodes = &before.scene.nodes;
        let mut siblings = nodes[index].parent.iter().flat_map(|parent| &nodes[*parent].children);
        if nodes[index].name.as_deref() == Some(name) {
            return Ok(());
        }
        if siblings.any(|sibling| nodes[*sibling].name.as_deref() == Some(name)) {
            return Err(refusal!("{} already has a sibling called `{name}`.", before.label(index)));
        }
        self.set_value(node, "name", &Value::Str(name.into()))?;
        let state = self.state.clone();
        if let Some(edits) = nodes[index].name.as_ref().and_then(|old| state.local_renamed(index, old, name)) {
            // The node has its name either way.
            let _ = self.attempt(&Expected::new(&state.scene, Change::Nothing), [Ok(edits.into())]);
        }
        Ok(())
    }
}

/// Whether the value is an unknown effect of a statement such as `node.rotation_degrees = 30`, so that what is written
/// there is not the value. `document` is the text of `file`.
pub fn is_indirect(document: &Document, file: FileId, given: &NodeValue) -> bool {
    let Some(site) = given.assigned.as_ref().filter(|_| given.value.unknown().is_some()) else { return false };
    let is_it = |target: &syntax::ast::Expr| target.as_attribute().is_some_and(|it| it.name.name == given.name);
    site.source.file != file
        || !matches!(&*document.statements()[site.source.statement as usize].kind,
            StatementKind::Assign { targets, .. } if targets.iter().any(is_it))
}

impl State {
    pub(super) fn class_of(&self, node: usize) -> Result<&Arc<Class>> {
        self.scene.nodes[node].class.as_ref().ok_or_else(|| refusal!("The node's class cannot be told."))
    }

    /// An assignment whose result is unknown hides whether an edit has worked, unless the edit is to its own literal.
    pub(super) fn require_checkable(
        &self,
        ownership: &Ownership,
        node: usize,
        given: Option<&NodeValue>,
    ) -> Result<()> {
        let Some(given) = given.filter(|it| it.value.unknown().is_some()) else { return Ok(()) };
        let Some(site) = &given.assigned else { return Ok(()) };
        let what = format!("`{}` of {}", given.name, self.label(node));
        ownership.require(given.written.origin, || format!("{what} is set"))?;
        if is_indirect(self.document(), self.file, given) {
            return Err(refusal!("{} works out {what}.", self.place(site.source.file, site.source.statement)));
        }
        Ok(())
    }

    /// The call that takes the node's keywords, if it serves no other node.
    pub(super) fn constructor(&self, ownership: &Ownership, node: usize) -> Option<CallSite<'_>> {
        let document = self.document();
        if node != 0 {
            let source = Some(self.scene.nodes[node].built.source).filter(|source| ownership.owns(*source))?;
            return CallSite::at(document, source.statement, source.span);
        }
        let calls_super = |row: &u32| document.statements()[*row as usize].traits.contains(Traits::CALLS_SUPER_INIT);
        let row = document.children(Some(self.method("__init__")?)).find(calls_super)?;
        CallSite::find(document, row, |site| site.call.function.last_name().is_some_and(|name| name == "__init__"))
    }

    /// The call in which a new keyword would set the property.
    pub(super) fn keyword_taker(&self, ownership: &Ownership, node: usize, property: &str) -> Option<CallSite<'_>> {
        let is_lost = self.scene.nodes[node].class.as_ref().is_some_and(|it| emit::overwrites_keyword(it, property));
        self.constructor(ownership, node).filter(|_| !is_lost)
    }

    fn already_gives(&self, node: usize, property: &str, value: &Value) -> bool {
        let node = &self.scene.nodes[node];
        let Some(given) = node.value(property) else {
            let is_default = node.class.as_ref().is_some_and(|class| emit::can_leave_off(class, property, value));
            return is_default && !node.has_other_values;
        };
        let origin = given.written.origin;
        let describes = || {
            emit::expression_describes(
                &self.document().slice(self.document().absolute(origin.statement, origin.span)),
                value,
            )
        };
        alike(&given.value, value) || origin.file == self.file && given.value.unknown().is_some() && describes()
    }

    pub(super) fn rewrites(&self, given: &NodeValue, value: &Value) -> Vec<Result<Patch>> {
        let source = given.written.origin;
        let Some(expr) = self.expression(source) else { return Vec::new() };
        let rewritten = |expr| {
            let mut patch = Patch::default();
            self.rewrite(source.statement, expr, (&given.value, value), &mut patch).map(|()| patch)
        };
        // A keyword such as `size=(w, h)` sets one number from each of its parts.
        let parts = if value.as_number().is_some() { self.parts(expr) } else { Vec::new() };
        let axis = ["_x", "_y", "_z"].iter().position(|suffix| given.name.ends_with(suffix));
        match axis.and_then(|axis| parts.get(axis)) {
            Some(part) => vec![rewritten(part)],
            None if parts.is_empty() => vec![rewritten(expr)],
            None => parts.into_iter().take(4).map(rewritten).collect(),
        }
    }

    /// Adds a keyword where the emitter would have it.
    pub(super) fn with_keyword(&self, call: CallSite, node: usize, property: &str, value: &Value) -> Result<Patch> {
        let (mut patch, class) = (Patch::default(), self.class_of(node)?);
        let text = self.spell_value(value, &mut patch)?;
        let (rank, arguments) = (emit::keyword_rank(class, property), &call.call.arguments);
        let comes_later = |argument: &syntax::ast::Argument| matches!(&argument.kind, ArgumentKind::Keyword(keyword) if rank.is_some() && emit::keyword_rank(class, keyword) > rank);
        patch.edits.push(match arguments.iter().position(comes_later) {
            Some(later) => call.insert(later, &format!("{property}={text}")),
            None if node == 0 => call.insert(arguments.len(), &format!("{property}={text}")),
            None => call.add_keyword(property, &text),
        });
        Ok(patch)
    }

    fn local_renamed(&self, node: usize, old: &str, new: &str) -> Option<Vec<Edit>> {
        let (reading, old) = (Reading::of(self), emit::var_name_base(old));
        let local = reading.bindings.iter().find(|binding| binding.node == node && binding.handle == old)?;
        let mut namesakes = reading.bindings.iter().filter(|it| it.function == local.function && it.handle == old);
        let locals = namesakes.all(|it| it.node == node).then(|| Locals::of(self.document(), local.function))?;
        locals.rename(&[(&old, &emit::var_name_base(new))])
    }
}
