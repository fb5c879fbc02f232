//! Where the text of a string literal stands in the source.

use std::ops::Range;

use syntax::Span;
use syntax::ast::{Expr, ExprKind, FStringPart, Name};

use super::Place;

/// No tree is followed deeper than this.
const MAX_SEGMENTS: usize = 200;

/// The text between two quotes, or some of it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Literal {
    pub place: Place,
    /// The constants, variables and parameters that led here.
    pub through: Vec<Place>,
    /// It goes through a function that was not followed.
    pub is_indirect: bool,
    quote: char,
    is_raw: bool,
    is_format: bool,
}

/// A stretch of a string's value. Neither is known of a computed one.
#[derive(Clone, Default)]
pub struct Piece {
    pub text: Option<Name>,
    pub literal: Option<Literal>,
    /// The slash that joining two paths puts between them, unless one has it.
    pub is_separator: bool,
}

impl Literal {
    /// All that may be a name in a string expression: each literal's segments, then its whole text.
    pub fn words(file: &Place, row: u32, expr: &Expr) -> Vec<(Name, Literal)> {
        let mut words = Vec::new();
        for Piece { text, literal, .. } in own_pieces(file, row, expr) {
            let Some((text, literal)) = text.zip(literal) else { continue };
            let ranges = parts(&text).take(MAX_SEGMENTS).chain(text.contains('/').then_some(0..text.len()));
            words.extend(ranges.filter_map(|part| Some((text[part.clone()].into(), literal.part(&text, &part)?))));
        }
        words
    }

    pub(super) fn indirect(self) -> Literal {
        Literal { is_indirect: true, ..self }
    }

    /// What to put in its place so that it reads `text`. A raw string cannot hold every text.
    pub fn respell(&self, text: &str) -> Option<String> {
        let mut spelt = String::new();
        for letter in text.chars() {
            match letter {
                _ if letter == self.quote || letter == '\\' => spelt.push((!self.is_raw).then_some('\\')?),
                '{' | '}' if self.is_format => spelt.push(letter),
                _ => {}
            }
            spelt.push(letter);
        }
        Some(spelt)
    }

    /// Escapes shift offsets, so a segment is found by counting slashes.
    pub fn part(&self, text: &str, part: &Range<usize>) -> Option<Literal> {
        if part.len() == text.len() {
            return Some(self.clone());
        }
        let (source, start) = (self.place.text(), self.place.span.start);
        let found = parts(&source).zip(parts(text)).find(|(_, own)| own == part)?.0;
        let place = self.place.at(Span::new(start + found.start as u32, start + found.end as u32));
        (parts(&source).count() == parts(text).count()).then(|| Literal { place, ..self.clone() })
    }
}

/// The segments of a path that are not empty.
pub fn parts(path: &str) -> impl Iterator<Item = Range<usize>> {
    model::uses::segments(path).map(|(start, segment)| start..start + segment.len())
}

/// A string's tokens, or an f-string's parts with an unknown piece for each field.
pub fn own_pieces(file: &Place, row: u32, expr: &Expr) -> Vec<Piece> {
    let place = file.in_row(row, expr.span);
    let known = |text: &str, literal| Piece { text: Some(text.into()), literal, is_separator: false };
    match &expr.kind {
        ExprKind::Str(text) => {
            let tokens = tokens(&place);
            if tokens.len() == 1 {
                vec![known(text, tokens.into_iter().next())]
            } else if tokens.iter().map(|token| token.place.text()).collect::<String>() == text.as_str() {
                tokens.into_iter().map(|token| known(&token.place.text(), Some(token))).collect()
            } else {
                vec![known(text, None)]
            }
        }
        ExprKind::FString(parts) => {
            let (tokens, mut from) = (tokens(&place), place.span.start);
            let piece = |part: &FStringPart| match part {
                FStringPart::Field { value, .. } => {
                    from = file.document.absolute(row, value.span).end;
                    Piece::default()
                }
                FStringPart::Text(text) => {
                    let only = tokens.first().filter(|_| tokens.len() == 1);
                    known(text, only.and_then(|token| text_after(token, from, text)))
                }
            };
            parts.iter().map(piece).collect()
        }
        _ => Vec::new(),
    }
}

/// The text of an f-string that starts it, or else follows the field whose value ends at `from`.
fn text_after(token: &Literal, from: u32, text: &str) -> Option<Literal> {
    let Span { mut start, end } = token.place.span;
    let rest = |start: u32| token.place.at(Span::new(start.min(end), end)).text();
    if from > start {
        start = from + rest(from).find('}')? as u32 + 1;
    }
    let spelt = token.respell(text).filter(|spelt| rest(start).starts_with(spelt))?;
    Some(Literal { place: token.place.at(Span::new(start, start + spelt.len() as u32)), ..token.clone() })
}

/// The inside of each of the adjacent literals that make up a string.
fn tokens(place: &Place) -> Vec<Literal> {
    let (source, mut tokens, mut at) = (place.text(), Vec::new(), 0);
    while let Some(found) = source[at..].find(['"', '\'', '#']).map(|found| at + found) {
        let quote = char::from(source.as_bytes()[found]);
        if quote == '#' {
            at = source[found..].find(['\n', '\r']).map_or(source.len(), |end| found + end);
            continue;
        }
        let prefix = source[at..found].to_ascii_lowercase();
        let delimiter = source.get(found..found + 3).filter(|it| it.chars().all(|letter| letter == quote));
        let delimiter = delimiter.unwrap_or(&source[found..=found]).as_bytes();
        let (start, bytes) = (found + delimiter.len(), source.as_bytes());
        let mut end = start;
        while end < bytes.len() && !bytes[end..].starts_with(delimiter) {
            end += if bytes[end] == b'\\' { 2 } else { 1 };
        }
        if end >= bytes.len() {
            return Vec::new();
        }
        tokens.push(Literal {
            place: place.at(Span::new(start as u32, end as u32).shifted(place.span.start)),
            through: Vec::new(),
            is_indirect: false,
            quote,
            is_raw: prefix.contains('r'),
            is_format: prefix.contains('f'),
        });
        at = end + delimiter.len();
    }
    tokens
}
