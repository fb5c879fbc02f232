//! Writing to the standard streams: colour, closed pipes, and users' text that must not act on a terminal.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};

use super::Failure;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const BLUE: Style = AnsiColor::BrightBlue.on_default().bold();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// Whether standard output takes colour, by `NO_COLOR`, `CLICOLOR_FORCE` and whether it is a terminal.
pub fn has_colour() -> bool {
    static HAS_COLOUR: LazyLock<bool> = LazyLock::new(|| AutoStream::choice(&io::stdout()) != ColorChoice::Never);
    *HAS_COLOUR
}

/// Users' text, made printable, for standard output.
pub fn paint(style: Style, text: &str) -> String {
    let style = if has_colour() { style } else { Style::new() };
    format!("{style}{}{style:#}", printable(text))
}

/// Writes to standard output. A reader that has stopped listening is no failure.
pub fn print(text: &str) -> Result<(), Failure> {
    let mut stdout: Box<dyn Write> =
        if has_colour() { Box::new(anstream::stdout().lock()) } else { Box::new(io::stdout().lock()) };
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(format!("cannot write the output: {error}")),
        _ => Ok(()),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<(), Failure> {
    let json = serde_json::to_string_pretty(value).map_err(|error| error.to_string())?;
    // JSON escapes only the controls below the space. The others can occur only inside its strings.
    let escaped = replace(&json, |c| c >= ' ' && is_control(c), |c| format!("\\u{:04x}", c as u32));
    print(&(escaped.into_owned() + "\n"))
}

pub fn error(message: impl Display) {
    print_to_stderr(RED, "error: ", message);
}

pub fn warning(message: impl Display) {
    print_to_stderr(YELLOW, "warning: ", message);
}

pub fn note(message: impl Display) {
    print_to_stderr(Style::new(), "", message);
}

fn print_to_stderr(style: Style, label: &str, message: impl Display) {
    let line = format!("{style}{label}{style:#}{}\n", printable(&message.to_string()));
    // There is nowhere left to report a failure of standard error.
    let _ = anstream::stderr().write_all(line.as_bytes());
}

/// One line of text, with control characters spelt as escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    replace(text, is_control, |c| c.escape_default().to_string())
}

/// Like [`printable`], but tabs stay.
pub fn printable_source(text: &str) -> Cow<'_, str> {
    replace(text, |c| c != '\t' && is_control(c), |c| c.escape_default().to_string())
}

/// Line separators and the marks that reorder text count too.
fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn replace(text: &str, matches: impl Fn(char) -> bool, spell: impl Fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(&matches) {
        return text.into();
    }
    let mut replaced = String::with_capacity(text.len());
    for c in text.chars() {
        if matches(c) { replaced.push_str(&spell(c)) } else { replaced.push(c) }
    }
    replaced.into()
}

/// Relative to the working directory, when it lies beneath it.
pub fn relative(path: &Path) -> &Path {
    static WORKING_DIRECTORY: LazyLock<Option<PathBuf>> = LazyLock::new(|| std::env::current_dir().ok());
    WORKING_DIRECTORY.as_ref().and_then(|folder| path.strip_prefix(folder).ok()).unwrap_or(path)
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
