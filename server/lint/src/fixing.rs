//! Applying every fix of a file.

use std::collections::BTreeMap;
use std::sync::Arc;

use files::{FileId, Snapshot};
use model::{Cache, Session};
use syntax::{Edit, Span, apply_edits};

use crate::check_with_cap;
use crate::diagnostic::{Diagnostic, Safety};

/// A round applies all the fixes that do not touch one another. This bounds the time if two fixes undo each other.
const MAX_ROUNDS: usize = 100;

pub struct Fixed {
    pub text: String,
    /// The number of findings fixed.
    pub count: usize,
}

/// Applies the best allowed fix of each finding, past the cap too, until none is left. `None` if nothing changes.
pub fn fix_all(cache: &Cache, files: &Snapshot, file: FileId, allowed: Safety) -> Option<Fixed> {
    let mut document = files.document(file).ok()?;
    let mut snapshot = files.clone();
    let mut count = 0;
    for _ in 0..MAX_ROUNDS {
        let diagnostics = check_with_cap(&Session::new(cache, &snapshot), file, usize::MAX);
        let (edits, fixed) = compatible_edits(&diagnostics, allowed);
        if fixed == 0 {
            break;
        }
        let next = document.with_text(&apply_edits(&document.text(), &edits));
        if next.first_error().is_some() && document.first_error().is_none() {
            break;
        }
        document = Arc::new(next);
        snapshot = files.with_document(file, document.clone());
        count += fixed;
    }
    if count > 0 && !files.is_open(file) {
        // A what-if snapshot counts as open, and the cache keeps open files.
        cache.forget(file);
    }
    (count > 0).then(|| Fixed { text: document.text(), count })
}

/// Fixes may share an edit, such as an import. Otherwise the earlier of two that touch goes first, and the other waits.
fn compatible_edits(diagnostics: &[Diagnostic], allowed: Safety) -> (Vec<Edit>, usize) {
    let mut chosen: BTreeMap<Span, &Edit> = BTreeMap::new();
    let mut fixed = 0;
    // A hint is advice, whose fix is applied only when it is asked for by name.
    let wanted = diagnostics.iter().filter(|diagnostic| diagnostic.severity != crate::Severity::Hint);
    for fix in wanted.filter_map(|diagnostic| diagnostic.fixes.iter().find(|fix| fix.safety <= allowed)) {
        let fits = |edit: &Edit| {
            let nearest = chosen.range(..=Span::new(edit.span.end, u32::MAX)).next_back();
            chosen.get(&edit.span) == Some(&edit) || nearest.is_none_or(|(span, _)| span.end < edit.span.start)
        };
        if fix.edits.iter().all(fits) {
            chosen.extend(fix.edits.iter().map(|edit| (edit.span, edit)));
            fixed += 1;
        }
    }
    (chosen.into_values().cloned().collect(), fixed)
}
