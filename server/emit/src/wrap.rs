//! Breaking long lines where the emitter does.

use syntax::layout::{self, Style};
use unicode_general_category::get_general_category;
use unicode_width::UnicodeWidthChar;

/// A simple statement that stands after `indentation`. `None` if it is too long and does not parse.
pub(crate) fn statement(text: String, indentation: &str) -> Option<String> {
    wrapped(text, indentation.len(), |text| layout::statement(text, indentation, Style::default()))
}

/// The same for the first line of a top-level class.
pub(crate) fn header(text: String) -> Option<String> {
    const BODY: &str = "\n    pass\n";
    wrapped(text, 0, |text| {
        Some(layout::module(&[text, BODY].concat(), Style::default())?.strip_suffix(BODY)?.to_owned())
    })
}

fn wrapped(text: String, indent: usize, lay_out: impl FnOnce(&str) -> Option<String>) -> Option<String> {
    // No character takes more columns than bytes, so most lines need no formatter.
    if indent + text.len() <= usize::from(Style::default().width) {
        return Some(text);
    }
    // The emitter gives a combining mark a column and Ruff gives it none, so Ruff sees plain letters in their places.
    let stand_in = |letter: char| match letter {
        _ if letter.is_ascii() => letter,
        _ if is_wide(letter) => '日',
        _ => 'é',
    };
    let laid_out = lay_out(&text.chars().map(stand_in).collect::<String>())?;
    let mut originals = text.chars().filter(|letter| !letter.is_ascii());
    laid_out.chars().map(|letter| if letter.is_ascii() { Some(letter) } else { originals.next() }).collect()
}

/// Wide in East Asian text, and neither a mark nor a skin tone.
fn is_wide(letter: char) -> bool {
    match letter {
        '\u{115f}' | '\u{3164}' => true,
        '\u{17a4}' | '\u{1f3fb}'..='\u{1f3ff}' => false,
        _ => letter.width() == Some(2) && !get_general_category(letter).abbreviation().starts_with('M'),
    }
}
