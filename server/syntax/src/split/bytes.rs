//! Questions about the bytes at one place.

/// Can end a row, or change how the bytes after it are read.
pub(super) const STRUCTURE: u8 = 1;
/// Could start `lambda`.
pub(super) const LAMBDA: u8 = 2;
pub(super) const BLANK: u8 = 4;
const WORD: u8 = 8;

/// Longer than any keyword.
const WORD_PEEK: usize = 9;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut index = 0;
    while index < classes.len() {
        classes[index] = match index as u8 {
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'"' | b'\'' => STRUCTURE,
            b':' | b';' | b'#' | b'\\' | b'\n' | b'\r' => STRUCTURE,
            b' ' | b'\t' | b'\x0c' => BLANK,
            b'l' => LAMBDA | WORD,
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | 0x80.. => WORD,
            _ => 0,
        };
        index += 1;
    }
    classes
};

#[inline]
pub(super) fn class(byte: u8) -> u8 {
    CLASSES[byte as usize]
}

pub(super) fn is_word(byte: u8) -> bool {
    class(byte) & WORD != 0
}

/// Enough of the word that starts at `at` to tell whether it is a keyword.
pub(super) fn word_at(text: &[u8], at: usize) -> &[u8] {
    &text[at..at + text[at..].iter().take(WORD_PEEK).take_while(|&&byte| is_word(byte)).count()]
}

/// Enough of the word that ends at `end` to tell whether it is a keyword.
pub(super) fn word_before(text: &[u8], end: usize) -> &[u8] {
    &text[end - text[..end].iter().rev().take(WORD_PEEK).take_while(|&&byte| is_word(byte)).count()..end]
}

/// The length of the line break at `at`, or 0.
pub(super) fn line_break(text: &[u8], at: usize) -> usize {
    match text[at..] {
        [b'\r', b'\n', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}

pub(super) fn line_end(text: &[u8], at: usize) -> usize {
    if line_break(text, at) > 0 {
        return at;
    }
    memchr::memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |found| at + found)
}

pub(super) fn is_conflict_marker(text: &[u8], at: usize) -> bool {
    matches!(text.get(at..at + 7), Some(b"<<<<<<<" | b"=======" | b">>>>>>>" | b"|||||||"))
}

/// Whether no valid Python has, inside brackets, the token that ends at `end` followed by the one that starts at `next`.
pub(super) fn proves_invalid(text: &[u8], end: usize, next: usize) -> bool {
    let word = word_at(text, next);
    let starts_string = word.len() <= 2 && matches!(text.get(next + word.len()), Some(b'"' | b'\''));
    match word {
        b"assert" | b"break" | b"class" | b"continue" | b"def" | b"del" | b"elif" | b"except" | b"finally"
        | b"global" | b"import" | b"nonlocal" | b"pass" | b"raise" | b"return" | b"try" | b"while" | b"with" => true,
        _ if is_joining_keyword(word) || (word.is_empty() && !starts_string) => false,
        _ => match text[end - 1] {
            b')' | b']' | b'}' => true,
            b'"' | b'\'' => !starts_string,
            _ => ends_operand(word_before(text, end)),
        },
    }
}

/// The keywords that can follow an operand.
pub(super) fn is_joining_keyword(word: &[u8]) -> bool {
    matches!(word, b"and" | b"as" | b"async" | b"else" | b"for" | b"from" | b"if" | b"in" | b"is" | b"not" | b"or")
}

fn ends_operand(word: &[u8]) -> bool {
    // A keyword may touch a number, as in `1if`.
    let touches_number = |keyword: &&str| word.ends_with(keyword.as_bytes()) && word.iter().any(u8::is_ascii_digit);
    !word.is_empty()
        && !is_joining_keyword(word)
        && !matches!(word, b"await" | b"lambda" | b"yield")
        && !["and", "else", "if", "in", "is", "not", "or"].iter().any(touches_number)
}
