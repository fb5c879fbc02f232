//! What the loader's rules share: how a launch is named, and how an import is respelt.

use std::path::Path;

use model::{ImportFailure, Launch, LaunchKind, PrimaryFault};
use syntax::ast::{Name, StatementKind};
use syntax::{Edit, Span};

use crate::context::Context;
use crate::diagnostic::{Fix, Safety};

const MAX_LISTED: usize = 6;

/// From the project's root, with forward slashes.
pub(crate) fn shown(context: &Context, path: &Path) -> String {
    let project = context.session.files().project(context.file);
    let path = path.strip_prefix(&project.root).unwrap_or(path);
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// A sentence that says what proves the launch, and what it has to do with this file.
pub(crate) fn proof(context: &Context, launch: &Launch, is_target: bool) -> String {
    let target = match launch.kind {
        LaunchKind::SceneFolder if is_target => "this folder".to_owned(),
        _ if is_target => "this file".to_owned(),
        _ => format!("`{}`", shown(context, &launch.target)),
    };
    let how = if is_target { "" } else { ", whose imports lead here" };
    match launch.caller {
        Some(caller) => {
            format!("`{}` calls `load_scene` on {target}{how}.", shown(context, &context.session.files().path(caller)))
        }
        None => format!("The `main` of `simvx.toml` is {target}{how}."),
    }
}

/// The faults of both primary-class rules.
pub(crate) fn primary_faults(context: &Context) -> impl Iterator<Item = PrimaryFault> {
    context.session.scene_fault(context.file).into_iter().chain(context.session.main_fault(context.file))
}

/// The name in a `class` statement.
pub(crate) fn class_name(context: &Context, row: u32) -> Span {
    match context.kind(row) {
        StatementKind::Class(header) => context.document.absolute(row, header.name.span),
        _ => context.document.statements()[row as usize].span,
    }
}

pub(crate) fn listed(classes: &[(Name, u32)]) -> String {
    let names: Vec<_> = classes.iter().take(MAX_LISTED).map(|(name, _)| format!("`{name}`")).collect();
    match classes.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}

/// Whether a class is called after its file, or after the folder of an `__init__.py`, give or take underscores.
pub(crate) fn is_named_after_file(context: &Context, name: &str) -> bool {
    let path = context.session.files().path(context.file);
    let named = if path.ends_with("__init__.py") { path.parent().unwrap_or(&path) } else { &path };
    let plain = |text: &str| text.replace(['_', '-', ' '], "").to_lowercase();
    named.file_stem().is_some_and(|stem| plain(&stem.to_string_lossy()) == plain(name))
}

/// Changes where an import takes its names from, and nothing else.
pub(crate) fn respell(context: &Context, failure: &ImportFailure) -> Option<Fix> {
    let (respelling, document) = (failure.respelling.as_ref()?, context.document);
    let row = document.statements()[failure.statement as usize].span;
    let (first_name, count) = match context.kind(failure.statement) {
        StatementKind::Import(aliases) if aliases.len() == 1 => (&aliases[0].name, 1),
        StatementKind::ImportFrom(import) => (&import.names.first()?.name, import.names.len()),
        _ => return None,
    };
    let head = document.slice(Span::new(row.start, row.start + first_name.span.start));
    let head = head.split(['(', '#']).next()?;
    let keyword_end = head.rfind("import")? + "import".len();
    let text = match &*respelling.from {
        // A plain `import` takes no parentheses.
        "" if first_name.name == "*" || document.slice(row).contains('(') => return None,
        "" => "import".to_owned(),
        from => format!("from {from} import"),
    };
    let title = format!("Change to `{text} {}{}`", first_name.name, if count > 1 { ", ..." } else { "" });
    let span = Span::new(row.start, row.start + keyword_end as u32);
    Some(Fix::new(title, Safety::when(respelling.is_certain), [Edit { span, text }]))
}
