//! Completion and hover in `simvx.toml` and `.simvx/config.json`.

mod completion;
mod hover;

use std::sync::Arc;

use config::ProjectFile;
use config::bindings::{DIRECTIONS, FIELDS, SIDES};
use config::schema::{Setting, Shape};
use config::tokens::{Role, Word, word_at};
use files::{FileId, FileKind};
use model::Session;

pub use self::completion::completion;
pub use self::hover::hover;
use crate::assist::code;

/// The word at the cursor, in its file.
struct Place {
    parsed: Arc<ProjectFile>,
    kind: FileKind,
    schema: Shape,
    word: Word,
}

/// What a word in `[input]` stands for.
enum Binding {
    /// A key of the table itself.
    Action,
    /// A key of a binding's table.
    Field,
    Reference,
    Control {
        keys: bool,
        devices: bool,
    },
    Option(&'static Setting),
}

impl Place {
    fn at(session: &Session, file: FileId, offset: u32) -> Option<Place> {
        let kind = session.files().kind(file);
        let schema = Shape::of(kind)?;
        let parsed = ProjectFile::read(session, file)?;
        let word = word_at(&parsed.text, kind, offset)?;
        Some(Place { parsed, kind, schema, word })
    }

    fn text(&self) -> &str {
        &self.parsed.text[self.word.span.range()]
    }

    fn is_toml(&self) -> bool {
        self.kind == FileKind::Manifest
    }

    fn binding(&self) -> Option<Binding> {
        let (_, inner) = self.word.path.split_first().filter(|(table, _)| self.is_toml() && *table == "input")?;
        let field = inner.get(1..).and_then(<[_]>::last).map(String::as_str);
        let is_binding = field.is_none_or(|field| SIDES.contains(&field) || DIRECTIONS.contains(&field));
        Some(match (self.word.role, field) {
            (Role::Value, _) if inner.is_empty() => return None,
            (_, _) if inner.is_empty() => Binding::Action,
            (Role::Key, _) if is_binding => Binding::Field,
            (Role::Key | Role::Header, _) => return None,
            (Role::Value, Some("name")) => Binding::Reference,
            (Role::Value, Some("key")) => Binding::Control { keys: true, devices: false },
            (Role::Value, Some("control")) => Binding::Control { keys: false, devices: true },
            (Role::Value, Some(field)) if !is_binding && field != "held" => Binding::Option(FIELDS.get(field)?),
            (Role::Value, _) => Binding::Control { keys: true, devices: true },
        })
    }

    /// Whether it is the value of `main`, or of an older spelling of it.
    fn is_main(&self) -> bool {
        let path = &self.word.path;
        let names = *path == ["main"] || *path == ["project", "main"] || *path == ["project", "default_scene"];
        self.is_toml() && self.word.role == Role::Value && names
    }
}

/// Plain text: what a setting takes, and its default.
fn summary(setting: &Setting) -> String {
    let default = if setting.default.is_empty() { String::new() } else { format!("; default {}", setting.default) };
    setting.shape.description() + &default
}

fn page(name: &str, setting: &Setting) -> String {
    format!("{}: {}\n\n{}", code(name), summary(setting), setting.help)
}
