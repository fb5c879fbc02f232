//! TOML and JSON values, with their places.

use std::ops::Range;

use syntax::{Edit, Span};

#[derive(Debug)]
pub struct Item {
    pub span: Span,
    pub value: Value,
}

#[derive(Debug)]
pub enum Value {
    /// `start` is where the text begins between its quotes, unless it is written with escapes.
    Text {
        text: String,
        start: Option<u32>,
    },
    /// Rounded, since Python's have no limit.
    Integer(f64),
    Float(f64),
    Flag(bool),
    List(Vec<Item>),
    /// In the order written.
    Table(Vec<Entry>),
    Date,
    Null,
}

#[derive(Debug)]
pub struct Entry {
    pub key: String,
    /// With its quotes. A TOML table's key may be written many times; this is one of them.
    pub key_span: Span,
    pub item: Item,
}

/// Why the engine cannot parse a file.
#[derive(Debug)]
pub struct SyntaxFault {
    pub span: Span,
    pub message: String,
    pub repair: Option<Edit>,
}

impl SyntaxFault {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> SyntaxFault {
        SyntaxFault { span, message: message.into(), repair: None }
    }

    pub(crate) fn replacing_with(self, text: impl Into<String>) -> SyntaxFault {
        SyntaxFault { repair: Some(Edit { span: self.span, text: text.into() }), ..self }
    }
}

impl Value {
    pub(crate) fn text(text: &str, source: &str, span: Span) -> Value {
        let written = &source[span.range()];
        let quotes = written.len().saturating_sub(text.len()) / 2;
        let is_verbatim = written.get(quotes..written.len() - quotes) == Some(text);
        Value::Text { text: text.to_owned(), start: is_verbatim.then_some(span.start + quotes as u32) }
    }
}

impl Item {
    pub fn text(&self) -> Option<&str> {
        if let Value::Text { text, .. } = &self.value { Some(text) } else { None }
    }

    /// Where a part of a string is written.
    pub fn part(&self, part: Range<usize>) -> Option<Span> {
        let Value::Text { start: Some(start), .. } = self.value else { return None };
        Some(span(part).shifted(start))
    }

    /// To Python, a boolean is a whole number too.
    pub fn number(&self) -> Option<f64> {
        match self.value {
            Value::Integer(number) | Value::Float(number) => Some(number),
            Value::Flag(flag) => Some(u8::from(flag).into()),
            _ => None,
        }
    }

    pub fn list(&self) -> Option<&[Item]> {
        if let Value::List(items) = &self.value { Some(items) } else { None }
    }

    pub fn is_table(&self) -> bool {
        matches!(self.value, Value::Table(_))
    }

    /// Empty unless it is a table.
    pub fn entries(&self) -> &[Entry] {
        if let Value::Table(entries) = &self.value { entries } else { &[] }
    }

    /// JSON may repeat a key, and the last one counts.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().rfind(|entry| entry.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Item> {
        self.entry(key).map(|entry| &entry.item)
    }

    pub fn at(&self, path: &[impl AsRef<str>]) -> Option<&Item> {
        path.iter().try_fold(self, |table, key| table.get(key.as_ref()))
    }

    /// For messages.
    pub fn kind(&self) -> &'static str {
        match self.value {
            Value::Text { .. } => "a string",
            Value::Integer(_) => "a whole number",
            Value::Float(_) => "a float",
            Value::Flag(_) => "a boolean",
            Value::List(_) => "a list",
            Value::Table(_) => "a table",
            Value::Date => "a date or time",
            Value::Null => "null",
        }
    }
}

pub(crate) fn span(range: Range<usize>) -> Span {
    Span::new(range.start as u32, range.end as u32)
}
