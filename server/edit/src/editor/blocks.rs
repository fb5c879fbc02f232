//! Statements with their blocks, as pieces of text to delete or move.

use std::ops::Range;

use rustc_hash::FxHashSet;
use syntax::ast::{Expr, StatementKind};
use syntax::{Document, Edit, Span};

use super::{Result, refusal};
use crate::{above_comments, delete, ends_line, indentation, line_at, next_line, replace};

/// The rows of the whole statement that a row is a clause of: its blocks, and every `elif`, `else` and `except`.
pub(super) fn unit(document: &Document, row: u32) -> Range<u32> {
    use StatementKind::*;
    let rows = document.statements();
    let parent = rows[row as usize].parent;
    let carries_on = |row: u32| {
        let is_clause = |it: &syntax::Statement| matches!(*it.kind, Elif(_) | Else | Except { .. } | Finally);
        rows.get(row as usize).is_some_and(|it| it.parent == parent && is_clause(it))
    };
    let (mut start, mut end) = (row, rows[row as usize].block_end);
    while carries_on(start) {
        start = (0..start).rfind(|earlier| rows[*earlier as usize].parent == parent).unwrap_or(0);
    }
    while carries_on(end) {
        end = rows[end as usize].block_end;
    }
    start..end
}

/// The row itself or the header around it that is directly in `block`.
pub(super) fn within(document: &Document, row: u32, block: u32) -> Option<u32> {
    let parent = |row: u32| document.statements()[row as usize].parent;
    std::iter::successors(Some(row), |row| parent(*row)).find(|row| parent(*row) == Some(block))
}

/// The whole lines of some rows, if no other row shares them.
pub(super) fn lines(document: &Document, rows: &Range<u32>, with_comments: bool) -> Option<Span> {
    let statements = document.statements();
    let (start, end) = (statements[rows.start as usize].span.start, statements[rows.end as usize - 1].span.end);
    let start = start - indentation(document, start).filter(|_| ends_line(document, end))?.len() as u32;
    Some(Span::new(if with_comments { above_comments(document, rows.start)? } else { start }, next_line(document, end)))
}

pub(super) fn indent_of(document: &Document, row: u32) -> Option<String> {
    indentation(document, document.statements()[row as usize].span.start)
}

/// Deletes statements, given in order. A block that would be empty gets `pass`, and blank lines do not pile up.
pub(super) fn erase(
    document: &Document,
    units: &[Range<u32>],
    with_comments: bool,
    refilled: Option<u32>,
) -> Vec<Edit> {
    let rows = document.statements();
    let erased: FxHashSet<u32> = units.iter().flat_map(Range::clone).collect();
    let (mut seen, mut edits, mut runs) = (FxHashSet::default(), Vec::new(), Vec::<(Span, bool)>::new());
    for unit in units {
        let block = rows[unit.start as usize].parent;
        let is_emptied =
            block != refilled && seen.insert(block) && document.children(block).all(|it| erased.contains(&it));
        let code = Span::new(rows[unit.start as usize].span.start, rows[unit.end as usize - 1].span.end);
        let ends_block = block.is_some_and(|block| rows[block as usize].block_end == unit.end);
        match (lines(document, unit, with_comments), runs.last_mut()) {
            (Some(span), _) if is_emptied => {
                let indent = indent_of(document, unit.start).unwrap_or_default();
                edits.push(replace(span, format!("{indent}pass{}", document.line_ending())));
            }
            (Some(span), Some(run)) if document.slice(Span::new(run.0.end, span.start)).trim().is_empty() => {
                *run = (Span::new(run.0.start, span.end), ends_block);
            }
            (Some(span), _) => runs.push((span, ends_block)),
            (None, _) => edits.push(replace(code, "pass")),
        }
    }
    let is_blank = |offset: u32| document.slice(line_at(document, offset)).trim().is_empty();
    for (mut span, ends_block) in runs {
        while (ends_block || is_blank(span.end)) && refilled.is_none() && span.start > 0 && is_blank(span.start - 1) {
            span.start = line_at(document, span.start - 1).start;
        }
        edits.push(delete(span));
    }
    edits
}

/// Whole lines, or the later lines of an expression, at another indentation.
pub(super) fn reindent(text: &str, from: &str, to: &str) -> Result<String> {
    if from == to {
        return Ok(text.to_owned());
    }
    let lines = || text.split_inclusive(['\n', '\r']);
    if lines().any(|line| (line.matches("\"\"\"").count() + line.matches("'''").count()) % 2 == 1) {
        return Err(refusal!("A string of several lines would have to be indented again, which would change it."));
    }
    let moved = |line: &str| match line.strip_prefix(from).filter(|rest| !rest.trim().is_empty()) {
        Some(rest) => format!("{to}{rest}"),
        None => line.to_owned(),
    };
    Ok(lines().map(moved).collect())
}

/// The absolute spans of the items of a list, with any parentheses that only group them.
pub(super) fn item_spans(document: &Document, row: u32, list: Span, items: &[Expr]) -> Vec<Span> {
    let text = document.slice(document.absolute(row, list));
    let grouped = |item: &Expr| {
        let (mut start, mut end) = ((item.span.start - list.start) as usize, (item.span.end - list.start) as usize);
        while let Some(before) = text[..start].trim_end().strip_suffix('(').filter(|before| !before.is_empty())
            && let Some(after) = text[end..].trim_start().strip_prefix(')')
        {
            (start, end) = (before.len(), text.len() - after.len());
        }
        document.absolute(row, Span::new(start as u32, end as u32).shifted(list.start))
    };
    items.iter().map(grouped).collect()
}
