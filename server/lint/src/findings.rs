//! Collects what one rule finds in one file, less what is silenced or past the cap.

use files::Settings;
use syntax::{Document, Span};

use crate::diagnostic::{Diagnostic, Fix, Severity};
use crate::rule::Rule;
use crate::suppression::{is_suppressed, may_suppress_anything};

/// For each rule and file.
pub const MAX_FINDINGS: usize = 100;

pub(crate) struct Finding {
    message: String,
    fixes: Vec<Fix>,
    span: Option<Span>,
    related: Vec<(Span, String)>,
}

impl Finding {
    pub fn new(message: impl Into<String>) -> Finding {
        Finding { message: message.into(), fixes: Vec::new(), span: None, related: Vec::new() }
    }

    /// Underlines another part of the same statement, one that takes work to find.
    pub fn at(self, span: Option<Span>) -> Finding {
        Finding { span, ..self }
    }

    pub fn followed_by(self, text: &str) -> Finding {
        Finding { message: self.message + text, ..self }
    }

    pub fn with_related(mut self, related: impl IntoIterator<Item = (Span, String)>) -> Finding {
        self.related.extend(related);
        self
    }

    /// Takes an `Option` or a list, best first.
    pub fn with_fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Finding {
        self.fixes.extend(fixes);
        self
    }
}

pub(crate) struct Findings<'a> {
    document: &'a Document,
    code: &'static str,
    severity: Severity,
    cap: usize,
    kept: Vec<Diagnostic>,
    left_out: usize,
    /// The last row asked about, and whether it is silenced. One row can hold thousands of findings.
    last_row: Option<(u32, bool)>,
    /// Found out at the cap, where one search of the text costs less than reading the comments of each row.
    has_directives: Option<bool>,
}

impl<'a> Findings<'a> {
    /// `None` if the settings turn the rule off.
    pub fn of(rule: &Rule, document: &'a Document, settings: &Settings, cap: usize) -> Option<Findings<'a>> {
        let (code, severity) = (rule.code, crate::severity(rule, settings)?);
        Some(Findings {
            document,
            code,
            severity,
            cap,
            kept: Vec::new(),
            left_out: 0,
            last_row: None,
            has_directives: None,
        })
    }

    /// Makes the findings from here on less severe, unless the settings give the rule a level. Says whether it did.
    pub fn soften(&mut self, severity: Severity, settings: &Settings) -> bool {
        let is_default = !settings.rules.contains_key(self.code);
        if is_default {
            self.severity = severity;
        }
        is_default
    }

    /// `span` is absolute. `describe` runs only for a finding that is shown.
    pub fn report(&mut self, span: Span, describe: impl FnOnce() -> Finding) {
        if self.is_silenced(span) {
            return;
        }
        if self.kept.len() == self.cap {
            self.left_out += 1;
            return;
        }
        let Finding { message, fixes, span: narrowed, related } = describe();
        let span = narrowed.unwrap_or(span);
        self.kept.push(Diagnostic { code: self.code, severity: self.severity, message, span, fixes, related });
    }

    pub fn is_full(&self) -> bool {
        self.kept.len() == self.cap
    }

    pub fn finish(mut self) -> Vec<Diagnostic> {
        if self.left_out > 0
            && let Some(last) = self.kept.iter_mut().max_by_key(|diagnostic| diagnostic.span)
        {
            last.message += &format!(" (Not shown: {} more of this kind in this file.)", self.left_out);
        }
        self.kept
    }

    fn is_silenced(&mut self, span: Span) -> bool {
        if self.kept.len() == self.cap
            && !*self.has_directives.get_or_insert_with(|| may_suppress_anything(self.document))
        {
            return false;
        }
        let Some(row) = self.document.statement_at(span.start) else { return false };
        let known = self.last_row.filter(|(last, _)| *last == row);
        self.last_row.insert(known.unwrap_or_else(|| (row, is_suppressed(self.document, row, self.code)))).1
    }
}
