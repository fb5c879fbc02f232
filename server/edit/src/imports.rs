//! Adding and dropping imports.

use syntax::ast::{Alias, ImportFrom, StatementKind};
use syntax::{Document, Edit, Span, Traits};

use crate::{above_comments, ends_line, insert, line_at, lists, names, remove_row};

/// Makes `name` from `module` available to the row `user`, through an import of that module if one comes before it.
pub fn import_name(document: &Document, module: &str, name: &str, user: u32) -> Edit {
    let merged = top_level_imports(document, user).find_map(|row| match &*document.statements()[row as usize].kind {
        StatementKind::ImportFrom(import) if names_from(import, module) => merge(document, row, &import.names, name),
        _ => None,
    });
    merged.unwrap_or_else(|| add_statement(document, &format!("from {module} import {name}"), user))
}

/// Adds a top-level statement after the docstring and the imports that open the file, and before the row `user`.
pub fn add_statement(document: &Document, statement: &str, user: u32) -> Edit {
    let rows = document.statements();
    let newline = document.line_ending();
    let is_docstring =
        |row: u32| row == 0 && matches!(&*rows[0].kind, StatementKind::Expression(text) if text.as_str().is_some());
    let opens_file =
        |row: &u32| *row < user && (is_docstring(*row) || rows[*row as usize].traits.contains(Traits::IMPORTS));
    let Some(last) = document.children(None).take_while(opens_file).last() else {
        let is_definition = |row: &syntax::Statement| {
            matches!(*row.kind, StatementKind::Class(_) | StatementKind::Function(_) | StatementKind::Decorator(_))
        };
        let gap = if rows.first().is_some_and(is_definition) { 3 } else { 2 };
        return insert(
            rows.first().and_then(|_| above_comments(document, 0)).unwrap_or(0),
            format!("{statement}{}", newline.repeat(gap)),
        );
    };
    let end = rows[last as usize].span.end;
    if !ends_line(document, end) {
        return insert(end, format!("; {statement}"));
    }
    let gap = if is_docstring(last) { 2 } else { 1 };
    insert(line_at(document, end).end, format!("{}{statement}", newline.repeat(gap)))
}

/// Removes the names of top-level `from` imports that nothing in the file uses, among those that `may_drop(module,
/// name)` allows. `X as X`, and a statement with a comment that would go too or that says `noqa`, are left alone.
pub fn drop_unused(document: &Document, may_drop: impl Fn(&str, &str) -> bool) -> Vec<Edit> {
    let text = document.text();
    let mut edits = Vec::new();
    for row in top_level_imports(document, u32::MAX) {
        let StatementKind::ImportFrom(import) = &*document.statements()[row as usize].kind else { continue };
        let module = import.module.as_ref().map_or("", |module| &module.name);
        let is_unused = |alias: &Alias| {
            let name = alias.bound_name();
            module != "__future__"
                && name != "*"
                && alias.alias.as_ref().is_none_or(|alias_name| alias_name.name != alias.name.name)
                && may_drop(module, name)
                && !names::is_used(document, &text, name)
        };
        let unused: Vec<bool> = import.names.iter().map(is_unused).collect();
        let comments = document.comments(row);
        if !unused.contains(&true) || comments.iter().any(|comment| document.slice(*comment).contains("noqa")) {
            continue;
        }
        if unused.contains(&false) {
            let spans: Vec<Span> = import.names.iter().map(|alias| alias_span(document, row, alias)).collect();
            edits.extend(lists::remove_all(document, &spans, |index| unused[index]));
        } else if comments.is_empty() {
            edits.push(remove_row(document, row));
        }
    }
    edits
}

/// The span of an imported name with its `as` clause.
pub fn alias_span(document: &Document, row: u32, alias: &Alias) -> Span {
    document.absolute(row, Span::new(alias.name.span.start, alias.alias.as_ref().unwrap_or(&alias.name).span.end))
}

fn top_level_imports(document: &Document, before: u32) -> impl Iterator<Item = u32> {
    let rows = document.children(None).take_while(move |row| *row < before);
    rows.filter(|row| document.statements()[*row as usize].traits.contains(Traits::IMPORTS))
}

fn names_from(import: &ImportFrom, module: &str) -> bool {
    import.level == 0
        && import.module.as_ref().is_some_and(|from| from.name == module)
        && import.names.iter().all(|alias| alias.name.name != "*")
}

/// The order of imported names as isort has it: constants, then classes, then the rest.
pub fn sort_key(name: &str) -> (bool, bool, String) {
    let is_constant = name.len() > 1 && !name.contains(char::is_lowercase);
    (!is_constant, !name.starts_with(char::is_uppercase), name.to_lowercase())
}

/// Keeps a sorted list sorted.
fn merge(document: &Document, row: u32, names: &[Alias], name: &str) -> Option<Edit> {
    Some(match names.iter().find(|alias| sort_key(&alias.name.name) > sort_key(name)) {
        Some(later) => lists::insert_before(document, alias_span(document, row, later), name),
        None => lists::insert_after(document, alias_span(document, row, names.last()?), name),
    })
}
