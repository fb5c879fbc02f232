//! Guessing what a misspelt word meant, and wording for messages.

use std::fmt::Display;

use files::near_miss;
use model::Value;

use crate::diagnostic::Safety;

/// Below this length, a word is one slip away from too many others.
const SHORTEST_CLEAR_TYPO: usize = 4;
const MAX_GUESSES: usize = 3;
const MAX_LISTED: usize = 8;
const MAX_SHOWN_CHARACTERS: usize = 60;

/// The candidates that a word most likely stands for.
#[derive(Default)]
pub(crate) struct Guesses<'a> {
    /// Equally likely.
    pub words: Vec<&'a str>,
    /// There is one, and it differs only by case, by its American spelling or by one slip.
    pub is_clear: bool,
}

impl<'a> Guesses<'a> {
    pub fn of(word: &str, candidates: &[&'a str]) -> Guesses<'a> {
        let word = british(&word.to_lowercase());
        let distance = |candidate: &str| strsim::osa_distance(&word, &candidate.to_lowercase());
        let Some(slips) = near_miss(&word, candidates.iter().copied()).map(distance) else { return Guesses::default() };
        let tied = candidates.iter().copied().filter(|candidate| distance(candidate) == slips);
        let words: Vec<&str> = tied.take(MAX_GUESSES).collect();
        let is_clear = words.len() == 1 && (slips == 0 || slips == 1 && word.len() >= SHORTEST_CLEAR_TYPO);
        Guesses { words, is_clear }
    }

    /// As `of`, or else the one candidate that the word shortens or lengthens.
    pub fn loosely(word: &str, candidates: &[&'a str]) -> Guesses<'a> {
        let guesses = Guesses::of(word, candidates);
        let word = word.to_lowercase();
        let shares_stem = |candidate: &&str| {
            let candidate = candidate.to_lowercase();
            word.len().min(candidate.len()) >= 3 && (word.starts_with(&candidate) || candidate.starts_with(&word))
        };
        let words: Vec<&str> = candidates.iter().copied().filter(shares_stem).collect();
        if guesses.is_clear || words.len() != 1 { guesses } else { Guesses { words, is_clear: false } }
    }

    pub fn safety(&self) -> Safety {
        Safety::when(self.is_clear)
    }

    /// A sentence to append, or nothing.
    pub fn question(&self) -> String {
        question(self.words.iter().map(|word| format!("`{word}`")))
    }
}

pub(crate) fn question(guesses: impl IntoIterator<Item = impl Display>) -> String {
    let guesses = alternatives(guesses);
    if guesses.is_empty() { guesses } else { format!(" Did you mean {guesses}?") }
}

/// The engine spells its names in British English.
pub(crate) fn british(word: &str) -> String {
    const SPELLINGS: [(&str, &str); 4] =
        [("color", "colour"), ("center", "centre"), ("centreed", "centred"), ("gray", "grey")];
    SPELLINGS.iter().fold(word.to_owned(), |word, (american, british)| word.replace(american, british))
}

/// "a, b or c", cut short when there are many.
pub(crate) fn alternatives(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter();
    let mut listed: Vec<String> = items.by_ref().take(MAX_LISTED).map(|item| item.to_string()).collect();
    let last = match items.count() {
        0 => listed.pop().unwrap_or_default(),
        more => format!("{more} more"),
    };
    if listed.is_empty() { last } else { format!("{} or {last}", listed.join(", ")) }
}

/// A value as Python spells it, cut short when it is long.
pub(crate) fn shown(value: &Value) -> String {
    if value.unknown().is_some() || matches!(value, Value::Object(_) | Value::Container(_)) {
        return "this value".into();
    }
    let text = value.to_string();
    match text.char_indices().nth(MAX_SHOWN_CHARACTERS) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}

/// "no arguments", "1 argument", "2 arguments".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    match count {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    }
}

pub(crate) fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    format!("{}{}.", letters.next().unwrap_or_default().to_uppercase(), letters.as_str().trim_end_matches('.'))
}
