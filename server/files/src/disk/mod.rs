//! Everything that has been learnt from the disk, shared by a store and all its snapshots.

mod staleness;

use std::any::TypeId;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, RwLock};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::staleness::{Changes, Staleness};
use crate::content::{Content, ReadError};
use crate::discover::project_files;
use crate::probe::{List, Probe, Probes};
use crate::project::{Project, Projects};
use crate::settings::Settings;
use crate::watch::{Need, Watched};

/// One for each resolved path, for the life of its store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
}

type Read = Result<Arc<Content>, ReadError>;
/// A project's root, and whether it is stray.
type WalkKey = (PathBuf, bool);
/// Filled once, however many threads ask at the same time.
type Walk = OnceLock<Arc<[FileId]>>;

pub(crate) struct Disk {
    table: RwLock<Table>,
    entries: RwLock<FxHashMap<PathBuf, Option<EntryKind>>>,
    projects: Mutex<Projects>,
    walks: Mutex<FxHashMap<WalkKey, Arc<Walk>>>,
    generation: AtomicU64,
    pub probes: Probes,
    /// How many times it has caught up with the disk.
    refreshes: AtomicU64,
    pub watched: Option<Arc<Watched>>,
}

#[derive(Default)]
struct Table {
    slots: Vec<Arc<Slot>>,
    by_resolved_path: FxHashMap<Arc<Path>, FileId>,
    by_spelling: FxHashMap<Arc<Path>, FileId>,
    /// Every path under which something is known.
    folders: FxHashSet<PathBuf>,
}

impl Table {
    fn note_folders(&mut self, path: &Path) {
        for folder in path.ancestors().skip(1) {
            if self.folders.contains(folder) {
                return;
            }
            self.folders.insert(folder.to_owned());
        }
    }
}

struct Slot {
    path: Arc<Path>,
    read: Mutex<Option<Read>>,
    /// The revision at which its text, open or not, or the answer to a probe of it last changed.
    changed_at: AtomicU64,
}

impl Disk {
    pub fn new(python: Option<PathBuf>, watched: Option<Arc<Watched>>) -> Disk {
        let (table, entries, walks, generation, probes, refreshes) = Default::default();
        let projects = Mutex::new(Projects::new(python));
        Disk { table, entries, projects, walks, generation, probes, refreshes, watched }
    }

    /// Grows whenever content that had been read is replaced.
    pub fn generation(&self) -> u64 {
        self.generation.load(Ordering::Acquire)
    }

    pub fn changed_at(&self, file: FileId) -> u64 {
        self.slot(file).changed_at.load(Ordering::Acquire)
    }

    pub fn mark_changed(&self, file: FileId, revision: u64) {
        self.slot(file).changed_at.store(revision, Ordering::Release);
    }

    pub fn probe<P: Probe>(&self, file: FileId, probe: P) -> Arc<P::Answer> {
        let path = self.path(file);
        self.probes.ask(file, &path, probe, || {
            self.need_folder_of(&path);
            if TypeId::of::<P>() == TypeId::of::<List>() {
                self.need(&path, Need::Read);
            }
        })
    }

    /// Has the watcher, if there is one, follow a folder.
    pub fn need(&self, folder: &Path, need: Need) {
        self.watched.iter().for_each(|watched| watched.need(folder, need));
    }

    fn need_folder_of(&self, path: &Path) {
        path.parent().into_iter().for_each(|folder| self.need(folder, Need::Read));
    }

    /// The id of a path that has been asked about, as it is spelt.
    pub fn known_id(&self, path: &Path) -> Option<FileId> {
        self.table.read().by_spelling.get(path).copied()
    }

    pub fn file_id(&self, path: &Path) -> FileId {
        if let Some(file) = self.known_id(path) {
            return file;
        }
        if let Some(absolute) = path.is_relative().then(|| std::path::absolute(path).ok()).flatten() {
            return self.file_id(&absolute);
        }
        let file = self.intern(&resolve(path));
        let mut table = self.table.write();
        table.note_folders(path);
        table.by_spelling.insert(path.into(), file);
        file
    }

    /// The id of a path that is known to be resolved, or of the name of a buffer with no path.
    pub fn intern(&self, path: &Path) -> FileId {
        let mut table = self.table.write();
        if let Some(&file) = table.by_resolved_path.get(path) {
            return file;
        }
        let (file, path) = (FileId(table.slots.len() as u32), Arc::<Path>::from(path));
        table.slots.push(Arc::new(Slot { path: path.clone(), read: Mutex::default(), changed_at: AtomicU64::new(0) }));
        table.note_folders(&path);
        table.by_resolved_path.insert(path.clone(), file);
        table.by_spelling.insert(path, file);
        file
    }

    pub fn path(&self, file: FileId) -> Arc<Path> {
        self.table.read().slots[file.0 as usize].path.clone()
    }

    pub fn content(&self, file: FileId) -> Read {
        let slot = self.slot(file);
        let first = || {
            self.need_folder_of(&slot.path);
            read(&slot.path)
        };
        slot.read.lock().get_or_insert_with(first).clone()
    }

    /// What came of reading it, if it has been read already.
    pub fn known_content(&self, file: FileId) -> Option<Read> {
        self.slot(file).read.lock().clone()
    }

    /// `path` is a resolved folder and one name.
    pub fn entry(&self, path: PathBuf) -> Option<EntryKind> {
        if let Some(&kind) = self.entries.read().get(&path) {
            return kind;
        }
        self.need_folder_of(&path);
        let kind = kind_of(&path);
        self.table.write().note_folders(&path);
        *self.entries.write().entry(path).or_insert(kind)
    }

    pub fn project(&self, folder: &Path) -> Arc<Project> {
        let (project, is_new) = {
            let mut projects = self.projects.lock();
            let is_new = !projects.knows(folder);
            (projects.project(folder), is_new)
        };
        if is_new && self.watched.is_some() {
            // A project or settings file may appear in any of these.
            let nearer = folder.ancestors().take_while(|folder| folder.starts_with(&project.root));
            nearer.for_each(|folder| self.need(folder, Need::Read));
            project.settings.path.iter().for_each(|path| self.need_folder_of(path));
        }
        project
    }

    pub fn settings(&self, folder: &Path) -> Arc<Settings> {
        self.projects.lock().settings(folder)
    }

    pub fn python_files(self: &Arc<Self>, project: &Project) -> Arc<[FileId]> {
        let walk = self.walks.lock().entry((project.root.clone(), project.is_stray)).or_default().clone();
        walk.get_or_init(|| project_files(self, &project.root, project.is_stray)).clone()
    }

    /// Whether a project that holds `file` has listed its files, or is doing so, without it.
    pub fn is_missing_from_a_walk(&self, file: FileId) -> bool {
        let path = self.path(file);
        let lacks = |walk: &Walk| walk.get().is_none_or(|files| !files.contains(&file));
        self.walks.lock().iter().any(|((root, _), walk)| path.starts_with(root) && lacks(walk))
    }

    fn slot(&self, file: FileId) -> Arc<Slot> {
        self.table.read().slots[file.0 as usize].clone()
    }
}

fn read(path: &Path) -> Read {
    // Only a buffer with no path has a relative one.
    if path.is_relative() { Err(ReadError::NotFound) } else { Content::read(path).map(Arc::new) }
}

/// Resolves as much of `path` as exists.
fn resolve(path: &Path) -> PathBuf {
    let existing = path.ancestors().find_map(|part| Some((dunce::canonicalize(part).ok()?, part)));
    let Some((mut resolved, part)) = existing else { return path.to_owned() };
    for component in path.components().skip(part.components().count()) {
        match component {
            std::path::Component::ParentDir => drop(resolved.pop()),
            name => resolved.push(name),
        }
    }
    resolved
}

/// Python's imports match case exactly, even where the file system does not.
fn kind_of(path: &Path) -> Option<EntryKind> {
    let kind = if fs::metadata(path).ok()?.is_dir() { EntryKind::Folder } else { EntryKind::File };
    let name = path.file_name()?.to_str()?;
    let other_case = if name.chars().any(char::is_lowercase) { name.to_uppercase() } else { name.to_lowercase() };
    // A folder may be huge, so it is listed only when the name's case is in doubt.
    let is_exact = other_case == name
        || !path.with_file_name(other_case).exists()
        || fs::read_dir(path.parent()?).ok()?.flatten().any(|entry| entry.file_name() == name);
    is_exact.then_some(kind)
}
