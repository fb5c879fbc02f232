//! Lines and columns, counted as LSP counts them: only LF, CRLF and CR end a line.

use crate::{Document, Span};

/// The unit of a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

/// Both count from 0.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Document {
    /// An offset inside a character means its start, and one past the end means the end.
    pub fn position(&self, offset: u32, encoding: Encoding) -> Position {
        let rope = self.rope();
        let character = rope.byte_to_char(offset.min(self.len()) as usize);
        let line = rope.char_to_line(character);
        let column = self.units_before(character, encoding) - self.units_before(rope.line_to_char(line), encoding);
        Position { line: line as u32, column: column as u32 }
    }

    /// A column inside a character means its start, and one past the end of its line means that end.
    pub fn offset(&self, position: Position, encoding: Encoding) -> u32 {
        let rope = self.rope();
        let line = self.line_span(position.line);
        let [start, end] =
            [line.start, line.end].map(|offset| self.units_before(rope.byte_to_char(offset as usize), encoding));
        let units = start.saturating_add(position.column as usize).min(end);
        let character = match encoding {
            Encoding::Utf8 => rope.byte_to_char(units),
            Encoding::Utf16 => rope.utf16_cu_to_char(units),
            Encoding::Utf32 => units,
        };
        rope.char_to_byte(character) as u32
    }

    /// Without its line end. A line past the last is the empty span at the end.
    pub fn line_span(&self, line: u32) -> Span {
        let (rope, line) = (self.rope(), line as usize);
        if line >= rope.len_lines() {
            return Span::new(self.len(), self.len());
        }
        let (start, mut end) = (rope.line_to_byte(line), rope.line_to_byte(line + 1));
        for ending in [b'\n', b'\r'] {
            if end > start && rope.byte(end - 1) == ending {
                end -= 1;
            }
        }
        Span::of(start..end)
    }

    /// The file's first line end, or `"\n"` if it has none.
    pub fn line_ending(&self) -> &'static str {
        let end = self.line_span(0).end as usize;
        match (self.rope().get_byte(end), self.rope().get_byte(end + 1)) {
            (Some(b'\r'), Some(b'\n')) => "\r\n",
            (Some(b'\r'), _) => "\r",
            _ => "\n",
        }
    }

    fn units_before(&self, character: usize, encoding: Encoding) -> usize {
        match encoding {
            Encoding::Utf8 => self.rope().char_to_byte(character),
            Encoding::Utf16 => self.rope().char_to_utf16_cu(character),
            Encoding::Utf32 => character,
        }
    }
}
