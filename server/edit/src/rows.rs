//! Edits to lines and whole statements.

use syntax::{Document, Edit, Span};

pub fn insert(offset: u32, text: impl Into<String>) -> Edit {
    Edit { span: Span::new(offset, offset), text: text.into() }
}

pub fn delete(span: Span) -> Edit {
    Edit { span, text: String::new() }
}

pub fn replace(span: Span, text: impl Into<String>) -> Edit {
    Edit { span, text: text.into() }
}

/// The physical line that holds the offset, without its line end.
pub fn line_at(document: &Document, offset: u32) -> Span {
    document.line_span(document.rope().byte_to_line(offset as usize) as u32)
}

/// Where the line after the one that holds the offset starts, or else the end of the text.
pub fn next_line(document: &Document, offset: u32) -> u32 {
    let rope = document.rope();
    rope.line_to_byte(rope.byte_to_line(offset as usize) + 1) as u32
}

/// The blanks before the offset, if nothing else comes before it on its line.
pub fn indentation(document: &Document, offset: u32) -> Option<String> {
    let before = document.slice(Span::new(line_at(document, offset).start, offset));
    before.trim().is_empty().then(|| before.into_owned())
}

/// Whether only a comment, at most, comes after the offset on its line.
pub fn ends_line(document: &Document, offset: u32) -> bool {
    let after = document.slice(Span::new(offset, line_at(document, offset).end));
    after.trim_start().chars().next().is_none_or(|next| next == '#')
}

/// A row's lines with the last line end, if it shares them with no other row.
pub fn own_lines(document: &Document, row: u32) -> Option<Span> {
    let span = document.statements()[row as usize].span;
    let indent = indentation(document, span.start).filter(|_| ends_line(document, span.end))?;
    Some(Span::new(span.start - indent.len() as u32, next_line(document, span.end)))
}

/// Where a row that starts its line begins, counting the comment lines that touch it from above.
/// A shebang and an encoding declaration are not among them.
pub fn above_comments(document: &Document, row: u32) -> Option<u32> {
    let rows = document.statements();
    let start = rows[row as usize].span.start;
    let mut start = start - indentation(document, start)?.len() as u32;
    let earliest = row.checked_sub(1).map_or(0, |previous| rows[previous as usize].span.end);
    while let Some(line) = start.checked_sub(1).map(|end| line_at(document, end)).filter(|line| line.start >= earliest)
    {
        let text = document.slice(line);
        let declares_encoding = line.start <= next_line(document, 0) && text.contains("coding");
        if text.starts_with("#!") || declares_encoding || !text.trim_start().starts_with('#') {
            break;
        }
        start = line.start;
    }
    Some(start)
}

/// Removes a row's lines, trailing comment included, or leaves `pass` where its block would be empty.
pub fn remove_row(document: &Document, row: u32) -> Edit {
    let statement = &document.statements()[row as usize];
    let is_alone = statement.parent.is_some() && document.children(statement.parent).nth(1).is_none();
    match own_lines(document, row).filter(|_| !is_alone) {
        Some(lines) => delete(lines),
        None => Edit { span: statement.span, text: "pass".into() },
    }
}
