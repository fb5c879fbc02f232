//! Following a string back through the names that hold it.

use syntax::Document;
use syntax::ast::{Expr, ExprKind, StatementKind};

use super::Text;
use crate::Session;
use crate::source::Source;
use crate::value::{ModuleName, Value};

/// Names that stand for names are followed this far.
const MAX_HOPS: usize = 8;

impl Session<'_> {
    /// The string literal, in any file, that a text comes from through locals, constants and imports.
    pub fn literal(&self, text: &Text) -> Option<Source> {
        let mut source = text.written.origin;
        for _ in 0..MAX_HOPS {
            let document = self.files().document(source.file).ok()?;
            let expr = expression_at(&document, source)?;
            source = match &expr.kind {
                ExprKind::Str(value) => return (Some(value) == text.value.as_ref()).then_some(source),
                ExprKind::Name(name) => self.variable_source(source, name, MAX_HOPS)?,
                ExprKind::Attribute(attribute) => self.member_source(source, &attribute.value, &attribute.name.name)?,
                _ => return None,
            };
        }
        None
    }

    /// The value in the one statement that binds a name, in the innermost scope that does.
    fn variable_source(&self, from: Source, name: &str, imports: usize) -> Option<Source> {
        let document = self.files().document(from.file).ok()?;
        let rows = document.statements();
        let parent = rows.get(from.statement as usize).and_then(|row| row.parent);
        let outer = std::iter::successors(parent, |row| rows[*row as usize].parent);
        let scopes = outer.filter(|row| match &*rows[*row as usize].kind {
            StatementKind::Function(_) => true,
            kind => matches!(kind, StatementKind::Class(_)) && Some(*row) == parent,
        });
        for scope in scopes.map(Some).chain([None]) {
            if let Some(StatementKind::Function(header)) = scope.map(|row| &*rows[row as usize].kind)
                && let Some(parameter) = header.parameters.iter().find(|parameter| parameter.name.name == name)
            {
                return Some(Source { statement: scope?, span: parameter.default.as_ref()?.span, ..from });
            }
            let row = match bindings(&document, scope, name)[..] {
                [] => continue,
                [row] => row,
                _ => return None,
            };
            let StatementKind::ImportFrom(import) = &*rows[row as usize].kind else {
                return assigned(&document, Source { statement: row, ..from }, name);
            };
            let dotted = import.module.as_ref().map_or("", |module| &module.name);
            let ModuleName::File(file) = self.resolve_import(from.file, import.level, dotted)? else { return None };
            let alias = import.names.iter().find(|alias| alias.bound_name() == name)?;
            return self.variable_source(top_of(file, from), &alias.name.name, imports.checked_sub(1)?);
        }
        None
    }

    fn member_source(&self, from: Source, base: &Expr, name: &str) -> Option<Source> {
        let module = self.module(from.file)?;
        let rows = module.document.statements();
        let mut base = base.as_name()?;
        if base == "self" || base == "cls" {
            let mut outer = std::iter::successors(Some(from.statement), |row| rows[*row as usize].parent);
            base = outer.find_map(|row| match &*rows[row as usize].kind {
                StatementKind::Class(header) => Some(&header.name.name),
                _ => None,
            })?;
        }
        match module.global(base)? {
            Value::Module(ModuleName::File(file)) => self.variable_source(top_of(*file, from), name, MAX_HOPS),
            Value::Class(class) => {
                let source = class.member(name)?.1.source?;
                assigned(&*self.files().document(source.file).ok()?, source, name)
            }
            _ => None,
        }
    }
}

/// A place outside every block of the file.
fn top_of(file: files::FileId, like: Source) -> Source {
    Source { file, statement: u32::MAX, ..like }
}

pub(crate) fn expression_at(document: &Document, source: Source) -> Option<&Expr> {
    let mut found = None;
    let statement = document.statements().get(source.statement as usize)?;
    statement.kind.walk(&mut |expr| found = found.or((expr.span == source.span).then_some(expr)));
    found
}

/// The rows of a scope that bind the name.
fn bindings(document: &Document, scope: Option<u32>, name: &str) -> Vec<u32> {
    let rows = document.statements();
    let (mut row, end) = scope.map_or((0, rows.len() as u32), |row| (row + 1, rows[row as usize].block_end));
    let mut found = Vec::new();
    while row < end {
        let statement = &rows[row as usize];
        if !matches!(*statement.kind, StatementKind::Broken(_)) {
            statement.kind.bound_names(&mut |bound| found.extend((bound == name).then_some(row)));
        }
        let is_scope = matches!(*statement.kind, StatementKind::Function(_) | StatementKind::Class(_));
        row = if is_scope { statement.block_end } else { row + 1 };
    }
    found
}

/// What `name = value` or `name, other = value, more` gives the name.
fn assigned(document: &Document, row: Source, name: &str) -> Option<Source> {
    let StatementKind::Assign { targets, value, .. } = &*document.statements()[row.statement as usize].kind else {
        return None;
    };
    let is_it = |target: &Expr| target.as_name().is_some_and(|bound| bound == name);
    let value = targets.iter().find_map(|target| match (&target.kind, &value.kind) {
        (ExprKind::Tuple(names), ExprKind::Tuple(values)) => values.get(names.iter().position(is_it)?),
        _ => is_it(target).then_some(value),
    })?;
    Some(Source { span: value.span, ..row })
}
