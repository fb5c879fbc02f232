//! The names that a spelling needs, and the order of the engine's imports.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use edit::imports::{alias_span, drop_unused, import_name, sort_key};
use emit::UsedTypes;
use model::{Engine, Module, Session, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::ast::{Alias, Expr, Name, StatementKind};
use syntax::{Document, Edit, Span, Traits};

use super::{Part, PartKind};
use crate::literals::head;
use crate::suppression::Suppressed;

const CORE: &str = "simvx.core";

pub struct Names<'a> {
    module: &'a Module,
    text: &'a str,
    engine: Arc<Engine>,
    /// Capitalised names that something other than a top-level import binds.
    rebound: OnceCell<FxHashSet<&'a str>>,
    /// The rows that import from the engine inside a block.
    inner_imports: OnceCell<Vec<u32>>,
    is_mentioned: FxHashMap<Name, bool>,
}

impl<'a> Names<'a> {
    pub fn new(session: &Session, module: &'a Module, text: &'a str) -> Names<'a> {
        Names {
            module,
            text,
            engine: session.engine(module.file),
            rebound: OnceCell::new(),
            inner_imports: OnceCell::new(),
            is_mentioned: FxHashMap::default(),
        }
    }

    /// Whether it calls nothing but the engine's value classes, such as `Vec2`, under their own names.
    pub fn calls_only_helpers(&self, expr: &Expr) -> bool {
        let mut holds = true;
        expr.walk(&mut |it| holds &= it.as_call().is_none() || head(it).is_some_and(|name| self.is_helper(name)));
        holds
    }

    /// What makes these names available to a row. `None` if one of them may mean something else there.
    pub fn imports(&mut self, used: &UsedTypes, row: u32) -> Option<Vec<Edit>> {
        let (document, text) = (&*self.module.document, self.text);
        if self.may_be_unbound(used, row) {
            return None;
        }
        let missing: Vec<&Name> = used.iter().filter(|name| !self.is_helper(name)).collect();
        // Two new names could each add a statement in the same place.
        let [name] = missing[..] else { return missing.is_empty().then(Vec::new) };
        let is_mentioned = || edit::names::rows_with_word(document, text, name).next().is_some();
        let is_free =
            !*self.is_mentioned.entry(name.clone()).or_insert_with(is_mentioned) && self.module.global(name).is_none();
        is_free.then(|| vec![import_name(document, emit::helper_import_module(name), name, row)])
    }

    /// Whether a function around the row imports one of the names itself, and may not have done so by then.
    fn may_be_unbound(&self, used: &UsedTypes, row: u32) -> bool {
        let rows = self.module.document.statements();
        let is_inner = |at: &u32| rows[*at as usize].parent.is_some() && core_names(&rows[*at as usize].kind).is_some();
        self.inner_imports.get_or_init(|| (0..rows.len() as u32).filter(is_inner).collect()).iter().any(|&at| {
            let import = &rows[at as usize];
            let holds_row = |block: u32| (block..rows[block as usize].block_end).contains(&row);
            let mut around = std::iter::successors(import.parent, |block| rows[*block as usize].parent);
            let function = around.find(|block| matches!(*rows[*block as usize].kind, StatementKind::Function(_)));
            function.is_some_and(holds_row)
                && (at > row || import.parent != function)
                && core_names(&import.kind).into_iter().flatten().any(|alias| used.contains(&alias.name.name))
        })
    }

    fn is_helper(&self, name: &str) -> bool {
        let (Some(Value::Class(ours)), Some(Value::Class(engines))) =
            (self.module.global(name), self.engine.export(CORE, name))
        else {
            return false;
        };
        ours.is(&engines)
            && !ours.is_node()
            && !self.rebound.get_or_init(|| rebound(&self.module.document)).contains(name)
    }
}

fn rebound(document: &Document) -> FxHashSet<&str> {
    let mut names = FxHashSet::default();
    let is_harmless = |row: &syntax::Statement| {
        row.parent.is_none() && row.traits.contains(Traits::IMPORTS)
            || core_names(&row.kind).is_some_and(|it| it.iter().all(|it| it.alias.is_none()))
    };
    for row in document.statements().iter().filter(|row| !is_harmless(row)) {
        let mut note = |name| _ = str::starts_with(name, char::is_uppercase) && names.insert(name);
        row.kind.bound_names(&mut note);
        if let StatementKind::Function(header) = &*row.kind {
            header.parameters.iter().for_each(|parameter| note(&parameter.name.name));
        }
    }
    names
}

/// A part for each run of top-level imports from `simvx.core` that is not one sorted statement. Either the emitter's
/// order or isort's will do, so that we and ruff never take turns.
pub fn parts(document: &Document, wanted: Range<u32>) -> Vec<Part> {
    let rows = document.statements();
    let plain_names = |row: u32| {
        let names = core_names(&rows[row as usize].kind)?;
        let is_plain = names.iter().all(|alias| alias.alias.is_none() && alias.name.name != "*");
        (is_plain && edit::own_lines(document, row).is_some() && document.comments(row).is_empty()).then_some(names)
    };
    let imports: Vec<(u32, &[Alias])> =
        document.children(None).filter_map(|row| Some((row, plain_names(row)?))).collect();
    let is_next = |(above, _): &(u32, _), (below, _): &(u32, _)| {
        edit::next_line(document, rows[*above as usize].span.end) == rows[*below as usize].span.start
    };
    let part = |run: &[(u32, &[Alias])]| {
        let ((first, own), (last, _)) = (run[0], run[run.len() - 1]);
        let names: Vec<&str> = run.iter().flat_map(|(_, names)| *names).map(|alias| alias.name.name.as_str()).collect();
        let sorted = Vec::from_iter(BTreeSet::from_iter(names.iter().copied()));
        let is_sorted = names == sorted || names.len() == sorted.len() && names.is_sorted_by_key(|name| sort_key(name));
        if run.len() == 1 && is_sorted || first >= wanted.end || last < wanted.start {
            return None;
        }
        let span = Span::new(rows[first as usize].span.start, rows[last as usize].span.end);
        let edits = if own.len() == sorted.len() && run.len() == 1 {
            let misplaced = own.iter().zip(sorted).filter(|(alias, name)| alias.name.name != *name);
            misplaced.map(|(alias, name)| edit::replace(alias_span(document, first, alias), name)).collect()
        } else {
            vec![edit::replace(span, format!("from {CORE} import {}", sorted.join(", ")))]
        };
        Some(Part { kind: PartKind::Imports, span, title: "Sort and join the engine's imports".to_owned(), edits })
    };
    imports.chunk_by(is_next).filter_map(part).collect()
}

/// Drops the engine's names that `before` used and `after` does not. One that was never used may be there for another
/// file to import.
pub fn orphaned_imports(before: &Document, after: &Document) -> Vec<Edit> {
    let text = before.text();
    let mut edits = drop_unused(after, |module, name| module == CORE && edit::names::is_used(before, &text, name));
    if !edits.is_empty() {
        let suppressed = Suppressed::of(after, &after.text());
        edits.retain(|edit| !crate::rows_touching(after, edit.span).any(|row| suppressed.contains(row)));
    }
    edits
}

fn core_names(kind: &StatementKind) -> Option<&[Alias]> {
    let StatementKind::ImportFrom(import) = kind else { return None };
    (import.level == 0 && import.module.as_ref()?.name == CORE).then_some(&import.names)
}
