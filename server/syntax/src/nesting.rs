//! Arranges rows in blocks by their indentation, and finds the errors that no single row shows.

use crate::split::{Clause, Indent};
use crate::{MAX_BLOCK_DEPTH, Statement};

/// All that nesting needs to know of a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Shape {
    /// Of the row's logical line.
    pub indent: Indent,
    pub clause: Clause,
    pub starts_line: bool,
    /// The splitter found a fault in it.
    pub faulty: bool,
    /// Its own text is wrong, wherever it stands.
    pub unparsed: bool,
    /// Why it is shown as broken although it parses.
    pub displaced: Option<Problem>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Problem {
    Unparsed,
    UnexpectedIndent,
    UnmatchedDedent,
    MixedTabs,
    TooDeep,
    MissingBlock,
    StrayClause,
    MissingHandler,
    MissingDefinition,
    MissingCase,
}

impl Problem {
    pub fn message(self) -> String {
        match self {
            Problem::Unparsed => "invalid syntax",
            Problem::UnexpectedIndent => "unexpected indent",
            Problem::UnmatchedDedent => "the indentation does not match the enclosing block",
            Problem::MixedTabs => "inconsistent use of tabs and spaces in indentation",
            Problem::TooDeep => return format!("blocks are nested more than {MAX_BLOCK_DEPTH} deep"),
            Problem::MissingBlock => "expected an indented block after this line",
            Problem::StrayClause => "this clause has no statement to belong to",
            Problem::MissingHandler => "expected `except` or `finally` after the `try` block",
            Problem::MissingDefinition => "expected `def` or `class` after the decorator",
            Problem::MissingCase => "expected `case` in a `match` block",
        }
        .to_owned()
    }
}

#[derive(Default)]
pub(crate) struct Outcome {
    pub first_error: Option<(u32, Problem)>,
    /// The rows whose `displaced` changed.
    pub changed: Vec<usize>,
}

/// Sets every `parent`, `block_end` and `displaced`.
pub(crate) fn arrange(statements: &mut [Statement], shapes: &mut [Shape]) -> Outcome {
    let mut nesting =
        Nesting { statements, shapes, block: Block::default(), outer: Vec::new(), outcome: Outcome::default() };
    let count = nesting.shapes.len();
    for row in 0..count {
        nesting.place(row);
    }
    if let Some(last) = count.checked_sub(1) {
        if nesting.header_before(count).is_some_and(|header| nesting.shapes[header].clause.is_header()) {
            nesting.report(last, Problem::MissingBlock);
        }
        while !nesting.outer.is_empty() {
            nesting.close(count);
        }
        nesting.expect_complete(last);
    }
    nesting.outcome
}

#[derive(Default)]
struct Block {
    header: Option<u32>,
    header_column: u32,
    indent: Indent,
    /// A wrong indentation that was already reported, so that a run of rows at it is one error.
    tolerated: Option<Indent>,
    /// On the header's own line.
    is_inline: bool,
    is_match: bool,
    previous: Clause,
    after_try_else: bool,
}

struct Nesting<'a> {
    statements: &'a mut [Statement],
    shapes: &'a mut [Shape],
    block: Block,
    outer: Vec<Block>,
    outcome: Outcome,
}

impl Nesting<'_> {
    fn place(&mut self, row: usize) {
        let shape = self.shapes[row];
        let is_routine = shape.clause == Clause::Simple
            && self.block.previous == Clause::Simple
            && shape.indent == self.block.indent
            && self.block.tolerated.is_none()
            && !self.block.is_inline;
        let mut problem = None;
        if shape.clause == Clause::ConflictMarker {
            // Markers stand at column 0 wherever they are, so they join the block of the row before.
            self.report(row, Problem::Unparsed);
            if let Some(header) = self.header_before(row)
                && let Some(next) = self.next_line(row).filter(|next| next.column > self.shapes[header].indent.column)
            {
                self.open(header, next, false);
            }
        } else if !is_routine || self.block.is_match {
            problem = self.enter_block(row);
            self.follow(row, problem);
        }
        if shape.unparsed {
            self.report(row, Problem::Unparsed);
        }
        // A misindented header stays whole, since its block would lose its meaning.
        let displaced =
            problem.filter(|&it| !shape.unparsed && (it == Problem::TooDeep || shape.clause == Clause::Simple));
        if displaced != shape.displaced {
            self.shapes[row].displaced = displaced;
            self.outcome.changed.push(row);
        }
        let statement = &mut self.statements[row];
        (statement.parent, statement.block_end) = (self.block.header, row as u32 + 1);
    }

    /// Makes `self.block` the block that the row belongs in, or fits best.
    fn enter_block(&mut self, row: usize) -> Option<Problem> {
        let Shape { indent, starts_line, .. } = self.shapes[row];
        if let Some(header) = self.header_before(row) {
            let above = self.shapes[header];
            if (starts_line && indent.column > above.indent.column) || (!starts_line && above.clause.is_header()) {
                if !self.open(header, indent, !starts_line) {
                    return Some(Problem::TooDeep);
                }
                return (starts_line && indent.characters <= above.indent.characters).then_some(Problem::MixedTabs);
            }
            if above.clause.is_header() {
                self.report(header, Problem::MissingBlock);
            }
        }
        if !starts_line {
            return None;
        }
        if self.block.is_inline {
            self.close(row);
        }
        if indent.column < self.block.indent.column && self.has_slipped_out(row) {
            return Some(Problem::UnmatchedDedent);
        }
        while self.leaves_block(indent) {
            self.close(row);
        }
        if indent == self.block.indent {
            self.block.tolerated = None;
            return None;
        }
        if self.outer.len() == MAX_BLOCK_DEPTH && indent.column > self.block.indent.column {
            return Some(Problem::TooDeep);
        }
        (self.block.tolerated.replace(indent) != Some(indent)).then_some(match indent.column {
            column if column == self.block.indent.column => Problem::MixedTabs,
            column if column > self.block.indent.column => Problem::UnexpectedIndent,
            _ => Problem::UnmatchedDedent,
        })
    }

    /// The row just before, if it can own a block and has none yet.
    fn header_before(&self, row: usize) -> Option<usize> {
        let before = row.checked_sub(1)?;
        let shape = &self.shapes[before];
        let can_own = shape.clause.is_header() || (shape.unparsed && shape.clause != Clause::ConflictMarker);
        let is_astray = shape.clause == Clause::Simple && shape.indent != self.block.indent;
        (can_own && shape.starts_line && !is_astray).then_some(before)
    }

    /// The indentation of the next line of code. Only a few rows are tried, to stay linear.
    fn next_line(&self, row: usize) -> Option<Indent> {
        let mut following = self.shapes[row + 1..].iter().take(8);
        following.find(|shape| shape.starts_line && shape.clause != Clause::ConflictMarker).map(|shape| shape.indent)
    }

    /// A simple statement is to blame for its dedent when the next line goes back into a block that it would close.
    fn has_slipped_out(&self, row: usize) -> bool {
        let shape = &self.shapes[row];
        shape.clause == Clause::Simple
            && self.next_line(row).is_some_and(|next| {
                next.column > shape.indent.column
                    && self.outer.iter().chain([&self.block]).any(|block| block.indent == next)
            })
    }

    fn leaves_block(&self, indent: Indent) -> bool {
        let block = &self.block;
        if block.header.is_none() || indent.column >= block.indent.column || block.tolerated == Some(indent) {
            return false;
        }
        // Between two levels, a row stays inside unless it has only just missed the header's.
        let past_header = indent.column.saturating_sub(block.header_column);
        past_header <= 2 && past_header < block.indent.column - indent.column
    }

    /// False past the limit.
    fn open(&mut self, header: usize, indent: Indent, is_inline: bool) -> bool {
        if self.outer.len() == MAX_BLOCK_DEPTH {
            return false;
        }
        let shape = &self.shapes[header];
        let block = Block {
            header: Some(header as u32),
            header_column: shape.indent.column,
            indent,
            is_inline,
            is_match: shape.clause == Clause::Match,
            ..Block::default()
        };
        self.outer.push(std::mem::replace(&mut self.block, block));
        true
    }

    /// Ends the innermost block before `row`.
    fn close(&mut self, row: usize) {
        self.expect_complete(row.min(self.shapes.len() - 1));
        if let (Some(header), Some(outer)) = (self.block.header, self.outer.pop()) {
            self.statements[header as usize].block_end = row as u32;
            self.block = outer;
        }
    }

    /// Checks that the row may follow the clause before it in its block.
    fn follow(&mut self, row: usize, problem: Option<Problem>) {
        use Clause::*;
        if let Some(problem) = problem {
            self.report(row, problem);
        }
        let (previous, clause) = (self.block.previous, self.shapes[row].clause);
        let belongs = match clause {
            Elif => matches!(previous, If | Elif),
            Else => matches!(previous, If | Elif | Loop | Except),
            Except => matches!(previous, Try | Except),
            Finally => matches!(previous, Try | Except) || self.block.after_try_else,
            Case => self.block.is_match,
            _ => true,
        };
        if !belongs {
            self.report(row, Problem::StrayClause);
        } else if self.block.is_match && clause != Case {
            self.report(row, Problem::MissingCase);
        } else if !matches!((previous, clause), (Try, Except | Finally) | (Decorator, Decorator | Definition)) {
            self.expect_complete(row);
        }
        self.block.after_try_else = (previous, clause) == (Except, Else);
        self.block.previous = clause;
    }

    fn expect_complete(&mut self, row: usize) {
        match self.block.previous {
            Clause::Try => self.report(row, Problem::MissingHandler),
            Clause::Decorator => self.report(row, Problem::MissingDefinition),
            _ => {}
        }
    }

    fn report(&mut self, row: usize, problem: Problem) {
        self.outcome.first_error.get_or_insert((row as u32, problem));
    }
}
