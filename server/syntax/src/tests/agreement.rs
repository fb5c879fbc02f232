//! The table against Ruff's parse of the whole file.

use ruff_python_ast as py;
use ruff_python_ast::token::{TokenKind, Tokens};
use ruff_text_size::{Ranged, TextSize};

use super::programs::program;
use crate::ast::StatementKind;
use crate::parse::Lowering;
use crate::{Document, Span};

#[test]
fn random_programs_agree_with_a_whole_file_parse() {
    for seed in 0..400 {
        assert_agrees(&program(&mut fastrand::Rng::with_seed(seed)));
    }
}

#[test]
fn rare_forms_agree_with_a_whole_file_parse() {
    for text in [
        "",
        "# only a comment",
        "x = [\n1if\na else\n2]\n",
        "if x:\n    \\\n  a\n    b\n",
        "\\\nx = 1\n",
        "if x: \\\n  y\n",
        "if x:y\nelif(z):w\nelse:v",
        "match x,:\n  case-1:pass\n  case*a,b:pass\n  case'a':pass\n",
        "match -x:\n  case {}: a: int = 1\n",
        "match *a, b:\n  case _: pass\n",
        "match: int\nmatch.a[1:2] = 3\nmatch, case = 1, 2\nmatch * a\n",
        "match lambda: 1:\n  case a: pass\n",
        "def f():\n  return (yield\nfrom x)\n",
        "async \\\n with a: pass\n",
        "x = '''a\nb'''if c else'''d\ne'''r'f'\n",
        "for x in {\n'a':\n1}: pass\n",
        "x = not'a', f'{a}'if'{'else'b'\n",
    ] {
        assert_agrees(text);
    }
}

fn assert_agrees(text: &str) {
    let parsed = ruff_python_parser::parse_module(text).unwrap_or_else(|error| panic!("{error} in\n{text}"));
    let document = Document::new(text);
    assert_eq!(document.first_error(), None, "in\n{text}");
    let mut comparison = Comparison { text, tokens: parsed.tokens(), document: &document, next: 0 };
    comparison.block(parsed.suite(), None);
    assert_eq!(comparison.next as usize, document.statements().len(), "in\n{text}");
}

struct Comparison<'a> {
    text: &'a str,
    tokens: &'a Tokens,
    document: &'a Document,
    next: u32,
}

impl Comparison<'_> {
    fn block(&mut self, body: &[py::Stmt], parent: Option<u32>) {
        for statement in body {
            let decorators = match statement {
                py::Stmt::FunctionDef(it) => &it.decorator_list[..],
                py::Stmt::ClassDef(it) => &it.decorator_list[..],
                _ => &[],
            };
            for decorator in decorators {
                self.leaf(decorator, parent, |lowering| Some(lowering.decorator(decorator)));
            }
            let first = |lowering: &mut Lowering| lowering.header(statement);
            match statement {
                py::Stmt::FunctionDef(py::StmtFunctionDef { body, .. })
                | py::Stmt::ClassDef(py::StmtClassDef { body, .. })
                | py::Stmt::With(py::StmtWith { body, .. }) => self.clause(body, parent, first),
                py::Stmt::For(py::StmtFor { body, orelse, .. })
                | py::Stmt::While(py::StmtWhile { body, orelse, .. }) => {
                    self.clause(body, parent, first);
                    self.clause(orelse, parent, |_| Some(StatementKind::Else));
                }
                py::Stmt::If(it) => {
                    self.clause(&it.body, parent, first);
                    for clause in &it.elif_else_clauses {
                        self.clause(&clause.body, parent, |lowering| Some(lowering.alternative(clause)));
                    }
                }
                py::Stmt::Try(it) => {
                    self.clause(&it.body, parent, first);
                    for handler @ py::ExceptHandler::ExceptHandler(inner) in &it.handlers {
                        self.clause(&inner.body, parent, |lowering| Some(lowering.handler(handler)));
                    }
                    self.clause(&it.orelse, parent, |_| Some(StatementKind::Else));
                    self.clause(&it.finalbody, parent, |_| Some(StatementKind::Finally));
                }
                py::Stmt::Match(it) => {
                    let row = self.header(it.cases[0].start(), parent, first);
                    for case in &it.cases {
                        self.clause(&case.body, Some(row), |lowering| Some(lowering.case(case)));
                    }
                    self.assert_block_ends(row);
                }
                _ => self.leaf(statement, parent, |lowering| lowering.simple(statement)),
            }
        }
    }

    fn leaf(
        &mut self,
        node: &impl Ranged,
        parent: Option<u32>,
        lower: impl Fn(&mut Lowering) -> Option<StatementKind>,
    ) {
        let row = self.row(parent, lower);
        let span = Span::new(node.start().into(), node.end().into());
        assert_eq!(self.document.statements()[row as usize].span, span, "in\n{}", self.text);
        self.assert_block_ends(row);
    }

    fn clause(
        &mut self,
        body: &[py::Stmt],
        parent: Option<u32>,
        lower: impl Fn(&mut Lowering) -> Option<StatementKind>,
    ) {
        if let Some(first) = body.first() {
            let row = self.header(first.start(), parent, lower);
            self.block(body, Some(row));
            self.assert_block_ends(row);
        }
    }

    fn header(
        &mut self,
        body: TextSize,
        parent: Option<u32>,
        lower: impl Fn(&mut Lowering) -> Option<StatementKind>,
    ) -> u32 {
        let row = self.row(parent, lower);
        let colon = self.tokens.before(body).iter().rfind(|token| token.kind() == TokenKind::Colon).unwrap();
        assert_eq!(self.document.statements()[row as usize].span.end, colon.end().to_u32(), "in\n{}", self.text);
        row
    }

    fn row(&mut self, parent: Option<u32>, lower: impl Fn(&mut Lowering) -> Option<StatementKind>) -> u32 {
        let row = &self.document.statements()[self.next as usize];
        let mut lowering = Lowering::new(self.text, row.span.start);
        let kind = lower(&mut lowering);
        assert_eq!(
            (Some(&*row.kind), row.traits, row.parent),
            (kind.as_ref(), lowering.traits, parent),
            "in\n{}",
            self.text
        );
        self.next += 1;
        self.next - 1
    }

    fn assert_block_ends(&self, row: u32) {
        assert_eq!(self.document.statements()[row as usize].block_end, self.next, "in\n{}", self.text);
    }
}
