//! What the splitter says of each row.

use super::bytes::{BLANK, class, word_at};
use crate::limits::MAX_FIELD_DEPTH;
use crate::{MAX_BRACKET_DEPTH, Span};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Row {
    pub span: Span,
    /// Of the row's logical line.
    pub indent: Indent,
    pub clause: Clause,
    pub starts_line: bool,
    pub fault: Option<Fault>,
}

/// Python measures indentation both ways, and refuses a file in which the two disagree.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Indent {
    /// With tab stops every eight columns.
    pub column: u32,
    pub characters: u32,
}

/// A row's part in a compound statement, going by its first word.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Clause {
    #[default]
    Simple,
    Decorator,
    ConflictMarker,
    Definition,
    If,
    Elif,
    Else,
    Loop,
    With,
    Try,
    Except,
    Finally,
    Match,
    Case,
    /// Ends with a colon but starts with no keyword.
    UnknownHeader,
}

impl Clause {
    pub fn is_header(self) -> bool {
        !matches!(self, Clause::Simple | Clause::Decorator | Clause::ConflictMarker)
    }

    /// `Match` and `Case` hold only if the row turns out to have a header's colon.
    pub(super) fn starting(text: &[u8], at: usize) -> Clause {
        let word = word_at(text, at);
        let after = || {
            let rest = &text[at + word.len()..];
            let is_gap = |byte: u8| class(byte) & BLANK != 0 || byte == b'\\';
            let mut length = rest.iter().take_while(|&&byte| is_gap(byte)).count();
            while length > 0 && rest[length - 1] == b'\\' && super::line_break(rest, length) > 0 {
                length += super::line_break(rest, length);
                length += rest[length..].iter().take_while(|&&byte| is_gap(byte)).count();
            }
            &rest[length..]
        };
        match word {
            b"def" | b"class" => Clause::Definition,
            b"if" => Clause::If,
            b"elif" => Clause::Elif,
            b"else" => Clause::Else,
            b"for" | b"while" => Clause::Loop,
            b"with" => Clause::With,
            b"try" => Clause::Try,
            b"except" => Clause::Except,
            b"finally" => Clause::Finally,
            b"async" => match word_at(after(), 0) {
                b"for" => Clause::Loop,
                b"with" => Clause::With,
                _ => Clause::Definition,
            },
            b"match" => Clause::Match,
            // `case: int` and `case.x: int` annotate a variable, but `case .5:` is a pattern.
            b"case" => match after() {
                [b'.', b'0'..=b'9', ..] => Clause::Case,
                [b':' | b'.', ..] => Clause::Simple,
                _ => Clause::Case,
            },
            _ if text[at] == b'@' => Clause::Decorator,
            _ => Clause::Simple,
        }
    }
}

/// A mistake that keeps a row from the parser.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Fault {
    pub kind: FaultKind,
    /// The one byte to blame, relative to the row.
    pub at: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FaultKind {
    Unclosed(u8),
    Unmatched { opener: Option<u8>, closer: u8 },
    UnclosedString,
    ConflictMarker,
    DeepBrackets,
    DeepFields,
}

impl Fault {
    pub fn message(self) -> String {
        match self.kind {
            FaultKind::Unclosed(opener) => format!("`{}` is never closed", opener as char),
            FaultKind::Unmatched { opener: None, closer } => format!("`{}` closes nothing", closer as char),
            FaultKind::Unmatched { opener: Some(opener), closer } => {
                format!("`{}` does not match `{}`", closer as char, opener as char)
            }
            FaultKind::UnclosedString => "the string is never closed".to_owned(),
            FaultKind::ConflictMarker => "merge conflict marker".to_owned(),
            FaultKind::DeepBrackets => format!("brackets are nested more than {MAX_BRACKET_DEPTH} deep"),
            FaultKind::DeepFields => format!("f-string fields are nested more than {MAX_FIELD_DEPTH} deep"),
        }
    }

    pub fn is_over_limit(self) -> bool {
        matches!(self.kind, FaultKind::DeepBrackets | FaultKind::DeepFields)
    }
}
