use config::bindings::FIELDS;
use config::tokens::Role;
use config::{Declaration, actions, controls};
use files::FileId;
use model::Session;

use super::{Binding, Place, page};
use crate::assist::{Hover, code};

/// Other declarations are only counted.
const MAX_FILES: usize = 5;

/// `None` for any other file.
pub fn hover(session: &Session, file: FileId, offset: u32) -> Option<Hover> {
    let place = Place::at(session, file, offset).filter(|place| !place.word.span.is_empty())?;
    let text = place.text();
    let markdown = match place.binding() {
        Some(Binding::Action | Binding::Reference) => action(session, &place)?,
        Some(Binding::Field) => page(text, FIELDS.get(text)?),
        Some(Binding::Control { .. }) => format!("{}: {}", code(text), controls::read(text).ok()?.description()),
        Some(Binding::Option(setting)) => page(setting.key, setting),
        None => {
            let mut path: Vec<&str> = place.word.path.iter().map(String::as_str).collect();
            path.extend((place.word.role != Role::Value).then_some(text));
            let (key, table) = path.split_last()?;
            page(&path.join("."), place.schema.at(table)?.get(key)?)
        }
    };
    Some(Hover { span: place.word.span, markdown })
}

fn action(session: &Session, place: &Place) -> Option<String> {
    let (name, files) = (place.text(), session.files());
    let bindings = place.parsed.at(&["input", name])?;
    let mut markdown = format!("The action {}: {}", code(name), code(&place.parsed.text[bindings.span.range()]));
    let (actions, root) = (actions(session, place.parsed.file), &files.project(place.parsed.file).root);
    let mut others = Vec::new();
    for declaration in actions.get(name) {
        match declaration {
            Declaration::BuiltIn => markdown += "\n\nIt replaces the engine's own bindings.",
            Declaration::Python(source) => others.push(files.path(source.file)),
            Declaration::Manifest { .. } => {}
        }
    }
    others.sort();
    others.dedup();
    if !others.is_empty() {
        let named =
            others.iter().take(MAX_FILES).map(|path| code(&path.strip_prefix(root).unwrap_or(path).to_string_lossy()));
        let more = (others.len() > MAX_FILES).then(|| format!("{} more", others.len() - MAX_FILES));
        markdown += &format!("\n\nAlso declared in {}.", named.chain(more).collect::<Vec<_>>().join(", "));
    }
    Some(markdown)
}
