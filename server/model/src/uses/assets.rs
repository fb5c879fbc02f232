//! The files that code names, by the step that named them.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use files::FileId;
use syntax::ast::Name;

use super::Text;
use crate::class::Class;
use crate::loader::modules::{is_library, may_be_installed};
use crate::source::{Source, Written};
use crate::value::ModuleName;
use crate::{Analysis, Session};

pub(crate) const FREEBODY: &str = "FreeBodyEngine";

#[derive(Debug, Clone)]
pub struct AssetUse {
    /// As the code computed it.
    pub path: Name,
    pub access: Access,
    pub written: Written,
    /// The caller's argument or class constant that the path was made from.
    pub argument: Option<Source>,
    /// It does not run, or the code is ready for it to fail.
    pub is_guarded: bool,
    /// It follows from a constant or method of this class, so a subclass may make it untrue.
    pub rests_on: Option<Arc<Class>>,
}

/// What is done with a path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Access {
    /// SimVX reads it.
    Load(Medium),
    /// `Resource(package, name)`, with the package.
    Packaged(Text),
    /// Python itself reads it.
    Read,
    /// The code asks whether it exists.
    Probe,
    /// The code makes this file or folder.
    Write,
    /// `os.chdir`. The path is empty.
    ChangeFolder,
    /// FreeBodyEngine's `load_file`.
    VirtualLoad { file_type: FileType, is_one_of_several: bool },
    /// Its `get_file`.
    VirtualOpen,
    /// Its `path_exists`.
    VirtualProbe,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Medium {
    Image,
    Sound,
    Model,
    TileMap,
    /// A folder of images.
    Frames,
    /// A file or a folder.
    Scene,
    Any,
}

/// The second argument of `load_file`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FileType {
    Omitted,
    /// One of the engine's constants, by its name.
    Constant(Name),
    Text(Name),
    Unknown,
}

#[derive(Debug, Default)]
pub(crate) struct AssetLog {
    pub steps: BTreeMap<u32, Vec<AssetUse>>,
    /// The steps whose uses a replay has dropped or recorded, oldest first.
    pub replayed: Vec<u32>,
}

/// A moment in the life of one evaluation.
#[derive(Debug, Clone, Copy)]
pub struct AssetMark {
    evaluation: u64,
    replayed: usize,
}

/// The step that stands for the whole top level.
const TOP_LEVEL: u32 = u32::MAX;

impl Analysis {
    pub fn names_assets(&self) -> bool {
        !self.module().namespace.assets.is_empty() || !self.evaluation.assets.steps.is_empty()
    }

    /// By step. A load is here only if the file had a say in its path.
    pub fn assets(&self) -> impl Iterator<Item = (u32, &[AssetUse])> {
        let steps = self.evaluation.assets.steps.iter().map(|(step, uses)| (*step, &uses[..]));
        steps.chain([(TOP_LEVEL, &self.module().namespace.assets[..])])
    }

    pub fn asset_mark(&self) -> AssetMark {
        AssetMark { evaluation: self.evaluation.revision().0, replayed: self.evaluation.assets.replayed.len() }
    }

    /// The only steps whose uses may differ from those at the mark, or `None` if any may.
    pub fn assets_since(&self, mark: AssetMark) -> Option<impl Iterator<Item = (u32, &[AssetUse])>> {
        let AssetLog { steps, replayed } = &self.evaluation.assets;
        let since = replayed.get(mark.replayed..).filter(|_| mark.evaluation == self.evaluation.revision().0)?;
        Some(since.iter().map(|step| (*step, steps.get(step).map_or(&[][..], Vec::as_slice))))
    }
}

/// Where `importlib.resources` finds a package's files.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Package {
    Folder(PathBuf),
    /// It may be installed, or be on a search path that we do not know.
    Elsewhere,
    Missing,
}

impl Session<'_> {
    pub fn package_folder(&self, user: FileId, dotted: &str) -> Option<PathBuf> {
        match self.resolve_import(user, 0, dotted)? {
            ModuleName::File(file) => self.files().path(file).parent().map(Path::to_owned),
            ModuleName::Folder(folder) => Some(folder.to_path_buf()),
            ModuleName::Engine(_) => None,
        }
    }

    /// Its cost grows with the project if the package is not found.
    pub fn find_package(&self, user: FileId, dotted: &str) -> Package {
        if let Some(folder) = self.package_folder(user, dotted) {
            return Package::Folder(folder);
        }
        let (files, top) = (self.files(), dotted.split('.').next().unwrap_or_default());
        let project = files.project(user);
        let lies_in_it = |file: &FileId| files.path(*file).with_extension("").iter().any(|part| part == top);
        let is_own = self.package_folder(user, top).is_some();
        let may_exist = is_library(top)
            || !is_own
                && (may_be_installed(files, &project, top)
                    || files.python_files(&project).iter().any(lies_in_it)
                    || self.may_change_search(&project));
        if may_exist { Package::Elsewhere } else { Package::Missing }
    }
}

/// FreeBodyEngine's `join_paths`: joins with `/` and resolves `.` and `..`, on any system. It knows no scheme, so the two
/// slashes of one become one.
pub fn join_paths<'a>(paths: impl IntoIterator<Item = &'a str>) -> String {
    let joined = paths.into_iter().filter(|path| !path.is_empty()).collect::<Vec<_>>().join("/").replace('\\', "/");
    let root = if joined.starts_with('/') { "/" } else { "" };
    let mut segments = Vec::new();
    for segment in joined.split('/') {
        match segment {
            "" | "." => {}
            ".." if segments.last().is_some_and(|last| *last != "..") => _ = segments.pop(),
            ".." if !root.is_empty() => {}
            _ => segments.push(segment),
        }
    }
    match segments.is_empty() {
        true if root.is_empty() && !joined.is_empty() => ".".into(),
        true => root.into(),
        false => format!("{root}{}{}", segments.join("/"), if joined.ends_with('/') { "/" } else { "" }),
    }
}

/// Without `.` and `..`, by its text alone.
pub fn normalised(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = result.pop(),
            _ => result.push(component),
        }
    }
    result
}
