//! The spans that a selection grows through.

use super::repair::Repaired;
use super::{MAX_STATEMENT_BYTES, is_word};
use crate::{Document, Span};

/// Innermost first, each larger than the last, ending with the whole file.
pub fn enclosing_spans(document: &Document, offset: u32) -> Vec<Span> {
    let rows = document.statements();
    let row = document.statement_at(offset);
    let mut spans = row.and_then(|row| within_statement(document, rows[row as usize].span, offset)).unwrap_or_default();
    spans.extend(row.map(|row| rows[row as usize].span));
    let nearest = rows.partition_point(|statement| statement.span.start <= offset).checked_sub(1);
    for row in std::iter::successors(nearest, |row| rows[*row].parent.map(|parent| parent as usize)) {
        let whole = document.block_span(row as u32);
        if rows[row].block_end as usize > row + 1 {
            spans.push(Span::new(rows[row + 1].span.start, whole.end));
        }
        spans.push(whole);
    }
    spans.push(Span::new(0, document.len()));
    let mut inner = Span::new(offset, offset);
    spans.retain(|span| {
        let grows = span.start <= inner.start && inner.end <= span.end && *span != inner;
        if grows {
            inner = *span;
        }
        grows
    });
    spans
}

fn within_statement(document: &Document, statement: Span, offset: u32) -> Option<Vec<Span>> {
    let text = (statement.len() <= MAX_STATEMENT_BYTES).then(|| document.slice(statement))?;
    let (before, after) = text.split_at_checked((offset - statement.start) as usize)?;
    let ends_token = after.is_empty() || (before.ends_with(is_word) && !after.starts_with(is_word));
    let repaired = Repaired::new(text.to_string())?;
    let nodes = repaired.around(before.len().saturating_sub(usize::from(ends_token)));
    let spans = nodes.iter().map(|node| Span::of(node.start_byte()..node.end_byte().min(text.len())));
    Some(spans.map(|span| span.shifted(statement.start)).collect())
}
