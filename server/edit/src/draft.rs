//! A text under successive edits, which add up to one set of edits to the original.

use std::sync::Arc;

use syntax::{Document, Edit, Span, apply_edits};

/// Each edit shifts the rows after it, so past this many it is quicker to parse the text again.
const MAX_EDITS_IN_PLACE: usize = 64;

#[derive(Clone)]
pub struct Draft {
    original: Arc<Document>,
    current: Arc<Document>,
    /// In order, and not touching: a span of the original, and the length of what is now there.
    changes: Vec<(Span, u32)>,
}

impl Draft {
    pub fn new(document: Arc<Document>) -> Draft {
        Draft { original: document.clone(), current: document, changes: Vec::new() }
    }

    pub fn document(&self) -> &Arc<Document> {
        &self.current
    }

    /// The edits are to the present text, and must not overlap.
    pub fn apply(&mut self, mut edits: Vec<Edit>) {
        edits.sort_by_key(|edit| edit.span);
        edits.iter().rev().for_each(|edit| self.record(edit));
        if edits.len() > MAX_EDITS_IN_PLACE {
            self.current = Arc::new(Document::new(&apply_edits(&self.current.text(), &edits)));
        } else {
            edits.iter().rev().for_each(|edit| Arc::make_mut(&mut self.current).edit(edit.span, &edit.text));
        }
    }

    /// What turns the original into the present text.
    pub fn edits(&self) -> Vec<Edit> {
        let mut shift = 0;
        let edits = self.changes.iter().filter_map(|&(span, length)| {
            let start = span.start.wrapping_add(shift);
            shift = shift.wrapping_add(length).wrapping_sub(span.len());
            let text = self.current.slice(Span::new(start, start + length));
            (text != self.original.slice(span)).then(|| Edit { span, text: text.into_owned() })
        });
        edits.collect()
    }

    fn record(&mut self, edit: &Edit) {
        let (mut merged, mut touched) = (edit.span, 0..0);
        let (mut shift, mut shift_before) = (0u32, 0);
        for (index, &(span, length)) in self.changes.iter().enumerate() {
            let start = span.start.wrapping_add(shift);
            if start > edit.span.end {
                break;
            }
            shift = shift.wrapping_add(length).wrapping_sub(span.len());
            touched.end = index + 1;
            if start + length < edit.span.start {
                (touched.start, shift_before) = (index + 1, shift);
            } else {
                merged = Span::new(merged.start.min(start), merged.end.max(start + length));
            }
        }
        let span = Span::new(merged.start.wrapping_sub(shift_before), merged.end.wrapping_sub(shift));
        self.changes.splice(touched, [(span, merged.len() - edit.span.len() + edit.text.len() as u32)]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn successive_edits_add_up() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let original = "a = 1\nb = 2\nc = 3\nd = 4\n";
            let mut draft = Draft::new(Arc::new(Document::new(original)));
            let mut expected = original.to_owned();
            for _ in 0..6 {
                let mut ends: Vec<u32> = (0..4).map(|_| random.u32(..=expected.len() as u32)).collect();
                ends.sort_unstable();
                let edit =
                    |ends: &[u32]| crate::replace(Span::new(ends[0], ends[1]), &"x = y\nzz"[..random.usize(..9)]);
                let edits: Vec<Edit> = ends.chunks(2).map(edit).collect();
                expected = apply_edits(&expected, &edits);
                draft.apply(edits);
                assert_eq!(draft.document().text(), expected);
                assert_eq!(apply_edits(original, &draft.edits()), expected);
            }
        }
    }
}
