use std::collections::BTreeSet;
use std::path::Path;

use config::bindings::FIELDS;
use config::controls::{device_controls, keys};
use config::schema::{Setting, Shape};
use config::tokens::{Role, keys_in};
use config::toml::quoted;
use config::{Declaration, actions};
use files::FileId;
use model::Session;
use syntax::Span;

use super::{Binding, Place, summary};
use crate::assist::{Completion, CompletionKind};

/// Empty for any other file.
pub fn completion(session: &Session, file: FileId, offset: u32) -> Vec<Completion> {
    let Some(place) = Place::at(session, file, offset).filter(|place| !place.text().contains(['\n', '\r'])) else {
        return Vec::new();
    };
    let shape = place.schema.at(&place.word.path);
    match (place.binding(), place.word.role) {
        (Some(Binding::Action), Role::Key) => place.action_keys(session),
        (Some(Binding::Action), _) => Vec::new(),
        (Some(Binding::Field), _) => FIELDS.settings().iter().map(|field| place.key(field)).collect(),
        (Some(Binding::Reference), _) => place.references(),
        (Some(Binding::Control { keys, devices }), _) => place.controls(offset, keys, devices),
        (Some(Binding::Option(setting)), _) => place.values(setting.shape),
        (None, Role::Header) => shape.map(|shape| place.tables(shape, "")).unwrap_or_default(),
        (None, Role::Key) => shape.map(|shape| place.keys(shape)).unwrap_or_default(),
        (None, Role::Value) if place.is_main() => place.scripts(session),
        (None, Role::Value) => shape.filter(|_| !place.word.is_listed).map(|it| place.values(it)).unwrap_or_default(),
    }
}

impl Place {
    /// The keys of a table but the one at the cursor, even if the file does not parse.
    fn other_keys(&self, table: &[String]) -> BTreeSet<&str> {
        let spans = keys_in(&self.parsed.text, self.kind, table).into_iter().filter(|span| *span != self.word.span);
        spans.map(|span| &self.parsed.text[span.range()]).collect()
    }

    fn keys(&self, table: Shape) -> Vec<Completion> {
        let present = self.other_keys(&self.word.path);
        let is_wanted =
            |setting: &&Setting| self.is_toml() && setting.shape.is_table() || !present.contains(setting.key);
        let mut settings: Vec<_> = table.settings().iter().filter(is_wanted).collect();
        settings.sort_by_key(|setting| setting.shape.is_table());
        settings.into_iter().map(|setting| self.key(setting)).collect()
    }

    fn key(&self, setting: &Setting) -> Completion {
        let kind = if setting.shape.is_table() { CompletionKind::Class } else { CompletionKind::Key };
        let rest = self.parsed.text[self.word.span.end as usize..].trim_start_matches([' ', '\t']);
        let is_whole = self.word.is_quoted || rest.starts_with(['=', ':', '.']);
        let text = match (self.is_toml(), is_whole) {
            (true, false) if !setting.shape.is_table() => format!("{} = ", setting.key),
            (false, false) => format!("\"{}\": ", setting.key),
            (false, true) if !self.word.is_quoted => quoted(setting.key),
            _ => setting.key.to_owned(),
        };
        let (detail, help) = (Some(summary(setting)), Some(setting.help.to_owned()));
        Completion { text, detail, help, ..Completion::new(setting.key, kind, self.word.span) }
    }

    /// A table that only holds others gives those.
    fn tables(&self, shape: Shape, prefix: &str) -> Vec<Completion> {
        let (present, mut found) = (self.other_keys(&self.word.path), Vec::new());
        for Setting { key, shape, help, .. } in shape.settings().iter().filter(|setting| setting.shape.is_table()) {
            let inner = self.tables(*shape, &format!("{prefix}{key}."));
            if inner.is_empty() && (!prefix.is_empty() || !present.contains(key)) {
                let table = Completion::new(format!("{prefix}{key}"), CompletionKind::Class, self.word.span);
                found.push(Completion { help: Some((*help).to_owned()), ..table });
            }
            found.extend(inner);
        }
        found
    }

    fn values(&self, shape: Shape) -> Vec<Completion> {
        match shape {
            Shape::Choice(choices) => {
                choices.iter().map(|choice| self.string(choice, CompletionKind::Choice)).collect()
            }
            Shape::Flag if !self.word.is_quoted => {
                ["true", "false"].map(|flag| Completion::new(flag, CompletionKind::Choice, self.word.span)).into()
            }
            _ => Vec::new(),
        }
    }

    /// A string value, with quotes unless the cursor is inside some.
    fn string(&self, value: &str, kind: CompletionKind) -> Completion {
        let quoted = quoted(value);
        let is_literal = self.parsed.text[..self.word.span.start as usize].ends_with('\'');
        let text = match self.word.is_quoted {
            true if is_literal => value.to_owned(),
            true => quoted[1..quoted.len() - 1].to_owned(),
            false => quoted,
        };
        Completion { text, ..Completion::new(value, kind, self.word.span) }
    }

    fn controls(&self, offset: u32, wants_keys: bool, wants_devices: bool) -> Vec<Completion> {
        // An action's bindings are a list, so outside one there is nothing to offer yet.
        if self.word.path.len() == 2 && !self.word.is_listed {
            return Vec::new();
        }
        let (typed, rest) = self.text().split_at((offset - self.word.span.start) as usize);
        let start = typed.rfind('+').map(|plus| self.word.span.start + plus as u32 + 1);
        let end = rest.find('+').map(|plus| offset + plus as u32);
        let span = Span::new(start.unwrap_or(self.word.span.start), end.unwrap_or(self.word.span.end));
        let keys = keys().filter(|key| wants_keys && key.starts_with(char::is_alphanumeric));
        let devices = device_controls().filter(|_| wants_devices && span == self.word.span);
        let named = keys.map(|key| (key.to_owned(), "a key")).chain(devices.map(|(name, it)| (name, it.description())));
        let complete = |(name, detail): (String, &str)| Completion {
            span,
            detail: Some(detail.to_owned()),
            ..self.string(&name, CompletionKind::Choice)
        };
        named.map(complete).collect()
    }

    fn references(&self) -> Vec<Completion> {
        let others = self.other_keys(&self.word.path[..1]).into_iter().filter(|name| *name != self.word.path[1]);
        others.map(|name| self.string(name, CompletionKind::Action)).collect()
    }

    /// The actions that the engine and the project's Python declare, which `[input]` may bind anew.
    fn action_keys(&self, session: &Session) -> Vec<Completion> {
        let actions = actions(session, self.parsed.file);
        let bound = self.other_keys(&self.word.path);
        let unbound = actions.iter().filter(|(name, _)| !bound.contains(name) && *name != self.text());
        let complete = |(name, declarations): (&str, &[Declaration])| {
            let origin =
                if declarations == [Declaration::BuiltIn] { "the engine's action" } else { "declared in Python" };
            let completion = Completion { detail: Some(origin.into()), ..self.string(name, CompletionKind::Action) };
            if self.word.is_quoted { completion } else { Completion { text: config::toml::key(name), ..completion } }
        };
        unbound.map(complete).collect()
    }

    fn scripts(&self, session: &Session) -> Vec<Completion> {
        let files = session.files();
        let project = files.project(self.parsed.file);
        let relative = |path: &Path| Some(path.strip_prefix(&project.root).ok()?.to_str()?.replace('\\', "/"));
        let mut paths: Vec<_> =
            files.python_files(&project).iter().filter_map(|&it| relative(&files.path(it))).collect();
        paths.sort_by_key(|path| (!path.ends_with("main.py"), path.matches('/').count()));
        paths.iter().map(|path| self.string(path, CompletionKind::File)).collect()
    }
}
