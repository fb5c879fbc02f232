//! The one writer.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use syntax::{Document, Span};

use crate::content::WriteError;
use crate::disk::{Changes, Disk, FileId, Staleness};
use crate::engine::{EngineError, InstalledEngine};
use crate::kind::FileKind;
use crate::snapshot::{Buffer, CancelHandle, Overlay, Snapshot, next_revision};
use crate::watch::{Message, Watched, Watcher};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The environment that holds the engine. It outranks every other way of finding one.
    pub python: Option<PathBuf>,
}

impl Options {
    /// Fails when `python` names an environment without the engine.
    pub fn validate(&self) -> Result<(), EngineError> {
        self.python.as_deref().map_or(Ok(()), |environment| InstalledEngine::require(environment).map(drop))
    }
}

/// Open buffers over a lazily read disk.
pub struct Store {
    now: Snapshot,
}

impl Store {
    /// Touches no file.
    pub fn new(options: Options) -> Store {
        Store::over(Disk::new(options.python, None))
    }

    /// A store, and a watcher of whatever it comes to read.
    pub fn watched(options: Options) -> (Store, Watcher) {
        let (link, messages) = Watched::new();
        let link = Arc::new(link);
        let store = Store::over(Disk::new(options.python, Some(link.clone())));
        let watcher = Watcher::new(store.now.disk.clone(), link, messages);
        (store, watcher)
    }

    fn over(disk: Disk) -> Store {
        let (disk, revision) = (Arc::new(disk), next_revision());
        let (buffers, overlay, mains, cancel, recorder, text_revision, probe_revision) = Default::default();
        let layout_revision = revision;
        Store {
            now: Snapshot {
                disk,
                buffers,
                overlay,
                mains,
                revision,
                layout_revision,
                text_revision,
                probe_revision,
                cancel,
                recorder,
            },
        }
    }

    /// Each snapshot is cancelled on its own.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot { cancel: CancelHandle::default(), ..self.now.clone() }
    }

    /// See [`Snapshot::file_id`].
    pub fn file_id(&self, path: &Path) -> FileId {
        self.now.file_id(path)
    }

    /// The id of a buffer with no path. `name` is its URI, such as `untitled:Untitled-1`.
    pub fn untitled(&self, name: &str) -> FileId {
        self.now.disk.intern(Path::new(name))
    }

    /// The document of an open file, whatever its size.
    pub fn buffer(&self, file: FileId) -> Option<&Arc<Document>> {
        self.now.buffers.get(&file).map(|buffer| &buffer.document)
    }

    /// Puts `text` over the file, or over its earlier buffer. The text is taken as it is, so strip any BOM first.
    pub fn open(&mut self, file: FileId, text: &str) {
        let kind = self.now.kind(file);
        let known = self.now.disk.known_content(file);
        let same = known.clone().and_then(Result::ok).filter(|content| *content.text == *text);
        let is_news = self.now.is_open(file) || known.is_some() && same.is_none();
        let buffer = match same {
            Some(content) => Buffer { document: content.document(kind), text: Arc::new(content.text.clone().into()) },
            None => Buffer { document: Arc::new(kind.document(text)), text: Arc::default() },
        };
        Arc::make_mut(&mut self.now.buffers).insert(file, buffer);
        self.opened_or_closed(file, is_news);
    }

    /// Does nothing unless the file is open.
    pub fn edit(&mut self, file: FileId, span: Span, text: &str) {
        self.change(file, |document| document.edit(span, text));
    }

    /// Replaces all the text. Does nothing unless the file is open.
    pub fn replace(&mut self, file: FileId, text: &str) {
        self.change(file, |document| document.replace(text));
    }

    /// Goes back to what the disk holds now.
    pub fn close(&mut self, file: FileId) {
        if let Some(buffer) = Arc::make_mut(&mut self.now.buffers).remove(&file) {
            let is_saved = self.now.text(file).is_ok_and(|text| *buffer.document.rope() == *text);
            self.opened_or_closed(file, !is_saved);
        }
    }

    /// Looks again at these files or folders. Changes beneath an open buffer do not count.
    pub fn disk_changed(&mut self, paths: &[PathBuf]) -> Changes {
        self.catch_up(self.now.disk.staleness(Some(paths.to_vec())))
    }

    /// Looks again at everything that has been read, so its cost grows with the project.
    pub fn rescan(&mut self) -> Changes {
        self.catch_up(self.now.staleness())
    }

    /// Takes in what a watcher or [`Snapshot::staleness`] has found. Cancel the analysis under way first.
    pub fn catch_up(&mut self, stale: Staleness) -> Changes {
        let revision = next_revision();
        let mut changes = self.now.disk.catch_up(stale, revision);
        changes.files.retain(|&file| !self.now.is_open(file));
        if !changes.is_empty() {
            self.now.revision = revision;
        }
        if !changes.probed.is_empty() {
            self.now.probe_revision = revision;
        }
        changes.files.iter().for_each(|&file| self.text_changed(file));
        if changes.layout {
            self.reshape(true);
        }
        changes
    }

    /// Atomically replaces a file that was read earlier and has not changed since, keeping its BOM and permissions.
    /// Snapshots see the new text after [`disk_changed`](Self::disk_changed).
    pub fn write(&self, file: FileId, text: &str) -> Result<(), WriteError> {
        if self.now.is_open(file) {
            return Err(WriteError::Open);
        }
        self.now
            .disk
            .known_content(file)
            .and_then(Result::ok)
            .ok_or(WriteError::Changed)?
            .replace(&self.now.path(file), text)
    }

    fn change(&mut self, file: FileId, change: impl FnOnce(&mut Document)) {
        if let Some(buffer) = Arc::make_mut(&mut self.now.buffers).get_mut(&file) {
            change(Arc::make_mut(&mut buffer.document));
            buffer.text = Arc::default();
            self.now.revision = next_revision();
            self.text_changed(file);
            if self.now.follow_main(file) {
                self.now.layout_revision = self.now.revision;
            }
        }
    }

    fn text_changed(&mut self, file: FileId) {
        self.now.text_revision = self.now.revision;
        self.now.disk.mark_changed(file, self.now.revision);
    }

    fn opened_or_closed(&mut self, file: FileId, changes_text: bool) {
        // This may be the first news of the file, if no watcher covers it.
        let path = self.now.path(file);
        if path.is_absolute() {
            self.disk_changed(&[path.to_path_buf()]);
        }
        let moves_main = self.now.follow_main(file);
        self.reshape(moves_main || self.adds_to_layout(file));
        if changes_text {
            self.text_changed(file);
        }
    }

    fn adds_to_layout(&self, file: FileId) -> bool {
        let path = self.now.path(file);
        let is_unlisted = || FileKind::of(&path) == FileKind::Python && self.now.disk.is_missing_from_a_walk(file);
        path.is_absolute() && (!path.is_file() || is_unlisted())
    }

    fn reshape(&mut self, layout_changed: bool) {
        self.now.overlay = Arc::new(Overlay::new(&self.now.disk, self.now.buffers.keys().copied()));
        self.now.revision = next_revision();
        if layout_changed {
            self.now.layout_revision = self.now.revision;
        }
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.now.disk.watched.iter().for_each(|watched| _ = watched.sender.send(Message::Stop));
    }
}
