//! Which physics backends there are, and which one a world gets.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use files::{FileId, InstalledEngine, Snapshot};
use model::Session;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use syntax::ast::{ArgumentKind, Expr, ExprKind, Name, StatementKind};

use crate::mentions::{Mentions, PerProject, Subject};
use crate::project_file::ProjectFile;

pub const BUILTIN: &str = "builtin";
pub const AUTO: &str = "auto";
pub const NAMES: [&str; 4] = [BUILTIN, AUTO, "pymunk", "jolt"];
const ENTRY_POINTS: &str = "[simvx.physics.backends]";
const REGISTER: &str = "register_backend";
const ENTRY_FIELDS: [&str; 5] = ["name", "world_factory", "world_factory_2d", "native", "auto_default"];

/// Each optional backend, with the distribution that brings it.
static OPTIONAL: [(Entry, &str); 2] = [
    (Entry { name: Name::new_static("pymunk"), dimensions: &[2], native: true, auto_default: true }, "pymunk"),
    (
        Entry { name: Name::new_static("jolt"), dimensions: &[3], native: true, auto_default: false },
        "simvx-physics-jolt",
    ),
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub name: Name,
    pub dimensions: &'static [u8],
    pub native: bool,
    /// Installing it is enough to have it chosen.
    pub auto_default: bool,
}

#[derive(Debug, Clone)]
pub struct Registry {
    entries: Vec<Entry>,
    /// The entries hold every optional backend that is installed.
    is_surveyed: bool,
    /// Code that cannot be read may add or replace any entry but the builtin one.
    is_open: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Node,
    Setting,
    Discovered,
    Default,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Resolution {
    /// `passed_over` would have been discovered, had it served the dimension.
    Chosen { name: Name, level: Level, passed_over: Option<Name> },
    /// The engine raises `PhysicsBackendUnavailable`.
    Refused { name: String, level: Level, lack: Lack },
    /// With the reason, as a clause.
    Unknown(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lack {
    /// No backend has this name.
    Unknown,
    /// The environment lacks this distribution.
    NotInstalled(&'static str),
    /// It has no world with that many dimensions.
    Dimension,
}

/// What each `site-packages` held when it was last modified.
#[derive(Default)]
struct Installed(Mutex<FxHashMap<PathBuf, (Option<SystemTime>, Registry)>>);

impl Default for Registry {
    fn default() -> Registry {
        let builtin = Entry { name: BUILTIN.into(), dimensions: &[2, 3], native: false, auto_default: false };
        Registry { entries: vec![builtin], is_surveyed: false, is_open: false }
    }
}

impl Registry {
    /// Of a file's project. The first call reads the text of all its Python files.
    pub fn of(session: &Session, file: FileId) -> Registry {
        let project = session.files().project(file);
        let mut registry = project.engine.as_ref().map_or_else(Registry::default, |engine| {
            let modified = fs::metadata(&engine.packages).and_then(|metadata| metadata.modified()).ok();
            let installed = session.shared::<Installed>();
            let mut installed = installed.0.lock();
            if installed.get(&engine.packages).is_none_or(|(seen, _)| *seen != modified) {
                installed.insert(engine.packages.clone(), (modified, Registry::installed(session.files(), engine)));
            }
            installed[&engine.packages].1.clone()
        });
        let mentions = PerProject::<Mentions>::get(session, &project, Subject::Backends);
        let mut mentions = mentions.lock();
        mentions.update(session.files(), &project, Subject::Backends);
        for file in &mentions.files {
            let entries = registered_in(session.files(), *file);
            registry.is_open |= entries.is_none();
            let entries = entries.unwrap_or_default();
            // Which of two files, or of a file and a package, registers a name last cannot be told.
            let is_taken = |entry: &Entry| registry.entries.iter().any(|known| known.name == entry.name);
            registry.is_open |= entries.iter().any(is_taken);
            entries.into_iter().for_each(|entry| _ = registry.register(entry));
        }
        registry
    }

    fn installed(files: &Snapshot, engine: &InstalledEngine) -> Registry {
        let says = |path: &Path, line: &str| files.text(files.file_id(path)).is_ok_and(|text| text.contains(line));
        let mut settings = engine.packages.ancestors().take(4).map(|folder| folder.join("pyvenv.cfg"));
        let is_surveyed = !settings.any(|path| says(&path, "include-system-site-packages = true"));
        let entries = fs::read_dir(&engine.packages);
        let mut registry = Registry { is_surveyed, is_open: entries.is_err(), ..Registry::default() };
        let names = entries.into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok());
        for name in names.filter(|name| name.ends_with(".dist-info")) {
            let is_of = |distribution: &str| name.split('-').next() == Some(&distribution.replace('-', "_"));
            match OPTIONAL.iter().find(|(_, distribution)| is_of(distribution)) {
                Some((entry, _)) => _ = registry.register(entry.clone()),
                None => registry.is_open |= says(&engine.packages.join(&name).join("entry_points.txt"), ENTRY_POINTS),
            }
        }
        registry
    }

    /// Replaces any entry of the same name. Refuses an empty name and `builtin`.
    pub fn register(&mut self, entry: Entry) -> bool {
        let is_allowed = !entry.name.is_empty() && entry.name != BUILTIN;
        if is_allowed {
            self.entries.retain(|known| known.name != entry.name);
            self.entries.push(entry);
        }
        is_allowed
    }

    /// `node` is a root's `backend`, and `setting` the project's `physics_backend`.
    pub fn resolve(&self, node: Option<&str>, setting: Option<&str>, dimension: u8) -> Resolution {
        let asked = requested(node, setting);
        if self.is_open && asked.is_none_or(|(name, _)| name != BUILTIN) {
            return Resolution::Unknown("other code may register a backend");
        }
        let Some((name, level)) = asked else { return self.discover(dimension) };
        let optional = OPTIONAL.iter().find(|(entry, _)| entry.name == name);
        let registered = self.entries.iter().find(|entry| entry.name == name);
        let lack = match (registered.or(optional.map(|(entry, _)| entry)), optional) {
            (None, _) => Lack::Unknown,
            (Some(entry), _) if !entry.dimensions.contains(&dimension) => Lack::Dimension,
            (_, Some((_, distribution))) if registered.is_none() && self.is_surveyed => {
                Lack::NotInstalled(distribution)
            }
            (Some(entry), _) => return Resolution::Chosen { name: entry.name.clone(), level, passed_over: None },
        };
        Resolution::Refused { name: name.to_owned(), level, lack }
    }

    fn discover(&self, dimension: u8) -> Resolution {
        let is_automatic = |entry: &&Entry| entry.native && entry.auto_default;
        let serves = |entry: &&Entry| entry.dimensions.contains(&dimension);
        let automatic = self.entries.iter().filter(is_automatic);
        if let Some(name) = automatic.clone().filter(serves).map(|entry| entry.name.clone()).min() {
            return Resolution::Chosen { name, level: Level::Discovered, passed_over: None };
        }
        if !self.is_surveyed && OPTIONAL.iter().map(|(entry, _)| entry).filter(is_automatic).any(|it| serves(&it)) {
            return Resolution::Unknown("it is pymunk if that is installed, and otherwise builtin");
        }
        Resolution::Chosen {
            name: BUILTIN.into(),
            level: Level::Default,
            passed_over: automatic.map(|it| it.name.clone()).min(),
        }
    }
}

/// What a file registers, in order. `None` unless each mention is a plain import or an unconditional, literal call.
fn registered_in(files: &Snapshot, file: FileId) -> Option<Vec<Entry>> {
    let document = files.document(file).ok()?;
    let (rows, mut entries, mut imports) = (document.statements(), Vec::<Entry>::new(), 0);
    let mut has_deferred = false;
    for row in rows {
        match &*row.kind {
            StatementKind::ImportFrom(import) => {
                imports += import.names.iter().filter(|it| it.name.name == REGISTER && it.alias.is_none()).count();
            }
            StatementKind::Expression(Expr { kind: ExprKind::Call(call), .. })
                if call.function.last_name().is_some_and(|name| name == REGISTER) =>
            {
                let mut headers = std::iter::successors(row.parent, |header| rows[*header as usize].parent);
                let is_certain = headers.all(|it| matches!(*rows[it as usize].kind, StatementKind::Function(_)));
                let entry = literal_entry(&call.arguments.first()?.value).filter(|_| is_certain)?;
                // Functions may be called in any order.
                has_deferred |= row.parent.is_some();
                if has_deferred && entries.iter().any(|known| known.name == entry.name) {
                    return None;
                }
                entries.push(entry);
            }
            _ => {}
        }
    }
    (files.text(file).ok()?.matches(REGISTER).count() == imports + entries.len()).then_some(entries)
}

/// A `BackendEntry(...)` whose name and flags are literals. A factory is there unless it is written as `None`.
fn literal_entry(expr: &Expr) -> Option<Entry> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    call.function.last_name().filter(|name| *name == "BackendEntry")?;
    let mut fields = [None; ENTRY_FIELDS.len()];
    for (place, argument) in call.arguments.iter().enumerate() {
        let place = match &argument.kind {
            ArgumentKind::Positional => place,
            ArgumentKind::Keyword(keyword) => ENTRY_FIELDS.iter().position(|field| keyword == field)?,
            ArgumentKind::Star | ArgumentKind::DoubleStar => return None,
        };
        *fields.get_mut(place)? = Some(&argument.value);
    }
    let [name, solid, flat, native, auto_default] = fields;
    let is_there = |factory: Option<&Expr>| match factory?.kind {
        ExprKind::None => Some(false),
        ExprKind::Name(_) | ExprKind::Attribute(_) | ExprKind::Lambda(_) => Some(true),
        _ => None,
    };
    let flag = |given: Option<&Expr>| match given.map(|given| &given.kind) {
        None => Some(true),
        Some(ExprKind::Bool(flag)) => Some(*flag),
        Some(_) => None,
    };
    let dimensions: &'static [u8] = match (is_there(flat)?, is_there(solid)?) {
        (true, true) => &[2, 3],
        (true, false) => &[2],
        (false, true) => &[3],
        (false, false) => &[],
    };
    Some(Entry { name: name?.as_str()?.clone(), dimensions, native: flag(native)?, auto_default: flag(auto_default)? })
}

/// The name that is asked for, unless the choice is left to discovery.
pub fn requested<'a>(node: Option<&'a str>, setting: Option<&'a str>) -> Option<(&'a str, Level)> {
    let levels = [(node, Level::Node), (setting, Level::Setting)];
    levels.into_iter().find_map(|(name, level)| Some((name.filter(|name| !["", AUTO].contains(name))?, level)))
}

/// The `physics_backend` of a file's project.
pub fn setting(session: &Session, file: FileId) -> Option<String> {
    let files = session.files();
    let config = ProjectFile::read(session, files.file_id(&files.project(file).root.join(".simvx/config.json")))?;
    Some(config.at(&["general", "physics_backend"])?.text()?.to_owned())
}

/// Why the engine would refuse a backend's name in a file's project in either dimension, if that is proved.
pub fn lack(session: &Session, file: FileId, name: &str) -> Option<Lack> {
    requested(Some(name), None).filter(|(name, _)| *name != BUILTIN)?;
    let registry = Registry::of(session, file);
    [2, 3].into_iter().find_map(|dimension| match registry.resolve(Some(name), None, dimension) {
        Resolution::Refused { lack, .. } if lack != Lack::Dimension => Some(lack),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn registering_again_replaces_and_builtin_is_reserved() {
        let mut registry = Registry { is_surveyed: true, ..Registry::default() };
        let flat = Entry { name: "flat".into(), dimensions: &[2], native: true, auto_default: true };
        for name in [BUILTIN, ""] {
            assert!(!registry.register(Entry { name: name.into(), ..flat.clone() }));
        }
        assert!(registry.register(flat.clone()));
        let chosen = |name: &str, level, passed_over: Option<&str>| Resolution::Chosen {
            name: name.into(),
            level,
            passed_over: passed_over.map(Name::from),
        };
        assert_eq!(registry.resolve(None, None, 2), chosen("flat", Level::Discovered, None));
        assert_eq!(registry.resolve(None, None, 3), chosen(BUILTIN, Level::Default, Some("flat")));
        assert!(registry.register(Entry { auto_default: false, ..flat }));
        assert_eq!(registry.resolve(None, None, 2), chosen(BUILTIN, Level::Default, None));
        assert_eq!(registry.resolve(Some(AUTO), Some("flat"), 2), chosen("flat", Level::Setting, None));
    }
}
