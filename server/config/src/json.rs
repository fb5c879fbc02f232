//! JSON as Python reads it: strict, but with `NaN` and `Infinity`.

use jsonc_parser::ast;
use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use syntax::Span;

use crate::data::{Entry, Item, SyntaxFault, Value, span};

const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: true,
    allow_extended_string_escapes: false,
};

pub fn parse(text: &str) -> Result<Item, SyntaxFault> {
    let parsed = parse_to_ast(text, &CollectOptions::default(), &OPTIONS).map_err(|error| explain(text, &error))?;
    check_characters(text)?;
    Ok(convert(text, &parsed.value.ok_or_else(|| SyntaxFault::new(Span::default(), "the file is empty"))?))
}

fn explain(text: &str, error: &ParseError) -> SyntaxFault {
    let place = span(text.floor_char_boundary(error.range().start)..text.ceil_char_boundary(error.range().end));
    let fault = SyntaxFault::new(place, error.kind().to_string());
    let rest = &text[place.start as usize..];
    let leading = |length: usize| span(0..length).shifted(place.start);
    let word = rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap_or_default();
    let literal =
        [("True", "true"), ("False", "false"), ("None", "null")].into_iter().find(|(python, _)| *python == word);
    match error.kind() {
        ParseErrorKind::TrailingCommasNotAllowed if rest.starts_with(',') => {
            SyntaxFault { span: leading(1), ..fault }.replacing_with("")
        }
        ParseErrorKind::SingleQuotedStringsNotAllowed if let Some(inside) = rest.strip_prefix('\'') => {
            match inside.find(['\'', '"', '\\', '\n']).filter(|end| inside[*end..].starts_with('\'')) {
                Some(end) => {
                    SyntaxFault { span: leading(end + 2), ..fault }.replacing_with(format!("\"{}\"", &inside[..end]))
                }
                None => fault,
            }
        }
        ParseErrorKind::ExpectedStringObjectProperty if !word.is_empty() && rest[word.len()..].starts_with(':') => {
            SyntaxFault { span: leading(word.len()), ..fault }.replacing_with(format!("\"{word}\""))
        }
        ParseErrorKind::UnexpectedWord | ParseErrorKind::UnexpectedToken if let Some((python, json)) = literal => {
            SyntaxFault::new(leading(word.len()), format!("JSON spells `{python}` as `{json}`")).replacing_with(json)
        }
        _ => fault,
    }
}

/// Refuses the characters that our parser lets through.
fn check_characters(text: &str) -> Result<(), SyntaxFault> {
    let (mut letters, mut in_string) = (text.char_indices(), false);
    while let Some((at, letter)) = letters.next() {
        let fault = |message| SyntaxFault::new(span(at..at + letter.len_utf8()), message);
        match letter {
            '"' => in_string = !in_string,
            '\\' => drop(letters.next()),
            ..' ' if in_string => return Err(fault("a line end or tab in a string must be escaped")),
            ' '..='~' | '\t' | '\n' | '\r' => {}
            _ if !in_string => return Err(fault("this is not a plain space").replacing_with(" ")),
            _ => {}
        }
    }
    Ok(())
}

fn convert(text: &str, value: &ast::Value) -> Item {
    let span = span_of(value.range());
    let value = match value {
        ast::Value::StringLit(string) => Value::text(&string.value, text, span),
        ast::Value::NumberLit(number) => Value::Float(number.value.parse().unwrap_or(f64::NAN)),
        ast::Value::BooleanLit(flag) => Value::Flag(flag.value),
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::Array(array) => Value::List(array.elements.iter().map(|item| convert(text, item)).collect()),
        ast::Value::Object(object) => {
            let entry = |ast::ObjectProp { name, value }: &ast::ObjectProp| Entry {
                key: name.as_str().to_owned(),
                key_span: span_of(name.range()),
                item: convert(text, value),
            };
            Value::Table(object.properties.iter().map(entry).collect())
        }
    };
    Item { span, value }
}

fn span_of(range: Range) -> Span {
    span(range.start..range.end)
}
