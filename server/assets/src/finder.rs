//! Finding files by their exact names, whatever the file system would let pass.

use std::cell::{OnceCell, RefCell};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use files::{EntryKind, Listing, Snapshot};
pub use model::uses::assets::normalised;
use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;

const NEVER_WALKED: [&str; 3] = ["node_modules", "__pycache__", "site-packages"];
/// Beside one of the marks they hold copies of the assets. Anywhere else they are names like any other.
const OUTPUTS: [&str; 3] = ["build", "dist", "target"];
const PROJECT_MARKS: [&str; 5] = ["simvx.toml", "fbproject.toml", "pyproject.toml", "Cargo.toml", "main.py"];
const ENVIRONMENT_MARKS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Found {
    Exact(PathBuf, EntryKind),
    /// This path differs only in the case of its letters, or in how their accents are encoded.
    OtherCase(PathBuf),
    Missing,
}

pub(crate) struct Finder<'a> {
    pub files: &'a Snapshot,
    folders: RefCell<FxHashMap<OsString, Rc<Folder>>>,
}

struct Folder {
    listing: Arc<Listing>,
    by_lower_case: OnceCell<FxHashMap<String, (String, EntryKind)>>,
}

impl<'a> Finder<'a> {
    pub fn new(files: &'a Snapshot) -> Finder<'a> {
        Finder { files, folders: RefCell::default() }
    }

    /// `base` is taken on trust.
    pub fn find(&self, base: &Path, path: &Path) -> Found {
        let (mut reached, mut kind, mut is_exact) = (base.to_owned(), EntryKind::Folder, true);
        for component in path.components() {
            match component {
                _ if kind == EntryKind::File => return Found::Missing,
                Component::CurDir => {}
                Component::Prefix(_) | Component::RootDir => reached.push(component),
                // The system leaves a linked folder by its real parent.
                Component::ParentDir => {
                    reached = self.files.path(self.files.file_id(&reached)).to_path_buf();
                    reached.pop();
                }
                Component::Normal(name) => {
                    let (folder, name) = (self.folder(&reached), name.to_string_lossy());
                    let exact = folder.listing.get(&name).map(|kind| (&*name, kind));
                    let Some(entry) = exact.or_else(|| folder.in_other_case(&name)) else { return Found::Missing };
                    // macOS stores an accent apart from its letter, and Git joins them again for other systems.
                    let is_same = exact.is_some() || cfg!(target_os = "macos") && entry.0.nfc().eq(name.nfc());
                    reached.push(entry.0);
                    (kind, is_exact) = (entry.1, is_exact && is_same);
                }
            }
        }
        if is_exact { Found::Exact(reached, kind) } else { Found::OtherCase(reached) }
    }

    fn folder(&self, path: &Path) -> Rc<Folder> {
        let known = self.folders.borrow().get(path.as_os_str()).cloned();
        known.unwrap_or_else(|| {
            let folder = Rc::new(Folder { listing: self.files.listing(path), by_lower_case: OnceCell::new() });
            self.folders.borrow_mut().insert(path.into(), folder.clone());
            folder
        })
    }
}

impl Folder {
    fn in_other_case(&self, name: &str) -> Option<(&str, EntryKind)> {
        let folded = |name: &str| name.to_lowercase().nfc().collect::<String>();
        let index = || self.listing.entries().map(|(name, kind)| (folded(name), (name.into(), kind))).collect();
        self.by_lower_case.get_or_init(index).get(&folded(name)).map(|(name, kind)| (name.as_str(), *kind))
    }
}

/// The folders that may hold a game's assets, nearest first. Ignore files do not apply, since games ship ignored art.
pub struct Walk(pub Vec<(PathBuf, Arc<Listing>)>);

impl Walk {
    pub fn of(files: &Snapshot, root: &Path, max_folders: usize) -> Walk {
        let (mut folders, mut next) = (vec![(root.to_owned(), files.listing(root))], 0);
        let resolved = files.path(files.file_id(root));
        let mut seen: FxHashSet<_> = resolved.ancestors().map(|above| files.file_id(above)).collect();
        while let Some((folder, listing)) = folders.get(next).cloned() {
            files.stop_if_cancelled();
            let is_project = PROJECT_MARKS.iter().any(|mark| listing.get(mark).is_some());
            let is_walked = |(name, kind): &(&str, EntryKind)| {
                let is_tools =
                    || name.starts_with('.') || NEVER_WALKED.contains(name) || is_project && OUTPUTS.contains(name);
                *kind == EntryKind::Folder && !is_tools()
            };
            for (name, _) in listing.entries().filter(is_walked).take(max_folders.saturating_sub(folders.len())) {
                let path = folder.join(name);
                let inner = seen.insert(files.file_id(&path)).then(|| files.listing(&path));
                let inner = inner.filter(|inner| ENVIRONMENT_MARKS.iter().all(|mark| inner.get(mark).is_none()));
                folders.extend(inner.map(|inner| (path, inner)));
            }
            next += 1;
        }
        Walk(folders)
    }

    /// Each file's folder and name, but for hidden ones.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.0.iter().flat_map(|(folder, listing)| {
            let shown = listing.entries().filter(|(name, kind)| *kind == EntryKind::File && !name.starts_with('.'));
            shown.map(move |(name, _)| (folder.as_path(), name))
        })
    }
}

/// The way from a folder to a path, with forward slashes. Both are absolute and normalised.
pub fn relative(folder: &Path, path: &Path) -> String {
    let way = folder.ancestors().enumerate().find_map(|(up, above)| Some((up, path.strip_prefix(above).ok()?)));
    let Some((up, down)) = way else { return path.to_string_lossy().into_owned() };
    let down = down.iter().map(|name| name.to_string_lossy());
    std::iter::repeat_n("..".into(), up).chain(down).collect::<Vec<_>>().join("/")
}
