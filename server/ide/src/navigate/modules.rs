//! The project's own modules, as imports and `load_scene` name them.

use std::borrow::Cow;
use std::path::Path;

use files::{EntryKind, FileId};
use model::{ModuleName, Session, Value};
use syntax::Span;
use syntax::ast::{Expr, Identifier, StatementKind};

use super::{Mention, Place, Workspace};

/// Each word of a row that names a module, with that module's file.
pub(super) fn in_row(session: &Session, file: &Place, row: u32) -> Vec<(Place, FileId)> {
    let mut found = Vec::new();
    let mut add = |span: Span, level: u32, dotted: &str| {
        if let Some(ModuleName::File(module)) = session.resolve_import(file.file, level, dotted) {
            found.push((file.in_row(row, span), module));
        }
    };
    match &*file.document.statements()[row as usize].kind {
        StatementKind::Import(names) => {
            names.iter().flat_map(|alias| prefixes(&alias.name)).for_each(|(span, dotted)| add(span, 0, dotted))
        }
        StatementKind::ImportFrom(import) => {
            import.module.iter().flat_map(prefixes).for_each(|(span, dotted)| add(span, import.level, dotted));
            let package = import.module.as_ref().map_or("", |module| &module.name);
            // A package's own name outranks its submodule's.
            let globals = match session.resolve_import(file.file, import.level, package) {
                Some(ModuleName::File(package)) => session.module(package),
                Some(ModuleName::Folder(_)) => None,
                _ => return found,
            };
            for name in import.names.iter().map(|alias| &alias.name) {
                let global = globals.as_ref().and_then(|module| module.global(&name.name));
                if global.is_none_or(|value| matches!(value, Value::Module(_))) {
                    add(name.span, import.level, &format!("{package}.{}", name.name));
                }
            }
        }
        kind => kind.walk(&mut |expr| {
            found.extend(loaded(session, file.file, expr).map(|(span, scene)| (file.in_row(row, span), scene)))
        }),
    }
    found
}

/// Each part of a dotted name, with the name up to there.
fn prefixes(dotted: &Identifier) -> impl Iterator<Item = (Span, &str)> {
    let is_compact = dotted.span.len() as usize == dotted.name.len();
    let parts = dotted.name.split('.').scan(0, move |next, part| {
        let (start, end) = (*next, *next + part.len());
        *next = end + 1;
        Some((Span::new(start as u32, end as u32).shifted(dotted.span.start), &dotted.name[..end]))
    });
    parts.filter(move |_| is_compact)
}

/// The literal argument of `load_scene`, with the file that it names.
fn loaded(session: &Session, file: FileId, expr: &Expr) -> Option<(Span, FileId)> {
    let call = expr.as_call().filter(|call| call.function.last_name().is_some_and(|name| name == "load_scene"))?;
    let (argument, files) = (&call.arguments.first()?.value, session.files());
    let path = files.project(file).root.join(argument.as_str()?.as_str());
    let is_file = files.entry(path.parent()?, path.file_name()?.to_str()?) == Some(EntryKind::File);
    is_file.then(|| (argument.span, files.file_id(&path)))
}

/// The last part of a module's dotted name.
pub(super) fn name(path: &Path) -> Cow<'_, str> {
    let name = if path.ends_with("__init__.py") { path.parent().and_then(Path::file_name) } else { path.file_stem() };
    name.unwrap_or_default().to_string_lossy()
}

pub(super) fn candidates(workspace: Workspace, from: FileId, module: FileId) -> Vec<FileId> {
    workspace.texts_around(from).mentioning(&name(&workspace.files.path(module)))
}

pub(super) fn mentions(session: &Session, file: FileId, module: FileId) -> Vec<Mention> {
    let Some(file) = Place::start_of(session.files(), file) else { return Vec::new() };
    let found = (0..file.document.statements().len() as u32).flat_map(|row| in_row(session, &file, row));
    found.filter(|(_, named)| *named == module).map(|(place, _)| Mention::used(place)).collect()
}
