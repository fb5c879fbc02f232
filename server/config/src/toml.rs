//! TOML as Python 3.14 reads it: version 1.0.

use std::fmt::Write;

use syntax::Span;
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use crate::data::{Entry, Item, SyntaxFault, Value, span};

const TOO_NEW: &str = "Python 3.14 reads TOML 1.0, where";

/// A table's header, or a key with its value.
pub struct Statement {
    /// Its whole lines, without the last line end and the blanks before it.
    pub span: Span,
    pub comments: Vec<Span>,
}

pub fn parse(text: &str) -> Result<Item, SyntaxFault> {
    // Python turns a lone carriage return into a line feed as it reads.
    let mut text = text.to_owned();
    for at in memchr::memchr_iter(b'\r', text.as_bytes()).collect::<Vec<_>>() {
        if !text[at..].starts_with("\r\n") {
            text.replace_range(at..=at, "\n");
        }
    }
    let table = DeTable::parse(&text).map_err(|error| {
        let fault = SyntaxFault::new(error.span().map(span).unwrap_or_default(), error.message());
        match text.get(fault.span.range()) {
            Some(word @ ("True" | "False" | "TRUE" | "FALSE")) => fault.replacing_with(word.to_lowercase()),
            _ => fault,
        }
    })?;
    check_version(&text)?;
    Ok(Item { span: span(0..text.len()), value: convert_table(&text, table.get_ref())? })
}

fn convert_table(text: &str, table: &DeTable) -> Result<Value, SyntaxFault> {
    let mut entries = Vec::with_capacity(table.len());
    for (key, value) in table {
        entries.push(Entry { key: key.get_ref().to_string(), key_span: span(key.span()), item: convert(text, value)? });
    }
    entries.sort_by_key(|entry| entry.key_span);
    Ok(Value::Table(entries))
}

fn convert(text: &str, value: &Spanned<DeValue>) -> Result<Item, SyntaxFault> {
    let span = span(value.span());
    let value = match value.get_ref() {
        DeValue::String(string) => Value::text(string, text, span),
        DeValue::Integer(integer) => {
            let digits = integer.as_str().chars().filter_map(|digit| digit.to_digit(integer.radix()));
            let size = digits.fold(0.0, |size, digit| size * f64::from(integer.radix()) + f64::from(digit));
            Value::Integer(if integer.as_str().starts_with('-') { -size } else { size })
        }
        DeValue::Float(float) => Value::Float(float.as_str().parse().unwrap_or(f64::NAN)),
        DeValue::Boolean(flag) => Value::Flag(*flag),
        DeValue::Datetime(date) if date.time.is_some_and(|time| time.second.is_none()) => {
            return Err(SyntaxFault::new(span, format!("{TOO_NEW} a time needs its seconds")));
        }
        DeValue::Datetime(_) => Value::Date,
        DeValue::Array(items) => Value::List(items.iter().map(|item| convert(text, item)).collect::<Result<_, _>>()?),
        DeValue::Table(table) => convert_table(text, table)?,
    };
    Ok(Item { span, value })
}

/// Refuses what TOML 1.1 added, which our parser takes.
fn check_version(text: &str) -> Result<(), SyntaxFault> {
    let (mut open, mut last_comma) = (Vec::new(), None);
    for (kind, token) in lex(text) {
        match kind {
            TokenKind::Whitespace => continue,
            TokenKind::LeftCurlyBracket | TokenKind::LeftSquareBracket => open.push((kind, token)),
            TokenKind::RightCurlyBracket if let Some(comma) = last_comma => {
                let message = format!("{TOO_NEW} an inline table cannot end with a comma");
                return Err(SyntaxFault::new(comma, message).replacing_with(""));
            }
            TokenKind::RightCurlyBracket | TokenKind::RightSquareBracket => drop(open.pop()),
            TokenKind::Newline if let Some(&(TokenKind::LeftCurlyBracket, brace)) = open.last() => {
                return Err(SyntaxFault::new(brace, format!("{TOO_NEW} an inline table stays on one line")));
            }
            TokenKind::BasicString | TokenKind::MlBasicString => {
                let mut bytes = text[token.range()].bytes().zip(token.start..);
                while let Some((_, at)) = bytes.find(|(byte, _)| *byte == b'\\') {
                    if let Some((letter @ (b'e' | b'x'), _)) = bytes.next() {
                        let message = format!("{TOO_NEW} `\\{}` is no escape", char::from(letter));
                        return Err(SyntaxFault::new(Span::new(at, at + 2), message));
                    }
                }
            }
            _ => {}
        }
        last_comma = (kind == TokenKind::Comma).then_some(token);
    }
    Ok(())
}

pub(crate) fn lex(text: &str) -> impl Iterator<Item = (TokenKind, Span)> {
    Source::new(text).lex().map(|token| (token.kind(), span(token.span().start()..token.span().end())))
}

/// In order. A line that holds only a comment counts as one.
pub fn statements(text: &str) -> Vec<Statement> {
    let (mut statements, mut current, mut depth) = (Vec::new(), None, 0_u32);
    for (kind, token) in lex(text) {
        match kind {
            TokenKind::Newline | TokenKind::Eof if depth == 0 => statements.extend(current.take()),
            TokenKind::Newline | TokenKind::Eof | TokenKind::Whitespace => {}
            _ => {
                let statement = current.get_or_insert(Statement { span: token, comments: Vec::new() });
                statement.span.end = token.start + text[token.range()].trim_end().len() as u32;
                match kind {
                    TokenKind::Comment => statement.comments.push(token),
                    TokenKind::LeftCurlyBracket | TokenKind::LeftSquareBracket => depth += 1,
                    TokenKind::RightCurlyBracket | TokenKind::RightSquareBracket => depth = depth.saturating_sub(1),
                    _ => {}
                }
            }
        }
    }
    statements
}

/// A string that TOML and JSON both read as `text`.
pub fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => quoted.extend(['\\', letter]),
            _ if letter.is_control() => drop(write!(quoted, "\\u{:04X}", u32::from(letter))),
            _ => quoted.push(letter),
        }
    }
    quoted + "\""
}

/// Bare if it can be.
pub fn key(name: &str) -> String {
    let is_bare = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_bare { name.to_owned() } else { quoted(name) }
}
