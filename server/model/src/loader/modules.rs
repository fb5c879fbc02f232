//! Finding modules in a folder, as Python does.

use std::path::{Path, PathBuf};

use files::{EntryKind, FileId, Project, Snapshot};

use super::mentions::words;
use super::outline::Request;

pub(super) const PYTHON_MINOR_VERSION: u8 = 14;
pub(crate) const PACKAGE_FILE: &str = "__init__.py";
/// The engine, and what is installed with it.
const ENGINE_PACKAGES: [&str; 9] =
    ["simvx", "numpy", "PIL", "cffi", "freetype", "glfw", "miniaudio", "pygltflib", "vulkan"];

pub(crate) enum Found {
    Module(FileId),
    /// With no `__init__.py`, it is a namespace package.
    Package(PathBuf, Option<FileId>),
}

/// What an import runs, starting from one folder.
#[derive(Default)]
pub(super) struct Trail {
    /// In order, each with the number of folders that it lies below the start.
    pub files: Vec<(FileId, u32)>,
    /// What the dotted name stands for, if it exists.
    pub end: Option<Found>,
}

impl Found {
    pub fn file(&self) -> Option<FileId> {
        match self {
            Found::Module(file) => Some(*file),
            Found::Package(_, file) => *file,
        }
    }

    pub fn submodule(&self, files: &Snapshot, name: &str) -> Option<Found> {
        if let Found::Package(folder, _) = self { find(files, folder, name) } else { None }
    }
}

impl Trail {
    /// For a relative import, `start` is the folder that its dots name.
    pub fn follow(files: &Snapshot, start: &Path, request: &Request) -> Trail {
        let mut trail = Trail::default();
        let mut end = Found::Package(start.to_owned(), file_in(files, start, PACKAGE_FILE));
        let mut depth = 0;
        for part in request.module.split_terminator('.') {
            let Some(found) = end.submodule(files, part) else { return trail };
            depth = trail.add(&found, depth);
            end = found;
        }
        for found in request.names.iter().filter_map(|name| end.submodule(files, name)) {
            trail.add(&found, depth);
        }
        Trail { end: Some(end), ..trail }
    }

    fn add(&mut self, found: &Found, depth: u32) -> u32 {
        let depth = depth + u32::from(matches!(found, Found::Package(..)));
        self.files.extend(found.file().map(|file| (file, depth)));
        depth
    }
}

/// A package outranks a module, and a module a namespace package.
pub(crate) fn find(files: &Snapshot, folder: &Path, name: &str) -> Option<Found> {
    let package = (files.entry(folder, name) == Some(EntryKind::Folder))
        .then(|| folder.join(name))
        .map(|package| (file_in(files, &package, PACKAGE_FILE), package));
    match (package, file_in(files, folder, &format!("{name}.py"))) {
        (None | Some((None, _)), Some(module)) => Some(Found::Module(module)),
        (package, _) => package.map(|(file, package)| Found::Package(package, file)),
    }
}

/// Whether a scene in `folder` can import `name` while its top level runs. A namespace package is not found that way.
pub(super) fn is_neighbour(files: &Snapshot, folder: &Path, name: &str) -> bool {
    find(files, folder, name).is_some_and(|found| found.file().is_some())
}

pub(crate) fn file_in(files: &Snapshot, folder: &Path, name: &str) -> Option<FileId> {
    (files.entry(folder, name) == Some(EntryKind::File)).then(|| files.file_id(&folder.join(name)))
}

pub(super) fn entry_at(files: &Snapshot, path: &Path) -> Option<EntryKind> {
    files.entry(path.parent()?, path.file_name()?.to_str()?)
}

pub(super) fn folder_of(files: &Snapshot, file: FileId) -> PathBuf {
    files.path(file).parent().map(Path::to_owned).unwrap_or_default()
}

/// The folder that the dots of a relative import name.
pub(crate) fn dotted_folder(folder: &Path, level: u32) -> Option<&Path> {
    folder.ancestors().nth(level.checked_sub(1)? as usize)
}

/// `folder`, then those above it as far as the project's root.
pub(crate) fn up_to_root<'a>(folder: &'a Path, project: &'a Project) -> impl Iterator<Item = &'a Path> {
    [folder].into_iter().chain(folder.ancestors().skip(1).take_while(|above| above.starts_with(&project.root)))
}

/// Present wherever the engine runs.
pub(crate) fn is_library(name: &str) -> bool {
    ENGINE_PACKAGES.contains(&name) || ruff_python_stdlib::sys::is_known_standard_library(PYTHON_MINOR_VERSION, name)
}

/// Whether the project's environment has a module of this name, or its list of dependencies may bring one.
pub(crate) fn may_be_installed(files: &Snapshot, project: &Project, name: &str) -> bool {
    let lists = ["pyproject.toml", "requirements.txt"].into_iter().filter_map(|it| file_in(files, &project.root, it));
    project.engine.as_ref().is_some_and(|engine| find(files, &engine.sources, name).is_some())
        || lists
            .filter_map(|list| files.text(list).ok())
            .any(|text| words(&text).any(|it| it.eq_ignore_ascii_case(name)))
}
