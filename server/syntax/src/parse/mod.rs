//! Gives one row its meaning, from its own text alone.

mod chains;
mod expression;
pub(crate) mod plain;
mod statement;
mod tokens;

use std::sync::Arc;

use ruff_python_ast::{Mod, PythonVersion, Stmt};
use ruff_python_parser::{Mode, ParseOptions, Parsed, parse_unchecked};
use ruff_text_size::Ranged;

use crate::ast::{Broken, Name, StatementKind};
use crate::split::{Clause, Fault, Piece, Row, pieces};
use crate::{MAX_EXPRESSION_DEPTH, Span, Traits};
pub(crate) use expression::Lowering;

pub(crate) type Meaning = (Arc<StatementKind>, Traits);

pub(crate) fn row(text: &str, clause: Clause, fault: Option<Fault>) -> Meaning {
    without_ruff(text, clause, fault, &mut plain::Scratch::default()).unwrap_or_else(|| by_ruff(text, clause))
}

pub(crate) fn by_ruff(text: &str, clause: Clause) -> Meaning {
    let mut source = String::new();
    let start = complete(text, clause, &mut source);
    let parsed = parse(&source);
    let lowering = Lowering::new(&source, start);
    let invalid = parsed.errors().first().map(|error| (error.error.to_string(), error.location));
    let too_new = || parsed.unsupported_syntax_errors().first().map(|error| (error.to_string(), error.range));
    let Some((message, range)) = invalid.or_else(too_new) else {
        return lower(lowering, body(&parsed).first(), text, clause);
    };
    let found = lowering.span(&range).range();
    // An error in what was added, or at the very end, is shown on the row's last character.
    let start = text.floor_char_boundary(found.start.min(text.len() - 1));
    let end = text.ceil_char_boundary(found.end.clamp(start + 1, text.len()));
    let lacks_colon = clause.is_header() && !text.ends_with(':') && found.start >= text.len();
    let message = if lacks_colon { "expected `:`".to_owned() } else { uncapitalised(message) };
    broken(text, message, Span::of(start..end), false)
}

/// The same as [`row`] for each of the rows, but sooner, since the parser is set up once if all are valid.
pub(crate) fn batch(text: &str, rows: &[Row], mut deliver: impl FnMut(&Row, Meaning)) {
    enum Slot {
        Settled(Meaning),
        /// Where the completed statement and the row in it start.
        Parsed(usize, u32),
    }
    let (mut source, mut scratch) = (String::new(), plain::Scratch::default());
    let mut slot = |row: &Row| match without_ruff(&text[row.span.range()], row.clause, row.fault, &mut scratch) {
        Some(meaning) => Slot::Settled(meaning),
        None => {
            if !source.is_empty() {
                source.push('\n');
            }
            Slot::Parsed(source.len(), complete(&text[row.span.range()], row.clause, &mut source))
        }
    };
    let slots: Vec<Slot> = rows.iter().map(&mut slot).collect();
    let parsed = parse(&source);
    // Two invalid rows can make one valid statement, so each must have come back as a statement of its own.
    let starts = slots.iter().filter_map(|slot| if let Slot::Parsed(start, _) = slot { Some(*start) } else { None });
    let is_valid = parsed.has_no_syntax_errors() && starts.eq(body(&parsed).iter().map(|it| it.start().to_usize()));
    let mut statements = body(&parsed).iter();
    for (this, slot) in rows.iter().zip(slots) {
        let text = &text[this.span.range()];
        let meaning = match slot {
            Slot::Settled(meaning) => meaning,
            Slot::Parsed(_, start) if is_valid => {
                lower(Lowering::new(&source, start), statements.next(), text, this.clause)
            }
            Slot::Parsed(..) => by_ruff(text, this.clause),
        };
        deliver(this, meaning);
    }
}

/// Appends a whole statement that holds the row, and returns where the row starts.
fn complete(text: &str, clause: Clause, source: &mut String) -> u32 {
    let (before, after) = match clause {
        Clause::Simple | Clause::UnknownHeader | Clause::ConflictMarker => ("", ""),
        Clause::Decorator => ("", "\nclass _:pass"),
        Clause::Definition | Clause::If | Clause::Loop | Clause::With => ("", " pass"),
        Clause::Elif | Clause::Else => ("if 0:pass\n", " pass"),
        Clause::Try => ("", " pass\nfinally:pass"),
        Clause::Except | Clause::Finally => ("try:pass\n", " pass"),
        Clause::Match => ("", "\n case _:pass"),
        Clause::Case => ("match 0:\n ", " pass"),
    };
    let start = source.len() + before.len();
    source.extend([before, text, after]);
    start as u32
}

fn parse(source: &str) -> Parsed<Mod> {
    parse_unchecked(source, ParseOptions::from(Mode::Module).with_target_version(PythonVersion::PY314))
}

fn body(parsed: &Parsed<Mod>) -> &[Stmt] {
    parsed.syntax().as_module().map_or(&[], |module| &module.body)
}

fn lower(mut lowering: Lowering, statement: Option<&Stmt>, text: &str, clause: Clause) -> Meaning {
    let whole = Span::of(0..text.len());
    match statement.and_then(|statement| lowering.row(statement, clause)) {
        _ if lowering.is_too_deep => {
            broken(text, format!("the expression is nested more than {MAX_EXPRESSION_DEPTH} deep"), whole, true)
        }
        Some(kind) => (Arc::new(kind), lowering.traits),
        None => broken(text, "a compound statement must start its own line".to_owned(), whole, false),
    }
}

pub(crate) fn broken(text: &str, message: String, span: Span, over_limit: bool) -> Meaning {
    let words = pieces(text).filter(|(piece, _)| *piece == Piece::Word).map(|(_, word)| Name::new(&text[word.range()]));
    let broken = Broken { message, span, words: words.collect(), over_limit };
    (Arc::new(StatementKind::Broken(Box::new(broken))), Traits::BROKEN)
}

/// The rows that Ruff's parser need not or must not see.
fn without_ruff(text: &str, clause: Clause, fault: Option<Fault>, scratch: &mut plain::Scratch) -> Option<Meaning> {
    if let Some(fault) = fault {
        return Some(broken(text, fault.message(), Span::new(fault.at, fault.at + 1), fault.is_over_limit()));
    }
    if let Some((kind, traits)) = plain::row(text, clause, scratch) {
        return Some((Arc::new(kind), traits));
    }
    let kind = match (clause, text) {
        (Clause::Simple, "pass") => StatementKind::Pass,
        (Clause::Simple, "break") => StatementKind::Break,
        (Clause::Simple, "continue") => StatementKind::Continue,
        (Clause::Simple, "return") => StatementKind::Return(None),
        (Clause::Else, "else:") => StatementKind::Else,
        (Clause::Try, "try:") => StatementKind::Try,
        (Clause::Finally, "finally:") => StatementKind::Finally,
        // The parser would skip it, as it does at the start of a file.
        _ if text.starts_with('\u{feff}') => {
            return Some(broken(text, "stray byte order mark".to_owned(), Span::of(0..'\u{feff}'.len_utf8()), false));
        }
        _ => return chains::refusal(text).map(|message| broken(text, message, Span::of(0..text.len()), true)),
    };
    Some((Arc::new(kind), Traits::empty()))
}

fn uncapitalised(mut message: String) -> String {
    if message.as_bytes().get(1).is_some_and(u8::is_ascii_lowercase) {
        message[..1].make_ascii_lowercase();
    }
    message
}
