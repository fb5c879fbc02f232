//! Edits to comma-separated lists: arguments, parameters and imported names.

use std::ops::Range;

use syntax::{Document, Edit, Span};

use crate::{delete, ends_line, indentation, insert, line_at, next_line};

/// Adds an item before another, on a line of its own if the other starts a line.
pub fn insert_before(document: &Document, item: Span, text: &str) -> Edit {
    match indentation(document, item.start).filter(|_| !follows_backslash(document, item.start)) {
        Some(indent) => insert(item.start, format!("{text},{}{indent}", document.line_ending())),
        None => insert(item.start, format!("{text}, ")),
    }
}

/// Adds an item after another, on a line of its own if the other has one and a comma.
pub fn insert_after(document: &Document, item: Span, text: &str) -> Edit {
    match own_line(document, item) {
        Some((line, indent)) => insert(line.end, format!("{indent}{text},{}", document.line_ending())),
        None => insert(item.end, format!(", {text}")),
    }
}

/// Removes one of `items` with its comma. `None` if a comment would go too.
pub fn remove(document: &Document, items: &[Span], index: usize) -> Option<Edit> {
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

/// Removes some of `items`, which are all in one row, with their commas. Every comment stays.
pub fn remove_all(document: &Document, items: &[Span], is_removed: impl Fn(usize) -> bool) -> Vec<Edit> {
    let Some(row) = items.first().and_then(|item| document.statement_at(item.start)) else { return Vec::new() };
    let statement = document.statements()[row as usize].span;
    let start = line_at(document, statement.start).start;
    let text = document.slice(Span::new(start, next_line(document, statement.end)));
    let local = |span: Span| (span.start - start) as usize..(span.end - start) as usize;
    let mut eraser = Eraser::new(&text, document.comments(row).into_iter().map(local));
    let items: Vec<Range<usize>> = items.iter().copied().map(local).collect();
    for item in (0..items.len()).filter(|index| is_removed(*index)).map(|index| &items[index]) {
        eraser.erase_item(item.clone());
    }
    // A list that had no trailing comma gets none.
    if let Some(kept) = (0..items.len()).rfind(|index| !is_removed(*index))
        && let Some(last) = items[kept + 1..].last()
        && eraser.comma_after(last.end).is_none()
        && !eraser.has_comment(items[kept].end..last.end)
    {
        eraser.erased[items[kept].end..last.end].fill(true);
    }
    eraser.tidy_lines();
    let runs = eraser.erased.chunk_by(|left, right| left == right).scan(start, |offset, run| {
        let span = Span::new(*offset, *offset + run.len() as u32);
        *offset = span.end;
        Some((span, run[0]))
    });
    runs.filter(|(_, erased)| *erased).map(|(span, _)| delete(span)).collect()
}

/// Marks the bytes to delete from some whole lines.
struct Eraser<'a> {
    text: &'a [u8],
    in_comment: Vec<bool>,
    erased: Vec<bool>,
}

impl<'a> Eraser<'a> {
    fn new(text: &'a str, comments: impl Iterator<Item = Range<usize>>) -> Eraser<'a> {
        let mut in_comment = vec![false; text.len()];
        comments.for_each(|comment| in_comment[comment].fill(true));
        Eraser { text: text.as_bytes(), in_comment, erased: vec![false; text.len()] }
    }

    fn has_comment(&self, range: Range<usize>) -> bool {
        self.in_comment[range].contains(&true)
    }

    fn comma_after(&self, offset: usize) -> Option<usize> {
        let is_code = |at: &usize| !self.in_comment[*at] && !b" \t\r\n\\".contains(&self.text[*at]);
        (offset..self.text.len()).find(is_code).filter(|at| self.text[*at] == b',')
    }

    fn erase_item(&mut self, item: Range<usize>) {
        let keeps_lines = self.has_comment(item.clone());
        let mut in_indentation = false;
        for at in item.clone() {
            in_indentation = is_line_end(self.text[at]) || in_indentation && is_blank(self.text[at]);
            self.erased[at] = !(self.in_comment[at] || keeps_lines && in_indentation);
        }
        let comma = self.comma_after(item.end);
        let rest = comma.map_or(item.end, |comma| comma + 1);
        let blanks = self.text[rest..].iter().take_while(|byte| is_blank(**byte)).count();
        let line = (0..item.start).rev().take_while(|at| !is_line_end(self.text[*at]));
        let follows_code = line.into_iter().any(|at| !self.erased[at] && !is_blank(self.text[at]));
        if !(follows_code && self.text.get(rest + blanks) == Some(&b'#')) {
            self.erased[rest..rest + blanks].fill(true);
        }
        comma.into_iter().for_each(|comma| self.erased[comma] = true);
    }

    /// Erases the lines that are left empty, and the blanks that are left at the end of a line.
    fn tidy_lines(&mut self) {
        let (mut start, mut is_empty) = (0, true);
        for at in 0..self.text.len() {
            let byte = self.text[at];
            is_empty &= self.erased[at] || is_blank(byte) || is_line_end(byte);
            if self.erased[at] || !is_line_end(byte) || self.text[at..].starts_with(b"\r\n") {
                continue;
            }
            if self.erased[start..at].contains(&true) {
                let is_spare = |at: &usize| self.erased[*at] || is_blank(self.text[*at]) || is_line_end(self.text[*at]);
                let spare = (start..at).rev().take_while(is_spare).last().unwrap_or(at);
                for at in spare..=at {
                    self.erased[at] |= is_empty || !is_line_end(self.text[at]);
                }
            }
            (start, is_empty) = (at + 1, true);
        }
    }
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\r' | b'\n')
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
