//! The variables that statements read and write, which say whether they may change places.

use std::ops::Range;

use model::Value;
use rustc_hash::FxHashSet;
use syntax::Span;
use syntax::ast::{Expr, ExprKind, Name, StatementKind};

use super::State;
use super::reading::handle_of;

/// Names are locals, globals and `self.x`.
#[derive(Default)]
pub(super) struct Effects {
    pub reads: FxHashSet<Name>,
    pub writes: FxHashSet<Name>,
    /// It calls a method of the scene's own, which may read or write any attribute.
    pub calls_method: bool,
    /// It may leave its block.
    pub jumps: bool,
}

impl Effects {
    /// `ignored` is an absolute span that is about to be replaced.
    pub fn of(state: &State, rows: impl IntoIterator<Item = u32>, ignored: Option<Span>) -> Effects {
        let mut effects = Effects::default();
        rows.into_iter().for_each(|row| effects.add(state, row, ignored));
        effects
    }

    pub fn add(&mut self, state: &State, row: u32, ignored: Option<Span>) {
        use StatementKind::*;
        let kind = state.kind(row);
        self.jumps |= matches!(kind, Return(_) | Raise(_) | Break | Continue);
        kind.bound_names(&mut |name| _ = self.writes.insert(name.into()));
        kind.targets(&mut |target| self.writes.extend(handle_of(target)));
        visit_reads(state, row, &mut |expr, name| {
            if Some(state.document().absolute(row, expr.span)) != ignored {
                self.reads.insert(name);
            }
        });
        kind.walk(&mut |expr| {
            let callee = expr.as_call().and_then(|call| handle_of(&call.function));
            self.calls_method |= callee.is_some_and(|callee| is_own_method(state, &callee));
        });
    }

    /// Whether the order of the two matters.
    pub fn conflicts(&self, other: &Effects, state: &State) -> bool {
        let uses_attributes =
            |it: &Effects| it.reads.iter().chain(&it.writes).any(|name| is_data_attribute(state, name));
        self.writes.iter().any(|name| other.reads.contains(name) || other.writes.contains(name))
            || self.reads.iter().any(|name| other.writes.contains(name))
            || other.calls_method && uses_attributes(self)
            || self.calls_method && other.writes.iter().any(|name| name.contains('.'))
            || self.jumps
            || other.jumps
    }
}

/// Visits each name and `self.x` that a row reads from outside itself.
pub(super) fn visit_reads<'a>(state: &'a State, row: u32, visit: &mut impl FnMut(&'a Expr, Name)) {
    let kind = state.kind(row);
    let (mut written, mut inner, mut pending) = (Vec::new(), Vec::new(), Vec::new());
    if !matches!(kind, StatementKind::AugmentedAssign { .. }) {
        kind.targets(&mut |target| written.push(target.span));
    }
    kind.children(&mut |expr| pending.push(expr));
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            ExprKind::Lambda(lambda) => inner.extend(lambda.parameters.iter().map(|it| (expr.span, &it.name.name))),
            ExprKind::Comprehension(comprehension) => comprehension.clauses.iter().for_each(|clause| {
                clause.target.walk(&mut |target| inner.extend(target.as_name().map(|name| (expr.span, name))));
            }),
            _ => {}
        }
        let Some(name) = handle_of(expr) else {
            expr.children(&mut |child| pending.push(child));
            continue;
        };
        let is_inner = inner.iter().any(|(span, bound)| span.contains(expr.span.start) && **bound == name);
        if !is_inner && !written.contains(&expr.span) {
            visit(expr, name);
        }
    }
}

/// A `self.x` that is no member of the class, so some statement must assign it first.
pub(super) fn is_data_attribute(state: &State, name: &str) -> bool {
    let class = state.scene.nodes[0].class.as_ref();
    name.strip_prefix("self.").is_some_and(|attribute| class.is_none_or(|class| class.member(attribute).is_none()))
}

pub(super) fn rows_of(state: &State, function: u32) -> Range<u32> {
    function + 1..state.document().statements()[function as usize].block_end
}

/// The parameters of a function, and the names that it assigns.
pub(super) fn locals_of(state: &State, function: u32) -> FxHashSet<Name> {
    let mut locals = FxHashSet::default();
    if let StatementKind::Function(header) = state.kind(function) {
        locals.extend(header.parameters.iter().map(|parameter| parameter.name.name.clone()));
    }
    rows_of(state, function).for_each(|row| state.kind(row).bound_names(&mut |name| _ = locals.insert(name.into())));
    locals
}

pub(super) fn is_own_method(state: &State, callee: &str) -> bool {
    let member =
        callee.strip_prefix("self.").zip(state.scene.nodes[0].class.as_ref()).and_then(|(name, it)| it.member(name));
    member.is_some_and(|(owner, member)| !owner.is_engine() && matches!(member.value, Value::Function(_)))
}
