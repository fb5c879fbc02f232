//! Finding the syntax around a faulty value. Each search walks one row, so it is for findings that are shown.

use model::{Source, Value};
use syntax::ast::{Argument, ArgumentKind, Call, Expr, ExprKind, Name, UnaryOperator};
use syntax::{Edit, Span};

use crate::context::Context;
use crate::diagnostic::{Fix, Safety};
use edit::{insert, lists};

/// One argument of a call.
pub(crate) struct Passed<'a> {
    pub row: u32,
    pub call: &'a Call,
    pub index: usize,
}

impl<'a> Passed<'a> {
    /// The argument whose value is at `source`.
    pub fn at(context: &Context<'a>, source: Source) -> Option<Passed<'a>> {
        search(context, source, |expr| {
            let call = expr.as_call()?;
            let index = call.arguments.iter().position(|argument| argument.value.span == source.span)?;
            Some(Passed { row: source.statement, call, index })
        })
    }

    pub fn argument(&self) -> &'a Argument {
        &self.call.arguments[self.index]
    }

    /// The absolute span of its keyword, if it has this one.
    pub fn keyword_span(&self, context: &Context, keyword: &str) -> Option<Span> {
        let start = self.argument().span.start;
        let span = context.document.absolute(self.row, Span::new(start, start + keyword.len() as u32));
        // Python normalises identifiers, so the text may be of another length.
        let written = context.document.slice(context.document.absolute(self.row, self.argument().span));
        (keyword_of(self.argument())? == keyword && written.starts_with(keyword)).then_some(span)
    }

    /// The text of its value, if that fits on one line and can stand alone.
    pub fn value_text(&self, context: &Context) -> Option<String> {
        let value = &self.argument().value;
        let text = context.document.slice(context.document.absolute(self.row, value.span));
        let needs_parentheses = matches!(value.kind, ExprKind::Walrus(_) | ExprKind::Other(_));
        (!needs_parentheses && !text.contains(['\n', '\r'])).then(|| text.into_owned())
    }

    pub fn remove(&self, context: &Context) -> Option<Edit> {
        let spans = self.call.arguments.iter().map(|argument| context.document.absolute(self.row, argument.span));
        lists::remove(context.document, &spans.collect::<Vec<_>>(), self.index)
    }
}

/// A fix to a value is unsafe when it is an argument of the user's function, which may have other uses for it.
pub(crate) fn graded(context: &Context, source: Source, mut fix: Fix) -> Fix {
    let is_function = |callee: &Expr| match context.resolve(callee) {
        Some(Value::Function(function)) => function.body.is_some(),
        Some(_) => false,
        None => callee.last_name().is_some_and(|name| name != "__init__" && !name.starts_with(char::is_uppercase)),
    };
    if Passed::at(context, source).is_some_and(|passed| is_function(&passed.call.function)) {
        fix.safety = Safety::Unsafe;
    }
    fix
}

pub(crate) fn expression_at<'a>(context: &Context<'a>, source: Source) -> Option<&'a Expr> {
    search(context, source, |expr| (expr.span == source.span).then_some(expr))
}

/// The key of the dict item whose value is at `source`.
pub(crate) fn key_of<'a>(context: &Context<'a>, source: Source) -> Option<&'a Expr> {
    search(context, source, |expr| match &expr.kind {
        ExprKind::Dict(items) => items.iter().find(|item| item.value.span == source.span)?.key.as_ref(),
        _ => None,
    })
}

pub(crate) fn keyword_of(argument: &Argument) -> Option<&Name> {
    if let ArgumentKind::Keyword(keyword) = &argument.kind { Some(keyword) } else { None }
}

pub(crate) fn passes_keyword(call: &Call, keyword: &str) -> bool {
    call.arguments.iter().filter_map(keyword_of).any(|passed| passed == keyword)
}

/// The `X` of `X.__init__(...)`.
pub(crate) fn initialised(call: &Call) -> Option<&Expr> {
    call.function.as_attribute().filter(|callee| callee.name.name == "__init__").map(|callee| &callee.value)
}

pub(crate) fn is_super(expr: &Expr) -> bool {
    expr.as_call().and_then(|call| call.function.as_name()).is_some_and(|name| name == "super")
}

pub(crate) fn is_super_init(call: &Call) -> bool {
    initialised(call).is_some_and(is_super)
}

pub(crate) fn is_number_literal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Unary(UnaryOperator::Minus | UnaryOperator::Plus, operand) => is_number_literal(operand),
        kind => matches!(kind, ExprKind::Int(_) | ExprKind::Float(_)),
    }
}

/// The absolute span between the quotes of a string that is written with no prefix, escape or join.
pub(crate) fn string_contents(context: &Context, row: u32, expr: &Expr) -> Option<Span> {
    let (value, span) = (expr.as_str()?, context.document.absolute(row, expr.span));
    let text = context.document.slice(span);
    (text.get(1..text.len() - 1)? == value).then(|| Span::new(span.start + 1, span.end - 1))
}

/// Adds a last argument to a call, which spans `whole` in the row.
pub(crate) fn append_argument(context: &Context, row: u32, whole: Span, call: &Call, text: &str) -> Edit {
    match call.arguments.last() {
        Some(last) => lists::insert_after(context.document, context.document.absolute(row, last.span), text),
        None => insert(context.document.absolute(row, whole).end - 1, text),
    }
}

/// Each call in a row, with its span.
pub(crate) fn calls<'a>(context: &Context<'a>, row: u32) -> Vec<(Span, &'a Call)> {
    let mut calls = Vec::new();
    context.kind(row).walk(&mut |expr| calls.extend(expr.as_call().map(|call| (expr.span, call))));
    calls
}

fn search<'a, T>(context: &Context<'a>, source: Source, find: impl Fn(&'a Expr) -> Option<T>) -> Option<T> {
    if source.file != context.file {
        return None;
    }
    let mut found = None;
    context.kind(source.statement).walk(&mut |expr| {
        if found.is_none() && expr.span.contains(source.span.start) {
            found = find(expr);
        }
    });
    found
}
