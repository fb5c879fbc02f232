//! Users' text inside Markdown, where it must stay text.

/// A code span on one line.
pub fn code(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let pad = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// One paragraph with no markup, link or HTML.
pub fn prose(text: &str) -> String {
    let mut escaped = String::new();
    for word in text.split_whitespace() {
        let is_first = escaped.is_empty();
        if !is_first {
            escaped.push(' ');
        }
        // Lists and quotes start only at the start of a line; bare addresses become links anywhere.
        let is_risky = word.contains("://") || word.contains('@') || word.contains("www.");
        let starts_block = is_first && !word.starts_with(char::is_alphabetic);
        for letter in word.chars() {
            if "\\`*_[]<>&~|$#!".contains(letter) || ((is_risky || starts_block) && letter.is_ascii_punctuation()) {
                escaped.push('\\');
            }
            escaped.push(letter);
        }
    }
    escaped
}
