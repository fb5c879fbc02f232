//! Edits to the arguments of one call.

use syntax::ast::{Argument, ArgumentKind, Call, Expr};
use syntax::{Document, Edit, Span};

use crate::{insert, lists, replace};

#[derive(Clone, Copy)]
pub struct CallSite<'a> {
    pub document: &'a Document,
    pub row: u32,
    /// The whole call, relative to the row.
    pub span: Span,
    pub call: &'a Call,
}

impl<'a> CallSite<'a> {
    /// The call that has this span in the row, or whose callee has.
    pub fn at(document: &'a Document, row: u32, span: Span) -> Option<CallSite<'a>> {
        let whole = CallSite::find(document, row, |site| site.span == span);
        whole.or_else(|| CallSite::find(document, row, |site| site.call.function.span == span))
    }

    /// The call that is passed the value with this span in the row, and the index of that argument.
    pub fn passing(document: &'a Document, row: u32, value: Span) -> Option<(CallSite<'a>, usize)> {
        let index = |site: &CallSite| site.call.arguments.iter().position(|argument| argument.value.span == value);
        let site = CallSite::find(document, row, |site| index(site).is_some())?;
        Some((site, index(&site)?))
    }

    /// The outermost call in a row that passes the test.
    pub fn find(document: &'a Document, row: u32, test: impl Fn(&CallSite<'a>) -> bool) -> Option<CallSite<'a>> {
        let mut found = None;
        document.statements().get(row as usize)?.kind.walk(&mut |expr: &'a Expr| {
            if found.is_none() {
                found = expr.as_call().map(|call| CallSite { document, row, span: expr.span, call }).filter(&test);
            }
        });
        found
    }

    /// The index of the argument with this keyword.
    pub fn keyword(&self, keyword: &str) -> Option<usize> {
        let has_it = |argument: &Argument| matches!(&argument.kind, ArgumentKind::Keyword(name) if name == keyword);
        self.call.arguments.iter().position(has_it)
    }

    /// Replaces the value of a keyword with the Python text `value`, or adds the keyword.
    pub fn set_keyword(&self, keyword: &str, value: &str) -> Edit {
        match self.keyword(keyword) {
            Some(index) => replace(self.document.absolute(self.row, self.call.arguments[index].value.span), value),
            None => self.add_keyword(keyword, value),
        }
    }

    /// Adds a keyword after the other arguments, but before a closing `**keywords`.
    pub fn add_keyword(&self, keyword: &str, value: &str) -> Edit {
        let arguments = &self.call.arguments;
        let unpacked = arguments.iter().rev().take_while(|argument| argument.kind == ArgumentKind::DoubleStar).count();
        self.insert(arguments.len() - unpacked, &format!("{keyword}={value}"))
    }

    /// Adds an argument so that it has this index.
    pub fn insert(&self, index: usize, text: &str) -> Edit {
        match (self.call.arguments.get(index), self.call.arguments.last()) {
            (Some(next), _) => lists::insert_before(self.document, self.absolute(next), text),
            (None, Some(last)) => lists::insert_after(self.document, self.absolute(last), text),
            (None, None) => insert(self.document.absolute(self.row, self.span).end - 1, text),
        }
    }

    /// Removes the arguments with these indices. Every comment stays.
    pub fn remove(&self, indices: &[usize]) -> Vec<Edit> {
        let spans: Vec<Span> = self.call.arguments.iter().map(|argument| self.absolute(argument)).collect();
        lists::remove_all(self.document, &spans, |index| indices.contains(&index))
    }

    fn absolute(&self, argument: &Argument) -> Span {
        self.document.absolute(self.row, argument.span)
    }
}
