//! The input actions that a project declares.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use files::{FileId, Project};
use memchr::memmem;
use model::uses::ActionKind;
use model::{Basis, Session, Source};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::Span;
use syntax::ast::Name;

use crate::data::Item;
use crate::mentions::{Mentions, PerProject, Subject};
use crate::project_file::{ProjectFile, manifest, other_version};
use crate::schema::Shape;
use crate::toml;

/// The engine's own, and those of `OrbitCamera3D`.
pub const BUILT_IN_ACTIONS: [&str; 12] = [
    "ui_accept",
    "ui_cancel",
    "ui_up",
    "ui_down",
    "ui_left",
    "ui_right",
    "ui_focus_next",
    "ui_focus_prev",
    "orbit_camera.drag",
    "orbit_camera.orbit",
    "orbit_camera.zoom",
    "orbit_camera.pan",
];

const DECLARING_CALLS: [&str; 3] = ["add_action", "add_binding", "set_project_input"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Declaration {
    /// A key of `[input]`, with its quotes.
    Manifest {
        file: FileId,
        span: Span,
    },
    Python(Source),
    BuiltIn,
}

#[derive(Debug)]
pub struct Actions {
    declared: BTreeMap<Name, Vec<Declaration>>,
    is_complete: bool,
}

impl Actions {
    /// By name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[Declaration])> {
        self.declared.iter().map(|(name, declarations)| (name.as_str(), declarations.as_slice()))
    }

    pub fn get(&self, name: &str) -> &[Declaration] {
        self.declared.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether every declaration could be read.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }
}

/// An action's name in `simvx.toml`.
#[derive(Clone, Debug)]
pub struct ActionMention {
    pub name: Name,
    pub file: FileId,
    /// With its quotes.
    pub span: Span,
    /// A key of `[input]`, rather than a `{name = "…"}`.
    pub is_declaration: bool,
}

impl ActionMention {
    /// What to put in its span for another name.
    pub fn respelt(&self, name: &str) -> String {
        if self.is_declaration { toml::key(name) } else { toml::quoted(name) }
    }
}

/// Those in the `simvx.toml` of a file's project, by position.
pub fn action_mentions(session: &Session, file: FileId) -> Vec<ActionMention> {
    let Some(manifest) = manifest(session, file) else { return Vec::new() };
    let mention = |name: &str, span, is_declaration| ActionMention {
        name: name.into(),
        file: manifest.file,
        span,
        is_declaration,
    };
    let keys = manifest.at(&["input"]).map(Item::entries).unwrap_or_default();
    let references = manifest.bindings.references.iter().map(|it| mention(&it.name, it.span, false));
    let mut mentions: Vec<_> = keys.iter().map(|it| mention(&it.key, it.key_span, true)).chain(references).collect();
    mentions.sort_by_key(|mention| mention.span);
    mentions
}

/// Those of a file's project.
pub fn actions(session: &Session, file: FileId) -> Arc<Actions> {
    let project = session.files().project(file);
    let manifest = manifest(session, file);
    let index = PerProject::<Index>::get(session, &project, Subject::Actions);
    let mut index = index.lock();
    index.update(session, &project, |_, _| false);
    let is_complete = index.unreadable.is_empty() && is_closed(session, file, &project);
    let address = |manifest: &Option<Arc<ProjectFile>>| manifest.as_ref().map(Arc::as_ptr);
    if let Some((known, actions)) = &index.merged
        && address(known) == address(&manifest)
        && actions.is_complete == is_complete
    {
        return actions.clone();
    }

    let built_in = BUILT_IN_ACTIONS.map(|name| (Name::new_static(name), Declaration::BuiltIn));
    let keys = action_mentions(session, file).into_iter().filter(|mention| mention.is_declaration);
    let keys = keys.map(|ActionMention { name, file, span, .. }| (name, Declaration::Manifest { file, span }));
    let python = index.files.values().flat_map(|file| &file.declared);
    let python = python.map(|(name, source)| (name.clone(), Declaration::Python(*source)));
    let mut declared = BTreeMap::<_, Vec<_>>::new();
    for (name, declaration) in keys.chain(python).chain(built_in) {
        declared.entry(name).or_default().push(declaration);
    }
    for declarations in declared.values_mut() {
        declarations.sort();
        declarations.dedup();
    }
    index.merged.insert((manifest, Arc::new(Actions { declared, is_complete }))).1.clone()
}

/// Whether it is proved that nothing in a file's project declares the action. The cheap answers come first.
pub fn is_undeclared(session: &Session, file: FileId, name: &str) -> bool {
    let project = session.files().project(file);
    let is_built_in =
        BUILT_IN_ACTIONS.contains(&name) || name.starts_with("ui_") && other_version(session, file).is_some();
    if is_built_in
        || manifest(session, file).is_some_and(|manifest| manifest.at(&["input", name]).is_some())
        || !is_closed(session, file, &project)
    {
        return false;
    }
    let index = PerProject::<Index>::get(session, &project, Subject::Actions);
    let mut index = index.lock();
    // One file that still declares it, or still cannot be read, settles the matter whatever else has changed.
    let witness = |index: &Index| {
        let declarer = index.declarers.get(name).and_then(|files| files.iter().next());
        declarer.or(index.unreadable.iter().next()).copied()
    };
    if witness(&index).is_some_and(|witness| index.files[&witness].basis.is_current(session)) {
        return false;
    }
    let is_witness = |index: &Index, file: FileId| {
        index.unreadable.contains(&file) || index.declarers.get(name).is_some_and(|files| files.contains(&file))
    };
    index.update(session, &project, is_witness) && witness(&index).is_none()
}

/// Whether the project's Python files and a readable `[input]` are all that can declare an action.
fn is_closed(session: &Session, file: FileId, project: &Project) -> bool {
    if !project.has_manifest {
        // A package with no game in it is a part of something larger, and so is a buffer with no path.
        let holds = |name| session.files().entry(&project.root, name).is_some();
        return project.root.is_absolute() && (holds("main.py") || !holds("__init__.py"));
    }
    let Some(manifest) = manifest(session, file) else { return false };
    let Ok(root) = &manifest.root else { return false };
    let is_readable = |input: &Item| input.is_table() && input.entries().iter().all(|entry| !entry.item.is_table());
    let schema = Shape::Open(crate::schema::MANIFEST);
    root.get("input").is_none_or(is_readable)
        && !root.entries().iter().any(|entry| schema.meant(entry).is_some_and(|meant| meant.key == "input"))
        && (project.engine.is_some() || other_version(session, file).is_none())
}

/// Whether a file is broken, or has a row that looks like a declaration and is not among those `seen` to be one.
fn may_hide_declarations(session: &Session, file: FileId, seen: &FxHashSet<u32>) -> bool {
    let (Ok(document), Ok(text)) = (session.files().document(file), session.files().text(file)) else { return true };
    let declares = |row: u32| {
        let mut declares = false;
        document.statements()[row as usize].kind.walk(&mut |expr| {
            declares |= expr.last_name().is_some_and(|name| DECLARING_CALLS.contains(&name.as_str()))
                || expr.as_str().is_some_and(|name| name == "input_context");
        });
        declares
    };
    let words = DECLARING_CALLS.into_iter().chain(["input_context"]);
    let places = words.flat_map(|word| memmem::find_iter(text.as_bytes(), word));
    let rows: FxHashSet<u32> = places.filter_map(|at| document.statement_at(at as u32)).collect();
    document.first_error().is_some() || rows.difference(seen).any(|row| declares(*row))
}

/// What a project's Python declares. Only files whose text touches on the subject are evaluated.
#[derive(Default)]
struct Index {
    mentions: Mentions,
    /// The files that an update has yet to look at, as it was cancelled or had found enough.
    doubtful: BTreeSet<FileId>,
    files: FxHashMap<FileId, Declarations>,
    declarers: FxHashMap<Name, FxHashSet<FileId>>,
    unreadable: FxHashSet<FileId>,
    /// For each file, those of `files` whose evaluation read it.
    readers: FxHashMap<FileId, FxHashSet<FileId>>,
    merged: Option<(Option<Arc<ProjectFile>>, Arc<Actions>)>,
}

struct Declarations {
    basis: Basis,
    read: FxHashSet<FileId>,
    declared: Vec<(Name, Source)>,
}

impl Index {
    /// Stops at the first file that is found to be enough. Says whether it got through them all.
    fn update(&mut self, session: &Session, project: &Project, is_enough: impl Fn(&Index, FileId) -> bool) -> bool {
        match self.mentions.update(session.files(), project, Subject::Actions) {
            Some(changed) => {
                let readers = changed.iter().filter_map(|file| self.readers.get(file)).flatten();
                self.doubtful.extend(readers.chain(&changed));
            }
            None => self.doubtful.extend(self.files.keys().chain(&self.mentions.files)),
        }
        while let Some(&file) = self.doubtful.first() {
            session.files().stop_if_cancelled();
            if !self.mentions.files.contains(&file) {
                self.remove(file);
            } else if !self.files.get(&file).is_some_and(|known| known.basis.is_current(session)) {
                self.remove(file);
                self.add(session, file);
            }
            self.doubtful.remove(&file);
            if is_enough(self, file) {
                return false;
            }
        }
        true
    }

    fn add(&mut self, session: &Session, file: FileId) {
        let (Some(uses), Ok(analysis)) = (session.uses(file), session.analysis(file)) else { return };
        let basis = Basis::of(&analysis);
        let read = basis.files(session);
        let texts = || uses.actions.iter().filter(|it| it.kind == ActionKind::Declare).map(|it| &it.text);
        let declared: Vec<_> = texts().filter_map(|text| Some((text.value.clone()?, text.written.origin))).collect();
        let seen = texts().map(|text| text.written.at).filter(|at| at.file == file).map(|at| at.statement).collect();
        if texts().any(|text| text.value.is_none()) || may_hide_declarations(session, file, &seen) {
            self.unreadable.insert(file);
        }
        for (name, _) in &declared {
            self.declarers.entry(name.clone()).or_default().insert(file);
        }
        for other in &read {
            self.readers.entry(*other).or_default().insert(file);
        }
        self.files.insert(file, Declarations { basis, read, declared });
        self.merged = None;
    }

    fn remove(&mut self, file: FileId) {
        let Some(Declarations { read, declared, .. }) = self.files.remove(&file) else { return };
        self.unreadable.remove(&file);
        for (name, _) in declared {
            if self.declarers.get_mut(&name).is_some_and(|files| files.remove(&file) && files.is_empty()) {
                self.declarers.remove(&name);
            }
        }
        for other in read {
            self.readers.entry(other).or_default().remove(&file);
        }
        self.merged = None;
    }
}
