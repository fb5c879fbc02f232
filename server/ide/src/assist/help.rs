//! Help text, read when it is asked for from the user's source or an installed engine's. The binary holds none.

use std::sync::Arc;

use files::FileId;
use model::Class;
use rustc_hash::FxHashMap;
use syntax::Document;
use syntax::ast::{ArgumentKind, StatementKind};

use super::scope::Scope;
use super::{code, prose};

const MAX_BYTES: usize = 600;

/// Keeps parsed the engine's files that a buffer has asked about.
#[derive(Default)]
struct Held(FxHashMap<FileId, Arc<Document>>);

/// The first paragraph of its docstring.
pub(super) fn of_class(scope: &Scope, class: &Class) -> Option<String> {
    let (document, header) = definition(scope, class)?;
    docstring(&document, document.children(Some(header)).next()?)
}

/// Its `hint=`, or else the string that follows its declaration.
pub(super) fn of_property(scope: &Scope, class: &Arc<Class>, name: &str) -> Option<String> {
    class.mro().filter(|owner| owner.own_member(name).is_some()).find_map(|owner| {
        let (document, header) = definition(scope, owner)?;
        let mut rows = document.children(Some(header));
        let declaration = rows.find_map(|row| match &*document.statements()[row as usize].kind {
            StatementKind::Assign { targets, value, .. } if targets.first()?.as_name()? == name => value.as_call(),
            _ => None,
        })?;
        let is_hint = |kind: &ArgumentKind| matches!(kind, ArgumentKind::Keyword(keyword) if keyword == "hint");
        let hint = declaration.arguments.iter().find(|argument| is_hint(&argument.kind));
        hint.and_then(|hint| first_paragraph(hint.value.as_str()?)).or_else(|| docstring(&document, rows.next()?))
    })
}

/// What is between backticks becomes code, without any reStructuredText role before it. The rest stays text.
pub(super) fn markdown(text: &str) -> String {
    let (mut markdown, text) = (String::new(), text.replace("``", "`"));
    let mut rest = text.as_str();
    while let [before, quoted, after] = rest.splitn(3, '`').collect::<Vec<_>>()[..] {
        let role = before.strip_suffix(':').map(|it| it.trim_end_matches(|letter: char| letter.is_ascii_lowercase()));
        let before = role.and_then(|it| it.strip_suffix(':')).unwrap_or(before);
        let is_spaced = before.ends_with(' ') || before.is_empty();
        markdown += &format!("{}{}{}", prose(before), if is_spaced { " " } else { "" }, code(quoted));
        markdown += if after.starts_with(' ') { " " } else { "" };
        rest = after;
    }
    (markdown + &prose(rest)).trim_start().to_owned()
}

fn definition(scope: &Scope, class: &Class) -> Option<(Arc<Document>, u32)> {
    let files = scope.session.files();
    if let Some(source) = class.source {
        return Some((files.document(source.file).ok()?, source.statement));
    }
    let mut path = files.project(scope.file).engine.as_ref()?.sources.clone();
    path.extend(class.module.as_ref()?.split('.'));
    let (file, document) = [path.with_extension("py"), path.join("__init__.py")].iter().find_map(|path| {
        let file = files.file_id(path);
        Some((file, files.document(file).ok()?))
    })?;
    scope.session.memo::<Held>(scope.file).lock().0.insert(file, document.clone());
    let is_header = |row: &u32| matches!(&*document.statements()[*row as usize].kind, StatementKind::Class(it) if it.name.name == class.name);
    let header = document.children(None).find(is_header)?;
    Some((document, header))
}

fn docstring(document: &Document, row: u32) -> Option<String> {
    let StatementKind::Expression(expr) = &*document.statements()[row as usize].kind else { return None };
    first_paragraph(expr.as_str()?)
}

fn first_paragraph(text: &str) -> Option<String> {
    let lines: Vec<&str> = text.trim().lines().map(str::trim).take_while(|line| !line.is_empty()).collect();
    let text = lines.join(" ");
    match text.len() {
        0 => None,
        1..=MAX_BYTES => Some(text),
        _ => Some(format!("{}…", &text[..text.floor_char_boundary(MAX_BYTES)])),
    }
}
