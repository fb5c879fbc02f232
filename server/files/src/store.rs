//! The one writer.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use syntax::{Document, Span};

use crate::content::WriteError;
use crate::disk::{Changes, Disk, FileId};
use crate::engine::{EngineError, InstalledEngine};
use crate::kind::FileKind;
use crate::snapshot::{Buffer, CancelHandle, Overlay, Snapshot, next_revision};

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
        let revision = next_revision();
        let (buffers, overlay, mains, cancel) = Default::default();
        let disk = Arc::new(Disk::new(options.python));
        Store { now: Snapshot { disk, buffers, overlay, mains, revision, layout_revision: revision, cancel } }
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
        let buffer = match self.now.disk.known_content(file).filter(|content| *content.text == *text) {
            Some(content) => Buffer { document: content.document(kind), text: Arc::new(content.text.clone().into()) },
            None => Buffer { document: Arc::new(kind.document(text)), text: Arc::default() },
        };
        Arc::make_mut(&mut self.now.buffers).insert(file, buffer);
        // With no watcher, opening may be the first news of a file.
        let changes = self.now.disk.refresh(Some(&self.disk_paths(file)));
        let moves_main = self.now.follow_main(file);
        self.reshape(changes.layout || moves_main || self.adds_to_layout(file));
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
        if Arc::make_mut(&mut self.now.buffers).remove(&file).is_some() {
            let changes = self.now.disk.refresh(Some(&self.disk_paths(file)));
            let moves_main = self.now.follow_main(file);
            self.reshape(changes.layout || moves_main || self.adds_to_layout(file));
        }
    }

    /// Looks again at these files or folders. Changes beneath an open buffer do not count.
    pub fn disk_changed(&mut self, paths: &[PathBuf]) -> Changes {
        self.refresh(Some(paths))
    }

    /// Looks again at everything that has been read, so its cost grows with the project.
    pub fn rescan(&mut self) -> Changes {
        self.refresh(None)
    }

    /// Atomically replaces a file that was read earlier and has not changed since, keeping its BOM and permissions.
    /// Snapshots see the new text after [`disk_changed`](Self::disk_changed).
    pub fn write(&self, file: FileId, text: &str) -> Result<(), WriteError> {
        if self.now.is_open(file) {
            return Err(WriteError::Open);
        }
        self.now.disk.known_content(file).ok_or(WriteError::Changed)?.replace(&self.now.path(file), text)
    }

    fn change(&mut self, file: FileId, change: impl FnOnce(&mut Document)) {
        if let Some(buffer) = Arc::make_mut(&mut self.now.buffers).get_mut(&file) {
            change(Arc::make_mut(&mut buffer.document));
            buffer.text = Arc::default();
            self.now.revision = next_revision();
            if self.now.follow_main(file) {
                self.now.layout_revision = self.now.revision;
            }
        }
    }

    fn refresh(&mut self, paths: Option<&[PathBuf]>) -> Changes {
        let mut changes = self.now.disk.refresh(paths);
        changes.files.retain(|&file| !self.now.is_open(file));
        if changes.layout {
            self.reshape(true);
        } else if !changes.is_empty() {
            self.now.revision = next_revision();
        }
        changes
    }

    fn disk_paths(&self, file: FileId) -> Vec<PathBuf> {
        Some(self.now.path(file).to_path_buf()).filter(|path| path.is_absolute()).into_iter().collect()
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
