//! The tokens that [`super::plain`] knows: ASCII names, decimal numbers, and strings with no prefix or escape.

use crate::Span;
use crate::ast::{ArgumentKind, BinaryOperator, Comparison, ExprKind, Identifier, Name};

/// The text is one row with no fault, so any line break or comment in it is inside brackets.
pub(super) struct Tokens<'a> {
    text: &'a str,
    /// The start of the next token.
    at: usize,
    /// The end of the last one.
    end: usize,
}

static IS_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Tokens<'a> {
        Tokens { text, at: 0, end: 0 }
    }

    pub fn start(&self) -> u32 {
        self.at as u32
    }

    pub fn since(&self, start: u32) -> Span {
        Span::new(start, self.end as u32)
    }

    pub fn peek(&self) -> Option<u8> {
        self.peek_at(0)
    }

    pub fn peek_at(&self, ahead: usize) -> Option<u8> {
        self.text.as_bytes().get(self.at + ahead).copied()
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Takes a token of this length.
    #[inline]
    pub fn advance(&mut self, length: usize) {
        self.at += length;
        self.end = self.at;
        loop {
            self.at += match self.peek() {
                Some(b' ' | b'\t' | b'\n' | b'\r') => 1,
                Some(b'#') => memchr::memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len()),
                _ => return,
            };
        }
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        if is_next {
            self.advance(1);
        }
        is_next
    }

    /// The letters and digits that come next. What else may follow them is no token, and so ends the short cut.
    #[inline]
    pub fn word(&self) -> &'a str {
        &self.text[self.at..self.at + self.rest().iter().take_while(|byte| IS_WORD[**byte as usize]).count()]
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let is_next = self.peek() == Some(word.as_bytes()[0]) && self.word() == word;
        if is_next {
            self.advance(word.len());
        }
        is_next
    }

    pub fn identifier(&mut self) -> Option<Identifier> {
        let (start, word) = (self.start(), self.word());
        is_name(word).then_some(())?;
        self.advance(word.len());
        Some(Identifier { name: Name::new(word), span: self.since(start) })
    }

    /// Takes the `keyword=` or `**` of an argument.
    pub fn argument_prefix(&mut self) -> Option<ArgumentKind> {
        if self.rest().starts_with(b"**") {
            self.advance(2);
            return Some(ArgumentKind::DoubleStar);
        }
        let length = self.word().len();
        if self.peek_at(length) != Some(b'=') || self.peek_at(length + 1) == Some(b'=') {
            return Some(ArgumentKind::Positional);
        }
        let keyword = self.identifier()?.name;
        self.advance(1);
        Some(ArgumentKind::Keyword(keyword))
    }

    /// The binary operator that comes next, how tightly it binds, and its length. An `=` may follow it.
    pub fn operator(&self) -> Option<(BinaryOperator, u8, usize)> {
        use BinaryOperator::*;
        let (operator, binding, length) = match self.rest() {
            [b'|', ..] => (BitOr, 5, 1),
            [b'&', ..] => (BitAnd, 7, 1),
            [b'+', ..] => (Add, 9, 1),
            [b'-', ..] => (Subtract, 9, 1),
            [b'*', b'*', ..] => (Power, 12, 2),
            [b'*', ..] => (Multiply, 10, 1),
            [b'/', b'/', ..] => (FloorDivide, 10, 2),
            [b'/', ..] => (Divide, 10, 1),
            [b'%', ..] => (Modulo, 10, 1),
            _ => return None,
        };
        Some((operator, binding, length))
    }

    pub fn eat_comparison(&mut self) -> Option<Comparison> {
        use Comparison::*;
        let (comparison, length) = match (self.rest(), self.word()) {
            ([b'=', b'=', ..], _) => (Equal, 2),
            ([b'!', b'=', ..], _) => (NotEqual, 2),
            ([b'<', b'=', ..], _) => (LessOrEqual, 2),
            ([b'>', b'=', ..], _) => (GreaterOrEqual, 2),
            ([b'<', ..], _) => (Less, 1),
            ([b'>', ..], _) => (Greater, 1),
            (_, "is") => (Is, 2),
            (_, "in") => (In, 2),
            (rest, "not") if rest.starts_with(b"not in ") => (NotIn, 6),
            _ => return None,
        };
        self.advance(length);
        Some(if comparison == Is && self.eat_word("not") { IsNot } else { comparison })
    }

    /// A name or a constant.
    pub fn leaf(&mut self) -> Option<ExprKind> {
        let (kind, length) = match (self.peek()?, self.word()) {
            (b'0'..=b'9', _) => self.number()?,
            (quote @ (b'"' | b'\''), _) => self.string(quote)?,
            (_, "None") => (ExprKind::None, 4),
            (_, "True") => (ExprKind::Bool(true), 4),
            (_, "False") => (ExprKind::Bool(false), 5),
            (_, word) if is_name(word) => (ExprKind::Name(Name::new(word)), word.len()),
            _ => return None,
        };
        self.advance(length);
        Some(kind)
    }

    fn number(&self) -> Option<(ExprKind, usize)> {
        let length = self.rest().iter().take_while(|byte| IS_WORD[**byte as usize] || **byte == b'.').count();
        let text = &self.text[self.at..self.at + length];
        let kind = match text.as_bytes() {
            digits if digits.contains(&b'.') => ExprKind::Float(text.parse().ok()?),
            [b'0', _, ..] => return None,
            _ => ExprKind::Int(text.parse().ok()?),
        };
        Some((kind, length))
    }

    fn string(&self, quote: u8) -> Option<(ExprKind, usize)> {
        let quotes = if self.rest().starts_with(&[quote; 3]) { 3 } else { 1 };
        let body = &self.rest()[quotes..];
        let mut stops = memchr::memchr3_iter(quote, b'\\', b'\r', body);
        let length = stops.find(|at| body[*at] != quote || body[*at..].starts_with(&[quote; 3][..quotes]))?;
        let text = || Name::new(&self.text[self.at + quotes..][..length]);
        (body[length] == quote).then(|| (ExprKind::Str(text()), length + 2 * quotes))
    }
}

#[rustfmt::skip]
fn is_name(word: &str) -> bool {
    word.as_bytes().first().is_some_and(|first| !first.is_ascii_digit()) && !matches!(
        word,
        "False" | "None" | "True" | "and" | "as" | "assert" | "async" | "await" | "break" | "class" | "continue" | "def"
            | "del" | "elif" | "else" | "except" | "finally" | "for" | "from" | "global" | "if" | "import" | "in" | "is"
            | "lambda" | "nonlocal" | "not" | "or" | "pass" | "raise" | "return" | "try" | "while" | "with" | "yield"
    )
}
