//! Whether a removal would delete text that has been typed since the link began.
//!
//! Statements are cut into pieces that syncing never alters, and the pieces are counted in both texts. Literal values
//! of properties, which syncing does alter, are left to `removal`.

use edit::Editor;
use model::Value;
use rustc_hash::FxHashMap;
use syntax::ast::{ArgumentKind, Expr, ExprKind, Name, StatementKind};
use syntax::{Document, Encoding, Span};

use crate::attributes::is_close;
use crate::compare::{Comparison, literal_value};

/// By the keyword or attribute that a piece is given to, and its text.
pub(crate) type Counts = FxHashMap<(String, String), usize>;

struct Piece<'a> {
    keyword: &'a str,
    /// Absolute.
    span: Span,
    /// A call with no arguments counts as `Value::None`.
    literal: Option<Value>,
}

impl Comparison {
    /// For each node, a sentence about the first typed piece that would go with it.
    pub(crate) fn losses(&self, editor: &Editor, nodes: &[usize]) -> Vec<Option<String>> {
        let document = editor.document();
        let before = self.snapshot.counts.get_or_init(|| counts(&Document::new(&self.snapshot.text)));
        let (now, held) = (counts(document), self.attributes_of_removed());
        let values = editor.scene().nodes.iter().flat_map(|node| &node.values).map(|given| given.written.origin);
        let mut checked = FxHashMap::<u32, Vec<Span>>::default();
        for source in values.filter(|source| source.file == self.file) {
            checked.entry(source.statement).or_default().push(document.absolute(source.statement, source.span));
        }
        let mut typed = Vec::new();
        pieces(document, &mut |row, piece| {
            let (key, start) = (key(document, &piece), piece.span.start);
            let is_accounted_for = |literal: &Value| {
                checked.get(&row).into_iter().flatten().any(|it| it.contains(start))
                    || held.get(piece.keyword).into_iter().flatten().any(|it| is_close(literal, it))
            };
            if now.get(&key) > before.get(&key) && !piece.literal.as_ref().is_some_and(is_accounted_for) {
                typed.push((start, key.1));
            }
        });
        typed.sort();
        let loss = |erased: &Span| {
            let (start, text) = typed[typed.partition_point(|(start, _)| *start < erased.start)..].first()?;
            let line = document.position(*start, Encoding::Utf8).line + 1;
            erased.contains(*start).then(|| format!("`{text}` has been typed on line {line}, and would be lost."))
        };
        editor.erasures(nodes).into_iter().map(|erased| erased.iter().find_map(loss)).collect()
    }

    /// By keyword, the plain values that a sync may have written for the attributes of the nodes that are now removed.
    fn attributes_of_removed(&self) -> FxHashMap<Name, Vec<Value>> {
        let (mut pending, mut found) = (Vec::new(), FxHashMap::<Name, Vec<Value>>::default());
        for node in self.snapshot.nodes.iter().filter(|node| node.removed) {
            for name in node.attributes.keys() {
                let held = node.history(name).chain(node.current.attributes.get(name));
                pending.extend(held.filter_map(|data| Some((name.clone(), data.value(&self.engine).ok()?))));
            }
        }
        while let Some((keyword, value)) = pending.pop() {
            let part = |value: Value| (keyword.clone(), value);
            match &value {
                Value::Tuple(items) | Value::List(items) => pending.extend(items.iter().cloned().map(part)),
                Value::Vector(vector) => pending.extend(vector.iter().map(|it| part(Value::Float(f64::from(*it))))),
                Value::Record(_, fields) => {
                    pending.extend(
                        fields.entries.iter().filter_map(|it| Some((it.key.as_str()?.clone(), it.value.clone()))),
                    );
                    pending.push(part(Value::None));
                }
                _ => found.entry(keyword).or_default().push(value),
            }
        }
        found
    }
}

fn key(document: &Document, piece: &Piece) -> (String, String) {
    (piece.keyword.to_owned(), document.slice(piece.span).split_whitespace().collect::<Vec<_>>().join(" "))
}

fn counts(document: &Document) -> Counts {
    let mut counts = Counts::default();
    pieces(document, &mut |_, piece| *counts.entry(key(document, &piece)).or_default() += 1);
    counts
}

fn pieces<'a>(document: &'a Document, visit: &mut dyn FnMut(u32, Piece<'a>)) {
    let mut end = 0;
    for (statement, row) in document.statements().iter().zip(0..) {
        let mut whole = |span| visit(row, Piece { keyword: "", span, literal: None });
        // Between two statements there is nothing but comments and punctuation.
        let (gap, mut offset) = (document.slice(Span::new(end.min(statement.span.start), statement.span.start)), end);
        for line in gap.split_inclusive(['\n', '\r']) {
            let next = offset + line.len() as u32;
            line.find('#').into_iter().for_each(|at| whole(Span::new(offset + at as u32, next)));
            offset = next;
        }
        end = statement.span.end;
        let is_last = row as usize + 1 == document.statements().len();
        document.comments(row).into_iter().filter(|it| it.start < end || is_last).for_each(&mut whole);
        match &*statement.kind {
            StatementKind::Expression(expr) if builds(expr) => parts(document, row, expr, "", visit),
            // Syncing gives a node a local variable where it needs one.
            StatementKind::Assign { targets, value, annotated: false } if targets.len() == 1 => {
                match (targets[0].as_attribute(), value.as_call().is_some()) {
                    (Some(target), _) => {
                        if is_handle(&targets[0]) {
                            whole(document.absolute(row, targets[0].span));
                        }
                        parts(document, row, value, &target.name.name, visit)
                    }
                    (None, true) if targets[0].as_name().is_some() => parts(document, row, value, "", visit),
                    _ => whole(statement.span),
                }
            }
            StatementKind::Assign { targets, value, .. } => {
                let value_start = document.absolute(row, value.span).start;
                whole(Span::new(document.absolute(row, targets[0].span).start, value_start));
                parts(document, row, value, "", visit);
            }
            StatementKind::Pass => {}
            _ => whole(statement.span),
        }
    }
}

fn parts<'a>(
    document: &'a Document,
    row: u32,
    expr: &'a Expr,
    keyword: &'a str,
    visit: &mut dyn FnMut(u32, Piece<'a>),
) {
    match &expr.kind {
        ExprKind::Tuple(items) | ExprKind::List(items) if !items.is_empty() => {
            items.iter().for_each(|item| parts(document, row, item, keyword, visit))
        }
        ExprKind::Call(call) if builds(expr) => {
            let attaching = call.function.as_attribute().filter(|it| it.name.name == "add_child");
            attaching.into_iter().for_each(|callee| parts(document, row, &callee.value, "", visit));
            if !matches!(keyword, "" | "children") && call.arguments.is_empty() {
                visit(row, Piece { keyword, span: document.absolute(row, expr.span), literal: Some(Value::None) });
            }
            for argument in &call.arguments {
                let keyword = match (&argument.kind, attaching) {
                    (ArgumentKind::Keyword(name), _) => name.as_str(),
                    (_, Some(_)) => "",
                    _ if keyword.is_empty() => "*",
                    _ => keyword,
                };
                parts(document, row, &argument.value, keyword, visit);
            }
        }
        _ if matches!(keyword, "" | "children") && is_handle(expr) => {}
        _ => visit(row, Piece { keyword, span: document.absolute(row, expr.span), literal: literal_value(expr) }),
    }
}

/// A call of a class, or of `add_child`.
fn builds(expr: &Expr) -> bool {
    let callee = expr.as_call().and_then(|call| call.function.last_name());
    callee.is_some_and(|name| name == "add_child" || name.starts_with(char::is_uppercase))
}

/// `x` or `self.x`
fn is_handle(expr: &Expr) -> bool {
    expr.as_name().is_some() || expr.as_attribute().and_then(|it| it.value.as_name()).is_some_and(|it| it == "self")
}
