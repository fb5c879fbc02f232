//! What is being typed at the cursor, read with tree-sitter from that one statement.

mod repair;
mod selection;

use tree_sitter::Node;

use crate::ast::{Expr, Name, StatementKind};
use crate::split::Clause;
use crate::{Document, Span, Traits, parse};
use repair::{Open, Repaired};
pub use selection::enclosing_spans;

/// Recovery from errors is not linear in time, so a longer statement is not read.
const MAX_STATEMENT_BYTES: u32 = 32 << 10;

/// The spans inside its expressions are relative to the start of the statement.
#[derive(Debug)]
pub struct Cursor {
    /// The statement's row, or on a blank line the row that comes next.
    pub row: u32,
    /// The header whose block holds the statement.
    pub block: Option<u32>,
    /// The word, or the inside of the string, that the cursor touches. Absolute, and on one line.
    pub span: Span,
    pub token: Token,
    pub slot: Slot,
    /// The innermost call whose parentheses hold the cursor.
    pub call: Option<CallSite>,
}

#[derive(Debug, PartialEq)]
pub enum Token {
    /// A name, perhaps still empty.
    Word,
    /// The name before the `=` of a keyword argument.
    Keyword,
    /// The name after this expression and a dot.
    Attribute(Expr),
    /// A plain string, with its quote.
    Text(char),
    /// The name after `def`.
    Definition {
        has_parameters: bool,
    },
    Other,
}

/// What the token, with any dotted prefix, is the whole of.
#[derive(Debug, PartialEq)]
pub enum Slot {
    Statement,
    /// An argument of [`Cursor::call`].
    Argument,
    /// The index of a subscript on this expression.
    Index(Expr),
    /// The value that is assigned to this expression, or compared with it.
    ValueOf(Expr),
    /// A base in a `class` statement.
    Base,
    /// The callee of a call.
    Callee,
    Other,
}

#[derive(Debug)]
pub struct CallSite {
    pub callee: Expr,
    /// How many positional arguments come before the cursor's. `None` after a keyword or a `*` argument.
    pub position: Option<usize>,
    /// The keyword of the cursor's argument.
    pub keyword: Option<Name>,
    /// The keywords of the other arguments.
    pub other_keywords: Vec<Name>,
    /// How many of the other arguments are positional.
    pub other_positionals: usize,
}

impl Cursor {
    /// `None` in a comment.
    pub fn at(document: &Document, offset: u32) -> Option<Cursor> {
        let (row, block, statement) = locate(document, offset)?;
        let text = (statement.len() <= MAX_STATEMENT_BYTES).then(|| document.slice(statement))?;
        let (before, after) = text.split_at_checked((offset - statement.start) as usize)?;
        let open = Open::after(before);
        if open.in_comment {
            return None;
        }
        let rest_of_word = &after[..after.len() - after.trim_start_matches(is_word).len()];
        let word = before.trim_end_matches(is_word).len()..before.len() + rest_of_word.len();
        // A stand-in gives the parser something to find. Straight after an operand it needs an operator too.
        let follows_operand = open.quote.is_none()
            && word.is_empty()
            && before.trim_end() != "def"
            && before.trim_end().ends_with(|last| is_word(last) || ")]}\"'".contains(last));
        let head = format!("{before}{}", if follows_operand { "+_" } else { "_" });
        let whole = |between: &str| Repaired::new(format!("{head}{between}{after}")).filter(Repaired::is_valid);
        let with_rest = whole("").or_else(|| whole(open.quote.unwrap_or(",")).filter(|_| rest_of_word.is_empty()));
        let repaired = with_rest.or_else(|| Repaired::new(format!("{head}{rest_of_word}")))?;
        let reader = Reader { repaired: &repaired, nodes: repaired.around(head.len() - 1), at: head.len() - 1 };

        let (token, slot, span) = match open.quote {
            _ if follows_operand => (Token::Other, Slot::Other, word),
            Some(quote) => {
                let is_closed = Open::after(&text).quote.is_none();
                let end = after.find([quote.as_bytes()[0] as char, '\n', '\r']).filter(|_| is_closed);
                let end = end.filter(|end| after[*end..].starts_with(quote)).unwrap_or(rest_of_word.len());
                let inside = before.rfind(quote).map_or(0, |start| start + quote.len())..before.len() + end;
                match reader.plain_string().filter(|_| quote.len() == 1) {
                    Some(depth) => (Token::Text(quote.as_bytes()[0] as char), reader.slot(depth), inside),
                    None => (Token::Other, Slot::Other, word),
                }
            }
            None => {
                let (token, depth) = reader.word(text.contains('('));
                (token, reader.slot(depth), word)
            }
        };
        Some(Cursor { row, block, span: Span::of(span).shifted(statement.start), token, slot, call: reader.call() })
    }
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The cursor's row, block and statement. A half-typed statement reaches past its last token, up to the cursor.
fn locate(document: &Document, offset: u32) -> Option<(u32, Option<u32>, Span)> {
    let rows = document.statements();
    let line_start = |offset: u32| document.line_span(document.rope().byte_to_line(offset as usize) as u32).start;
    let next = rows.partition_point(|statement| statement.span.start <= offset) as u32;
    if let Some(row) = next.checked_sub(1) {
        let statement = &rows[row as usize];
        let reach = Span::new(statement.span.start, statement.span.end.max(offset));
        let is_unclosed =
            || statement.traits.contains(Traits::BROKEN) && Open::after(&document.slice(reach)).in_brackets();
        if line_start(offset) <= statement.span.end || is_unclosed() {
            return Some((row, statement.parent, reach));
        }
    }
    if !document.slice(Span::new(line_start(offset), offset)).trim().is_empty() {
        return None;
    }
    let column = |offset: u32| offset - line_start(offset);
    let block = std::iter::successors(next.checked_sub(1), |row| rows[*row as usize].parent).find(|row| {
        let span = rows[*row as usize].span;
        column(span.start) < column(offset)
            && document.rope().get_byte(span.end.saturating_sub(1) as usize) == Some(b':')
    });
    Some((next, block, Span::new(offset, offset)))
}

struct Reader<'a> {
    repaired: &'a Repaired,
    /// Around the stand-in, innermost first.
    nodes: Vec<Node<'a>>,
    at: usize,
}

impl<'a> Reader<'a> {
    fn kind(&self, depth: usize) -> &str {
        self.nodes.get(depth).map_or("", |node| node.kind())
    }

    /// Whether the node at `depth` is this field of its parent.
    fn is_field(&self, depth: usize, field: &str) -> bool {
        self.nodes.get(depth + 1).is_some_and(|parent| parent.child_by_field_name(field) == Some(self.nodes[depth]))
    }

    fn field(&self, depth: usize, field: &str) -> Option<Expr> {
        self.expression(self.nodes.get(depth)?.child_by_field_name(field)?)
    }

    /// Finished expressions mean what they mean in any row.
    fn expression(&self, node: Node) -> Option<Expr> {
        let (text, start) = (self.repaired.text_of(node), node.start_byte());
        let placed = if start == 0 { text.to_owned() } else { format!("{:start$}{text})", "(") };
        match &*parse::row(Some(&placed).filter(|_| !text.is_empty())?, Clause::Simple, None).0 {
            StatementKind::Expression(expr) => Some(expr.clone()),
            _ => None,
        }
    }

    /// The depth of the string, if it has no prefix or backslash.
    fn plain_string(&self) -> Option<usize> {
        let text = self.repaired.text_of(*self.nodes.get(1).filter(|node| node.kind() == "string")?);
        (text.starts_with(['"', '\'']) && !text.contains('\\')).then_some(1)
    }

    /// With the depth of the expression that it ends.
    fn word(&self, has_parameters: bool) -> (Token, usize) {
        match self.kind(1) {
            _ if self.kind(0) != "identifier" => (Token::Other, 0),
            "attribute" if self.is_field(0, "attribute") => {
                (self.field(1, "object").map_or(Token::Other, Token::Attribute), 1)
            }
            "keyword_argument" if self.is_field(0, "name") => (Token::Keyword, 0),
            "function_definition" if self.is_field(0, "name") => (Token::Definition { has_parameters }, 0),
            "class_definition" | "parameters" | "dotted_name" | "aliased_import" => (Token::Other, 0),
            _ => (Token::Word, 0),
        }
    }

    fn slot(&self, depth: usize) -> Slot {
        let slot = match (self.kind(depth + 1), self.kind(depth + 2)) {
            ("expression_statement", "module") => Some(Slot::Statement),
            ("argument_list", "class_definition") => Some(Slot::Base),
            ("argument_list", "call") => Some(Slot::Argument),
            ("keyword_argument", _) if self.kind(depth + 3) == "call" => Some(Slot::Argument),
            ("call", _) => Some(Slot::Callee),
            ("subscript", _) if !self.is_field(depth, "value") => self.field(depth + 1, "value").map(Slot::Index),
            ("assignment", _) if self.is_field(depth, "right") => self.field(depth + 1, "left").map(Slot::ValueOf),
            ("comparison_operator", _) => {
                let left = self.nodes[depth + 1].named_child(0).filter(|left| *left != self.nodes[depth]);
                left.and_then(|left| self.expression(left)).map(Slot::ValueOf)
            }
            _ => None,
        };
        slot.unwrap_or(Slot::Other)
    }

    fn call(&self) -> Option<CallSite> {
        let depth =
            (0..self.nodes.len()).find(|at| self.kind(*at) == "argument_list" && self.kind(at + 1) == "call")?;
        let callee = self.field(depth + 1, "function")?;
        let mut call =
            CallSite { callee, position: Some(0), keyword: None, other_keywords: Vec::new(), other_positionals: 0 };
        let list = self.nodes[depth];
        for argument in list.named_children(&mut list.walk()).filter(|argument| !argument.is_extra()) {
            let name = argument.child_by_field_name("name").filter(|_| argument.kind() == "keyword_argument");
            let keyword = name.map(|name| {
                let mut keyword = self.repaired.text_of(name).to_owned();
                if name.byte_range().contains(&self.at) {
                    keyword.remove(self.at - name.start_byte());
                }
                Name::from(keyword)
            });
            let is_positional = keyword.is_none() && !argument.kind().ends_with("splat");
            if argument.start_byte() <= self.at && !is_positional {
                call.position = None;
            }
            if argument.byte_range().contains(&self.at) {
                call.keyword = keyword;
                continue;
            }
            call.other_keywords.extend(keyword);
            call.other_positionals += usize::from(is_positional);
            call.position = call.position.map(|position| position + usize::from(argument.end_byte() <= self.at));
        }
        Some(call)
    }
}
