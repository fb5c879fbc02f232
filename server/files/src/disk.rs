//! Everything that has been learnt from the disk, shared by a store and all its snapshots.

use std::borrow::Borrow;
use std::fs;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, RwLock};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::content::{Content, ReadError};
use crate::discover::{is_python, project_files};
use crate::kind::FileKind;
use crate::probe::{Probe, Probes};
use crate::project::{Project, Projects};
use crate::settings::Settings;

/// One for each resolved path, for the life of its store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
}

/// What differs on disk from what had been read. What nobody has asked about cannot differ.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// Files whose content changed, appeared or went.
    pub files: Vec<FileId>,
    /// Files and folders about which a [`Probe`] now has another answer.
    pub probed: Vec<FileId>,
    /// A file or folder appeared or went, or a project, its settings or its engine changed.
    pub layout: bool,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.probed.is_empty() && !self.layout
    }
}

/// What it would take to catch up with the disk.
#[derive(Debug, PartialEq, Eq)]
pub enum Staleness {
    /// Only these files differ, perhaps none.
    Files(Vec<PathBuf>),
    /// A rescan.
    Layout,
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
    probes: Probes,
    probe_generation: AtomicU64,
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
}

impl Disk {
    pub fn new(python: Option<PathBuf>) -> Disk {
        let (table, entries, walks, generation, probes, probe_generation) = Default::default();
        Disk {
            table,
            entries,
            projects: Mutex::new(Projects::new(python)),
            walks,
            generation,
            probes,
            probe_generation,
        }
    }

    /// Grows whenever content that had been read is replaced.
    pub fn generation(&self) -> u64 {
        self.generation.load(Ordering::Acquire)
    }

    /// Grows whenever a probe's answer is replaced.
    pub fn probe_generation(&self) -> u64 {
        self.probe_generation.load(Ordering::Acquire)
    }

    pub fn probe<P: Probe>(&self, file: FileId, probe: P) -> Arc<P::Answer> {
        self.probes.ask(file, &self.path(file), probe)
    }

    pub fn file_id(&self, path: &Path) -> FileId {
        if let Some(&file) = self.table.read().by_spelling.get(path) {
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
        table.slots.push(Arc::new(Slot { path: path.clone(), read: Mutex::default() }));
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
        slot.read.lock().get_or_insert_with(|| read(&slot.path)).clone()
    }

    /// The content, if it has been read already.
    pub fn known_content(&self, file: FileId) -> Option<Arc<Content>> {
        self.slot(file).read.lock().clone()?.ok()
    }

    /// `path` is a resolved folder and one name.
    pub fn entry(&self, path: PathBuf) -> Option<EntryKind> {
        if let Some(&kind) = self.entries.read().get(&path) {
            return kind;
        }
        let kind = kind_of(&path);
        self.table.write().note_folders(&path);
        *self.entries.write().entry(path).or_insert(kind)
    }

    pub fn project(&self, folder: &Path) -> Arc<Project> {
        self.projects.lock().project(folder)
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

    /// Looks again at all that was learnt about `paths` and their contents, or with `None` about everything.
    pub fn refresh(self: &Arc<Self>, paths: Option<&[PathBuf]>) -> Changes {
        let scope = paths.map(|paths| Scope::new(self, paths));
        let scope = scope.as_ref();

        let moved = self.moved_spellings(scope);
        let mut layout = !moved.is_empty();
        self.table.write().by_spelling.extend(moved);
        let mut files = Vec::new();
        for (file, now) in self.changed_contents(scope) {
            *self.slot(file).read.lock() = Some(now);
            files.push(file);
        }
        self.generation.fetch_add(files.len() as u64, Ordering::Release);
        let probed = self.changed_probes(scope, true);
        self.probe_generation.fetch_add(probed.len() as u64, Ordering::Release);
        let entries = self.changed_entries(scope);
        layout |= !entries.is_empty();
        self.entries.write().extend(entries);

        // Saving a known source file is the common case, and it needs neither of the slower steps.
        let is_data = |path: &PathBuf| FileKind::of(path) != FileKind::Python;
        let is_known = |path: &PathBuf| is_python(path) && !self.is_missing_from_a_walk(self.file_id(path));
        let is_save = |path: &PathBuf| path.is_file() && (is_data(path) || is_known(path));
        let saved = paths.filter(|paths| !layout && paths.iter().all(is_save));
        if saved.is_none_or(|paths| paths.iter().any(|path| is_data(path) || path.ends_with("main.py"))) {
            layout |= self.projects.lock().refresh();
        }
        if saved.is_none() || layout {
            layout |= self.refresh_walks();
        }
        Changes { files, probed, layout }
    }

    /// Holds no lock while it reads.
    pub fn staleness(self: &Arc<Self>) -> Staleness {
        let projects = self.projects.lock().clone();
        let walks = self.walks.lock().clone();
        let walks_differ = || walks.iter().any(|(key, walk)| walk.get() != Some(&project_files(self, &key.0, key.1)));
        let entries_differ = !self.moved_spellings(None).is_empty() || !self.changed_entries(None).is_empty();
        if entries_differ || projects.is_stale() || walks_differ() {
            return Staleness::Layout;
        }
        let files = self.changed_contents(None).into_iter().map(|(file, _)| file);
        Staleness::Files(
            files.chain(self.changed_probes(None, false)).map(|file| self.path(file).to_path_buf()).collect(),
        )
    }

    fn moved_spellings(&self, scope: Option<&Scope>) -> Vec<(Arc<Path>, FileId)> {
        let known = within(scope, &self.table.read().by_spelling);
        let now = |(path, before): (Arc<Path>, FileId)| {
            let now = self.intern(&resolve(&path));
            (now != before).then_some((path, now))
        };
        known.into_iter().filter(|(path, _)| path.is_absolute()).filter_map(now).collect()
    }

    fn changed_contents(&self, scope: Option<&Scope>) -> Vec<(FileId, Read)> {
        let mut known = within(scope, &self.table.read().by_resolved_path);
        known.sort_unstable_by_key(|(_, file)| *file);
        let digest = |read: &Read| read.as_ref().map(|content| content.digest).map_err(Clone::clone);
        let now = |(path, file): (Arc<Path>, FileId)| {
            let before = self.slot(file).read.lock().clone()?;
            Some((file, read(&path))).filter(|(_, now)| digest(now) != digest(&before))
        };
        known.into_iter().filter_map(now).collect()
    }

    fn changed_probes(&self, scope: Option<&Scope>, keeps_news: bool) -> Vec<FileId> {
        let table = self.table.read();
        let mut known = within(scope, &table.by_resolved_path);
        let above = scope.iter().flat_map(|scope| &scope.above);
        known.extend(
            above.filter_map(|folder| table.by_resolved_path.get_key_value(&**folder)).map(|(k, v)| (k.clone(), *v)),
        );
        drop(table);
        known
            .into_iter()
            .filter(|(path, file)| self.probes.differs(*file, path, keeps_news))
            .map(|(_, file)| file)
            .collect()
    }

    fn changed_entries(&self, scope: Option<&Scope>) -> Vec<(PathBuf, Option<EntryKind>)> {
        let entries = self.entries.read();
        let mut known = within(scope, &entries);
        let above = scope.iter().flat_map(|scope| &scope.above);
        known.extend(above.filter_map(|folder| Some((folder.clone(), *entries.get(folder)?))));
        drop(entries);
        let now =
            |(path, before): (PathBuf, _)| Some(kind_of(&path)).filter(|now| *now != before).map(|now| (path, now));
        known.into_iter().filter_map(now).collect()
    }

    fn refresh_walks(self: &Arc<Self>) -> bool {
        let walks = self.walks.lock().clone();
        let mut differs = false;
        for (key, before) in walks {
            let now = project_files(self, &key.0, key.1);
            if before.get() != Some(&now) {
                self.walks.lock().insert(key, Arc::new(now.into()));
                differs = true;
            }
        }
        differs
    }

    fn slot(&self, file: FileId) -> Arc<Slot> {
        self.table.read().slots[file.0 as usize].clone()
    }
}

/// Paths that are said to have changed: as spelt, and as they resolved before and resolve now.
struct Scope {
    paths: FxHashSet<PathBuf>,
    /// Their folders, which may have appeared or gone with them.
    above: FxHashSet<PathBuf>,
    /// Something is known under one of them, and only a scan can tell what.
    has_contents: bool,
}

impl Scope {
    fn new(disk: &Disk, changed: &[PathBuf]) -> Scope {
        let mut paths = FxHashSet::default();
        for path in changed.iter().filter_map(|path| std::path::absolute(path).ok()) {
            paths.extend(path.parent().zip(path.file_name()).map(|(folder, name)| resolve(folder).join(name)));
            paths.extend([disk.path(disk.file_id(&path)).to_path_buf(), resolve(&path), path]);
        }
        let above = paths.iter().flat_map(|path| path.ancestors().skip(1)).map(Path::to_owned).collect();
        let table = disk.table.read();
        Scope { has_contents: paths.iter().any(|path| table.folders.contains(path)), paths, above }
    }
}

/// What is known in a scope, or with `None` anywhere.
fn within<K, V>(scope: Option<&Scope>, known: &FxHashMap<K, V>) -> Vec<(K, V)>
where
    K: Borrow<Path> + Clone + Eq + Hash,
    V: Copy,
{
    let owned = |(path, value): (&K, &V)| (path.clone(), *value);
    match scope {
        None => known.iter().map(owned).collect(),
        Some(Scope { paths, has_contents: true, .. }) => {
            let holds = |path: &Path| path.ancestors().any(|folder| paths.contains(folder));
            known.iter().filter(|(path, _)| holds((*path).borrow())).map(owned).collect()
        }
        Some(Scope { paths, .. }) => {
            paths.iter().filter_map(|path| known.get_key_value(path.as_path())).map(owned).collect()
        }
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
