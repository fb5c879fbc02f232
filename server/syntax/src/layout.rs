//! Layout, by Ruff's formatter.

use ruff_formatter::printer::LineEnding as RuffLineEnding;
use ruff_formatter::{IndentStyle, IndentWidth, LineWidth};
use ruff_python_formatter::{MagicTrailingComma, PreviewMode, PyFormatOptions, QuoteStyle, format_module_source};

use crate::{Document, Span};

/// The default is the style of the engine's emitter.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Style {
    pub width: u16,
    pub indent: Indent,
    pub quotes: Quotes,
    /// A trailing comma keeps its brackets open, one item to a line.
    pub magic_trailing_comma: bool,
    /// Ruff's preview style.
    pub preview: bool,
    pub line_ending: LineEnding,
}

impl Default for Style {
    fn default() -> Style {
        Style {
            width: 120,
            indent: Indent { tabs: false, width: 4 },
            quotes: Quotes::Double,
            magic_trailing_comma: true,
            preview: false,
            line_ending: LineEnding::Lf,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Indent {
    pub tabs: bool,
    /// The columns in one level.
    pub width: u8,
}

impl Indent {
    /// The white space of one level.
    pub fn unit(self) -> String {
        if self.tabs { "\t".to_owned() } else { " ".repeat(self.width.into()) }
    }

    pub fn columns(self, indentation: &str) -> usize {
        indentation.bytes().map(|byte| if byte == b'\t' { self.width.into() } else { 1 }).sum()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Quotes {
    Double,
    Single,
    Preserve,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum LineEnding {
    Lf,
    CrLf,
    Cr,
}

impl LineEnding {
    pub fn as_str(self) -> &'static str {
        match self {
            LineEnding::Lf => "\n",
            LineEnding::CrLf => "\r\n",
            LineEnding::Cr => "\r",
        }
    }
}

/// What a project's settings ask for. `None` is not set.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Preferences {
    pub width: Option<u16>,
    pub indent_width: Option<u8>,
    pub tabs: Option<bool>,
    pub quotes: Option<Quotes>,
    pub magic_trailing_comma: Option<bool>,
    pub preview: Option<bool>,
    /// The project has settings for ruff, so ruff is likely to format the file too.
    pub uses_ruff: bool,
    /// Our `exclude` or one of ruff's covers the file.
    pub excluded: bool,
}

impl Preferences {
    /// Fills what is not set from `other`.
    pub fn or(self, other: Preferences) -> Preferences {
        Preferences {
            width: self.width.or(other.width),
            indent_width: self.indent_width.or(other.indent_width),
            tabs: self.tabs.or(other.tabs),
            quotes: self.quotes.or(other.quotes),
            magic_trailing_comma: self.magic_trailing_comma.or(other.magic_trailing_comma),
            preview: self.preview.or(other.preview),
            uses_ruff: self.uses_ruff || other.uses_ruff,
            excluded: self.excluded || other.excluded,
        }
    }

    /// Blocks are never reindented and line ends never converted, so the file's first block and first line outrank
    /// any setting.
    pub fn style(self, document: &Document) -> Style {
        let default = Style::default();
        let set = Indent { tabs: self.tabs.unwrap_or(false), width: self.indent_width.unwrap_or(default.indent.width) };
        let mut nested = document.statements().iter().zip(0..).filter(|(statement, _)| statement.parent.is_some());
        let indent = match nested.find_map(|(_, row)| indentation(document, row)) {
            Some(found) if found.contains('\t') => Indent { tabs: true, ..set },
            Some(found) => Indent { tabs: false, width: found.len().clamp(1, 24) as u8 },
            None => set,
        };
        let line_ending = match document.line_ending() {
            "\r\n" => LineEnding::CrLf,
            "\r" => LineEnding::Cr,
            _ => LineEnding::Lf,
        };
        Style {
            width: self.width.unwrap_or(default.width),
            indent,
            quotes: self.quotes.unwrap_or(default.quotes),
            magic_trailing_comma: self.magic_trailing_comma.unwrap_or(default.magic_trailing_comma),
            preview: self.preview.unwrap_or(default.preview),
            line_ending,
        }
    }
}

/// The white space before a row, if the row starts its line.
pub fn indentation(document: &Document, row: u32) -> Option<String> {
    let (rope, start) = (document.rope(), document.statements()[row as usize].span.start);
    let line_start = rope.line_to_byte(rope.byte_to_line(start as usize));
    let before = document.slice(Span::new(line_start as u32, start));
    before.bytes().all(|byte| matches!(byte, b' ' | b'\t')).then(|| before.into_owned())
}

/// Lays out one simple statement, which may end with a comment, to stand after `indentation`.
///
/// The result starts at the first token and has no final line end. `None` if the text does not parse. The text must be
/// within this crate's limits on nesting, as any row that is not broken is.
pub fn statement(text: &str, indentation: &str, style: Style) -> Option<String> {
    // Real blocks, rather than a narrower page, since a line that a long string ends has the whole width.
    let (unit, columns) = (style.indent.unit(), style.indent.columns(indentation));
    let level = usize::from(style.indent.width.max(1));
    let (mut source, mut nested) = (String::new(), String::new());
    for _ in 0..columns / level {
        source.extend([&nested, "if 0:", style.line_ending.as_str()]);
        nested.push_str(&unit);
    }
    source.push_str(&nested);
    let start = source.len();
    source.push_str(text);

    let width = style.width.saturating_sub((columns % level) as u16);
    let laid_out = module(&source, Style { width, ..style })?;
    let laid_out = laid_out.strip_prefix(&source[..start])?.trim_end_matches(['\r', '\n']);
    let may_hold_long_string = || ["\"\"\"", "'''", "\\\n", "\\\r"].iter().any(|mark| laid_out.contains(mark));
    if nested == indentation || may_hold_long_string() {
        return Some(laid_out.to_owned());
    }
    let [from, to] = [&nested, indentation].map(|start| [style.line_ending.as_str(), start].concat());
    Some(laid_out.replace(&from, &to))
}

/// Lays out a whole file. `None` if it does not parse.
pub fn module(text: &str, style: Style) -> Option<String> {
    let options = PyFormatOptions::default()
        .with_line_width(LineWidth::try_from(style.width.max(1)).ok()?)
        .with_indent_width(IndentWidth::try_from(style.indent.width.max(1)).ok()?)
        .with_indent_style(if style.indent.tabs { IndentStyle::Tab } else { IndentStyle::Space })
        .with_quote_style(match style.quotes {
            Quotes::Double => QuoteStyle::Double,
            Quotes::Single => QuoteStyle::Single,
            Quotes::Preserve => QuoteStyle::Preserve,
        })
        .with_magic_trailing_comma(match style.magic_trailing_comma {
            true => MagicTrailingComma::Respect,
            false => MagicTrailingComma::Ignore,
        })
        .with_preview(if style.preview { PreviewMode::Enabled } else { PreviewMode::Disabled })
        .with_line_ending(match style.line_ending {
            LineEnding::Lf => RuffLineEnding::LineFeed,
            LineEnding::CrLf => RuffLineEnding::CarriageReturnLineFeed,
            LineEnding::Cr => RuffLineEnding::CarriageReturn,
        });
    Some(format_module_source(text, options).ok()?.into_code())
}
