//! The statement table, and how an edit changes it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use ropey::Rope;
use rustc_hash::FxHashMap;

use crate::ast::{Broken, StatementKind};
use crate::nesting::{self, Problem, Shape};
use crate::parse::{self, Meaning};
use crate::split::{Clause, Fault, Row, Splitter};
use crate::{MAX_FILE_BYTES, Span};

/// Enough to share the cost of setting up the parser, and few enough that its tree stays in the processor's cache.
const BATCH_ROWS: usize = 64;
/// Fewer rows are parsed in the time that it takes to start a thread and hear back from it.
const MIN_SHARED_ROWS: usize = 1024;
/// Enough for the most deeply nested statement that is parsed.
const STACK_BYTES: usize = 16 << 20;

/// One row: a simple statement, a decorator, or the header of one clause.
///
/// `a; b` is two rows, and `if x: y` is a header with one row in its block. `elif`, `else`, `except` and `finally` are
/// siblings that follow their first clause. `case` rows are the block of `match`. A decorator is the sibling before its
/// definition.
#[derive(Debug, Clone, PartialEq)]
pub struct Statement {
    /// Absolute, from the first token to the last. A header ends with its colon.
    pub span: Span,
    /// The first row after this row's block.
    pub block_end: u32,
    /// The header whose block holds this row.
    pub parent: Option<u32>,
    pub traits: Traits,
    /// Survives every edit that leaves the row's text alone, unless the row's indentation becomes or stops being wrong.
    /// No two rows of a table share one.
    pub kind: Arc<StatementKind>,
}

bitflags::bitflags! {
    /// Facts kept in the row itself, so that a scan of the table follows no pointer.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct Traits: u16 {
        /// `yield` outside a lambda.
        const YIELDS = 1;
        /// `super(...).__init__(...)`
        const CALLS_SUPER_INIT = 1 << 1;
        /// Any other `X.__init__(...)`.
        const CALLS_BASE_INIT = 1 << 2;
        /// `x.y` is assigned, declared or deleted.
        const STORES_ATTRIBUTE = 1 << 3;
        const DECLARES_GLOBAL = 1 << 4;
        const IMPORTS = 1 << 5;
        const DEFINES_CLASS = 1 << 6;
        const DEFINES_FUNCTION = 1 << 7;
        /// A broken row has no other trait.
        const BROKEN = 1 << 8;
    }
}

#[derive(Clone, Default)]
pub(crate) struct Table {
    pub statements: Vec<Statement>,
    /// One for each statement.
    shapes: Vec<Shape>,
    /// For each faulty line: its start, and the end of the text that was read to decide where it stops.
    lookaheads: Vec<Span>,
    pub first_error: Option<(u32, Problem)>,
}

pub(crate) struct Change<'a> {
    pub before: &'a Rope,
    pub after: &'a Rope,
    /// In the text before.
    pub removed: Span,
    pub inserted: u32,
}

impl Change<'_> {
    /// Where an offset at or after the removed text now is.
    fn moved(&self, offset: u32) -> u32 {
        offset - self.removed.len() + self.inserted
    }

    /// Where a span of the new text was, if the change did not touch it.
    fn origin(&self, span: Span) -> Option<Span> {
        let back = |offset| offset - self.inserted + self.removed.len();
        if span.end <= self.removed.start {
            Some(span)
        } else {
            (span.start >= self.removed.start + self.inserted).then(|| Span::new(back(span.start), back(span.end)))
        }
    }
}

/// What an edit puts in place of some rows. Spans are absolute.
struct Region {
    old: Range<usize>,
    rows: Vec<Row>,
    lookaheads: Vec<Span>,
    /// The new text from `start`, at least to the end of the last row.
    text: String,
    start: u32,
}

impl Region {
    fn text_of(&self, row: &Row) -> &str {
        &self.text[(row.span.start - self.start) as usize..(row.span.end - self.start) as usize]
    }
}

impl Table {
    pub fn new(text: &str, rope: &Rope) -> Table {
        if text.len() > MAX_FILE_BYTES {
            return Table::oversized(rope);
        }
        let (mut splitter, mut lookaheads) = (Splitter::new(text, None), Vec::new());
        // Untouched room costs nothing, while each doubling leaves its old half behind.
        let mut rows = Vec::with_capacity(rope.len_lines().min(text.len() / 8));
        while let Some(line) = splitter.next_line(&mut rows) {
            lookaheads.extend(line.lookahead());
        }
        let (statements, shapes) = parsed(text, &rows);
        let mut table = Table { statements, shapes, lookaheads, first_error: None };
        table.nest(rope);
        table
    }

    fn oversized(rope: &Rope) -> Table {
        let message = format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20);
        let broken = Broken { message, span: Span::default(), words: Box::default(), over_limit: true };
        let kind = Arc::new(StatementKind::Broken(Box::new(broken)));
        let span = Span::of(0..rope.len_bytes());
        Table {
            statements: vec![Statement { span, block_end: 1, parent: None, traits: Traits::BROKEN, kind }],
            first_error: Some((0, Problem::Unparsed)),
            ..Table::default()
        }
    }

    pub fn apply(&mut self, change: &Change) {
        if change.after.len_bytes() > MAX_FILE_BYTES {
            *self = Table::oversized(change.after);
            return;
        }
        if change.before.len_bytes() > MAX_FILE_BYTES {
            *self = Table::new(&String::from(change.after), change.after);
            return;
        }
        let region = self.split_again(change);
        let (mut statements, shapes) = self.entries(&region, change);
        self.splice_lookaheads(&region, change);
        if change.inserted != change.removed.len() {
            for statement in &mut self.statements[region.old.end..] {
                statement.span = Span::new(change.moved(statement.span.start), change.moved(statement.span.end));
            }
        }
        // Blocks depend on shapes alone, and most keystrokes change none.
        let same_blocks = shapes == self.shapes[region.old.clone()];
        if same_blocks {
            for (new, old) in statements.iter_mut().zip(&self.statements[region.old.clone()]) {
                (new.parent, new.block_end) = (old.parent, old.block_end);
            }
        }
        self.statements.splice(region.old.clone(), statements);
        if !same_blocks {
            self.shapes.splice(region.old, shapes);
            self.nest(change.after);
        }
    }

    /// Splits from the first line that the change could affect, until a line starts where an old one did.
    fn split_again(&self, change: &Change) -> Region {
        let reaching = self.lookaheads.iter().find(|lookahead| lookahead.end >= change.removed.start);
        let limit = reaching.map_or(u32::MAX, |lookahead| lookahead.start + 1).min(change.removed.start);
        let earlier = self.statements.partition_point(|statement| statement.span.start < limit);
        // The change could turn a row's first bytes into a line continuation, so a row needs a margin to be a safe start.
        let first = (0..earlier)
            .rfind(|&row| self.shapes[row].starts_line && self.statements[row].span.start + 1 < change.removed.start);
        let start = first.map_or(0, |row| self.statements[row].span.start);
        let mut margin = 512;
        loop {
            let wanted = (change.removed.start + change.inserted) as usize + margin;
            let end = change.after.char_to_byte(change.after.byte_to_char(wanted.min(change.after.len_bytes())));
            let text = String::from(change.after.byte_slice(start as usize..end));
            let old = first.unwrap_or(0)..self.statements.len();
            let mut region = Region { old, rows: Vec::new(), lookaheads: Vec::new(), text, start };
            if self.fill(&mut region, first, end == change.after.len_bytes(), change) {
                return region;
            }
            margin *= 8;
        }
    }

    /// False if the region's text was too short to tell.
    fn fill(&self, region: &mut Region, first: Option<usize>, is_last: bool, change: &Change) -> bool {
        let mut splitter = Splitter::new(&region.text, first.map(|row| self.shapes[row].indent));
        let mut rows = Vec::new();
        while let Some(line) = splitter.next_line(&mut rows) {
            if !is_last && line.read.end as usize >= region.text.len() {
                return false;
            }
            let head = rows[0].span.shifted(region.start);
            if head.start >= change.removed.start + change.inserted
                && let Some(old) = self.untouched(head, change)
                && self.shapes[old].starts_line
                && self.shapes[old].indent == rows[0].indent
                && self.shapes[old].clause == rows[0].clause
            {
                region.old.end = old;
                return true;
            }
            region.lookaheads.extend(line.lookahead().map(|span| span.shifted(region.start)));
            region.rows.extend(rows.drain(..).map(|row| Row { span: row.span.shifted(region.start), ..row }));
        }
        is_last
    }

    /// The old row with the same text in the same place.
    fn untouched(&self, span: Span, change: &Change) -> Option<usize> {
        let origin = change.origin(span)?;
        self.statements.binary_search_by_key(&origin, |statement| statement.span).ok()
    }

    /// Gives each new row the meaning of an old one with the same content, and parses the rest.
    fn entries(&self, region: &Region, change: &Change) -> (Vec<Statement>, Vec<Shape>) {
        // Matching by place first keeps apart the rows that read the same, and spares them the hashing.
        let mut free: Vec<bool> =
            self.shapes[region.old.clone()].iter().map(|shape| shape.displaced.is_none()).collect();
        let mut in_place = |row: &Row| {
            let old = self.untouched(row.span, change).filter(|old| region.old.contains(old))?;
            let same = self.shapes[old].clause == row.clause && self.shapes[old].faulty == row.fault.is_some();
            (same && std::mem::take(&mut free[old - region.old.start])).then_some(old)
        };
        let sources: Vec<Option<usize>> = region.rows.iter().map(&mut in_place).collect();

        let mut by_content: FxHashMap<(blake3::Hash, Clause, bool), Vec<usize>> = FxHashMap::default();
        if sources.contains(&None) {
            for old in region.old.clone().rev().filter(|old| free[old - region.old.start]) {
                let text = Cow::from(change.before.byte_slice(self.statements[old].span.range()));
                let shape = &self.shapes[old];
                by_content.entry((blake3::hash(text.as_bytes()), shape.clause, shape.faulty)).or_default().push(old);
            }
        }
        let entries = region.rows.iter().zip(sources).map(|(row, source)| {
            if let Some(old) = self.untouched(row.span, change).filter(|&old| self.stays_displaced(old, row)) {
                return (Statement { span: row.span, ..self.statements[old].clone() }, self.shapes[old]);
            }
            let text = region.text_of(row);
            let key = || (blake3::hash(text.as_bytes()), row.clause, row.fault.is_some());
            let old = source.or_else(|| by_content.get_mut(&key())?.pop()).map(|old| &self.statements[old]);
            let meaning = match old.filter(|old| row.fault.is_none_or(|fault| reports(&old.kind, fault))) {
                Some(old) => (old.kind.clone(), old.traits),
                None => parse::row(text, row.clause, row.fault),
            };
            entry(row, meaning)
        });
        entries.unzip()
    }

    fn stays_displaced(&self, old: usize, row: &Row) -> bool {
        let shape = &self.shapes[old];
        shape.displaced.is_some()
            && row.fault.is_none()
            && (shape.indent, shape.clause, shape.starts_line) == (row.indent, row.clause, row.starts_line)
    }

    fn splice_lookaheads(&mut self, region: &Region, change: &Change) {
        let old_end = self.statements.get(region.old.end).map_or(u32::MAX, |statement| statement.span.start);
        let [from, to] = [region.start, old_end].map(|at| self.lookaheads.partition_point(|span| span.start < at));
        for span in &mut self.lookaheads[to..] {
            *span = Span::new(change.moved(span.start), change.moved(span.end));
        }
        self.lookaheads.splice(from..to, region.lookaheads.iter().copied());
    }

    /// Arranges the rows in blocks, breaking those that fit in none and restoring those that now do.
    fn nest(&mut self, rope: &Rope) {
        let outcome = nesting::arrange(&mut self.statements, &mut self.shapes);
        self.first_error = outcome.first_error;
        for row in outcome.changed {
            let (statement, shape) = (&mut self.statements[row], &self.shapes[row]);
            let text = Cow::from(rope.byte_slice(statement.span.range()));
            (statement.kind, statement.traits) = match shape.displaced {
                Some(problem) => {
                    parse::broken(&text, problem.message(), Span::of(0..text.len()), problem == Problem::TooDeep)
                }
                None => parse::row(&text, shape.clause, None),
            };
        }
    }
}

/// The second half of a long file goes to another thread, if one can be had.
fn parsed(text: &str, rows: &[Row]) -> (Vec<Statement>, Vec<Shape>) {
    let parse = |part: &[Row], room: usize| {
        let mut entries = (Vec::with_capacity(room), Vec::with_capacity(room));
        for batch in part.chunks(BATCH_ROWS) {
            parse::batch(text, batch, |row, meaning| entries.extend([entry(row, meaning)]));
        }
        entries
    };
    if rows.len() < MIN_SHARED_ROWS {
        return parse(rows, rows.len());
    }
    let (first, second) = rows.split_at(rows.len() / 2);
    std::thread::scope(|scope| {
        let rest = || parse(second, second.len());
        let helper = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, rest);
        let (mut statements, mut shapes) = parse(first, rows.len());
        let rest = helper.ok().and_then(|helper| helper.join().ok()).unwrap_or_else(rest);
        statements.extend(rest.0);
        shapes.extend(rest.1);
        (statements, shapes)
    })
}

/// A fault can depend on text after its row, so the same content does not prove the same fault.
fn reports(kind: &StatementKind, fault: Fault) -> bool {
    matches!(kind, StatementKind::Broken(broken) if broken.span.start == fault.at && broken.message == fault.message())
}

fn entry(row: &Row, (kind, traits): Meaning) -> (Statement, Shape) {
    let shape = Shape {
        indent: row.indent,
        clause: row.clause,
        starts_line: row.starts_line,
        faulty: row.fault.is_some(),
        unparsed: traits.contains(Traits::BROKEN),
        displaced: None,
    };
    (Statement { span: row.span, block_end: 0, parent: None, traits, kind }, shape)
}
