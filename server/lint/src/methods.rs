//! The methods and attributes that the file's node classes define.

use std::ops::Range;
use std::sync::Arc;

use model::{Class, Function, FunctionKind, Hook, Member, Value};
use rustc_hash::FxHashSet;
use syntax::ast::{Expr, FunctionHeader, Parameter, ParameterKind, StatementKind};
use syntax::{Document, Edit, Span, Traits};

use crate::arguments::is_super;
use crate::context::Context;

/// Past these, searching the text first is quicker than walking every expression.
const ROWS_WORTH_WALKING: usize = 32;

/// A `def` in this file that a node class has, as its own or from a mixin that is not a node.
pub(crate) struct Method<'a> {
    pub class: &'a Arc<Class>,
    pub owner: &'a Arc<Class>,
    pub function: &'a Function,
    pub header: &'a FunctionHeader,
    pub row: u32,
}

/// Each method once.
pub(crate) fn collect<'a>(context: &Context<'a>) -> Vec<Method<'a>> {
    let mut methods = Vec::new();
    let mut seen = FxHashSet::default();
    for &class in &context.node_classes {
        let mixins = class.ancestors().iter().filter(|ancestor| !ancestor.is_node() && !ancestor.is_engine());
        for owner in std::iter::once(class).chain(mixins) {
            let own = owner.members.iter().filter_map(|member| Method::of(context, class, owner, member));
            let is_in_force = |method: &Method| class.member(method.name()).is_some_and(|(first, _)| first.is(owner));
            methods.extend(own.filter(|method| is_in_force(method) && seen.insert(method.row)));
        }
    }
    methods
}

impl<'a> Method<'a> {
    pub fn of(context: &Context<'a>, class: &'a Arc<Class>, owner: &'a Arc<Class>, member: &'a Member) -> Option<Self> {
        let Value::Function(function) = &member.value else { return None };
        let row = function.body.as_ref().filter(|body| body.source.file == context.file)?.source.statement;
        match context.kind(row) {
            StatementKind::Function(header) if header.name.name == member.name => {
                Some(Method { class, owner, function, header, row })
            }
            _ => None,
        }
    }

    pub fn name(&self) -> &'a str {
        &self.header.name.name
    }

    pub fn name_span(&self, context: &Context) -> Span {
        context.document.absolute(self.row, self.header.name.span)
    }

    pub fn is_inherited(&self) -> bool {
        !self.owner.is(self.class)
    }

    /// The hooks for which the engine calls it: by its name, by its decorator, or by that of a method it overrides.
    pub fn hooks(&self) -> impl Iterator<Item = Hook> {
        let overridden = self.class.mro().filter_map(|class| match &class.own_member(self.name())?.value {
            Value::Function(function) => function.hook,
            _ => None,
        });
        Hook::named(self.name()).into_iter().chain(overridden)
    }

    /// Whether its `def` is all there is to know about calling it.
    pub fn is_plain(&self) -> bool {
        let function = self.function;
        !function.is_wrapped && !function.is_abstract && !matches!(function.kind, FunctionKind::Accessor(_))
    }

    /// The number of positional values that it gets when the engine calls it for a hook.
    pub fn receives(&self, hook: Hook) -> usize {
        usize::from(!matches!(self.function.kind, FunctionKind::Static)) + usize::from(hook.argument().is_some())
    }

    pub fn fits(&self, hook: Hook) -> bool {
        self.function.accepts_positional(self.receives(hook))
    }

    pub fn is_constructor(&self) -> bool {
        self.name() == "__init__" && self.is_plain() && !self.is_inherited()
    }

    pub fn calls_super_init(&self) -> bool {
        self.function.body.as_ref().is_some_and(|body| body.calls_super_init)
    }

    pub fn extra_keywords(&self) -> Option<&'a Parameter> {
        self.header.parameters.last().filter(|parameter| parameter.kind == ParameterKind::ExtraKeywords)
    }

    pub fn body(&self, context: &Context) -> Range<u32> {
        self.row + 1..context.document.statements()[self.row as usize].block_end
    }

    /// Whether its body reads or binds any of the names, or may.
    pub fn mentions(&self, context: &Context, names: &[&str]) -> bool {
        let document = context.document;
        let is_in = |row| names.iter().any(|name| mentions(context, row, name));
        let mut rows = self.body(context);
        if rows.by_ref().take(ROWS_WORTH_WALKING).any(is_in) {
            return true;
        }
        let Some(next) = rows.clone().next() else { return false };
        let rest = document.slice(Span::new(document.block_span(next).start, document.block_span(self.row).end));
        names.iter().any(|name| rest.contains(name)) && rows.any(is_in)
    }

    /// The rows of its body that have a trait.
    pub fn rows_with(&self, context: &Context<'a>, wanted: Traits) -> impl Iterator<Item = u32> + use<'a> {
        let rows = context.document.statements();
        self.body(context).filter(move |row| rows[*row as usize].traits.intersects(wanted))
    }

    /// Whether the project may call it or pass it on, other than from an override of it.
    pub fn is_used(&self, context: &Context) -> bool {
        let class_row = context.document.statements()[self.row as usize].parent;
        context.document.children(class_row).any(|row| row != self.row && mentions(context, row, self.name()))
            || context.session.is_used_as_attribute(context.file, self.name())
            || context.session.is_subclassed(self.owner) && is_called_from_subclass(context, self.name())
    }

    /// Makes it the override for a hook, with its own `super()` calls. `None` if the class needs that name already.
    pub fn rename_to(&self, context: &Context, hook: Hook) -> Option<Vec<Edit>> {
        let name = hook.method();
        let is_decorator =
            |(row, callee): (u32, &Expr)| row > self.row && callee.as_name().is_some_and(|used| used == name);
        if self.class.own_member(name).or(self.owner.own_member(name)).is_some()
            || decorators(context, self.owner).any(is_decorator)
        {
            return None;
        }
        let mut spans = vec![self.name_span(context)];
        for row in self.body(context) {
            context.kind(row).walk(&mut |expr| {
                let inherited =
                    expr.as_attribute().filter(|used| used.name.name == self.name() && is_super(&used.value));
                spans.extend(inherited.map(|used| context.document.absolute(row, used.name.span)));
            });
        }
        Some(spans.into_iter().map(|span| Edit { span, text: name.into() }).collect())
    }
}

/// Whether `super().name` stands anywhere but in an override of the same method.
fn is_called_from_subclass(context: &Context, name: &str) -> bool {
    let (files, call) = (context.session.files(), format!("super().{name}"));
    files.python_files(&files.project(context.file)).iter().any(|&file| {
        let Ok(text) = files.text(file) else { return false };
        let mut calls = text.match_indices(&call).peekable();
        let Some(document) = calls.peek().and_then(|_| files.document(file).ok()) else { return false };
        calls.filter_map(|(at, _)| enclosing_function(&document, document.statement_at(at as u32)?)).any(|row| {
            let caller = &*document.statements()[row as usize].kind;
            matches!(caller, StatementKind::Function(header) if header.name.name != name)
        })
    })
}

/// The decorator rows directly in a class body, each with what it names or calls.
pub(crate) fn decorators<'a>(context: &Context<'a>, class: &Class) -> impl Iterator<Item = (u32, &'a Expr)> + use<'a> {
    let document = context.document;
    let rows = class.source.into_iter().flat_map(move |source| document.children(Some(source.statement)));
    rows.filter_map(move |row| match &*document.statements()[row as usize].kind {
        StatementKind::Decorator(expr) => Some((row, expr.as_call().map_or(expr, |call| &call.function))),
        _ => None,
    })
}

/// The row that binds a member of a class in this file, and the absolute span of the name there.
pub(crate) fn binding(context: &Context, member: &Member) -> Option<(u32, Span)> {
    let source = member.source.filter(|source| source.file == context.file)?;
    let mut span = match context.kind(source.statement) {
        StatementKind::Function(header) => header.name.span,
        StatementKind::Class(header) => header.name.span,
        _ => source.span,
    };
    context.kind(source.statement).targets(&mut |target| {
        if target.as_name() == Some(&member.name) {
            span = target.span;
        }
    });
    Some((source.statement, context.document.absolute(source.statement, span)))
}

/// The innermost `def` whose block holds a row.
pub(crate) fn enclosing_function(document: &Document, row: u32) -> Option<u32> {
    let rows = document.statements();
    let mut headers = std::iter::successors(rows[row as usize].parent, |row| rows[*row as usize].parent);
    headers.find(|row| rows[*row as usize].traits.contains(Traits::DEFINES_FUNCTION))
}

/// Whether a row reads or binds a name, or may.
pub(crate) fn mentions(context: &Context, row: u32, name: &str) -> bool {
    let mut found = false;
    context.kind(row).bound_names(&mut |bound| found |= bound == name);
    context.kind(row).walk(&mut |expr| found |= expr.as_name().is_some_and(|read| read == name));
    found
}

/// Whether the code around a row is ready for it to raise `TypeError`, as a test of the engine would be.
pub(crate) fn expects_type_error(context: &Context, row: u32) -> bool {
    let rows = context.document.statements();
    let next = |row: &u32| Some(rows[*row as usize].block_end).filter(|next| (*next as usize) < rows.len());
    let catches = |row: u32| ["TypeError", "Exception"].iter().any(|name| mentions(context, row, name));
    let enclosing = std::iter::successors(rows[row as usize].parent, |row| rows[*row as usize].parent);
    enclosing.take_while(|row| !rows[*row as usize].traits.contains(Traits::DEFINES_FUNCTION)).any(|row| match context
        .kind(row)
    {
        StatementKind::With(_) => catches(row),
        StatementKind::Try => std::iter::successors(next(&row), next)
            .take_while(|clause| matches!(context.kind(*clause), StatementKind::Except { .. }))
            .any(catches),
        _ => false,
    })
}
