//! Adding a method to a class.

use syntax::ast::StatementKind;
use syntax::{Document, Edit};

use crate::{indentation, insert, line_at, next_line, replace};

/// Adds a last method to the class in this row. `body` gives its lines for an indentation. `None` for a class that is
/// written on one line.
pub fn append(document: &Document, class: u32, header: &str, body: &dyn Fn(&str) -> String) -> Option<Edit> {
    let (rows, newline) = (document.statements(), document.line_ending());
    let first = &rows[document.children(Some(class)).next()? as usize];
    let outer = indentation(document, rows[class as usize].span.start)?;
    let indent = indentation(document, first.span.start)?;
    let inner = format!("{indent}{}", indent.strip_prefix(&outer)?);
    let method = format!("{header}{newline}{}", body(&inner));
    let method = method.strip_suffix(newline).unwrap_or(&method);
    if rows[class as usize].block_end == class + 2 && matches!(*first.kind, StatementKind::Pass) {
        return Some(replace(first.span, method));
    }
    // Comments that end the last method stay in it.
    let mut end = line_at(document, document.block_span(class).end).end;
    while end < document.len() {
        let line = line_at(document, next_line(document, end));
        let text = document.slice(line);
        if !text.starts_with(&inner) || !text.trim_start().starts_with('#') {
            break;
        }
        end = line.end;
    }
    Some(insert(end, format!("{newline}{newline}{indent}{method}")))
}
