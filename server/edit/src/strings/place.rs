//! A range of some file.

use std::cmp::Ordering;
use std::sync::Arc;

use files::{FileId, Snapshot};
use model::Source;
use syntax::ast::Expr;
use syntax::{Document, Encoding, Span};

/// It holds its document, so that no unopened file is parsed twice for one answer.
#[derive(Clone, Debug)]
pub struct Place {
    pub file: FileId,
    pub document: Arc<Document>,
    /// Absolute.
    pub span: Span,
}

impl Place {
    pub fn start_of(files: &Snapshot, file: FileId) -> Option<Place> {
        Some(Place { file, document: files.document(file).ok()?, span: Span::default() })
    }

    pub fn of(files: &Snapshot, source: Source) -> Option<Place> {
        Some(Place::start_of(files, source.file)?.in_row(source.statement, source.span))
    }

    /// Another range of the same file.
    pub fn at(&self, span: Span) -> Place {
        Place { span, ..self.clone() }
    }

    pub fn in_row(&self, row: u32, relative: Span) -> Place {
        self.at(self.document.absolute(row, relative))
    }

    pub fn row(&self) -> Option<u32> {
        self.document.statement_at(self.span.start)
    }

    /// The expression that it spans, with its row.
    pub fn expression(&self) -> Option<(u32, &Expr)> {
        let row = self.row()?;
        let mut found = None;
        self.document.statements()[row as usize].kind.walk(&mut |expr| {
            if self.document.absolute(row, expr.span) == self.span {
                found.get_or_insert(expr);
            }
        });
        Some((row, found?))
    }

    pub fn holds(&self, other: &Place) -> bool {
        self.file == other.file && self.span.start <= other.span.start && other.span.end <= self.span.end
    }

    pub fn text(&self) -> String {
        self.document.slice(self.span).into_owned()
    }

    /// `levels/arena.py:12`
    pub fn label(&self, files: &Snapshot) -> String {
        let (path, project) = (files.path(self.file), files.project(self.file));
        let line = self.document.position(self.span.start, Encoding::Utf8).line + 1;
        format!("{}:{line}", path.strip_prefix(&project.root).unwrap_or(&path).display())
    }
}

impl PartialEq for Place {
    fn eq(&self, other: &Place) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Place {}

impl PartialOrd for Place {
    fn partial_cmp(&self, other: &Place) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Place {
    fn cmp(&self, other: &Place) -> Ordering {
        (self.file, self.span).cmp(&(other.file, other.span))
    }
}
