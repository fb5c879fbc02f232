//! Laying out single statements, and remembering the outcome.

mod plain;
mod selection;

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use syntax::layout::{LineEnding, Preferences, Style, statement};
use syntax::{Document, Edit, Span};

use crate::suppression::Suppressed;
pub use selection::SceneRows;

/// Ruff's default width. With no width set, what is tidy at this or at the emitter's is left, so that the two
/// formatters never take turns.
const RUFF_WIDTH: u16 = 88;
/// Ruff may move a comment again on a second pass.
const MAX_PASSES: usize = 3;

pub struct Layout<'a> {
    document: &'a Document,
    text: &'a str,
    style: Style,
    /// Another width at which a statement counts as tidy.
    tolerated: Option<u16>,
}

/// By a hash of a statement's lines and the style: nothing if it is tidy, or else its text before and after.
#[derive(Default)]
pub struct Verdicts(FxHashMap<u64, Option<Box<(String, String)>>>);

/// The lines of a row that shares them with no other.
#[derive(Clone, Copy)]
struct Lines<'a> {
    indentation: &'a str,
    /// With its last comment, and without its line end.
    statement: &'a str,
    ending: Option<LineEnding>,
}

impl<'a> Layout<'a> {
    /// `text` is the document's.
    pub fn new(document: &'a Document, text: &'a str, preferences: Preferences) -> Layout<'a> {
        let style = preferences.style(document);
        let (width, tolerated) = match preferences {
            Preferences { width: Some(width), .. } => (width, None),
            Preferences { uses_ruff: true, .. } => (RUFF_WIDTH, Some(style.width)),
            _ => (style.width, Some(RUFF_WIDTH)),
        };
        Layout { document, text, style: Style { width, ..style }, tolerated }
    }

    /// `is_ours` is asked only about untidy rows, since it may have to evaluate the file. A statement that
    /// `is_rewritten` gets no tolerance: its old layout was nobody's choice.
    pub fn edits(
        &self,
        rows: impl IntoIterator<Item = u32>,
        verdicts: &mut Verdicts,
        is_ours: impl Fn(u32) -> bool,
        is_rewritten: impl Fn(Span) -> bool,
    ) -> Vec<Edit> {
        let statements = self.document.statements();
        if verdicts.0.len() > 2 * statements.len() + 1024 {
            verdicts.0.clear();
        }
        let suppressed = Suppressed::of(self.document, self.text);
        let style = FxBuildHasher.hash_one(self.style);
        let mut edits = Vec::new();
        for row in rows {
            let span = statements[row as usize].span;
            let Some(lines) = self.lines(span).filter(|_| !suppressed.contains(row)) else { continue };
            let tolerated = self.tolerated.filter(|_| !is_rewritten(span));
            let key = FxBuildHasher.hash_one((style, tolerated, lines.ending, lines.indentation, lines.statement));
            let verdict = verdicts.0.entry(key).or_insert_with(|| {
                let room = usize::from(self.style.width.max(tolerated.unwrap_or(0)));
                let fits = self.style.indent.columns(lines.indentation) + lines.statement.len() <= room;
                if fits && plain::is_tidy(lines.statement, self.style)
                    || !selection::may_build(&statements[row as usize])
                {
                    return None;
                }
                self.changed(lines, tolerated).map(|after| Box::new((lines.statement.to_owned(), after)))
            });
            if let Some((before, after)) = verdict.as_deref()
                && before == lines.statement
                && is_ours(row)
            {
                edits.push(difference(span.start, before, after));
            }
        }
        edits
    }

    fn lines(&self, span: Span) -> Option<Lines<'a>> {
        let (bytes, Span { start, end }) = (self.text.as_bytes(), span);
        let (start, end) = (start as usize, end as usize);
        let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
        let line_start = start - bytes[..start].iter().rev().take_while(is_blank).count();
        let after = end + bytes[end..].iter().take_while(is_blank).count();
        let line_end = match bytes.get(after) {
            None | Some(b'\n' | b'\r') => after,
            Some(b'#') => memchr::memchr2(b'\n', b'\r', &bytes[after..]).map_or(bytes.len(), |length| after + length),
            Some(_) => return None,
        };
        let ending = match bytes[line_end..] {
            [b'\r', b'\n', ..] => Some(LineEnding::CrLf),
            [b'\r', ..] => Some(LineEnding::Cr),
            [b'\n', ..] => Some(LineEnding::Lf),
            _ => None,
        };
        let lines =
            Lines { indentation: &self.text[line_start..start], statement: &self.text[start..line_end], ending };
        matches!(bytes[..line_start].last(), None | Some(b'\n' | b'\r')).then_some(lines)
    }

    /// The statement laid out, unless it is tidy already.
    fn changed(&self, lines: Lines, tolerated: Option<u16>) -> Option<String> {
        let style = Style { line_ending: lines.ending.unwrap_or(self.style.line_ending), ..self.style };
        let after = laid_out(lines, style).filter(|after| after != lines.statement)?;
        let other = tolerated.and_then(|width| laid_out(lines, Style { width, ..style }));
        (other.as_deref() != Some(lines.statement)).then_some(after)
    }
}

fn laid_out(lines: Lines, style: Style) -> Option<String> {
    if !lines.statement.contains('#') {
        return statement(lines.statement, lines.indentation, style);
    }
    let mut text = lines.statement.to_owned();
    for _ in 0..MAX_PASSES {
        let next = with_comments_of(&text, &statement(&text, lines.indentation, style)?)?;
        if next == text {
            return Some(text);
        }
        text = next;
    }
    None
}

/// Undoes Ruff's respelling of comments. `None` if it has joined or reordered any, or moved one out of the statement.
fn with_comments_of(before: &str, after: &str) -> Option<String> {
    let [old, new] = [before, after].map(|text| Document::new(text).comments(0));
    let words = |comment: &str| comment[1..].trim().to_owned();
    let restored = old.iter().zip(&new).map(|(old, new)| {
        let comment = before[old.range()].trim_end();
        (words(comment) == words(&after[new.range()])).then(|| edit::replace(*new, comment))
    });
    let edits: Vec<Edit> = restored.collect::<Option<_>>().filter(|_| old.len() == new.len())?;
    Some(syntax::apply_edits(after, &edits))
}

/// One edit of the part that differs. It splits no character and no line end.
fn difference(start: u32, before: &str, after: &str) -> Edit {
    let same = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(old, new)| old == new).map(|(old, _)| old.len_utf8()).sum()
    };
    let prefix = same(&mut before.chars().zip(after.chars()));
    let prefix = before[..prefix].trim_end_matches('\r').len();
    let suffix = same(&mut before[prefix..].chars().rev().zip(after[prefix..].chars().rev()));
    let suffix = before[before.len() - suffix..].trim_start_matches('\n').len();
    let span = Span::new(prefix as u32, (before.len() - suffix) as u32);
    edit::replace(span.shifted(start), &after[prefix..after.len() - suffix])
}
