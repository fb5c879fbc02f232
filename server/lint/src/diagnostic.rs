//! What the rules report.

use std::fmt;

use syntax::{Edit, Span};

#[derive(Debug, Clone, PartialEq)]
pub struct Diagnostic {
    pub code: &'static str,
    pub severity: Severity,
    pub message: String,
    /// Absolute.
    pub span: Span,
    /// Best first.
    pub fixes: Vec<Fix>,
    /// Other places in the file that it concerns, each with a few words.
    pub related: Vec<(Span, String)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    /// The engine will raise.
    Error,
    /// The scene will silently misbehave or lose work.
    Warning,
    Info,
    Hint,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Fix {
    pub title: String,
    pub safety: Safety,
    /// In the file of the diagnostic.
    pub edits: Vec<Edit>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Safety {
    /// There is one thing that the author can have meant, and this is it.
    Safe,
    /// A guess, or a change to what working code does.
    Unsafe,
}

impl Safety {
    pub(crate) fn when(is_safe: bool) -> Safety {
        if is_safe { Safety::Safe } else { Safety::Unsafe }
    }
}

impl Fix {
    pub(crate) fn new(title: impl Into<String>, safety: Safety, edits: impl IntoIterator<Item = Edit>) -> Fix {
        Fix { title: title.into(), safety, edits: edits.into_iter().collect() }
    }

    /// Puts `text` in place of an absolute span.
    pub(crate) fn replace(span: Span, text: &str, safety: Safety) -> Fix {
        Fix::new(format!("Change to `{text}`"), safety, [Edit { span, text: text.to_owned() }])
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "info",
            Severity::Hint => "hint",
        })
    }
}
