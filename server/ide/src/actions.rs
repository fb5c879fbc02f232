//! The edits that an editor offers for findings.

use files::{FileId, Snapshot};
use lint::{Diagnostic, Safety};
use model::Cache;
use similar::{Algorithm, DiffTag};
use syntax::{Document, Edit, Span};

pub struct Action<'a> {
    pub title: String,
    pub diagnostic: &'a Diagnostic,
    /// The finding's best safe fix, which an editor may apply without asking.
    pub is_preferred: bool,
    pub edits: Vec<Edit>,
}

/// The fixes of each finding that touches `selection`, then their suppressions.
pub fn quick_fixes<'a>(document: &Document, diagnostics: &'a [Diagnostic], selection: Span) -> Vec<Action<'a>> {
    let touched = diagnostics.iter().filter(|it| it.span.start <= selection.end && selection.start <= it.span.end);
    let fixes = touched.clone().flat_map(|diagnostic| {
        let preferred = diagnostic.fixes.iter().position(|fix| fix.safety == Safety::Safe);
        diagnostic.fixes.iter().enumerate().map(move |(index, fix)| Action {
            title: match fix.safety {
                Safety::Safe => fix.title.clone(),
                Safety::Unsafe => format!("{} (unsafe)", fix.title),
            },
            diagnostic,
            is_preferred: preferred == Some(index),
            edits: fix.edits.clone(),
        })
    });
    let suppressions = touched.filter_map(|diagnostic| {
        Some(Action {
            title: format!("Ignore `{}` on this statement", diagnostic.code),
            diagnostic,
            is_preferred: false,
            edits: vec![lint::suppression(document, diagnostic)?],
        })
    });
    fixes.chain(suppressions).collect()
}

/// Every safe fix, as edits of only the lines that change, so that cursors and marks elsewhere stay put.
pub fn fix_all(cache: &Cache, files: &Snapshot, file: FileId, document: &Document) -> Option<Vec<Edit>> {
    let fixed = lint::fix_all(cache, files, file, Safety::Safe)?;
    Some(line_edits(&document.text(), &fixed.text)).filter(|edits| !edits.is_empty())
}

fn line_edits(old: &str, new: &str) -> Vec<Edit> {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut starts = vec![0];
    for line in &old {
        starts.push(starts[starts.len() - 1] + line.len() as u32);
    }
    let steps = similar::capture_diff_slices(Algorithm::Patience, &old, &new);
    let edits = steps.iter().filter(|step| step.tag() != DiffTag::Equal).map(|step| Edit {
        span: Span::new(starts[step.old_range().start], starts[step.old_range().end]),
        text: new[step.new_range()].concat(),
    });
    edits.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_edits_turn_one_text_into_the_other() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces = ["a", "é", "\n", "\n", "\r\n", "\r", "😀"];
        let mut text = || (0..random.usize(..30)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
        for _ in 0..500 {
            let (old, new) = (text(), text());
            assert_eq!(syntax::apply_edits(&old, &line_edits(&old, &new)), new);
        }
    }

    #[test]
    fn line_edits_leave_the_lines_between_alone() {
        let edits = line_edits("a\nb\nc\n", "x\nb\ny\n");
        assert_eq!(edits.iter().map(|edit| edit.span).collect::<Vec<_>>(), [Span::new(0, 2), Span::new(4, 6)]);
    }
}
