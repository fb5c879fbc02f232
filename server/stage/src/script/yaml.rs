//! The one-line values of YAML mappings, told from the tokens alone, since a parser gives nothing for half-typed text.

use syntax::Span;

use crate::word::Word;

type Mapping<'a> = Vec<(&'a str, Word)>;

/// Every mapping from `start` on, nested ones included. A key with no value has an empty one, where it would be typed.
pub(super) fn mappings(text: &str, start: usize) -> Vec<Mapping<'_>> {
    let mut all: Vec<Mapping> = Vec::new();
    // The open mappings: those in blocks with the column of their keys, and those in brackets.
    let (mut blocks, mut brackets): (Vec<(usize, usize)>, Vec<usize>) = Default::default();
    let (mut at, mut line) = (start, start);
    let mut key: Option<(&str, usize)> = None;
    loop {
        let blanks = text[at..].len() - text[at..].trim_start_matches([' ', '\t']).len();
        let rest = &text[at + blanks..];
        let letter = rest.chars().next().unwrap_or('\n');
        let is_scalar = !"\n\r#{}[],".contains(letter) && !rest.starts_with("- ");
        let waiting = key.take();
        if let Some((name, mapping)) = waiting.filter(|_| !is_scalar && !"{[".contains(letter)) {
            let span = Span::new((at + blanks.min(1)) as u32, (at + blanks) as u32);
            all[mapping].push((name, Word { span, ..Word::default() }));
        }
        at += blanks;
        if rest.is_empty() {
            return all;
        }
        if is_scalar {
            let word = scalar(rest, at, !brackets.is_empty());
            let (column, end) = (at - line, word.span.end as usize);
            at = end;
            if text[end..].starts_with(':') {
                at += 1;
                let mapping = brackets.last().copied().unwrap_or_else(|| {
                    while blocks.pop_if(|(indent, _)| *indent > column).is_some() {}
                    if blocks.last().is_none_or(|(indent, _)| *indent < column) {
                        blocks.push((column, all.len()));
                        all.push(Vec::new());
                    }
                    blocks[blocks.len() - 1].1
                });
                key = Some((&text[word.inside().range()], mapping));
            } else if let Some((name, mapping)) = waiting {
                all[mapping].push((name, word));
            }
            continue;
        }
        match letter {
            '\n' | '\r' => line = at + 1,
            '#' => at += rest.find(['\n', '\r']).unwrap_or(rest.len()) - 1,
            '{' | '[' => {
                brackets.push(all.len());
                all.push(Vec::new());
            }
            '}' | ']' => drop(brackets.pop()),
            // A new item also ends whatever the last one left open.
            '-' => {
                brackets.clear();
                while blocks.pop_if(|(indent, _)| *indent > at - line).is_some() {}
            }
            _ => {}
        }
        at += 1;
    }
}

pub(super) fn value(mapping: &Mapping, key: &str) -> Option<Word> {
    mapping.iter().find(|(name, _)| *name == key).map(|(_, value)| value.clone())
}

/// The key or value at the start of `rest`, which is at the offset `at`. One whose quote is not closed counts as plain.
fn scalar(rest: &str, at: usize, is_in_brackets: bool) -> Word {
    let span = |length: usize| Span::new(at as u32, (at + length) as u32);
    if let Some(length) = quoted_length(rest) {
        let inside = &rest[1..length - 1];
        let text = match rest.starts_with('"') {
            true => serde_json::from_str(&rest[..length]).unwrap_or_else(|_| inside.to_owned()),
            false => inside.replace("''", "'"),
        };
        return Word::quoted(&text, span(length));
    }
    let bytes = rest.as_bytes();
    let is_break = |byte: &u8| b"\n\r".contains(byte) || is_in_brackets && b",{}[]".contains(byte);
    let ends = |at: &usize| match bytes[*at] {
        b':' => bytes.get(at + 1).is_none_or(|next| next.is_ascii_whitespace() || is_break(next)),
        b'#' => bytes[at - 1].is_ascii_whitespace(),
        byte => is_break(&byte),
    };
    let text = rest[..(1..rest.len()).find(ends).unwrap_or(rest.len())].trim_end_matches([' ', '\t']);
    Word { text: text.into(), span: span(text.len()), is_quoted: false }
}

/// With its quotes, if it closes on its line.
fn quoted_length(rest: &str) -> Option<usize> {
    let bytes = rest.as_bytes();
    let (quote, mut at) = (*bytes.first().filter(|first| b"\"'".contains(first))?, 1);
    loop {
        at += match (*bytes.get(at)?, bytes.get(at + 1)) {
            (b'\n' | b'\r', _) => return None,
            (b'\\', Some(b'"' | b'\\')) if quote == b'"' => 2,
            (b'\'', Some(b'\'')) if quote == b'\'' => 2,
            (byte, _) if byte == quote => return Some(at + 1),
            _ => 1,
        };
    }
}
