//! Several rounds of edits, as one set of edits to the first text.

use std::sync::Arc;

use syntax::{Document, Edit, Span, apply_edits};

/// Each edit in place may cost a pass over the table, so more than these are applied by parsing afresh.
const MAX_EDITS_IN_PLACE: usize = 32;

pub struct Revision {
    document: Arc<Document>,
    /// What has changed, as spans of the first text and of the current one. In order, and no two touch.
    hunks: Vec<(Span, Span)>,
}

impl Revision {
    pub fn of(document: Arc<Document>) -> Revision {
        Revision { document, hunks: Vec::new() }
    }

    pub fn document(&self) -> &Arc<Document> {
        &self.document
    }

    /// The edits are to the current text, and must not overlap.
    pub fn apply(&mut self, mut edits: Vec<Edit>) {
        if edits.is_empty() {
            return;
        }
        edits.sort_by_key(|edit| edit.span);
        self.record(&edits);
        if edits.len() > MAX_EDITS_IN_PLACE {
            self.document = Arc::new(Document::new(&apply_edits(&self.document.text(), &edits)));
        } else {
            let document = Arc::make_mut(&mut self.document);
            edits.iter().rev().for_each(|edit| document.edit(edit.span, &edit.text));
        }
    }

    pub fn changed_spans(&self) -> impl Iterator<Item = Span> {
        self.hunks.iter().map(|(_, now)| *now)
    }

    pub fn has_changed(&self, span: Span) -> bool {
        let next = self.hunks.get(self.hunks.partition_point(|(_, now)| now.end < span.start));
        next.is_some_and(|(_, now)| now.start <= span.end)
    }

    pub fn edits(&self) -> Vec<Edit> {
        self.hunks.iter().map(|(first, now)| edit::replace(*first, self.document.slice(*now))).collect()
    }

    fn record(&mut self, edits: &[Edit]) {
        // Each is a span of the current text, with how much longer it was at first and will be next.
        let longer = |length: usize, span: Span| length as i64 - i64::from(span.len());
        let earlier = self.hunks.iter().map(|(first, now)| (*now, longer(first.len() as usize, *now), 0));
        let later = edits.iter().map(|edit| (edit.span, 0, longer(edit.text.len(), edit.span)));
        let mut changes: Vec<(Span, i64, i64)> = earlier.chain(later).collect();
        changes.sort_by_key(|(span, ..)| *span);

        let shifted = |offset: u32, by: i64| (i64::from(offset) + by) as u32;
        let (mut back, mut forward, mut reach) = (0, 0, None);
        self.hunks.clear();
        for (span, was_longer, grows) in changes {
            let starts = match self.hunks.pop_if(|_| reach >= Some(span.start)) {
                Some((first, next)) => (first.start, next.start),
                None => (shifted(span.start, back), shifted(span.start, forward)),
            };
            (back, forward, reach) = (back + was_longer, forward + grows, reach.max(Some(span.end)));
            let end = reach.unwrap_or(span.end);
            self.hunks.push((Span::new(starts.0, shifted(end, back)), Span::new(starts.1, shifted(end, forward))));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_edits_lead_from_the_first_text_to_the_last() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let first = "abcdefghijklmnopqrstuvwxyz";
            let (mut revision, mut text) = (Revision::of(Arc::new(Document::new(first))), first.to_owned());
            for _ in 0..4 {
                let mut cuts: Vec<u32> = (0..random.usize(..4) * 2).map(|_| random.u32(..=text.len() as u32)).collect();
                cuts.sort_unstable();
                let edits: Vec<Edit> = cuts
                    .chunks(2)
                    .map(|cut| edit::replace(Span::new(cut[0], cut[1]), &"XYZ"[random.usize(..4)..]))
                    .collect();
                text = apply_edits(&text, &edits);
                revision.apply(edits);
                assert_eq!(apply_edits(first, &revision.edits()), text);
            }
        }
    }
}
