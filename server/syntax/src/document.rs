//! A file's text with its statement table.

use std::borrow::Cow;
use std::sync::Arc;

use ropey::Rope;

use crate::ast::StatementKind;
use crate::split::{Piece, pieces};
use crate::table::{Change, Table};
use crate::{Span, Statement};

/// The text has no BOM. A clone shares everything until one of the two is edited.
#[derive(Clone)]
pub struct Document {
    rope: Rope,
    table: Arc<Table>,
    is_python: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SyntaxError {
    pub message: String,
    /// Absolute.
    pub span: Span,
    /// Refused for its nesting or size, rather than for its grammar.
    pub over_limit: bool,
}

impl Document {
    /// Past [`crate::MAX_FILE_BYTES`], the table is one broken row.
    pub fn new(text: &str) -> Document {
        let rope = Rope::from_str(text);
        let table = Arc::new(Table::new(text, &rope));
        Document { rope, table, is_python: true }
    }

    /// Text in another language. It has positions and takes edits, but never has a statement.
    pub fn plain(text: &str) -> Document {
        Document { rope: Rope::from_str(text), table: Arc::default(), is_python: false }
    }

    /// Another text in the same language.
    pub fn with_text(&self, text: &str) -> Document {
        if self.is_python { Document::new(text) } else { Document::plain(text) }
    }

    /// Rows whose text is unchanged keep their `kind`. The span is clamped to the text and to whole characters.
    pub fn edit(&mut self, span: Span, text: &str) {
        let before = self.rope.clone();
        let end = before.byte_to_char(span.end.min(self.len()) as usize);
        let start = before.byte_to_char(span.start.min(self.len()) as usize).min(end);
        if start == end && text.is_empty() {
            return;
        }
        self.rope.remove(start..end);
        self.rope.insert(start, text);
        if !self.is_python {
            return;
        }
        let removed = Span::of(before.char_to_byte(start)..before.char_to_byte(end));
        let change = Change { before: &before, after: &self.rope, removed, inserted: text.len() as u32 };
        Arc::make_mut(&mut self.table).apply(&change);
    }

    /// Changes the whole text, as one edit of the part that differs.
    pub fn replace(&mut self, text: &str) {
        let old = self.text();
        let prefix = text.floor_char_boundary(common_length(old.as_bytes().chunks(64), text.as_bytes().chunks(64)));
        let prefix = prefix + same_bytes(old[prefix..].bytes(), text[prefix..].bytes());
        let prefix = text.floor_char_boundary(prefix);
        let (old_rest, new_rest) = (&old.as_bytes()[prefix..], &text.as_bytes()[prefix..]);
        let suffix = common_length(old_rest.rchunks(64), new_rest.rchunks(64));
        let suffix = suffix + same_bytes(old_rest.iter().rev().skip(suffix), new_rest.iter().rev().skip(suffix));
        let end = text.ceil_char_boundary(text.len() - suffix);
        self.edit(Span::of(prefix..old.len() - (text.len() - end)), &text[prefix..end]);
    }

    pub fn statements(&self) -> &[Statement] {
        &self.table.statements
    }

    /// The rows directly in a header's block, or at module level for `None`.
    pub fn children(&self, parent: Option<u32>) -> impl Iterator<Item = u32> {
        let statements = self.statements();
        let (first, end) = match parent {
            Some(parent) => (parent + 1, statements[parent as usize].block_end),
            None => (0, statements.len() as u32),
        };
        let within = move |row: u32| (row < end).then_some(row);
        std::iter::successors(within(first), move |&row| within(statements[row as usize].block_end))
    }

    /// The headers around a row, innermost first.
    pub fn enclosing(&self, row: u32) -> impl Iterator<Item = u32> {
        let parent = |row: &u32| self.statements()[*row as usize].parent;
        std::iter::successors(parent(&row), parent)
    }

    /// The row that holds the offset, or else ends at it.
    pub fn statement_at(&self, offset: u32) -> Option<u32> {
        let statements = self.statements();
        let row = statements.partition_point(|statement| statement.span.start <= offset).checked_sub(1)?;
        (offset <= statements[row].span.end).then_some(row as u32)
    }

    pub fn absolute(&self, statement: u32, relative: Span) -> Span {
        relative.shifted(self.statements()[statement as usize].span.start)
    }

    /// The row with its whole block.
    pub fn block_span(&self, statement: u32) -> Span {
        let header = &self.statements()[statement as usize];
        Span::new(header.span.start, self.statements()[header.block_end as usize - 1].span.end)
    }

    /// The first broken row or misplaced clause, in constant time. Errors that need scopes, such as `return` outside
    /// a function, are not looked for.
    pub fn first_error(&self) -> Option<SyntaxError> {
        let (row, problem) = self.table.first_error?;
        let statement = &self.statements()[row as usize];
        Some(match &*statement.kind {
            StatementKind::Broken(broken) => SyntaxError {
                message: broken.message.clone(),
                span: self.absolute(row, broken.span),
                over_limit: broken.over_limit,
            },
            _ => SyntaxError { message: problem.message(), span: statement.span, over_limit: false },
        })
    }

    /// The absolute spans of the comments on any physical line of a row.
    pub fn comments(&self, statement: u32) -> Vec<Span> {
        let span = self.statements()[statement as usize].span;
        let last_line = self.rope.byte_to_line(span.end as usize) as u32;
        let text = self.slice(Span::new(span.start, self.line_span(last_line).end));
        pieces(&text)
            .filter(|(piece, _)| *piece == Piece::Comment)
            .map(|(_, found)| found.shifted(span.start))
            .collect()
    }

    /// In bytes.
    pub fn len(&self) -> u32 {
        self.rope.len_bytes() as u32
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn slice(&self, span: Span) -> Cow<'_, str> {
        self.rope.byte_slice(span.range()).into()
    }

    pub fn text(&self) -> String {
        String::from(&self.rope)
    }

    pub fn rope(&self) -> &Rope {
        &self.rope
    }
}

impl std::fmt::Debug for Document {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Document({} bytes, {} rows)", self.len(), self.statements().len())
    }
}

/// The bytes in the leading chunks that are equal.
fn common_length<'a>(left: impl Iterator<Item = &'a [u8]>, right: impl Iterator<Item = &'a [u8]>) -> usize {
    left.zip(right).take_while(|(left, right)| left == right).map(|(chunk, _)| chunk.len()).sum()
}

fn same_bytes<T: PartialEq>(left: impl Iterator<Item = T>, right: impl Iterator<Item = T>) -> usize {
    left.zip(right).take_while(|(left, right)| left == right).count()
}
