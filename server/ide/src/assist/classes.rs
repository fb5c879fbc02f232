//! The node classes that a file could use, and the imports that they need.

use files::FileId;
use model::{ModuleName, Value};
use syntax::ast::{Name, StatementKind};
use syntax::{Edit, Span};

use super::completion::{Typing, abbreviates};
use super::elsewhere::from_other_files;
use super::scope::Scope;
use super::{Completion, CompletionKind};

const CORE: &str = "simvx.core";
/// Files of the same folder whose classes are offered.
const MAX_NEIGHBOURS: usize = 200;

/// Those that the file has, then its neighbours', then the engine's.
pub(super) fn node_classes(typing: &Typing) -> Vec<Completion> {
    let (scope, row, span) = (typing.scope, typing.place.row, typing.cursor.span);
    let typed = scope.document().slice(Span::new(span.start, typing.offset));
    let fits = |name: &str| abbreviates(&typed, name);
    let is_node = |value: &Value| matches!(value, Value::Class(class) if class.is_node());
    let mut own: Vec<&Name> =
        scope.module.globals().filter(|(name, value)| is_node(value) && fits(name)).map(|(name, _)| name).collect();
    own.sort();
    let (engine, neighbours) = (scope.session.engine(scope.file), from_other_files(scope, || neighbours(scope)));
    let mut engines = engine.names(CORE);
    engines.retain(|name| fits(name) && engine.export(CORE, name).is_some_and(|it| is_node(&it)));
    let importable = neighbours.iter().filter(|(name, _)| fits(name)).map(|(name, module)| (name, module.as_str()));
    let imported = importable.chain(engines.iter().map(|name| (name, CORE))).filter_map(|(name, module)| {
        Some(Completion {
            detail: Some(format!("from {module}")),
            also: vec![import(scope, module, name, row)?],
            ..Completion::new(name.as_str(), CompletionKind::Class, span)
        })
    });
    own.into_iter().map(|name| Completion::new(name.as_str(), CompletionKind::Class, span)).chain(imported).collect()
}

/// `None` if the name is taken.
pub(super) fn import(scope: &Scope, module: &str, name: &str, row: u32) -> Option<Edit> {
    scope.module.global(name).is_none().then(|| edit::imports::import_name(scope.document(), module, name, row))
}

/// How the file imports another of its folder: relatively in a package, and by bare name otherwise.
pub(super) fn neighbour_module(scope: &Scope, other: FileId) -> Option<String> {
    let (files, path) = (scope.session.files(), scope.session.files().path(other));
    let stem = path.file_stem()?.to_str().filter(|stem| edit::names::is_identifier(stem) && !stem.starts_with("__"))?;
    let level = usize::from(files.entry(files.path(scope.file).parent()?, "__init__.py").is_some());
    let is_reached = scope.session.resolve_import(scope.file, level as u32, stem) == Some(ModuleName::File(other));
    is_reached.then(|| ".".repeat(level) + stem)
}

/// Each class with its module.
fn neighbours(scope: &Scope) -> Vec<(Name, String)> {
    let (session, files) = (scope.session, scope.session.files());
    let (path, all) = (files.path(scope.file), files.python_files(&files.project(scope.file)));
    let beside = all.iter().filter(|other| **other != scope.file && files.path(**other).parent() == path.parent());
    let mut classes = Vec::new();
    for &other in beside.take(MAX_NEIGHBOURS).filter(|other| !imports(scope, **other)) {
        if let Some((dotted, module)) = neighbour_module(scope, other).zip(session.module(other)) {
            let public = module.node_classes().into_iter().filter(|class| !class.name.starts_with('_'));
            classes.extend(public.map(|class| (class.name.clone(), dotted.clone())));
        }
    }
    classes
}

/// Whether the other file imports this one at its top level, so that importing it back would make a cycle.
fn imports(scope: &Scope, other: FileId) -> bool {
    let Ok(document) = scope.session.files().document(other) else { return false };
    let reaches = |level: u32, dotted: &str| {
        scope.session.resolve_import(other, level, dotted) == Some(ModuleName::File(scope.file))
    };
    document.children(None).any(|row| match &*document.statements()[row as usize].kind {
        StatementKind::Import(names) => names.iter().any(|alias| reaches(0, &alias.name.name)),
        StatementKind::ImportFrom(import) => match &import.module {
            Some(module) => reaches(import.level, &module.name),
            None => import.names.iter().any(|alias| reaches(import.level, &alias.name.name)),
        },
        _ => false,
    })
}
