//! Edits to comma-separated lists: arguments, parameters and imported names.

use syntax::{Document, Edit, Span};

use super::{delete, ends_line, indentation, insert, line_at, next_line};

/// Adds an item before another, on a line of its own if the other starts a line.
pub(crate) fn insert_before(document: &Document, item: Span, text: &str) -> Edit {
    match indentation(document, item.start).filter(|_| !follows_backslash(document, item.start)) {
        Some(indent) => insert(item.start, format!("{text},{}{indent}", document.line_ending())),
        None => insert(item.start, format!("{text}, ")),
    }
}

/// Adds an item after another, on a line of its own if the other has one and a comma.
pub(crate) fn insert_after(document: &Document, item: Span, text: &str) -> Edit {
    match own_line(document, item) {
        Some((line, indent)) => insert(line.end, format!("{indent}{text},{}", document.line_ending())),
        None => insert(item.end, format!(", {text}")),
    }
}

/// Removes one of `items` with its comma. `None` if a comment would go too.
pub(crate) fn remove(document: &Document, items: &[Span], index: usize) -> Option<Edit> {
    let item = items[index];
    let span = match (own_line(document, item), items.get(index + 1), index.checked_sub(1)) {
        (Some((line, _)), ..) => line,
        (None, Some(next), _) => Span::new(item.start, next.start),
        (None, None, Some(previous)) => Span::new(items[previous].end, item.end),
        (None, None, None) => Span::new(item.start, after_comma(document, item).unwrap_or(item.end)),
    };
    let comments = document.comments(document.statement_at(item.start)?);
    let is_last_before_comma = items.len() == 1 && span.end == item.end && starts_with_comma(document, item);
    (!is_last_before_comma && !comments.iter().any(|comment| span.contains(comment.start))).then(|| delete(span))
}

/// The lines, with the last line end, and the indentation of an item that shares them only with its comma.
fn own_line(document: &Document, item: Span) -> Option<(Span, String)> {
    let indent = indentation(document, item.start)?;
    let comma = after_comma(document, item).filter(|end| ends_line(document, *end))?;
    Some((Span::new(item.start - indent.len() as u32, next_line(document, comma)), indent))
}

fn after_comma(document: &Document, item: Span) -> Option<u32> {
    let end = line_at(document, item.end).end;
    Some(end - document.slice(Span::new(item.end, end)).trim_start().strip_prefix(',')?.len() as u32)
}

/// Whether a comma follows on a later line, which would be left with nothing before it.
fn starts_with_comma(document: &Document, item: Span) -> bool {
    let row = document.statement_at(item.start).map(|row| document.statements()[row as usize].span);
    let rest = document.slice(Span::new(item.end, row.map_or(item.end, |row| row.end)));
    let mut code = rest.lines().map(str::trim_start).filter(|line| !line.is_empty() && !line.starts_with('#'));
    code.next().is_some_and(|line| line.starts_with([',', '\\']))
}

fn follows_backslash(document: &Document, offset: u32) -> bool {
    let previous = line_at(document, offset).start.checked_sub(1).map(|end| line_at(document, end));
    previous.is_some_and(|line| document.slice(line).ends_with('\\'))
}
