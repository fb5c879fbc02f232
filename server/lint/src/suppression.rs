//! `# scenelens: ignore[code, …]` comments.

use syntax::{Document, Edit, Span, Traits};

use crate::diagnostic::Diagnostic;
use edit::{insert, line_at};

const PREFIX: &str = "scenelens:";

/// The edit that silences a diagnostic, if a comment fits on its statement.
pub fn suppression(document: &Document, diagnostic: &Diagnostic) -> Option<Edit> {
    let row = document.statement_at(diagnostic.span.start)?;
    let statements = document.statements();
    if let Some(edit) = extend_directive(document, &document.comments(row), diagnostic.code) {
        return Some(edit);
    }
    // The line may go on with other statements, and end inside a string or with a backslash.
    let line = line_at(document, statements[row as usize].span.end);
    let last = statements[row as usize..].iter().take_while(|statement| statement.span.start < line.end).last()?;
    if last.span.end > line.end || last.traits.contains(Traits::BROKEN) {
        return None;
    }
    let tail = document.slice(Span::new(last.span.end, line.end));
    if tail.trim_start_matches([' ', '\t', ';']).starts_with('\\') {
        return None;
    }
    let span = Span::new(last.span.end + tail.trim_end().len() as u32, line.end);
    Some(new_directive(span, diagnostic.code))
}

/// Adds the code to the first of these comments that lists codes.
pub(crate) fn extend_directive(document: &Document, comments: &[Span], code: &str) -> Option<Edit> {
    comments.iter().find_map(|&comment| {
        let text = document.slice(comment);
        let Directive::Codes { list, end } = directive(&text)? else { return None };
        let separator = if list.is_empty() || list.ends_with(',') { "" } else { ", " };
        Some(insert(comment.start + end as u32, format!("{separator}{code}")))
    })
}

/// `blanks` are those at the end of a line.
pub(crate) fn new_directive(blanks: Span, code: &str) -> Edit {
    Edit { span: blanks, text: format!("  # {PREFIX} ignore[{code}]") }
}

pub(crate) fn may_suppress_anything(document: &Document) -> bool {
    document.text().contains(PREFIX)
}

pub(crate) fn is_suppressed(document: &Document, row: u32, code: &str) -> bool {
    silences(document, &document.comments(row), code)
}

pub(crate) fn silences(document: &Document, comments: &[Span], code: &str) -> bool {
    comments.iter().any(|&comment| match directive(&document.slice(comment)) {
        Some(Directive::All) => true,
        Some(Directive::Codes { list, .. }) => list.split(',').any(|listed| listed.trim() == code),
        None => false,
    })
}

enum Directive<'a> {
    All,
    /// `end` is where the list ends in the comment.
    Codes {
        list: &'a str,
        end: usize,
    },
}

/// It may follow another tool's directive in the same comment.
fn directive(comment: &str) -> Option<Directive<'_>> {
    comment.match_indices('#').find_map(|(at, _)| {
        let rest = comment[at + 1..].trim_start().strip_prefix(PREFIX)?.trim_start().strip_prefix("ignore")?;
        match rest.trim_start().strip_prefix('[') {
            Some(inside) => {
                let list = inside.split_once(']').filter(|(list, _)| !list.contains('#'))?.0.trim_end();
                Some(Directive::Codes { list, end: comment.len() - inside.len() + list.len() })
            }
            None => rest.chars().next().is_none_or(char::is_whitespace).then_some(Directive::All),
        }
    })
}
