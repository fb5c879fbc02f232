//! Layout and canonical spelling of the statements that build scenes.
//!
//! Layout leaves the Python AST and every comment as they were. The canonical form, which is the emitter's spelling in
//! place, leaves the tree that the engine builds as it was. Both obey `# fmt: off` and `# fmt: skip`.

mod canonical;
mod layout;
mod literals;
mod revision;
mod suppression;

use std::sync::Arc;

use files::{FileId, ReadError, Snapshot};
use model::{Cache, Session};
use syntax::layout::Preferences;
use syntax::{Document, Edit, Span};

pub use canonical::{EmitDiff, Part, PartKind, emit_diff};
use layout::{Layout, SceneRows};
use revision::Revision;

/// Parts of the emit diff that overlap wait for a later round, so calls nested in calls take one each.
const MAX_ROUNDS: usize = 16;

/// Why a file is left alone.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    /// `line` is 1-based.
    #[error("line {line} does not parse: {message}")]
    Syntax { line: usize, message: String },
}

/// Lays out the scene statements that touch `range`, or all of them.
pub fn lay_out(
    session: &Session,
    file: FileId,
    preferences: Preferences,
    range: Option<Span>,
) -> Result<Vec<Edit>, Refusal> {
    let document = parsed(session.files(), file)?;
    let text = session.files().text(file)?;
    let rows = range.map_or(0..document.statements().len() as u32, |range| rows_touching(&document, range));
    let scene_rows = SceneRows::new(session, file, &document);
    let layout = Layout::new(&document, &text, preferences);
    Ok(layout.edits(rows, &mut session.memo(file).lock(), |row| scene_rows.contains(row), |_| false))
}

/// Applies the whole emit diff, then lays out the result.
pub fn canonicalise(
    cache: &Cache,
    files: &Snapshot,
    file: FileId,
    preferences: Preferences,
) -> Result<Vec<Edit>, Refusal> {
    let mut revision = Revision::of(parsed(files, file)?);
    let original = revision.document().clone();
    let mut files = files.clone();
    for _ in 0..MAX_ROUNDS {
        let parts = emit_diff(&Session::new(cache, &files), file, 0..u32::MAX).parts;
        if parts.is_empty() {
            break;
        }
        revision.apply(canonical::compatible_edits(parts));
        revision.apply(canonical::orphaned_imports(&original, revision.document()));
        files = files.with_document(file, revision.document().clone());
    }
    let (session, document, text) = (Session::new(cache, &files), revision.document().clone(), files.text(file)?);
    let scene_rows = SceneRows::new(&session, file, &document);
    let edits = Layout::new(&document, &text, preferences).edits(
        0..document.statements().len() as u32,
        &mut session.memo(file).lock(),
        |row| scene_rows.contains(row),
        |span| revision.has_changed(span),
    );
    revision.apply(edits);
    Ok(revision.edits())
}

/// The edits of one part, with the statements that it changes laid out.
pub fn apply_part(document: &Arc<Document>, part: &Part, preferences: Preferences) -> Vec<Edit> {
    // A local may be used by statements that are not ours to lay out.
    if part.kind == PartKind::Local {
        return part.edits.clone();
    }
    let mut revision = Revision::of(document.clone());
    revision.apply(part.edits.clone());
    revision.apply(canonical::orphaned_imports(document, revision.document()));
    let (changed, text) = (revision.document().clone(), revision.document().text());
    let mut rows: Vec<u32> = revision.changed_spans().flat_map(|span| rows_touching(&changed, span)).collect();
    rows.dedup();
    revision.apply(Layout::new(&changed, &text, preferences).edits(rows, &mut Default::default(), |_| true, |_| true));
    revision.edits()
}

/// The rows that a range overlaps, or that an empty one is in.
pub fn rows_touching(document: &Document, range: Span) -> std::ops::Range<u32> {
    let rows = document.statements();
    let first = rows.partition_point(|row| row.span.end < range.start);
    let end = rows.partition_point(|row| row.span.start < range.end.max(range.start + 1));
    first as u32..end.max(first) as u32
}

fn parsed(files: &Snapshot, file: FileId) -> Result<Arc<Document>, Refusal> {
    let document = files.document(file)?;
    match document.first_error() {
        Some(error) => {
            let line = document.rope().byte_to_line(error.span.start as usize) + 1;
            Err(Refusal::Syntax { line, message: error.message })
        }
        None => Ok(document),
    }
}
