//! A diagnostic with all that the reports need, so that its document can be dropped.

use std::ops::Range;
use std::path::Path;

use lint::{Diagnostic, Safety, Severity};
use serde::Serialize;
use syntax::{Document, Encoding, Position, Span};

use super::terminal::printable_source;

const MAX_EXCERPT_LINES: u32 = 6;
/// How many characters are kept of each part of a line: before, inside and after the finding.
const MAX_PART_CHARACTERS: u32 = 120;

/// Serialises as one element of `--output-format json`.
#[derive(Serialize)]
pub struct Finding<'a> {
    pub code: &'static str,
    #[serde(serialize_with = "serialise_severity")]
    pub severity: Severity,
    pub message: String,
    #[serde(serialize_with = "serialise_path")]
    pub filename: &'a Path,
    pub location: Location,
    pub end_location: Location,
    pub fix: Option<Fix>,
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
}

/// 1-based; the column counts characters.
#[derive(Clone, Copy, Serialize)]
pub struct Location {
    pub row: u32,
    pub column: u32,
}

#[derive(Serialize)]
pub struct Fix {
    pub title: String,
    #[serde(serialize_with = "serialise_safety")]
    pub applicability: Safety,
    pub edits: Vec<Edit>,
}

#[derive(Serialize)]
pub struct Edit {
    pub content: String,
    pub location: Location,
    pub end_location: Location,
}

/// The finding's lines, trimmed and printable.
pub struct Excerpt {
    pub text: String,
    pub marked: Range<usize>,
}

impl Location {
    pub fn new(document: &Document, offset: u32) -> Location {
        let position = document.position(offset, Encoding::Utf32);
        Location { row: position.line + 1, column: position.column + 1 }
    }
}

impl<'a> Finding<'a> {
    /// A file that cannot be read has no `document`.
    pub fn new(filename: &'a Path, document: Option<&Document>, diagnostic: Diagnostic, allowed: Safety) -> Self {
        let Diagnostic { code, severity, message, span, fixes, .. } = diagnostic;
        let locate = |offset| document.map_or(Location { row: 1, column: 1 }, |text| Location::new(text, offset));
        let edit = |edit: &syntax::Edit| Edit {
            content: edit.text.clone(),
            location: locate(edit.span.start),
            end_location: locate(edit.span.end),
        };
        let fix = fixes.iter().find(|fix| permits(allowed, fix.safety)).or(fixes.first()).map(|fix| Fix {
            title: fix.title.clone(),
            applicability: fix.safety,
            edits: fix.edits.iter().map(edit).collect(),
        });
        let (location, end_location) = (locate(span.start), locate(span.end));
        let excerpt = document.map(|document| Excerpt::new(document, span));
        Finding { code, severity, message, filename, location, end_location, fix, excerpt }
    }

    pub fn is_fixable(&self, allowed: Safety) -> bool {
        self.fix.as_ref().is_some_and(|fix| permits(allowed, fix.applicability))
    }

    pub fn fails_the_check(&self) -> bool {
        matches!(self.severity, Severity::Error | Severity::Warning)
    }
}

impl Excerpt {
    /// Reads only the characters that it keeps, so a huge line costs no more than a short one.
    fn new(document: &Document, span: Span) -> Excerpt {
        let position = |offset| document.position(offset, Encoding::Utf32);
        let offset = |line, column| document.offset(Position { line, column }, Encoding::Utf32);
        let source = |start, end| printable_source(&document.slice(Span::new(start, end))).into_owned();
        // The start of a stretch of one line.
        let head = |start: u32, end: u32| {
            let from = position(start);
            let kept = offset(from.line, from.column + MAX_PART_CHARACTERS).clamp(start, end);
            source(start, kept) + if kept < end { "…" } else { "" }
        };

        let first = position(span.start);
        let last_line = Some(position(span.end).line).filter(|line| line - first.line < MAX_EXCERPT_LINES);
        let last_line = last_line.unwrap_or(first.line);
        let skipped = first.column.saturating_sub(MAX_PART_CHARACTERS);
        let mut text = String::from(if skipped > 0 { "…" } else { "" });
        text += &source(offset(first.line, skipped), span.start);

        let start = text.len();
        let inside = (first.line..=last_line).map(|line| {
            let line = document.line_span(line);
            head(span.start.clamp(line.start, line.end), span.end.clamp(line.start, line.end))
        });
        text += &inside.collect::<Vec<_>>().join("\n");
        let marked = start..text.len();

        let line_end = document.line_span(last_line).end;
        text += &head(span.end.min(line_end), line_end);
        Excerpt { text, marked }
    }
}

fn permits(allowed: Safety, fix: Safety) -> bool {
    allowed == Safety::Unsafe || fix == Safety::Safe
}

pub fn safety_name(safety: Safety) -> &'static str {
    match safety {
        Safety::Safe => "safe",
        Safety::Unsafe => "unsafe",
    }
}

fn serialise_severity<S: serde::Serializer>(severity: &Severity, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(severity)
}

fn serialise_safety<S: serde::Serializer>(safety: &Safety, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(safety_name(*safety))
}

/// Serde refuses a path that is not UTF-8, which would cost the whole report.
fn serialise_path<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `«` and `»` mark the finding, in the source and in the excerpt.
    #[test]
    fn excerpts_are_short_and_printable() {
        let (long, kept) = ("é".repeat(5_000), "é".repeat(MAX_PART_CHARACTERS as usize));
        let cases = [
            ("a\nb = «c» + 1\r\nd\n".to_owned(), "b = «c» + 1".to_owned()),
            ("«»".into(), "«»".into()),
            ("a\n«»".into(), "«»".into()),
            ("f(«1,\r\n\t2»)\n".into(), "f(«1,\n\t2»)".into()),
            ("«[\n1,\n2,\n3,\n4,\n5,\n6]» + x".into(), "«[»".into()),
            ("«a»  # \x1b[2J\u{9b}".into(), r"«a»  # \u{1b}[2J\u{9b}".into()),
            (format!("{long}«{long}»{long}"), format!("…{kept}«{kept}…»{kept}…")),
        ];
        for (marked, expected) in cases {
            let span = Span::new(marked.find('«').unwrap() as u32, marked.replace('«', "").find('»').unwrap() as u32);
            let Excerpt { mut text, marked } = Excerpt::new(&Document::new(&marked.replace(['«', '»'], "")), span);
            text.insert(marked.end, '»');
            text.insert(marked.start, '«');
            assert_eq!(text, expected);
        }
    }
}
