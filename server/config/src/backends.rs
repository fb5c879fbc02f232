//! Which physics backends there are, and which one a world gets.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use files::{FileId, InstalledEngine, Snapshot};
use model::Session;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::mentions::{Subject, is_mentioned};
use crate::project_file::ProjectFile;

pub const BUILTIN: &str = "builtin";
pub const AUTO: &str = "auto";
pub const NAMES: [&str; 4] = [BUILTIN, AUTO, "pymunk", "jolt"];
const ENTRY_POINTS: &str = "[simvx.physics.backends]";

/// Each optional backend, with the distribution that brings it.
const OPTIONAL: [(Entry, &str); 2] = [
    (Entry { name: "pymunk", dimensions: &[2], native: true, auto_default: true }, "pymunk"),
    (Entry { name: "jolt", dimensions: &[3], native: true, auto_default: false }, "simvx-physics-jolt"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry {
    pub name: &'static str,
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
    Chosen { name: &'static str, level: Level, passed_over: Option<&'static str> },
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
        let builtin = Entry { name: BUILTIN, dimensions: &[2, 3], native: false, auto_default: false };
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
        registry.is_open |= is_mentioned(session, file, Subject::Backends);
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
                Some((entry, _)) => _ = registry.register(*entry),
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
            (Some(entry), _) => return Resolution::Chosen { name: entry.name, level, passed_over: None },
        };
        Resolution::Refused { name: name.to_owned(), level, lack }
    }

    fn discover(&self, dimension: u8) -> Resolution {
        let is_automatic = |entry: &&Entry| entry.native && entry.auto_default;
        let serves = |entry: &&Entry| entry.dimensions.contains(&dimension);
        let automatic = self.entries.iter().filter(is_automatic);
        if let Some(name) = automatic.clone().filter(serves).map(|entry| entry.name).min() {
            return Resolution::Chosen { name, level: Level::Discovered, passed_over: None };
        }
        if !self.is_surveyed && OPTIONAL.iter().map(|(entry, _)| entry).filter(is_automatic).any(|it| serves(&it)) {
            return Resolution::Unknown("it is pymunk if that is installed, and otherwise builtin");
        }
        Resolution::Chosen { name: BUILTIN, level: Level::Default, passed_over: automatic.map(|it| it.name).min() }
    }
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
        let flat = Entry { name: "flat", dimensions: &[2], native: true, auto_default: true };
        assert!(!registry.register(Entry { name: BUILTIN, ..flat }) && !registry.register(Entry { name: "", ..flat }));
        assert!(registry.register(flat));
        let chosen = |name, level, passed_over| Resolution::Chosen { name, level, passed_over };
        assert_eq!(registry.resolve(None, None, 2), chosen("flat", Level::Discovered, None));
        assert_eq!(registry.resolve(None, None, 3), chosen(BUILTIN, Level::Default, Some("flat")));
        assert!(registry.register(Entry { auto_default: false, ..flat }));
        assert_eq!(registry.resolve(None, None, 2), chosen(BUILTIN, Level::Default, None));
        assert_eq!(registry.resolve(Some(AUTO), Some("flat"), 2), chosen("flat", Level::Setting, None));
    }
}
