//! Gives one row its meaning, from its own text alone.

mod chains;
mod expression;
mod statement;

use std::sync::Arc;

use ruff_python_ast::{Mod, PythonVersion};
use ruff_python_parser::{Mode, ParseOptions, parse_unchecked};

use crate::ast::{Broken, Name, StatementKind};
use crate::limits::MAX_CHAINED_OPERATORS;
use crate::split::{Clause, Fault, Piece, pieces};
use crate::{MAX_EXPRESSION_DEPTH, Span, Traits};
pub(crate) use expression::Lowering;

pub(crate) type Meaning = (Arc<StatementKind>, Traits);

#[derive(Default)]
pub(crate) struct RowParser {
    /// A header with enough around it to be a whole statement.
    completed: String,
}

impl RowParser {
    pub fn parse(&mut self, text: &str, clause: Clause, fault: Option<Fault>) -> Meaning {
        if let Some(fault) = fault {
            return broken(text, fault.message(), Span::new(fault.at, fault.at + 1), fault.is_over_limit());
        }
        let whole = Span::of(0..text.len());
        if let Some(kind) = without_parser(text, clause) {
            return (Arc::new(kind), Traits::empty());
        }
        if chains::is_too_long(text) {
            let message = format!("the expression chains more than {MAX_CHAINED_OPERATORS} operators");
            return broken(text, message, whole, true);
        }
        let (source, start) = self.complete(text, clause);
        let parsed =
            parse_unchecked(source, ParseOptions::from(Mode::Module).with_target_version(PythonVersion::PY314));
        let mut lowering = Lowering::new(source, start);

        let invalid = parsed.errors().first().map(|error| (error.error.to_string(), error.location));
        let too_new = || parsed.unsupported_syntax_errors().first().map(|error| (error.to_string(), error.range));
        if let Some((message, range)) = invalid.or_else(too_new) {
            let found = lowering.span(&range);
            // An error in what was added, or at the very end, is shown on the row's last character.
            let start = text.floor_char_boundary((found.start as usize).min(text.len() - 1));
            let end = text.ceil_char_boundary((found.end as usize).clamp(start + 1, text.len()));
            let lacks_colon = clause.is_header() && !text.ends_with(':') && found.start >= whole.end;
            let message = if lacks_colon { "expected `:`".to_owned() } else { uncapitalised(message) };
            return broken(text, message, Span::of(start..end), false);
        }
        let kind = match parsed.syntax() {
            Mod::Module(module) if module.body.len() == 1 => lowering.row(&module.body[0], clause),
            _ => None,
        };
        match kind {
            _ if lowering.is_too_deep => {
                broken(text, format!("the expression is nested more than {MAX_EXPRESSION_DEPTH} deep"), whole, true)
            }
            Some(kind) => (Arc::new(kind), lowering.traits),
            None => broken(text, "a compound statement must start its own line".to_owned(), whole, false),
        }
    }

    /// A whole statement that holds the row, and where the row starts in it.
    fn complete<'a>(&'a mut self, text: &'a str, clause: Clause) -> (&'a str, u32) {
        let (before, after) = match clause {
            Clause::Simple | Clause::UnknownHeader | Clause::ConflictMarker => return (text, 0),
            Clause::Decorator => ("", "\nclass _:0"),
            Clause::Definition | Clause::If | Clause::Loop | Clause::With => ("", " 0"),
            Clause::Elif | Clause::Else => ("if 0:0\n", " 0"),
            Clause::Try => ("", " 0\nfinally:0"),
            Clause::Except | Clause::Finally => ("try:0\n", " 0"),
            Clause::Match => ("", "\n case _:0"),
            Clause::Case => ("match 0:\n ", " 0"),
        };
        self.completed.clear();
        self.completed.extend([before, text, after]);
        (&self.completed, before.len() as u32)
    }
}

pub(crate) fn broken(text: &str, message: String, span: Span, over_limit: bool) -> Meaning {
    let words = pieces(text).filter(|(piece, _)| *piece == Piece::Word).map(|(_, word)| Name::new(&text[word.range()]));
    let broken = Broken { message, span, words: words.collect(), over_limit };
    (Arc::new(StatementKind::Broken(Box::new(broken))), Traits::BROKEN)
}

fn without_parser(text: &str, clause: Clause) -> Option<StatementKind> {
    Some(match (clause, text) {
        (Clause::Simple, "pass") => StatementKind::Pass,
        (Clause::Simple, "break") => StatementKind::Break,
        (Clause::Simple, "continue") => StatementKind::Continue,
        (Clause::Simple, "return") => StatementKind::Return(None),
        (Clause::Else, "else:") => StatementKind::Else,
        (Clause::Try, "try:") => StatementKind::Try,
        (Clause::Finally, "finally:") => StatementKind::Finally,
        _ => return None,
    })
}

fn uncapitalised(mut message: String) -> String {
    if message.as_bytes().get(1).is_some_and(u8::is_ascii_lowercase) {
        message[..1].make_ascii_lowercase();
    }
    message
}
