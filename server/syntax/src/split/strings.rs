//! Finds where string literals end.

use super::FaultKind;
use super::bytes::{
    BLANK, class, is_joining_keyword, is_word, line_break, line_end, proves_invalid, word_at, word_before,
};
use crate::Span;
use crate::limits::MAX_FIELD_DEPTH;

pub(super) struct Strings<'a> {
    text: &'a [u8],
    /// For `'''` and `"""`: the last search, from its start to the closing quotes or the end. Repeating it from
    /// anywhere within would find the same, and could take quadratic time.
    searched: [std::ops::Range<usize>; 2],
    /// How far any unclosed string was followed.
    pub furthest: usize,
}

#[derive(Clone, Copy)]
struct Opening {
    quote: u8,
    is_triple: bool,
    is_raw: bool,
}

/// The end, or what is wrong and where that showed.
type Found = Result<usize, (FaultKind, usize)>;

fn unclosed(at: usize) -> Found {
    Err((FaultKind::UnclosedString, at))
}

impl<'a> Strings<'a> {
    pub fn new(text: &'a [u8]) -> Strings<'a> {
        Strings { text, searched: [0..0, 0..0], furthest: 0 }
    }

    /// The end of the string whose first quote is at `at`. A faulty one ends with its first line.
    pub fn skip(&mut self, at: usize) -> (usize, Option<FaultKind>) {
        let (kind, reached) = match self.string(at, 0) {
            Ok(end) if !self.closes_on_an_opening(at, end) => return (end, None),
            Ok(end) => (FaultKind::UnclosedString, end),
            Err(failure) => failure,
        };
        self.furthest = self.furthest.max(reached);
        (line_end(self.text, at), Some(kind))
    }

    /// Quotes on a later line that run straight into a word, as in `"""Summary`, open the next docstring.
    fn closes_on_an_opening(&self, start: usize, end: usize) -> bool {
        let word = word_at(self.text, end);
        let is_prefix = word.len() <= 2 && matches!(self.text.get(end + word.len()), Some(b'"' | b'\''));
        !word.is_empty()
            && !is_prefix
            && !is_joining_keyword(word)
            && memchr::memchr2(b'\n', b'\r', &self.text[start..end]).is_some()
    }

    fn string(&mut self, at: usize, depth: usize) -> Found {
        let quote = self.text[at];
        let is_triple = self.text[at..].starts_with(&[quote; 3]);
        let body = at + if is_triple { 3 } else { 1 };
        let (is_interpolated, is_raw) = match word_before(self.text, at) {
            [b'f' | b'F' | b't' | b'T'] => (true, false),
            [b'f' | b'F' | b't' | b'T', b'r' | b'R'] | [b'r' | b'R', b'f' | b'F' | b't' | b'T'] => (true, true),
            _ => (false, false),
        };
        if is_interpolated {
            self.literal_part(body, Opening { quote, is_triple, is_raw }, false, depth)
        } else if is_triple {
            self.triple_quoted(body, quote)
        } else {
            self.single_quoted(body, quote)
        }
    }

    fn single_quoted(&self, mut at: usize, quote: u8) -> Found {
        loop {
            match self.text.get(at) {
                None | Some(b'\n' | b'\r') => return unclosed(at),
                Some(b'\\') => at = self.after_escape(at),
                Some(&byte) if byte == quote => return Ok(at + 1),
                Some(_) => at += 1,
            }
        }
    }

    fn triple_quoted(&mut self, body: usize, quote: u8) -> Found {
        let (text, slot) = (self.text, usize::from(quote == b'"'));
        if !self.searched[slot].contains(&body) {
            let mut at = body;
            while at < text.len() && !text[at..].starts_with(&[quote; 3]) {
                at = if text[at] == b'\\' { self.after_escape(at) } else { at + 1 };
                at = memchr::memchr2(quote, b'\\', &text[at..]).map_or(text.len(), |found| at + found);
            }
            self.searched[slot] = body..at;
        }
        let closing = self.searched[slot].end;
        if closing == text.len() { unclosed(closing) } else { Ok(closing + 3) }
    }

    /// Reads to the end of an f-string or t-string, or to the end of the field if in its format specification.
    fn literal_part(&mut self, mut at: usize, opening: Opening, in_format: bool, depth: usize) -> Found {
        let quotes = &[opening.quote; 3][..if opening.is_triple { 3 } else { 1 }];
        loop {
            at = match self.text[at..] {
                [] => return unclosed(at),
                [b'\n' | b'\r', ..] if !opening.is_triple => return unclosed(at),
                [b'\\', b'{' | b'}', ..] => at + 1,
                [b'\\', b'N', b'{', ..] if !opening.is_raw => {
                    let is_name = |byte: &&u8| is_word(**byte) || matches!(byte, b' ' | b'-');
                    let end = at + 3 + self.text[at + 3..].iter().take_while(is_name).count();
                    end + usize::from(self.text.get(end) == Some(&b'}'))
                }
                [b'\\', ..] => self.after_escape(at),
                [b'{', b'{', ..] if !in_format => at + 2,
                [b'{', ..] => self.field(at + 1, opening, depth + 1)?,
                [b'}', ..] if in_format => return Ok(at + 1),
                [byte, ..] if byte == opening.quote && self.text[at..].starts_with(quotes) => {
                    return if in_format { unclosed(at) } else { Ok(at + quotes.len()) };
                }
                _ => at + 1,
            };
        }
    }

    /// Reads a replacement field from just after its opening brace.
    fn field(&mut self, mut at: usize, opening: Opening, depth: usize) -> Found {
        if depth > MAX_FIELD_DEPTH {
            return Err((FaultKind::DeepFields, at));
        }
        let (mut brackets, mut token_end, mut crossed_line) = (0, at, false);
        while let Some(&byte) = self.text.get(at) {
            if byte == b'#' {
                at = line_end(self.text, at);
                continue;
            }
            if class(byte) & BLANK != 0 || matches!(byte, b'\n' | b'\r' | b'\\') {
                crossed_line |= matches!(byte, b'\n' | b'\r');
                at += 1;
                continue;
            }
            if std::mem::take(&mut crossed_line) && proves_invalid(self.text, token_end, at) {
                break;
            }
            match byte {
                b'"' | b'\'' => at = self.string(at, depth)? - 1,
                b'(' | b'[' | b'{' => brackets += 1,
                b'}' if brackets == 0 => return Ok(at + 1),
                b':' if brackets == 0 => return self.literal_part(at + 1, opening, true, depth),
                b')' | b']' if brackets == 0 => break,
                b')' | b']' | b'}' => brackets -= 1,
                _ => {}
            }
            at += 1;
            token_end = at;
        }
        unclosed(at)
    }

    fn after_escape(&self, backslash: usize) -> usize {
        (backslash + 1 + line_break(self.text, backslash + 1).max(1)).min(self.text.len())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Piece {
    /// An identifier or a keyword.
    Word,
    Comment,
}

/// The words and comments outside strings, in text that need not be valid.
pub(crate) fn pieces(text: &str) -> impl Iterator<Item = (Piece, Span)> {
    let text = text.as_bytes();
    let mut strings = Strings::new(text);
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at;
            match *text.get(at)? {
                b'"' | b'\'' => at = strings.skip(at).0,
                b'#' => {
                    at = line_end(text, at);
                    return Some((Piece::Comment, Span::of(start..at)));
                }
                first if is_word(first) => {
                    at += text[at..].iter().take_while(|&&byte| is_word(byte)).count();
                    let is_prefix = at - start <= 2
                        && matches!(text.get(at), Some(b'"' | b'\''))
                        && text[start..at].iter().all(|byte| b"bfrtu".contains(&byte.to_ascii_lowercase()));
                    if !first.is_ascii_digit() && !is_prefix {
                        return Some((Piece::Word, Span::of(start..at)));
                    }
                }
                _ => at += 1,
            }
        }
    })
}
