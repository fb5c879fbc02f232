//! Input actions, in `simvx.toml` and in Python. A project has one action of each name.

use edit::strings::{Spelt, Tracer};
use files::{FileId, FileKind};
use model::Session;
use model::uses::ActionKind;
use syntax::Span;
use syntax::ast::Name;

use super::renaming::{Draft, require_printable, suspects};
use super::workspace::Texts;
use super::{Mention, Place, Refusal, Rename, Workspace};

#[derive(Default)]
pub(super) struct Uses {
    /// Each with whether it declares the action.
    python: Vec<(Spelt, bool)>,
    manifest: Vec<Mention>,
    /// Strings that spell the name, and are not known to mean the action.
    unproved: Vec<Place>,
}

impl Uses {
    /// Those of one file.
    pub fn of(session: &Session, file: FileId, name: &str) -> Uses {
        if session.files().kind(file) != FileKind::Python {
            return Uses { manifest: manifest_mentions(session, file, name), ..Uses::default() };
        }
        let python = spelt(session, file, |used| used == name).into_iter();
        Uses { python: python.map(|(_, spelt, declares)| (spelt, declares)).collect(), ..Uses::default() }
    }

    pub fn explains(&self, literal: &Place) -> bool {
        self.python.iter().any(|(spelt, _)| spelt.anchor() == literal)
    }

    pub fn mentions(&self) -> Vec<Mention> {
        let python = self.python.iter().flat_map(|(spelt, declares)| Mention::of(spelt, *declares));
        python.chain(self.manifest.iter().cloned()).collect()
    }

    fn gather(&mut self, workspace: Workspace, files: &[FileId], name: &str) {
        let found = workspace.map(files, |session, file| Uses::of(session, file, name).python);
        self.python.extend(found.into_iter().flatten());
        let mut explained: Vec<&Place> = self.python.iter().map(|(spelt, _)| spelt.anchor()).collect();
        explained.sort();
        self.unproved.retain(|place| explained.binary_search(&place).is_err());
    }
}

fn spelt(session: &Session, file: FileId, is_wanted: impl Fn(&str) -> bool) -> Vec<(Name, Spelt, bool)> {
    let (uses, mut tracer) = (session.uses(file), Tracer::new(session));
    let traced = uses.iter().flat_map(|uses| &uses.actions).filter_map(|action| {
        let name = action.text.value.as_ref().filter(|name| is_wanted(name))?;
        let spelt = tracer.trace(action.text.written, name, 0..name.len())?;
        Some((name.clone(), spelt, matches!(action.kind, ActionKind::Declare)))
    });
    traced.collect()
}

/// Each action in the project's `simvx.toml`, without its quotes, and whether that declares it.
fn manifest(session: &Session, file: FileId) -> Vec<(Name, Mention)> {
    let convert = |mention: config::ActionMention| {
        let token = Place::start_of(session.files(), mention.file)?.at(mention.span);
        let quotes = u32::from(token.text().starts_with(['"', '\'']) && mention.span.len() >= 2);
        let place = token.at(Span::new(mention.span.start + quotes, mention.span.end - quotes));
        Some((mention.name, Mention { place, is_declaration: mention.is_declaration }))
    };
    config::action_mentions(session, file).into_iter().filter_map(convert).collect()
}

fn manifest_mentions(session: &Session, file: FileId, name: &str) -> Vec<Mention> {
    manifest(session, file).into_iter().filter(|(found, _)| found == name).map(|(_, mention)| mention).collect()
}

pub(super) fn in_manifest(session: &Session, cursor: &Place) -> Option<(Place, Name)> {
    let found = manifest(session, cursor.file).into_iter().find(|(_, mention)| mention.place.holds(cursor));
    found.map(|(name, mention)| (mention.place, name))
}

pub(super) fn declared_in(session: &Session, file: FileId) -> Vec<(Name, Place)> {
    let mentions: Vec<(Name, Mention)> = match session.files().kind(file) {
        FileKind::Python => (spelt(session, file, |_| true).into_iter())
            .map(|(name, spelt, is_declaration)| (name, Mention { place: spelt.site, is_declaration }))
            .collect(),
        _ => manifest(session, file),
    };
    mentions.into_iter().filter(|(_, it)| it.is_declaration).map(|(name, mention)| (name, mention.place)).collect()
}

pub(super) fn search(workspace: Workspace, from: FileId, name: &str) -> Uses {
    search_in(workspace, &workspace.texts_around(from), from, name)
}

fn search_in(workspace: Workspace, texts: &Texts, from: FileId, name: &str) -> Uses {
    let strings =
        |_: &Session, file| suspects(workspace.files, file, name, |it, _| it.as_str().is_none_or(|it| it == name));
    let mut uses = Uses {
        manifest: manifest_mentions(&workspace.session(), from, name),
        unproved: workspace.map(&texts.mentioning(name), strings).concat(),
        ..Uses::default()
    };
    let mut speakers: Vec<FileId> = uses.unproved.iter().map(|place| place.file).collect();
    speakers.dedup();
    uses.gather(workspace, &speakers, name);
    // Other files may use a constant, or give a meaning to a string that has none in its own.
    let constants = uses.python.iter().filter(|(it, _)| it.site != *it.anchor()).map(|(it, _)| it.anchor().file);
    let homes: Vec<FileId> = constants.chain(uses.unproved.iter().map(|place| place.file)).collect();
    if !homes.is_empty() {
        let mut importers = texts.with_importers(&homes);
        speakers.iter().for_each(|file| _ = importers.remove(file));
        uses.gather(workspace, &texts.matching(|file, _| importers.contains(&file)), name);
    }
    uses
}

pub(super) fn renamable(name: &str) -> Result<(), Refusal> {
    if config::BUILT_IN_ACTIONS.contains(&name) {
        return Err(Refusal(format!("`{name}` is one of the engine's own actions.")));
    }
    Ok(())
}

pub(super) fn rename(workspace: Workspace, from: FileId, old: &str, new: &str) -> Result<Rename, Refusal> {
    renamable(old).and(require_printable(new)).and(renamable(new))?;
    let (files, texts) = (workspace.files, workspace.texts_around(from));
    if files.project(from).manifest_problem.is_some() {
        return Err(Refusal("Fix simvx.toml first: it cannot be read.".into()));
    }
    if let Some(taken) = search_in(workspace, &texts, from, new).mentions().iter().max_by_key(|it| it.is_declaration) {
        return Err(Refusal(format!("There is already an action `{new}`, at {}.", taken.place.label(files))));
    }
    let uses = search_in(workspace, &texts, from, old);
    if !uses.mentions().iter().any(|mention| mention.is_declaration) {
        return Err(Refusal(format!("No declaration of `{old}` was found, so its uses would be left with none.")));
    }
    if let Some((computed, _)) = uses.python.iter().find(|(spelt, _)| spelt.literal.is_none()) {
        let label = computed.site.label(files);
        return Err(Refusal(format!("The name `{old}` is computed at {label}, so there is no one string to change.")));
    }
    let literals: Vec<_> = uses.python.iter().filter_map(|(spelt, _)| spelt.literal.as_ref()).collect();
    let mut draft = Draft { unproved: uses.unproved.clone(), ..Draft::default() };
    draft.respell(workspace, &texts, &literals, new)?;
    for mention in config::action_mentions(&workspace.session(), from).iter().filter(|mention| mention.name == old) {
        let place = Place::start_of(files, mention.file).map(|file| file.at(mention.span));
        draft.changes.extend(place.map(|place| (place, mention.respelt(new))));
    }
    draft.finish(files, old)
}
