//! What each word of a project file stands for, told from its tokens alone, so that half-typed text is understood.

use files::FileKind;
use syntax::Span;
use toml_parser::lexer::TokenKind;

use crate::data::span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A key between a TOML table's square brackets.
    Header,
    Key,
    Value,
}

/// A key or a plain value, perhaps an empty one that is about to be typed.
#[derive(Debug)]
pub struct Word {
    /// The keys that lead to it. A list adds none.
    pub path: Vec<String>,
    pub role: Role,
    /// Without its quotes.
    pub span: Span,
    pub is_quoted: bool,
    /// It stands directly in a list.
    pub is_listed: bool,
}

/// `None` in a comment, and where no word can start.
pub fn word_at(text: &str, kind: FileKind, offset: u32) -> Option<Word> {
    let mut reader = Reader::new(text, kind);
    let mut follows_word = false;
    for (kind, token) in lex(text, kind).into_iter().take_while(|(_, token)| token.start <= offset) {
        let is_word = is_word(kind);
        if is_word {
            let word = content(text, token);
            if offset <= word.end && word.start <= offset {
                return Some(reader.word(word, word != token));
            }
        }
        if token.start == offset {
            break;
        }
        if kind == TokenKind::Comment && offset <= token.end {
            return None;
        }
        if kind != TokenKind::Whitespace && (kind != TokenKind::Newline || reader.open.is_empty()) {
            follows_word = is_word || matches!(kind, TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket);
        }
        reader.read(kind, token);
    }
    (!follows_word).then(|| reader.word(Span::new(offset, offset), false))
}

/// Each place where a key of this table is written, without its quotes.
pub fn keys_in(text: &str, kind: FileKind, table: &[impl AsRef<str>]) -> Vec<Span> {
    let mut reader = Reader::new(text, kind);
    let mut spans = Vec::new();
    for (kind, token) in lex(text, kind) {
        if is_word(kind) && reader.role != Role::Value && reader.path.iter().eq(table.iter().map(AsRef::as_ref)) {
            spans.push(content(text, token));
        }
        reader.read(kind, token);
    }
    spans
}

struct Reader<'a> {
    text: &'a str,
    is_toml: bool,
    path: Vec<String>,
    role: Role,
    /// How much of the path the last header gave.
    header: usize,
    /// The open brackets, each with the length of the path at it.
    open: Vec<(TokenKind, usize)>,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, kind: FileKind) -> Reader<'a> {
        let is_toml = kind == FileKind::Manifest;
        let role = if is_toml { Role::Key } else { Role::Value };
        Reader { text, is_toml, path: Vec::new(), role, header: 0, open: Vec::new() }
    }

    fn word(self, span: Span, is_quoted: bool) -> Word {
        let is_listed = matches!(self.open.last(), Some((TokenKind::LeftSquareBracket, _)));
        Word { path: self.path, role: self.role, span, is_quoted, is_listed }
    }

    fn read(&mut self, kind: TokenKind, token: Span) {
        match (kind, self.role) {
            (_, Role::Header | Role::Key) if is_word(kind) => {
                self.path.push(self.text[content(self.text, token).range()].to_owned());
            }
            (TokenKind::Equals, Role::Key) => self.role = Role::Value,
            (TokenKind::LeftSquareBracket, Role::Key) if self.open.is_empty() => {
                (self.path, self.role) = (Vec::new(), Role::Header);
            }
            (TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket, Role::Value) => {
                self.open.push((kind, self.path.len()));
                self.start_item();
            }
            (TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket, _) => {
                if let Some((_, length)) = self.open.pop() {
                    self.path.truncate(length);
                    self.role = Role::Value;
                }
            }
            (TokenKind::Comma, _) => self.start_item(),
            (TokenKind::Newline, role) if self.is_toml && self.open.is_empty() => {
                if role == Role::Header {
                    self.header = self.path.len();
                }
                self.path.truncate(self.header);
                self.role = Role::Key;
            }
            _ => {}
        }
    }

    fn start_item(&mut self) {
        if let Some(&(bracket, length)) = self.open.last() {
            self.path.truncate(length);
            self.role = if bracket == TokenKind::LeftCurlyBracket { Role::Key } else { Role::Value };
        }
    }
}

fn is_word(kind: TokenKind) -> bool {
    kind.encoding().is_some() || kind == TokenKind::Atom
}

fn content(text: &str, token: Span) -> Span {
    let written = &text[token.range()];
    let Some(quote) = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| written.starts_with(quote)) else {
        return token;
    };
    let inside = &written[quote.len()..];
    let inside = inside.strip_suffix(quote).unwrap_or(inside.trim_end_matches(['\r', '\n']));
    span(quote.len()..quote.len() + inside.len()).shifted(token.start)
}

fn lex(text: &str, kind: FileKind) -> Vec<(TokenKind, Span)> {
    if kind == FileKind::Manifest {
        return crate::toml::lex(text).collect();
    }
    // JSON's tokens are TOML's, but for the colon, which TOML takes as part of a bare word.
    let mut tokens = Vec::new();
    for (kind, token) in crate::toml::lex(text) {
        let is_colon = kind == TokenKind::Atom && text[token.range()].starts_with(':');
        if !is_colon {
            tokens.push((kind, token));
            continue;
        }
        tokens.push((TokenKind::Equals, Span::new(token.start, token.start + 1)));
        tokens.extend((token.len() > 1).then_some((kind, Span::new(token.start + 1, token.end))));
    }
    tokens
}
