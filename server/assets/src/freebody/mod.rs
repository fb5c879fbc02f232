//! FreeBodyEngine: its projects, its virtual files, its loaders and its packs.

mod data;
mod loaders;
mod pack;
mod shipping;
mod system;

use std::path::{Path, PathBuf};

use files::{EntryKind, Snapshot};

pub use self::data::{DataFile, DataUse, Flaw};
pub use self::loaders::{LOADERS, Loader, LoaderFault, loader_fault, loader_for};
pub use self::pack::{Entry, Pack, PackError};
pub use self::shipping::{Unshipped, unshipped};
pub use self::system::{Address, Development, FileSystem, PackFault, Release, Resource, Shape, on_disk, sanitised};
pub use model::uses::assets::join_paths;

use crate::finder::normalised;

pub const PROJECT_FILE: &str = "fbproject.toml";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Game {
    pub root: PathBuf,
    /// The folder that asset paths are read from in development.
    pub assets: PathBuf,
}

impl Game {
    /// `None` unless `root` holds a project file. The error says why that names no asset folder.
    pub fn at(files: &Snapshot, root: &Path) -> Option<Result<Game, String>> {
        files.entry(root, PROJECT_FILE)?;
        let read = || {
            let text = files.text(files.file_id(&root.join(PROJECT_FILE))).map_err(|error| error.to_string())?;
            let table =
                config::toml::parse(&text).map_err(|fault| format!("it is not valid TOML: {}", fault.message))?;
            let assets = table.get("assets").and_then(|item| item.text()).ok_or("`assets` must name a folder")?;
            Ok(Game { root: root.to_owned(), assets: normalised(&root.join(sanitised(assets))) })
        };
        Some(read())
    }

    /// What `engine://` stands for, if the engine lies in the project or in its environment.
    pub fn engine_assets(&self, files: &Snapshot) -> Option<PathBuf> {
        let environments = files.project_at(&self.root).settings.python.clone().into_iter();
        let environments = environments.chain([".venv", "venv"].map(|name| self.root.join(name)));
        let libraries = environments.filter(|it| files.entry(it, "pyvenv.cfg").is_some()).flat_map(|environment| {
            let lib = environment.join("lib");
            let versions: Vec<PathBuf> = files.listing(&lib).entries().map(|(name, _)| lib.join(name)).collect();
            versions.into_iter().chain([environment.join("Lib")]).map(|library| library.join("site-packages"))
        });
        let mut homes = std::iter::once(self.root.clone()).chain(libraries).map(|home| home.join("FreeBodyEngine"));
        let home = homes.find(|home| files.entry(home, "engine_assets") == Some(EntryKind::Folder))?;
        Some(home.join("engine_assets"))
    }
}
