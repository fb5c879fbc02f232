//! Between byte offsets and the client's lines and columns.

use syntax::{Document, Encoding, Span};
use tower_lsp_server::ls_types::{Position, Range};

pub const BOM: &str = "\u{feff}";

#[derive(Clone, Copy)]
pub struct Positions<'a> {
    pub document: &'a Document,
    pub encoding: Encoding,
    /// The client's buffer starts with a BOM. Documents hold none, but it takes up columns on the first line.
    pub has_bom: bool,
}

impl Positions<'_> {
    pub fn range(self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    pub fn span(self, range: Range) -> Span {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        Span::new(start.min(end), start.max(end))
    }

    fn position(self, offset: u32) -> Position {
        let at = self.document.position(offset, self.encoding);
        Position::new(at.line, at.column + self.hidden_columns(at.line))
    }

    fn offset(self, at: Position) -> u32 {
        let column = at.character.saturating_sub(self.hidden_columns(at.line));
        self.document.offset(syntax::Position { line: at.line, column }, self.encoding)
    }

    fn hidden_columns(self, line: u32) -> u32 {
        match self.encoding {
            _ if line > 0 || !self.has_bom => 0,
            Encoding::Utf8 => BOM.len() as u32,
            Encoding::Utf16 | Encoding::Utf32 => 1,
        }
    }
}
