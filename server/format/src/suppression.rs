//! `# fmt: off`, `# fmt: on` and `# fmt: skip`, as Ruff reads them. Where it is in doubt, a row is left alone.

use std::collections::BTreeMap;

use syntax::{Document, Span};

/// The rows that must not change: the end of each run, by its start.
pub struct Suppressed(BTreeMap<u32, u32>);

impl Suppressed {
    /// `text` is the document's.
    pub fn of(document: &Document, text: &str) -> Suppressed {
        let rows = document.statements();
        let mut marks: Vec<usize> =
            ["fmt:", "yapf:"].iter().flat_map(|mark| memchr::memmem::find_iter(text.as_bytes(), mark)).collect();
        marks.sort_unstable();

        let mut suppressed = Suppressed(BTreeMap::new());
        // The first row of the run that is still open.
        let mut off: Option<u32> = None;
        let mut last_read = None;
        for mark in marks {
            let line = edit::line_at(document, mark as u32);
            let next = rows.partition_point(|row| row.span.start <= mark as u32) as u32;
            if let Some(row) = next.checked_sub(1).filter(|row| rows[*row as usize].span.end > line.start) {
                let is_marked = |comment: &Span| text[comment.range()].split('#').any(|it| directive(it).is_some());
                if last_read.replace(row) != Some(row)
                    && !suppressed.contains(row)
                    && document.comments(row).iter().any(is_marked)
                {
                    let starts_line = |row: &u32| edit::indentation(document, rows[*row as usize].span.start).is_some();
                    suppressed.0.insert((0..=row).rfind(starts_line).unwrap_or(0), row + 1);
                }
                continue;
            }
            let Some((indentation, comment)) = text[line.range()].split_once('#') else { continue };
            // A comment that is indented past the next row ends the block before it.
            let column = |row: u32| edit::indentation(document, rows.get(row as usize)?.span.start).map(|it| it.len());
            let leads_next = column(next).is_some_and(|column| column >= indentation.len())
                || next as usize != rows.len()
                    && (next == 0 || rows[next as usize - 1].parent == rows[next as usize].parent);
            off = off.filter(|_| suppressed.contains(next));
            match (directive(comment).filter(|_| leads_next), off) {
                (Some("off"), None) => {
                    let parent = rows[next as usize].parent;
                    suppressed.0.insert(next, parent.map_or(u32::MAX, |parent| rows[parent as usize].block_end));
                    off = Some(next);
                }
                (Some("on"), Some(start)) if rows[start as usize].parent == rows[next as usize].parent => {
                    suppressed.0.insert(start, next);
                    off = None;
                }
                _ => {}
            }
        }
        suppressed
    }

    pub fn contains(&self, row: u32) -> bool {
        self.0.range(..=row).next_back().is_some_and(|(_, end)| row < *end)
    }
}

/// `comment` comes after its `#`.
fn directive(comment: &str) -> Option<&'static str> {
    let (tool, word) = comment.split_once(':')?;
    match (tool.trim(), word.trim()) {
        ("fmt", "off") | ("yapf", "disable") => Some("off"),
        ("fmt", "on") | ("yapf", "enable") => Some("on"),
        ("fmt", word) if word.starts_with("skip") => Some("skip"),
        _ => None,
    }
}
