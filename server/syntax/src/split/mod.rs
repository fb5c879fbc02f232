//! Cuts text into rows without parsing it.
//!
//! Valid Python may dedent inside brackets, so indentation alone never ends a line. A line with an open bracket runs on
//! until the bracket closes or the text proves that it cannot be valid, as when one statement follows another with no
//! comma between. Only then is it cut, at the first place where a new statement could have started. The proof is almost
//! always a line or two away, which keeps an edit local and keeps two distant mistakes apart.

mod bytes;
mod row;
mod strings;

use bytes::{
    BLANK, LAMBDA, STRUCTURE, class, is_conflict_marker, is_word, line_break, line_end, proves_invalid, word_at,
};
pub(crate) use row::{Clause, Fault, FaultKind, Indent, Row};
use strings::Strings;
pub(crate) use strings::{Piece, pieces};

use crate::{MAX_BRACKET_DEPTH, Span};

/// No decision reads further than this past the place where it is made.
const PEEK: usize = 16;

/// Each unclosed header makes its block be read once more, so this bounds the repeats.
const MAX_RESCUED_HEADER_COLUMN: u32 = 64;

pub(crate) struct Splitter<'a> {
    text: &'a [u8],
    at: usize,
    /// The indentation of the first line, when the text starts at its first token.
    resumed: Option<Indent>,
    strings: Strings<'a>,
    brackets: Vec<u32>,
    /// Brackets already found never to close, in order. They spare later lines the same search.
    unclosed: Vec<u32>,
    furthest: usize,
}

/// A logical line.
pub(crate) struct Line {
    /// From its first token to the end of the text that its rows depend on.
    pub read: Span,
    is_faulty: bool,
}

impl Line {
    /// Only a faulty line depends on the lines after it.
    pub fn lookahead(&self) -> Option<Span> {
        self.is_faulty.then_some(self.read)
    }
}

/// The row being read.
struct Scan {
    indent: Indent,
    clause: Clause,
    starts_line: bool,
    start: usize,
    /// The end of the last token before `unsettled`.
    end: usize,
    unsettled: usize,
    /// Lambdas outside brackets whose colon is still to come.
    lambdas: u32,
    fault: Option<Fault>,
    /// The open brackets cannot be valid Python.
    is_doomed: bool,
    /// Where the row ends if it is doomed.
    cut: Option<Cut>,
    /// In a header, an earlier cut: where its block seems to begin.
    block_cut: Option<Cut>,
}

#[derive(Clone, Copy)]
struct Cut {
    end: usize,
    resume: usize,
    fault: Fault,
}

impl Scan {
    fn new(start: usize, indent: Indent, clause: Clause, starts_line: bool) -> Scan {
        Scan {
            indent,
            clause,
            starts_line,
            start,
            end: start,
            unsettled: start,
            lambdas: 0,
            fault: None,
            is_doomed: false,
            cut: None,
            block_cut: None,
        }
    }

    fn fault_at(&self, kind: FaultKind, at: usize) -> Fault {
        self.fault.unwrap_or(Fault { kind, at: (at - self.start) as u32 })
    }

    fn row(&self) -> Row {
        let Scan { indent, clause, starts_line, fault, .. } = *self;
        Row { span: Span::of(self.start..self.end), indent, clause, starts_line, fault }
    }
}

impl<'a> Splitter<'a> {
    pub fn new(text: &'a str, resumed: Option<Indent>) -> Splitter<'a> {
        let text = text.as_bytes();
        let strings = Strings::new(text);
        Splitter { text, at: 0, resumed, strings, brackets: Vec::new(), unclosed: Vec::new(), furthest: 0 }
    }

    /// Adds the rows of the next logical line, at least one, to `rows`.
    pub fn next_line(&mut self, rows: &mut Vec<Row>) -> Option<Line> {
        let (start, indent) = match self.resumed.take() {
            Some(indent) => (0, indent),
            None => self.next_code(self.at),
        };
        if start == self.text.len() {
            return None;
        }
        let first = rows.len();
        if indent.column == 0 && is_conflict_marker(self.text, start) {
            self.at = line_end(self.text, start);
            let fault = Some(Fault { kind: FaultKind::ConflictMarker, at: 0 });
            let span = Span::of(start..self.at);
            rows.push(Row { span, indent, clause: Clause::ConflictMarker, starts_line: true, fault });
        } else {
            self.at = start;
            self.read_rows(Scan::new(start, indent, Clause::starting(self.text, start), true), rows);
        }
        let is_faulty = rows[first..].iter().any(|row| row.fault.is_some());
        let read = if is_faulty { self.at.max(self.furthest).max(self.strings.furthest) } else { self.at };
        Some(Line { read: Span::of(start..read + PEEK), is_faulty })
    }

    /// Skips blank lines, comments and indentation.
    fn next_code(&self, mut at: usize) -> (usize, Indent) {
        let mut indent = Indent::default();
        // A continuation within the indentation fixes it, unless it is still empty.
        let mut fixed = None;
        loop {
            let spaces = self.text[at..].iter().take_while(|&&byte| byte == b' ').count();
            at += spaces;
            indent.column += spaces as u32;
            indent.characters += spaces as u32;
            match self.text.get(at) {
                Some(b'\t') => {
                    indent = Indent { column: (indent.column / 8 + 1) * 8, characters: indent.characters + 1 }
                }
                Some(b'\x0c') => indent = Indent::default(),
                Some(b'\n' | b'\r') => (indent, fixed) = (Indent::default(), None),
                Some(b'#') => at = line_end(self.text, at) - 1,
                Some(b'\\') if line_break(self.text, at + 1) > 0 => {
                    fixed = fixed.or((indent.column > 0).then_some(indent));
                    at += line_break(self.text, at + 1);
                }
                _ => return (at, fixed.unwrap_or(indent)),
            }
            at += 1;
        }
    }

    fn read_rows(&mut self, mut scan: Scan, rows: &mut Vec<Row>) {
        let text = self.text;
        self.brackets.clear();
        loop {
            let wanted =
                if scan.clause.is_header() && self.brackets.is_empty() { STRUCTURE | LAMBDA } else { STRUCTURE };
            let found = text[self.at..].iter().position(|&byte| class(byte) & wanted != 0);
            let at = found.map_or(text.len(), |found| self.at + found);
            self.at = at + 1;
            match text.get(at).copied().unwrap_or(b'\n') {
                b'(' | b'[' | b'{' => {
                    self.brackets.push(at as u32);
                    if self.brackets.len() > MAX_BRACKET_DEPTH {
                        scan.fault = Some(scan.fault_at(FaultKind::DeepBrackets, at));
                    }
                }
                closer @ (b')' | b']' | b'}') => self.close_bracket(&mut scan, closer, at),
                b'"' | b'\'' => {
                    let fault;
                    (self.at, fault) = self.strings.skip(at);
                    if let Some(kind) = fault {
                        scan.fault = Some(scan.fault_at(kind, at));
                        self.doom(&mut scan, at);
                    }
                }
                b'l' => {
                    scan.lambdas +=
                        u32::from(at > scan.start && !is_word(text[at - 1]) && word_at(text, at) == b"lambda")
                }
                b':' if self.brackets.is_empty() && scan.clause.is_header() && text.get(at + 1) != Some(&b'=') => {
                    if scan.lambdas > 0 {
                        scan.lambdas -= 1;
                    } else if scan.clause != Clause::Match || self.ends_line(self.next_token(at + 1)) {
                        scan.end = at + 1;
                        rows.push(scan.row());
                        if !self.start_next_row(&mut scan) {
                            return;
                        }
                    }
                }
                b';' if self.brackets.is_empty() && scan.clause != Clause::Decorator => {
                    // A semicolon with no statement before it becomes a row, for the parser to refuse.
                    let end = at.max(scan.start + 1);
                    self.settle(&mut scan, end);
                    self.push_without_block(&mut scan, rows);
                    if !self.start_next_row(&mut scan) {
                        return;
                    }
                }
                b'\\' if line_break(text, at + 1) > 0 => {
                    self.settle(&mut scan, at);
                    self.at += line_break(text, at + 1);
                    scan.unsettled = self.at;
                }
                b'#' | b'\n' | b'\r' => {
                    self.settle(&mut scan, at);
                    self.at = line_end(text, at);
                    if self.brackets.is_empty() {
                        return self.push_without_block(&mut scan, rows);
                    }
                    self.cross_line(&mut scan);
                }
                _ => {}
            }
            if scan.is_doomed
                && let Some(cut) = scan.cut
            {
                let cut = scan.block_cut.unwrap_or(cut);
                self.furthest = self.furthest.max(self.at);
                (scan.end, scan.fault, self.at) = (cut.end, Some(cut.fault), cut.resume);
                return self.push_without_block(&mut scan, rows);
            }
        }
    }

    fn close_bracket(&mut self, scan: &mut Scan, closer: u8, at: usize) {
        let opener = self.brackets.last().map(|&opener| self.text[opener as usize]);
        if !matches!((opener, closer), (Some(b'('), b')') | (Some(b'['), b']') | (Some(b'{'), b'}')) {
            scan.fault = Some(scan.fault_at(FaultKind::Unmatched { opener, closer }, at));
            self.doom(scan, at);
            if scan.cut.is_some() {
                return;
            }
        }
        self.brackets.pop();
        if self.brackets.is_empty() {
            (scan.is_doomed, scan.cut, scan.block_cut) = (false, None, None);
        }
    }

    /// Goes from the end of a line, inside brackets, to the next token.
    fn cross_line(&mut self, scan: &mut Scan) {
        let text = self.text;
        let resume = self.at;
        let (mut next, mut indent) = self.next_code(resume);
        while is_conflict_marker(text, next) && indent.column == 0 {
            (next, indent) = self.next_code(line_end(text, next));
        }
        (self.at, scan.unsettled) = (next, next);

        let innermost = self.brackets[self.brackets.len() - 1] as usize;
        let cut = Cut { end: scan.end, resume, fault: scan.fault_at(FaultKind::Unclosed(text[innermost]), innermost) };
        let is_header = scan.clause.is_header();
        if next == text.len() || proves_invalid(text, scan.end, next) {
            if is_header && scan.cut.is_none() && scan.indent.column <= MAX_RESCUED_HEADER_COLUMN {
                scan.block_cut.get_or_insert(cut);
            }
            self.doom(scan, next);
        }
        let continues = matches!(text[next..], [b')' | b']' | b'}' | b',' | b':', ..] | [b'-', b'>', ..]);
        let could_start = indent.column <= scan.indent.column || (is_header && text[scan.end - 1] == b':');
        if scan.cut.is_none() && (next == text.len() || (could_start && !continues)) {
            scan.cut = Some(cut);
            scan.is_doomed |= self.unclosed.binary_search(&self.brackets[0]).is_ok();
        }
    }

    fn doom(&mut self, scan: &mut Scan, at: usize) {
        if self.brackets.is_empty() {
            return;
        }
        scan.is_doomed = true;
        if scan.cut.is_some() {
            self.unclosed.clone_from(&self.brackets);
            self.furthest = self.furthest.max(at);
        }
    }

    /// Moves the row's end to the last token before `at`.
    fn settle(&self, scan: &mut Scan, at: usize) {
        if let Some(last) = self.text[scan.unsettled..at].iter().rposition(|&byte| class(byte) & BLANK == 0) {
            scan.end = scan.unsettled + last + 1;
        }
    }

    /// Ends a row that had no header's colon.
    fn push_without_block(&self, scan: &mut Scan, rows: &mut Vec<Row>) {
        if matches!(scan.clause, Clause::Simple | Clause::Match | Clause::Case) {
            let looks_like_header = scan.starts_line && self.text[scan.end - 1] == b':';
            scan.clause = if looks_like_header { Clause::UnknownHeader } else { Clause::Simple };
        }
        rows.push(scan.row());
    }

    /// False if the line holds no more.
    fn start_next_row(&mut self, scan: &mut Scan) -> bool {
        self.at = self.next_token(self.at);
        *scan = Scan::new(self.at, scan.indent, Clause::Simple, false);
        !self.ends_line(self.at)
    }

    fn next_token(&self, mut at: usize) -> usize {
        loop {
            match self.text.get(at) {
                Some(&byte) if class(byte) & BLANK != 0 => at += 1,
                Some(b'\\') if line_break(self.text, at + 1) > 0 => at += 1 + line_break(self.text, at + 1),
                _ => return at,
            }
        }
    }

    fn ends_line(&self, at: usize) -> bool {
        matches!(self.text.get(at), None | Some(b'#' | b'\n' | b'\r'))
    }
}
