//! Where the game looks for what a file names.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use files::{EntryKind, FileId, Project};
use model::Session;
use model::uses::assets::Access;
use rustc_hash::FxHashMap;
use syntax::ast::Name;

use crate::finder::{Finder, Found, normalised, relative};
use crate::freebody::{Address, Game, sanitised};
use crate::probes::is_asset_name;
use crate::reference::Reference;

/// Locates the references of one file.
pub struct Locator<'a> {
    pub session: &'a Session<'a>,
    pub file: FileId,
    pub project: Arc<Project>,
    pub(crate) game: Option<Game>,
    pub(crate) finder: Finder<'a>,
    /// The file's own.
    pub(crate) folder: PathBuf,
    packages: RefCell<FxHashMap<Name, Option<PathBuf>>>,
    engine_assets: OnceCell<Option<PathBuf>>,
}

#[derive(Debug, Clone)]
pub struct Location {
    /// The folder that the path is read from, unless it is absolute.
    pub base: PathBuf,
    /// The reference's path, sanitised if it is a virtual one.
    pub text: String,
    /// Where the text goes on after its scheme.
    pub start: usize,
    pub found: Found,
}

impl Location {
    /// Whether the text is meant as an absolute path, rather than having a slash too many.
    pub(crate) fn is_absolute(&self) -> bool {
        let path = Path::new(&self.text[self.start..]);
        path.has_root() && (self.found != Found::Missing || path.starts_with(&self.base))
    }

    /// Absolute, by the text alone.
    pub fn target(&self) -> PathBuf {
        normalised(&self.base.join(&self.text[self.start..]))
    }
}

impl<'a> Locator<'a> {
    pub fn new(session: &'a Session<'a>, file: FileId) -> Locator<'a> {
        let files = session.files();
        let (project, folder) =
            (files.project(file), files.path(file).parent().map(Path::to_owned).unwrap_or_default());
        let (game, finder) = (Game::at(files, &project.root).and_then(Result::ok), Finder::new(files));
        let (packages, engine_assets) = Default::default();
        Locator { session, file, project, game, finder, folder, packages, engine_assets }
    }

    /// `None` if there is no telling where the game would look.
    pub fn locate(&self, reference: &Reference) -> Option<Location> {
        self.locate_as(reference, reference.path())
    }

    /// The same, had the reference another path.
    pub fn locate_as(&self, reference: &Reference, text: &str) -> Option<Location> {
        if self.folder.is_relative() {
            return None;
        }
        let at = |base: &Path, text: String, start: usize| Location {
            found: self.find(base, Path::new(&text[start..])),
            base: base.to_owned(),
            text,
            start,
        };
        if reference.is_virtual() {
            let (game, text) = (self.game.as_ref()?, sanitised(text));
            let (base, rest) = match Address::of(&text) {
                Address::Asset(rest) => (&game.assets, rest),
                Address::Engine(rest) => {
                    (self.engine_assets.get_or_init(|| game.engine_assets(self.session.files())).as_ref()?, rest)
                }
                Address::User(_) => return None,
            };
            let start = text.len() - rest.trim_start_matches('/').len();
            return Some(at(base, text, start));
        }
        if let Access::Packaged(package) = reference.access() {
            let (name, mut packages) = (package.value.as_ref()?, self.packages.borrow_mut());
            let folder = packages.entry(name.clone()).or_insert_with(|| self.session.package_folder(self.file, name));
            return Some(at(folder.as_ref()?, text.into(), text.len() - text.trim_start_matches('/').len()));
        }
        let from_root = at(&self.project.root, text.into(), 0);
        if self.knows_working_folder() || matches!(from_root.found, Found::Exact(..)) || Path::new(text).is_absolute() {
            return Some(from_root);
        }
        // Any folder above the file may be the one that the game is started in.
        let first = Path::new(text).iter().find(|part| *part != ".").unwrap_or_default().to_string_lossy();
        let may_hold =
            |base: &&Path| base.starts_with(&self.project.root) || self.session.files().entry(base, &first).is_some();
        let others = self.folder.ancestors().filter(may_hold).map(|base| at(base, text.into(), 0));
        std::iter::once(from_root).chain(others).min_by_key(|location| match location.found {
            Found::Exact(..) => 0,
            Found::OtherCase(_) => 1,
            Found::Missing => 2,
        })
    }

    /// A project is started from its root.
    pub(crate) fn knows_working_folder(&self) -> bool {
        self.project.has_manifest || self.game.is_some()
    }

    /// The folders above the file are known to be there, and are not listed.
    pub(crate) fn find(&self, base: &Path, path: &Path) -> Found {
        let mut above = self.folder.ancestors().filter(|_| path.is_absolute());
        let (base, path) =
            above.find_map(|above| Some((above, path.strip_prefix(above).ok()?))).unwrap_or((base, path));
        self.finder.find(base, path)
    }

    /// As a person would write it: from the asset folder in a FreeBodyEngine game, and else from the project's.
    pub fn shown(&self, path: &Path) -> String {
        let mut homes = self.game.iter().map(|game| &game.assets).chain([&self.project.root]);
        homes
            .find(|home| path.starts_with(home))
            .map_or_else(|| path.display().to_string(), |home| relative(home, path))
    }

    /// The asset that a text would name if the game loaded it. It is for strings that the evaluator never sees used.
    pub fn suppose(&self, text: &str) -> Option<PathBuf> {
        let bases = self.game.iter().map(|game| &game.assets).chain([&self.project.root, &self.folder]);
        bases.filter(|base| base.is_absolute() && is_asset_name(text)).find_map(|base| {
            match self.find(base, Path::new(text)) {
                Found::Exact(path, EntryKind::File) => Some(path),
                _ => None,
            }
        })
    }

    pub fn is_freebody(&self) -> bool {
        self.game.is_some()
    }

    pub fn exists(&self, path: &Path) -> bool {
        matches!(self.find(&self.project.root, path), Found::Exact(..))
    }
}
