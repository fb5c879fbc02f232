//! Rules: detection, explanation, example and fix.
//!
//! A rule fires only on what the model has proved. It reads the evaluator's faults, the file's classes and the traits
//! of its rows, so its cost follows the number of findings and classes, not the size of the file.

mod arguments;
mod constants;
mod context;
mod diagnostic;
mod findings;
mod fixing;
mod launches;
mod methods;
mod rule;
mod rules;
mod spelling;
mod suppression;

use files::{FileId, FileKind, Level, ReadError, Settings};
use model::Session;
use syntax::{Document, Edit};

use crate::context::Context;
pub use crate::diagnostic::{Diagnostic, Fix, Safety, Severity};
use crate::findings::Findings;
pub use crate::findings::MAX_FINDINGS;
pub use crate::fixing::{Fixed, fix_all};
pub use crate::rule::{Example, Rule};
pub use crate::rules::rules;
pub use crate::rules::save::{Saving, saving};
use crate::rules::unreadable_file;

/// A file's diagnostics by position, with suppression comments, settings and the cap applied.
///
/// A file that cannot be read gives one diagnostic, with an empty span at its start.
pub fn check(session: &Session, file: FileId) -> Vec<Diagnostic> {
    check_with_cap(session, file, MAX_FINDINGS)
}

fn check_with_cap(session: &Session, file: FileId, cap: usize) -> Vec<Diagnostic> {
    let project = session.files().project(file);
    let checked = match session.files().kind(file) {
        FileKind::Python => check_python(session, file, &project.settings, cap),
        FileKind::Manifest | FileKind::AppConfig => rules::config::check(session, file, &project.settings, cap),
        FileKind::FreeBody => rules::assets::check(session, file, &project.settings, cap),
        _ if stage::is_candidate(session.files(), file) => rules::stage::check(session, file, &project.settings, cap),
        FileKind::Stage | FileKind::StageScript | FileKind::Other => Ok(Vec::new()),
    };
    let mut diagnostics = checked.unwrap_or_else(|error| {
        let severity = severity(&unreadable_file::RULE, &project.settings);
        severity.map(|severity| unreadable_file::diagnostic(&error, severity)).into_iter().collect()
    });
    diagnostics.sort_by_key(|diagnostic| (diagnostic.span, diagnostic.code));
    diagnostics
}

fn check_python(
    session: &Session,
    file: FileId,
    settings: &Settings,
    cap: usize,
) -> Result<Vec<Diagnostic>, ReadError> {
    let analysis = session.analysis(file)?;
    let context = Context::new(session, file, &analysis);
    let mut diagnostics = Vec::new();
    for rule in rules() {
        let Some(mut findings) = Findings::of(rule, context.document, settings, cap) else { continue };
        (rule.check)(&context, &mut findings);
        diagnostics.extend(findings.finish());
    }
    Ok(diagnostics)
}

/// The edit that silences a diagnostic, if a comment fits on its statement.
pub fn suppression(document: &Document, diagnostic: &Diagnostic) -> Option<Edit> {
    (rules::config::suppression(document, diagnostic))
        .or_else(|| rules::assets::suppression(document, diagnostic))
        .or_else(|| suppression::suppression(document, diagnostic))
}

fn severity(rule: &Rule, settings: &Settings) -> Option<Severity> {
    Some(match settings.rules.get(rule.code) {
        None => rule.severity,
        Some(Level::Off) => return None,
        Some(Level::Hint) => Severity::Hint,
        Some(Level::Info) => Severity::Info,
        Some(Level::Warning) => Severity::Warning,
        Some(Level::Error) => Severity::Error,
    })
}
