//! Which statements concern which nodes, and what the code calls each node.
//!
//! This is a reading of the syntax, guided by where the evaluator saw each node built and attached. It only proposes:
//! every patch is checked by evaluating it.

use std::ops::Range;

use model::{Site, Source};
use rustc_hash::FxHashMap;
use syntax::Span;
use syntax::ast::{Expr, ExprKind, Name, StatementKind};

use super::ownership::{Ownership, Shared, is_repeated};
use super::{Result, State, refusal};
use crate::{CallSite, names};

pub(super) struct Reading<'a> {
    pub state: &'a State,
    pub ownership: Ownership<'a>,
    pub places: Vec<Place>,
    /// In order, each row that mentions a node.
    pub uses: Vec<Use>,
    pub bindings: Vec<Binding>,
    /// For each node, the first one after its subtree.
    ends: Vec<usize>,
    /// The topmost nodes that each call builds or attaches, its own first.
    sites: FxHashMap<(u32, Span), Vec<usize>>,
}

/// The calls, in code that is the scene's alone, that lead to a node.
#[derive(Default, Clone)]
pub(super) struct Place {
    pub built: Option<Source>,
    pub attached: Option<Source>,
    /// The factories that `built` calls for it.
    pub factories: Vec<u32>,
}

pub(super) struct Use {
    pub row: u32,
    pub function: u32,
    /// The node that the row builds, attaches, names or changes.
    pub subject: Option<usize>,
    pub mentions: Vec<Mention>,
}

#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub node: usize,
    /// Relative to the row.
    pub span: Span,
    /// A variable or attribute, rather than a call.
    pub is_handle: bool,
}

/// A local or an attribute of `self` that holds a node.
pub(super) struct Binding {
    pub node: usize,
    pub handle: Name,
    pub function: u32,
    /// From the assignment to the next one, or to the end of the function.
    pub rows: Range<u32>,
}

impl Binding {
    pub fn attribute(&self) -> Option<&str> {
        self.handle.strip_prefix("self.")
    }
}

/// What is known part of the way through a function.
#[derive(Default)]
struct Scope {
    nodes: FxHashMap<Name, usize>,
    /// The latest binding of each handle in this function.
    open: FxHashMap<Name, usize>,
}

impl<'a> Reading<'a> {
    pub fn of(state: &'a State) -> Reading<'a> {
        let nodes = &state.scene.nodes;
        let mut ends: Vec<usize> = (1..=nodes.len()).collect();
        for (index, node) in nodes.iter().enumerate().rev() {
            ends[index] = node.children.last().map_or(index + 1, |last| ends[*last]);
        }
        let (places, uses, bindings, sites) = Default::default();
        let mut reading = Reading { state, ownership: Ownership::new(state), places, uses, bindings, ends, sites };
        (0..nodes.len()).for_each(|node| reading.place(node));
        reading.read_functions(&FxHashMap::default());
        // An attribute that one method binds is known in those above it too.
        let attributes = reading.bindings.iter().filter(|binding| binding.attribute().is_some());
        let attributes: FxHashMap<Name, usize> = attributes.map(|it| (it.handle.clone(), it.node)).collect();
        if !attributes.is_empty() {
            reading.read_functions(&attributes);
        }
        reading
    }

    pub fn subtree(&self, node: usize) -> Range<usize> {
        node..self.ends[node]
    }

    /// The calls that build and attach a node, if they do so for no other.
    pub fn own_calls(&self, node: usize) -> Result<(Source, Source)> {
        let (state, place) = (self.state, &self.places[node]);
        let what = || format!("{} is built", state.label(node));
        if node == 0 {
            return Err(refusal!("{} is the root of the scene.", state.label(node)));
        }
        let sites = [Some(&state.scene.nodes[node].built), state.scene.nodes[node].attached.as_ref()];
        let is_alone =
            |source: &Source| self.sites.get(&(source.statement, source.span)).is_some_and(|it| it == &[node]);
        for source in [place.built, place.attached].into_iter().flatten() {
            if is_repeated(state.document(), source) {
                return Err(self.ownership.explain(Shared::Loop, &what()));
            }
        }
        let is_listed = |source: &Source| self.list_of(node).is_some() && place.attached == Some(*source);
        if let Some(calls) = place.built.filter(is_alone).zip(place.attached.filter(|it| is_alone(it) || is_listed(it)))
        {
            return Ok(calls);
        }
        sites.into_iter().flatten().try_for_each(|site| self.ownership.require(site.source, what))?;
        Err(refusal!("{} by a statement that serves other nodes too.", what()))
    }

    /// The `children=[…]` that holds a node: the call, the argument's index, the items, and which of them it is.
    pub fn list_of(&self, node: usize) -> Option<(CallSite<'a>, usize, &'a [Expr], usize)> {
        let call = self.call(self.places[node].attached?)?;
        let mentions = &self.use_at(call.row)?.mentions;
        let is_it = |item: &Expr| mentions.iter().any(|mention| mention.node == node && mention.span == item.span);
        call.call.arguments.iter().enumerate().find_map(|(argument, passed)| match &passed.value.kind {
            ExprKind::List(items) | ExprKind::Tuple(items) => {
                Some((call, argument, &**items, items.iter().position(is_it)?))
            }
            _ => None,
        })
    }

    pub fn call(&self, source: Source) -> Option<CallSite<'a>> {
        CallSite::at(self.state.document(), source.statement, source.span)
    }

    pub fn use_at(&self, row: u32) -> Option<&Use> {
        self.uses.binary_search_by_key(&row, |found| found.row).ok().map(|at| &self.uses[at])
    }

    /// The rows of a function whose subject is among the nodes.
    pub fn rows_about(&self, nodes: Range<usize>, function: u32) -> impl DoubleEndedIterator<Item = u32> {
        let is_about =
            move |found: &&Use| found.function == function && found.subject.is_some_and(|it| nodes.contains(&it));
        self.uses.iter().filter(is_about).map(|found| found.row)
    }

    /// The `def` around a row, or the row itself if there is none.
    pub fn function_of(&self, row: u32) -> u32 {
        names::scope_of(self.state.document(), row).unwrap_or(row)
    }

    /// Whether `self` is the root there.
    pub fn has_root(&self, function: u32) -> bool {
        let state = self.state;
        let takes_self = matches!(state.kind(function), StatementKind::Function(header)
            if header.parameters.first().is_some_and(|first| first.name.name == "self"));
        match names::scope_of(state.document(), function) {
            Some(class) if class == state.class_row() => takes_self,
            Some(outer) => {
                !takes_self && matches!(state.kind(outer), StatementKind::Function(_)) && self.has_root(outer)
            }
            None => false,
        }
    }

    fn place(&mut self, index: usize) {
        let (state, mut place) = (self.state, Place::default());
        let node = &state.scene.nodes[index];
        let chain = |site: &Site| -> Vec<Source> {
            let chain = std::iter::once(site.source).chain(site.callers.iter().copied());
            chain.skip_while(|source| !self.ownership.owns_function(*source)).collect()
        };
        let built = chain(&node.built);
        place.attached = node.attached.as_ref().and_then(|site| chain(site).first().copied());
        place.built = built.first().copied();
        let mut calls = vec![place.built, place.attached];
        if let Some(attached) = place.attached {
            let home = self.function_of(attached.statement);
            let is_home = |source: &Source| source.file == state.file && self.function_of(source.statement) == home;
            let is_dropped = |source: Source| {
                matches!(state.kind(source.statement), StatementKind::Expression(expr)
                    if expr.as_call().is_some_and(|call| call.function.span == source.span))
            };
            if let Some(level) = built.iter().position(is_home).filter(|at| *at > 0 && !is_dropped(built[*at])) {
                let inner = built[..level].iter().filter(|source| source.file == state.file);
                place.factories = inner.map(|source| self.function_of(source.statement)).collect();
                place.built = Some(built[level]);
                calls.push(place.built);
            }
        }
        for source in calls.into_iter().flatten() {
            let Some(call) = self.call(source) else { continue };
            let tops = self.sites.entry((call.row, call.span)).or_default();
            if tops.last().is_none_or(|top| index >= self.ends[*top]) {
                tops.push(index);
            }
        }
        // From here on a place is always a whole call.
        let whole = |source: Source| Some(Source { span: self.call(source)?.span, ..source });
        (place.built, place.attached) = (place.built.and_then(whole), place.attached.and_then(whole));
        self.places.push(place);
    }

    fn read_functions(&mut self, attributes: &FxHashMap<Name, usize>) {
        let (state, document) = (self.state, self.state.document());
        (self.uses, self.bindings) = Default::default();
        let rows = document.children(None).chain(document.children(Some(state.class_row())));
        let mut functions: Vec<u32> =
            rows.filter(|row| matches!(state.kind(*row), StatementKind::Function(_))).collect();
        functions.sort_unstable();
        for function in functions {
            let (mut scope, end) = (Scope::default(), document.statements()[function as usize].block_end);
            let outer = self.has_root(function).then_some(attributes);
            (function + 1..end).for_each(|row| self.read_row(row, end, &mut scope, outer));
        }
    }

    /// `attributes` is present where `self` is the root.
    fn read_row(&mut self, row: u32, end: u32, scope: &mut Scope, attributes: Option<&FxHashMap<Name, usize>>) {
        let kind = self.state.kind(row);
        let held = |expr: &Expr| {
            let handle = handle_of(expr)?;
            let outer = || if handle == "self" { attributes.map(|_| 0) } else { attributes?.get(&handle).copied() };
            scope.nodes.get(&handle).copied().or_else(outer)
        };
        let node_of = |expr: &Expr| held(expr).or_else(|| self.sites.get(&(row, expr.span))?.first().copied());
        let mut bound = Vec::new();
        if !matches!(kind, StatementKind::AugmentedAssign { .. } | StatementKind::Delete(_)) {
            kind.targets(&mut |target| bound.extend(handle_of(target).map(|handle| (target.span, handle))));
        }
        let (mut mentions, mut pending) = (Vec::new(), Vec::new());
        kind.children(&mut |expr| pending.push(expr));
        while let Some(expr) = pending.pop() {
            if bound.iter().any(|(span, _)| *span == expr.span) {
                continue;
            }
            if let Some(node) = held(expr) {
                mentions.push(Mention { node, span: expr.span, is_handle: true });
                continue;
            }
            let tops = self.sites.get(&(row, expr.span)).into_iter().flatten();
            mentions.extend(tops.map(|&node| Mention { node, span: expr.span, is_handle: false }));
            expr.children(&mut |child| pending.push(child));
        }
        let acted_on = |expr: &Expr| std::iter::successors(Some(expr), |expr| receiver_of(expr)).find_map(node_of);
        let (value, subject) = match kind {
            StatementKind::Assign { targets, value, .. } if targets.iter().all(|it| handle_of(it).is_some()) => {
                (node_of(value), node_of(value))
            }
            StatementKind::Assign { targets, .. } => (None, receiver_of(&targets[0]).and_then(acted_on)),
            StatementKind::AugmentedAssign { target: expr, .. } | StatementKind::Expression(expr) => {
                (None, acted_on(expr))
            }
            _ => (None, None),
        };
        let function = self.function_of(row);
        for (_, handle) in bound.into_iter().filter(|(_, handle)| attributes.is_some() || !handle.contains('.')) {
            scope.nodes.remove(&handle);
            scope.open.remove(&handle).into_iter().for_each(|earlier| self.bindings[earlier].rows.end = row);
            if let Some(node) = value {
                scope.nodes.insert(handle.clone(), node);
                scope.open.insert(handle.clone(), self.bindings.len());
                self.bindings.push(Binding { node, handle, function, rows: row..end });
            }
        }
        if !mentions.is_empty() {
            self.uses.push(Use { row, function, subject, mentions });
        }
    }
}

/// `x` or `self.x`, as text.
pub(super) fn handle_of(expr: &Expr) -> Option<Name> {
    match &expr.kind {
        ExprKind::Name(name) => Some(name.clone()),
        ExprKind::Attribute(attribute) if attribute.value.as_name().is_some_and(|base| base == "self") => {
            Some(["self.", &attribute.name.name].into_iter().collect())
        }
        _ => None,
    }
}

/// The `x` of `x.y`, `x[y]` and `x(y)`.
fn receiver_of(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Attribute(attribute) => Some(&attribute.value),
        ExprKind::Subscript(pair) => Some(&pair[0]),
        ExprKind::Call(call) => Some(&call.function),
        _ => None,
    }
}
