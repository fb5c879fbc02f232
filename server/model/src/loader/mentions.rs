//! What can be told from a file's text without parsing it.
//!
//! Each mention rests on one line, or on at most [`REACH`] bytes, so an edit is followed by scanning only around it.
//! Comments and strings may give mentions that the code does not have; that can only silence a rule.

use memchr::memmem;

pub(super) const REACH: usize = 1024;

/// Spellings that change where Python looks for modules.
const SEARCH_CHANGES: [&str; 8] = [
    "sys.path",
    "sys.modules",
    "sys.meta_path",
    "import sys as",
    "addsitedir",
    "syspath_prepend",
    "__path__",
    "PYTHONPATH",
];

/// Each is scanned for only once something asks about it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Topic {
    Launches,
    Bases,
    Attributes,
    Stores,
}

pub(super) enum Mention<'a> {
    /// A name among a class's bases, or an attribute's name.
    Word(&'a str),
    /// The second name may stand for the first.
    Alias(&'a str, &'a str),
    LoadScene,
    SearchChange,
}

impl Topic {
    pub fn scan<'a>(self, text: &'a str, found: &mut impl FnMut(Mention<'a>)) {
        match self {
            Topic::Launches => launches(text, found),
            Topic::Bases => bases(text, found),
            Topic::Attributes => attributes(text, found),
            Topic::Stores => stores(text, found),
        }
    }
}

fn launches<'a>(text: &'a str, found: &mut impl FnMut(Mention<'a>)) {
    let places = |needle: &'static str| memmem::find_iter(text.as_bytes(), needle);
    places("load_scene").for_each(|_| found(Mention::LoadScene));
    let imports_from_sys = places("from sys import").filter(|at| {
        let names = text[*at..text.floor_char_boundary(at + REACH)].split(['\n', '\r']).next().unwrap_or_default();
        ["path", "modules", "*", "("].iter().any(|name| names.contains(name))
    });
    for at in SEARCH_CHANGES.into_iter().flat_map(places).chain(imports_from_sys) {
        let before = text[text.ceil_char_boundary(at.saturating_sub(REACH))..at].rsplit(['\n', '\r']).next();
        let before_comment = before.and_then(|before| before.split_once('#'));
        if before_comment.is_none_or(|(code, _)| code.contains(['"', '\''])) {
            found(Mention::SearchChange);
        }
    }
}

fn bases<'a>(text: &'a str, found: &mut impl FnMut(Mention<'a>)) {
    let mut start = 0;
    for end in memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]) {
        let line = text[start..end].trim_ascii_start();
        let first = word_at(line);
        if first == "class" {
            let name = line[first.len()..].trim_ascii_start();
            bracketed(&text[end - name.len() + word_at(name).len()..], found);
        } else if let Some((target, value)) = line.split_once('=')
            && matches!(target[first.len()..].trim_ascii_start().bytes().next(), None | Some(b':'))
            && !is_call(value)
        {
            words(value).for_each(|word| found(Mention::Alias(word, first)));
        }
        start = end + 1;
    }
    for at in memmem::find_iter(text.as_bytes(), "as") {
        let (before, after) =
            (text[..at].trim_end_matches([' ', '\t']), text[at + 2..].trim_start_matches([' ', '\t']));
        if before.len() < at && after.len() < text.len() - at - 2 {
            found(Mention::Alias(&before[before.trim_end_matches(is_word).len()..], word_at(after)));
        }
    }
    // `type(name, bases, members)` makes a class too.
    for at in memmem::find_iter(text.as_bytes(), "type(").filter(|at| !text[..*at].ends_with(is_word)) {
        bracketed(&text[at + "type".len()..], found);
    }
}

/// Reports the words inside the brackets that `text` starts with.
fn bracketed<'a>(text: &'a str, found: &mut impl FnMut(Mention<'a>)) {
    let text = &text[..text.floor_char_boundary(REACH)];
    let (mut depth, mut in_comment) = (0, false);
    let end = text.bytes().position(|byte| {
        match byte {
            b'\n' | b'\r' => in_comment = false,
            _ if in_comment => {}
            b'#' => in_comment = true,
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth -= 1,
            _ => {}
        }
        depth <= 0 && !matches!(byte, b' ' | b'\t' | b']')
    });
    words(&text[..end.unwrap_or(text.len())]).for_each(|word| found(Mention::Word(word)));
}

fn attributes<'a>(text: &'a str, found: &mut impl FnMut(Mention<'a>)) {
    let bytes = text.as_bytes();
    for at in memchr::memchr3_iter(b'.', b'"', b'\'', bytes) {
        let word = word_at(&text[at + 1..]);
        let counts = match bytes[at] {
            b'.' => !text[..at].ends_with("super()"),
            quote => bytes.get(at + 1 + word.len()) == Some(&quote),
        };
        if counts && is_name(word) {
            found(Mention::Word(word));
        }
    }
}

/// The `name` of `x.name = …` where `x` is not `self`, of `name[…] = …`, and of `name.update(…)`.
fn stores<'a>(text: &'a str, found: &mut impl FnMut(Mention<'a>)) {
    let before = |at: usize| &text[text.ceil_char_boundary(at.saturating_sub(REACH))..at];
    let split_word = |text: &'a str| text.split_at(text.trim_end_matches(is_word).len());
    let mut report = |word: &'a str| {
        if is_name(word) {
            found(Mention::Word(word));
        }
    };
    for at in memchr::memchr_iter(b'=', text.as_bytes()).filter(|at| !text[at + 1..].starts_with('=')) {
        let target = before(at).trim_end_matches(['+', '-', '*', '/', '|']).trim_end_matches([' ', '\t']);
        let (base, word) = split_word(target);
        if target.ends_with(']') {
            let line = target.rsplit(['\n', '\r']).next().unwrap_or_default();
            let (base, word) = split_word(line.split('[').next().unwrap_or_default());
            // Not the annotation in `sizes: list[int] = …`.
            if !base.trim_ascii_end().ends_with(':') || word.starts_with(char::is_uppercase) {
                report(word);
            }
        } else if base.ends_with('.') && !base.ends_with("self.") {
            report(word);
        }
    }
    memmem::find_iter(text.as_bytes(), ".update(").for_each(|at| report(split_word(before(at)).1));
}

fn is_call(value: &str) -> bool {
    value.split_once('(').is_some_and(|(callee, _)| callee.trim_ascii().chars().all(|it| it == '.' || is_word(it)))
        && !value.trim_ascii_start().starts_with('(')
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_word(letter)).filter(|word| is_name(word))
}

fn word_at(text: &str) -> &str {
    &text[..text.find(|letter| !is_word(letter)).unwrap_or(text.len())]
}

fn is_name(word: &str) -> bool {
    word.starts_with(|letter: char| !letter.is_ascii_digit())
}

fn is_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || !letter.is_ascii()
}
