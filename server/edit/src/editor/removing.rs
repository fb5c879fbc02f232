//! Removing a node with its subtree.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::ast::{ExprKind, StatementKind};
use syntax::{Edit, Span};

use super::expected::{Change, Expected};
use super::patch::encloses;
use super::reading::{Reading, Use};
use super::{Editor, NodeId, Result, blocks, refusal};
use crate::{lists, names};

impl Editor<'_> {
    /// Removes the statements that build, attach and set up the subtree. Refuses if any other code uses a part of it.
    pub fn remove(&mut self, node: NodeId) -> Result<()> {
        let (index, state) = (self.present(node)?, self.state.clone());
        let reading = Reading::of(&state);
        let edits = reading.removal(index)?;
        reading.require_unused_elsewhere(&self.session(), &reading.subtree(index))?;
        self.attempt(&Expected::new(&state.scene, Change::Removed(index)), [Ok(edits.into())])
    }

    /// For each node, the text that `remove` would delete. None, if it would refuse.
    pub fn erasures(&self, nodes: &[usize]) -> Vec<Vec<Span>> {
        let reading = Reading::of(&self.state);
        let spans = |node: &usize| reading.removal(*node).into_iter().flatten().map(|edit| edit.span).collect();
        nodes.iter().map(spans).collect()
    }
}

impl Reading<'_> {
    /// Takes a node out of the `children=[…]` that holds it.
    pub fn unlisting(&self, node: usize) -> Option<Vec<Edit>> {
        let (call, argument, items, at) = self.list_of(node)?;
        let list = &call.call.arguments[argument].value;
        if items.len() == 1 && call.keyword("children") == Some(argument) {
            return Some(call.remove(&[argument]));
        }
        let spans = blocks::item_spans(call.document, call.row, list.span, items);
        let mut edits = lists::remove_all(call.document, &spans, |index| index == at);
        if matches!(list.kind, ExprKind::Tuple(_)) && items.len() == 2 {
            let whole = call.document.absolute(call.row, list.span);
            edits = vec![crate::replace(whole, format!("({},)", call.document.slice(spans[1 - at])))];
        }
        Some(edits)
    }

    fn removal(&self, node: usize) -> Result<Vec<Edit>> {
        let (state, subtree) = (self.state, self.subtree(node));
        self.own_calls(node)?;
        let factories: FxHashSet<u32> =
            self.places[subtree.clone()].iter().flat_map(|it| it.factories.clone()).collect();
        let listed = self.list_of(node).map(|(call, _, items, at)| (call.row, items[at].span));
        let (mut builds, mut rows) = (FxHashMap::default(), Vec::new());
        for found in self.uses.iter().filter(|found| !factories.contains(&found.function)) {
            let is_unlisted = |span| listed.is_some_and(|(row, item)| row == found.row && encloses(item, span));
            let Some(mention) = found.mentions.iter().find(|it| subtree.contains(&it.node) && !is_unlisted(it.span))
            else {
                continue;
            };
            let is_set_up = found.subject.is_some_and(|subject| subtree.contains(&subject))
                && *builds.entry(found.function).or_insert_with(|| self.builds_in(found.function));
            if !is_set_up && !self.is_call_for(found, &subtree) {
                return Err(refusal!("Line {} still uses {}.", state.line(found.row), state.label(mention.node)));
            }
            rows.push(found.row);
        }
        let mut edits = blocks::erase(state.document(), &self.with_emptied_loops(rows), false, None);
        edits.extend(self.unlisting(node).into_iter().flatten());
        Ok(edits)
    }

    /// Whether the row hands the subtree to a helper that adds to it.
    fn is_call_for(&self, found: &Use, subtree: &Range<usize>) -> bool {
        let StatementKind::Expression(expr) = self.state.kind(found.row) else { return false };
        let is_this = |caller: &model::Source| {
            caller.file == self.state.file
                && caller.statement == found.row
                && expr.as_call().is_some_and(|call| call.function.span == caller.span)
        };
        self.state.scene.nodes[subtree.clone()].iter().any(|node| node.built.callers.iter().any(is_this))
    }

    /// An attribute of the scene may be read through another object, by a subclass or by name.
    fn require_unused_elsewhere(&self, session: &model::Session, nodes: &Range<usize>) -> Result<()> {
        let state = self.state;
        let bound = self.bindings.iter().filter(|binding| nodes.contains(&binding.node));
        let attributes: Vec<(&str, usize)> = bound.filter_map(|it| Some((it.attribute()?, it.node))).collect();
        if attributes.is_empty() {
            return Ok(());
        }
        let class = state.scene.nodes[0].class_name().unwrap_or_default();
        for file in state.related_files(session)? {
            let (Ok(document), Ok(text)) = (state.files.document(file), state.files.text(file)) else { continue };
            let is_subclass = |row: u32| {
                let top = std::iter::successors(Some(row), |row| document.statements()[*row as usize].parent).last();
                matches!(top.map(|top| &*document.statements()[top as usize].kind), Some(StatementKind::Class(header))
                    if header.arguments.iter().any(|base| base.value.last_name().is_some_and(|name| name == class)))
            };
            for (attribute, node) in &attributes {
                let uses_it = |row: &u32| {
                    let mut found = false;
                    document.statements()[*row as usize].kind.walk(&mut |expr| {
                        let read = expr.as_attribute().filter(|read| read.name.name == *attribute);
                        found |= read
                            .is_some_and(|it| it.value.as_name().is_none_or(|it| it != "self") || is_subclass(*row));
                    });
                    found
                };
                if let Some(row) = names::rows_with_word(&document, &text, attribute).find(uses_it) {
                    return Err(refusal!(
                        "{} may use {}, as `.{attribute}`.",
                        state.place(file, row),
                        state.label(*node)
                    ));
                }
            }
        }
        Ok(())
    }

    fn with_emptied_loops(&self, rows: Vec<u32>) -> Vec<Range<u32>> {
        let document = self.state.document();
        let mut erased: FxHashSet<u32> = rows.iter().copied().collect();
        let parent = |row: &u32| document.statements()[*row as usize].parent;
        let around = rows.iter().flat_map(|row| std::iter::successors(parent(row), parent));
        let mut loops: Vec<u32> =
            around.filter(|row| matches!(self.state.kind(*row), StatementKind::For { .. })).collect();
        loops.sort_unstable();
        loops.dedup();
        for header in loops.into_iter().rev() {
            if blocks::unit(document, header).skip(1).all(|row| erased.contains(&row)) {
                erased.insert(header);
            }
        }
        let outermost = erased.iter().filter(|row| parent(row).is_none_or(|parent| !erased.contains(&parent)));
        let mut units: Vec<Range<u32>> = outermost.map(|row| blocks::unit(document, *row)).collect();
        units.sort_by_key(|unit| unit.start);
        units
    }
}
