//! The read-only view that analysis works on.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use syntax::Document;

use crate::config::ConfigFile;
use crate::content::{ReadError, check_size};
use crate::discover::{Discovery, compiled_stages, discover, is_python};
use crate::disk::{Disk, EntryKind, FileId, Staleness};
use crate::kind::FileKind;
use crate::probe::{List, Listing, Probe};
use crate::project::{Main, Project, read_main};
use crate::reads::Recorder;

/// The payload with which cancelled analysis unwinds. Whoever started the analysis catches it.
pub struct Cancelled;

/// Cancels one snapshot, its clones and the what-if snapshots made from them.
#[derive(Clone, Debug, Default)]
pub struct CancelHandle(Arc<AtomicBool>);

impl CancelHandle {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// The open buffers at one moment, over the disk. Cheap to clone.
#[derive(Clone)]
pub struct Snapshot {
    pub(crate) disk: Arc<Disk>,
    pub(crate) buffers: Arc<FxHashMap<FileId, Buffer>>,
    pub(crate) overlay: Arc<Overlay>,
    /// What each open `simvx.toml` names, by its folder.
    pub(crate) mains: Arc<FxHashMap<PathBuf, Main>>,
    pub(crate) revision: u64,
    pub(crate) layout_revision: u64,
    /// When the text of some file that had been read last changed.
    pub(crate) text_revision: u64,
    pub(crate) probe_revision: u64,
    pub(crate) cancel: CancelHandle,
    pub(crate) recorder: Option<Arc<Mutex<Recorder>>>,
}

/// A moment to compare other snapshots with. It keeps no text alive.
#[derive(Clone, Debug)]
pub struct Mark {
    revision: u64,
    layout_revision: u64,
    disk_generation: u64,
    open: Vec<FileId>,
}

#[derive(Clone)]
pub(crate) struct Buffer {
    pub document: Arc<Document>,
    /// The rope as one string, made on demand.
    pub text: Arc<OnceLock<Arc<str>>>,
}

/// What the open buffers add to the disk's layout. It is rebuilt when the layout changes, never for an edit.
#[derive(Default)]
pub(crate) struct Overlay {
    entries: FxHashMap<PathBuf, EntryKind>,
    open: Vec<(Arc<Path>, FileId)>,
    python_files: Mutex<FxHashMap<PathBuf, Arc<[FileId]>>>,
}

impl Overlay {
    pub fn new(disk: &Disk, open: impl Iterator<Item = FileId>) -> Overlay {
        let open: Vec<_> = open.map(|file| (disk.path(file), file)).filter(|(path, _)| path.is_absolute()).collect();
        let mut entries = FxHashMap::default();
        for (path, _) in &open {
            entries.insert(path.to_path_buf(), EntryKind::File);
            entries.extend(path.ancestors().skip(1).map(|folder| (folder.to_owned(), EntryKind::Folder)));
        }
        Overlay { entries, open, python_files: Mutex::default() }
    }
}

impl Snapshot {
    /// Resolves symlinks. The file need not exist.
    pub fn file_id(&self, path: &Path) -> FileId {
        self.disk.file_id(path)
    }

    /// Absolute and free of symlinks; for a buffer with no path, its name.
    pub fn path(&self, file: FileId) -> Arc<Path> {
        self.disk.path(file)
    }

    pub fn kind(&self, file: FileId) -> FileKind {
        FileKind::of(&self.path(file))
    }

    pub fn is_open(&self, file: FileId) -> bool {
        self.buffers.contains_key(&file)
    }

    /// The same `Arc` comes back for as long as someone holds it and the content is unchanged.
    pub fn document(&self, file: FileId) -> Result<Arc<Document>, ReadError> {
        match self.buffer(file)? {
            Some(buffer) => Ok(buffer.document.clone()),
            None => Ok(self.disk.content(file)?.document(self.kind(file))),
        }
    }

    /// The text without parsing it. The same `Arc` comes back while the content is unchanged.
    pub fn text(&self, file: FileId) -> Result<Arc<str>, ReadError> {
        match self.buffer(file)? {
            Some(buffer) => Ok(buffer.text.get_or_init(|| buffer.document.text().into()).clone()),
            None => Ok(self.disk.content(file)?.text.clone()),
        }
    }

    /// The byte order mark that comes before the text on disk, or nothing.
    pub fn bom(&self, file: FileId) -> &'static str {
        self.disk.content(file).map_or("", |content| content.bom)
    }

    /// What `folder` holds under exactly this name, open buffers included. Ignore files do not apply.
    pub fn entry(&self, folder: &Path, name: &str) -> Option<EntryKind> {
        if folder.is_relative() || Path::new(name).file_name().is_none_or(|whole| whole != name) {
            return None;
        }
        let path = self.path(self.file_id(folder)).join(name);
        self.overlay.entries.get(&path).copied().or_else(|| self.disk.entry(path))
    }

    /// Empty unless it is a folder. The same `Arc` comes back while its names are unchanged.
    pub fn listing(&self, folder: &Path) -> Arc<Listing> {
        self.probe(folder, List)
    }

    /// Each path is remembered for good, so find it through [`listing`](Self::listing) first, lest every half-typed
    /// name be kept. The same `Arc` comes back while the answer is unchanged.
    pub fn probe<P: Probe>(&self, path: &Path, probe: P) -> Arc<P::Answer> {
        let file = self.file_id(path);
        self.note(|read| _ = read.files.insert(file));
        self.disk.probe(file, probe)
    }

    /// Changes when `listing` or `probe` would give a new answer.
    pub fn probe_revision(&self) -> u64 {
        self.probe_revision
    }

    /// Where the watcher saw a file, or a folder above it, renamed to. It may since have gone from there too.
    pub fn moved_to(&self, path: &Path) -> Option<PathBuf> {
        self.disk.watched.as_ref()?.moved_to(path)
    }

    pub fn project(&self, file: FileId) -> Arc<Project> {
        let path = self.path(file);
        // `.simvx/config.json` belongs with the folder that holds `.simvx`.
        let folder = path.ancestors().nth(if FileKind::of(&path) == FileKind::AppConfig { 2 } else { 1 });
        self.project_of(folder.filter(|folder| folder.is_absolute()).unwrap_or(Path::new("")))
    }

    /// The project that a file in `folder` would belong to.
    pub fn project_at(&self, folder: &Path) -> Arc<Project> {
        self.project_of(&self.path(self.file_id(folder)))
    }

    fn project_of(&self, folder: &Path) -> Arc<Project> {
        let saved = self.disk.project(folder);
        match self.mains.get(&saved.root) {
            Some(main) => Arc::new(Project::clone(&saved).with_main(main)),
            None => saved,
        }
    }

    /// Follows a change to a buffer, and tells whether it has moved a project's entry point.
    pub(crate) fn follow_main(&mut self, file: FileId) -> bool {
        let path = self.path(file);
        let Some(folder) = path.parent().filter(|_| FileKind::of(&path) == FileKind::Manifest) else { return false };
        let entry_point = |files: &Snapshot| {
            let project = files.project(file);
            (project.has_manifest, project.main.clone())
        };
        let before = entry_point(self);
        match self.text(file).ok().filter(|_| self.is_open(file)) {
            Some(text) => {
                let main = read_main(&ConfigFile::with_text(&path, &text));
                Arc::make_mut(&mut self.mains).insert(folder.to_owned(), main)
            }
            None => Arc::make_mut(&mut self.mains).remove(folder),
        };
        entry_point(self) != before
    }

    /// Every discovered or open `.py` file under the project's root, sorted by path.
    pub fn python_files(&self, project: &Project) -> Arc<[FileId]> {
        self.note(|read| read.any_text = true);
        if project.root.is_relative() {
            return Arc::default();
        }
        if let Some(files) = self.overlay.python_files.lock().get(&project.root) {
            return files.clone();
        }
        let mut files = self.disk.python_files(project).to_vec();
        let open = self.overlay.open.iter().filter(|(path, _)| is_python(path) && path.starts_with(&project.root));
        files.extend(open.map(|(_, file)| file));
        files.sort_by_cached_key(|&file| self.path(file));
        files.dedup();
        self.overlay.python_files.lock().entry(project.root.clone()).or_insert_with(|| files.into()).clone()
    }

    /// The compiled documents of the `an` project at `root`, by path.
    pub fn compiled_stages(&self, root: &Path) -> Vec<FileId> {
        compiled_stages(root, &|folder| self.listing(folder)).iter().map(|path| self.file_id(path)).collect()
    }

    /// Walks the disk now. A folder in `paths` gives its Python, project, stage and FreeBodyEngine files; anything
    /// else is taken as a file, whatever its name and even if it is ignored or missing.
    pub fn discover(&self, paths: &[PathBuf]) -> Discovery {
        discover(&self.disk, paths)
    }

    /// Compares all that has been read with the disk, and changes nothing. Its cost grows with the project, and it
    /// blocks neither the store nor any analysis meanwhile.
    pub fn staleness(&self) -> Staleness {
        self.disk.staleness(None)
    }

    /// About what the probes add to the cost of [`staleness`](Self::staleness).
    pub fn probe_cost(&self) -> std::time::Duration {
        *self.disk.probes.cost.lock()
    }

    /// Changes with anything at all.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Changes only when an answer could: opening a file as it is on disk keeps it.
    pub fn edition(&self) -> u64 {
        self.layout_revision.max(self.text_revision).max(self.probe_revision)
    }

    /// Changes when `file_id`, `entry`, `project` or `python_files` would give a new answer.
    pub fn layout_revision(&self) -> u64 {
        self.layout_revision
    }

    /// Take it before reading what it is to stand for.
    pub fn mark(&self) -> Mark {
        let Snapshot { revision, layout_revision, .. } = *self;
        let open = self.buffers.keys().copied().collect();
        Mark { revision, layout_revision, disk_generation: self.disk.generation(), open }
    }

    /// The only files whose text may differ from what it was at the mark, or `None` if anything may have changed.
    pub fn changed_since(&self, mark: &Mark) -> Option<Vec<FileId>> {
        self.note(|read| read.any_text = true);
        if mark.layout_revision != self.layout_revision || mark.disk_generation != self.disk.generation() {
            return None;
        }
        if mark.revision == self.revision {
            return Some(Vec::new());
        }
        Some(mark.open.iter().filter(|file| !self.is_open(**file)).chain(self.buffers.keys()).copied().collect())
    }

    /// A what-if snapshot in which an existing file is open with other content.
    pub fn with_document(&self, file: FileId, document: Arc<Document>) -> Snapshot {
        let mut snapshot = Snapshot { revision: next_revision(), ..self.clone() };
        Arc::make_mut(&mut snapshot.buffers).insert(file, Buffer { document, text: Arc::default() });
        if snapshot.follow_main(file) {
            snapshot.layout_revision = snapshot.revision;
        }
        snapshot
    }

    /// The same for a file that need not exist yet.
    pub fn with_new_document(&self, file: FileId, document: Arc<Document>) -> Snapshot {
        let mut snapshot = self.with_document(file, document);
        snapshot.overlay = Arc::new(Overlay::new(&snapshot.disk, snapshot.buffers.keys().copied()));
        snapshot.layout_revision = snapshot.revision;
        snapshot
    }

    pub fn cancel_handle(&self) -> CancelHandle {
        self.cancel.clone()
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.0.load(Ordering::Relaxed)
    }

    /// Unwinds with [`Cancelled`].
    pub fn stop_if_cancelled(&self) {
        if self.is_cancelled() {
            std::panic::resume_unwind(Box::new(Cancelled));
        }
    }

    fn buffer(&self, file: FileId) -> Result<Option<&Buffer>, ReadError> {
        self.note(|read| _ = read.files.insert(file));
        let Some(buffer) = self.buffers.get(&file) else { return Ok(None) };
        check_size(buffer.document.len().into())?;
        Ok(Some(buffer))
    }
}

/// One counter for the process, so that no two different snapshots share a revision.
pub(crate) fn next_revision() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
