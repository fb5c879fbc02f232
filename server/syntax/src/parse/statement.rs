//! Lowers Ruff's statements and clause headers.

use ruff_python_ast as py;

use super::expression::{Lowering, binary_operator};
use crate::Traits;
use crate::ast::*;
use crate::split::Clause;

impl Lowering<'_> {
    /// Picks the row out of the statement that was built around it. `None` if a simple row is a compound statement.
    pub(super) fn row(&mut self, statement: &py::Stmt, clause: Clause) -> Option<StatementKind> {
        Some(match (clause, statement) {
            (Clause::Simple | Clause::UnknownHeader, _) => self.simple(statement)?,
            (Clause::Decorator, py::Stmt::ClassDef(class)) => self.decorator(class.decorator_list.first()?),
            (Clause::Elif | Clause::Else, py::Stmt::If(it)) => self.alternative(it.elif_else_clauses.first()?),
            (Clause::Except, py::Stmt::Try(it)) => self.handler(it.handlers.first()?),
            (Clause::Finally, _) => StatementKind::Finally,
            (Clause::Case, py::Stmt::Match(it)) => self.case(it.cases.first()?),
            _ => self.header(statement)?,
        })
    }

    pub fn simple(&mut self, statement: &py::Stmt) -> Option<StatementKind> {
        Some(match statement {
            py::Stmt::Expr(it) => StatementKind::Expression(self.expr(&it.value)),
            py::Stmt::Assign(it) => {
                StatementKind::Assign { targets: self.list(&it.targets), value: self.expr(&it.value), annotated: false }
            }
            py::Stmt::AnnAssign(it) => match &it.value {
                Some(value) => StatementKind::Assign {
                    targets: self.list([&*it.target]),
                    value: self.expr(value),
                    annotated: true,
                },
                None => StatementKind::Declare(self.expr(&it.target)),
            },
            py::Stmt::AugAssign(it) => StatementKind::AugmentedAssign {
                target: self.expr(&it.target),
                operator: binary_operator(it.op),
                value: self.expr(&it.value),
            },
            py::Stmt::Delete(it) => StatementKind::Delete(self.list(&it.targets)),
            py::Stmt::Import(it) => StatementKind::Import(self.imported(&it.names)),
            py::Stmt::ImportFrom(it) => StatementKind::ImportFrom(Box::new(ImportFrom {
                level: it.level,
                module: it.module.as_ref().map(|module| self.identifier(module)),
                names: self.imported(&it.names),
            })),
            py::Stmt::Return(it) => StatementKind::Return(self.optional(it.value.as_deref())),
            py::Stmt::Raise(it) => {
                StatementKind::Raise(self.list(it.exc.as_deref().into_iter().chain(it.cause.as_deref())))
            }
            py::Stmt::Assert(it) => StatementKind::Assert(self.list([&*it.test].into_iter().chain(it.msg.as_deref()))),
            py::Stmt::Global(it) => {
                self.traits |= Traits::DECLARES_GLOBAL;
                StatementKind::Global(it.names.iter().map(|name| self.identifier(name)).collect())
            }
            py::Stmt::Nonlocal(it) => {
                StatementKind::Nonlocal(it.names.iter().map(|name| self.identifier(name)).collect())
            }
            py::Stmt::TypeAlias(it) => StatementKind::TypeAlias(self.name(&it.name)?),
            py::Stmt::Pass(_) => StatementKind::Pass,
            py::Stmt::Break(_) => StatementKind::Break,
            py::Stmt::Continue(_) => StatementKind::Continue,
            _ => return None,
        })
    }

    /// The first clause of a compound statement.
    pub fn header(&mut self, statement: &py::Stmt) -> Option<StatementKind> {
        Some(match statement {
            py::Stmt::FunctionDef(function) => {
                self.traits |= Traits::DEFINES_FUNCTION;
                StatementKind::Function(Box::new(FunctionHeader {
                    name: self.identifier(&function.name),
                    parameters: self.parameters(&function.parameters),
                    parameters_span: self.span(&*function.parameters),
                    is_async: function.is_async,
                }))
            }
            py::Stmt::ClassDef(class) => {
                self.traits |= Traits::DEFINES_CLASS;
                let arguments = class.arguments.as_ref().map(|it| self.arguments(it)).unwrap_or_default();
                StatementKind::Class(Box::new(ClassHeader { name: self.identifier(&class.name), arguments }))
            }
            py::Stmt::If(it) => StatementKind::If(self.expr(&it.test)),
            py::Stmt::For(it) => StatementKind::For { target: self.expr(&it.target), iterable: self.expr(&it.iter) },
            py::Stmt::While(it) => StatementKind::While(self.expr(&it.test)),
            py::Stmt::With(it) => {
                let item = |item: &py::WithItem| WithItem {
                    context: self.expr(&item.context_expr),
                    target: self.optional(item.optional_vars.as_deref()),
                };
                StatementKind::With(it.items.iter().map(item).collect())
            }
            py::Stmt::Try(_) => StatementKind::Try,
            py::Stmt::Match(it) => StatementKind::Match(self.expr(&it.subject)),
            _ => return None,
        })
    }

    pub fn decorator(&mut self, decorator: &py::Decorator) -> StatementKind {
        StatementKind::Decorator(self.expr(&decorator.expression))
    }

    pub fn alternative(&mut self, clause: &py::ElifElseClause) -> StatementKind {
        self.optional(clause.test.as_ref()).map_or(StatementKind::Else, StatementKind::Elif)
    }

    pub fn handler(&mut self, py::ExceptHandler::ExceptHandler(handler): &py::ExceptHandler) -> StatementKind {
        let name = handler.name.as_ref().map(|name| self.identifier(name));
        StatementKind::Except { kind: self.optional(handler.type_.as_deref()), name }
    }

    pub fn case(&mut self, case: &py::MatchCase) -> StatementKind {
        let (mut values, mut captures) = (Vec::new(), Vec::new());
        let (mut is_structural, mut matches_anything) = (false, false);
        // Each pattern, with whether it is matched against the whole subject.
        let mut pending = vec![(&case.pattern, true)];
        while let Some((pattern, is_whole)) = pending.pop() {
            let mut parts: Vec<&py::Pattern> = Vec::new();
            match pattern {
                py::Pattern::MatchValue(it) => values.push(self.expr(&it.value)),
                py::Pattern::MatchSingleton(it) => {
                    let kind = match it.value {
                        py::Singleton::None => ExprKind::None,
                        singleton => ExprKind::Bool(singleton == py::Singleton::True),
                    };
                    values.push(Expr { span: self.span(it), kind });
                }
                py::Pattern::MatchOr(it) => parts.extend(&it.patterns),
                py::Pattern::MatchAs(it) => {
                    captures.extend(&it.name);
                    parts.extend(it.pattern.as_deref());
                    matches_anything |= is_whole && it.pattern.is_none();
                }
                py::Pattern::MatchStar(it) => captures.extend(&it.name),
                py::Pattern::MatchSequence(it) => parts.extend(&it.patterns),
                py::Pattern::MatchMapping(it) => {
                    captures.extend(&it.rest);
                    parts.extend(&it.patterns);
                }
                py::Pattern::MatchClass(it) => {
                    parts
                        .extend(it.arguments.patterns.iter().chain(it.arguments.keywords.iter().map(|it| &it.pattern)));
                }
            }
            let is_plain = pattern.is_match_value()
                || pattern.is_match_singleton()
                || pattern.is_match_or()
                || pattern.is_match_as();
            is_structural |= !is_plain;
            pending.extend(parts.into_iter().rev().map(|part| (part, is_whole && is_plain)));
        }
        let pattern = match (matches_anything, is_structural) {
            (true, _) => Pattern::Anything,
            (false, true) => Pattern::Structural,
            (false, false) => Pattern::OneOf(values.into()),
        };
        let mut captures: Box<[Identifier]> = captures.into_iter().map(|name| self.identifier(name)).collect();
        captures.sort_by_key(|capture| capture.span);
        StatementKind::Case(Box::new(Case { pattern, captures, guard: self.optional(case.guard.as_deref()) }))
    }

    fn imported(&mut self, names: &[py::Alias]) -> Box<[Alias]> {
        self.traits |= Traits::IMPORTS;
        let alias = |it: &py::Alias| Alias {
            name: self.identifier(&it.name),
            alias: it.asname.as_ref().map(|name| self.identifier(name)),
        };
        names.iter().map(alias).collect()
    }
}
