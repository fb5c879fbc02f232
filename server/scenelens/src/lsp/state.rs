//! Everything that the client changes: buffers, folders and the engine's environment.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use files::{CancelHandle, Changes, FileId, Options, Snapshot, Staleness, Store, Watcher};
use model::Cache;
use serde::{Deserialize, Serialize};
use syntax::{Document, Encoding};
use tower_lsp_server::ls_types::{Position, TextDocumentContentChangeEvent, Uri};

use super::positions::{BOM, Positions};

/// A rescan that costs no more than this is done before the next answer. A longer one is left to the background.
const QUICK_RESCAN: Duration = Duration::from_millis(5);

pub struct State {
    store: Store,
    cache: Arc<Cache>,
    options: Options,
    buffers: BTreeMap<PathBuf, Target>,
    openings: u32,
    /// The store's, until it is given a thread.
    pub watcher: Option<Watcher>,
    /// The analysis under way in each `Lane`.
    running: [CancelHandle; 2],
    pub folders: Vec<(PathBuf, Uri)>,
    pub disk: DiskNews,
    pub chores: Chores,
}

/// A file as the client knows it.
#[derive(Clone)]
pub struct Target {
    /// From `uris::name_of`.
    pub name: PathBuf,
    pub uri: Uri,
    pub file: FileId,
    /// `None` unless it is open.
    pub stamp: Option<Stamp>,
    pub has_bom: bool,
    /// Its own text, while the store holds that of another buffer which leads to the same file through a symlink.
    pub displaced: Option<Arc<Document>>,
}

/// Tells one text of an open buffer from every other.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    /// The client's number, which starts again when a file is opened again.
    pub version: i32,
    opening: u32,
}

impl Target {
    pub fn unopened(name: PathBuf, uri: Uri, file: FileId) -> Target {
        Target { name, uri, file, stamp: None, has_bom: false, displaced: None }
    }

    pub fn positions<'a>(&self, document: &'a Document, encoding: Encoding) -> Positions<'a> {
        Positions { document, encoding, has_bom: self.has_bom }
    }
}

/// What analysis reads. The next change cancels it.
#[derive(Clone)]
pub struct View {
    pub files: Snapshot,
    pub cache: Arc<Cache>,
    pub edition: u64,
}

impl View {
    pub fn of(&self, target: &Target) -> View {
        let Some(document) = &target.displaced else { return self.clone() };
        View { files: self.files.with_document(target.file, document.clone()), ..self.clone() }
    }
}

#[derive(Clone, Copy)]
pub enum Lane {
    Foreground,
    Background,
}

#[derive(Default)]
pub struct DiskNews {
    /// Files that the client saw change.
    pub changed: Vec<PathBuf>,
    /// Anything else may have changed too.
    pub wants_rescan: bool,
    pub rescan_cost: Duration,
    pub last_rescan: Option<Instant>,
}

/// What the background has yet to do.
pub struct Chores {
    pub last_change: Instant,
    pub closed: Vec<PathBuf>,
    pub wants_listing: bool,
    /// How many times the workspace's findings have been asked for. It is not checked until they have.
    pub workspace_requests: u64,
}

impl State {
    pub fn new(options: Options) -> State {
        let (store, watcher) = Store::watched(options.clone());
        State {
            store,
            watcher: Some(watcher),
            cache: Arc::default(),
            options,
            buffers: BTreeMap::new(),
            openings: 0,
            running: Default::default(),
            folders: Vec::new(),
            disk: DiskNews::default(),
            chores: Chores {
                last_change: Instant::now(),
                closed: Vec::new(),
                wants_listing: true,
                workspace_requests: 0,
            },
        }
    }

    pub fn view(&mut self, lane: Lane) -> View {
        if !self.disk.changed.is_empty() {
            self.cancel_all();
            self.store.disk_changed(&std::mem::take(&mut self.disk.changed));
            self.chores.wants_listing = true;
        }
        if self.disk.wants_rescan && matches!(lane, Lane::Foreground) && self.rescans_quickly() {
            self.rescan();
        }
        let files = self.store.snapshot();
        self.running[lane as usize] = files.cancel_handle();
        View { edition: files.edition(), files, cache: self.cache.clone() }
    }

    /// For looking up paths and projects. No change cancels it.
    pub fn files(&self) -> Snapshot {
        self.store.snapshot()
    }

    pub fn cancel(&self, lane: Lane) {
        self.running[lane as usize].cancel();
    }

    pub fn buffers(&self) -> impl Iterator<Item = &Target> {
        self.buffers.values()
    }

    pub fn stamp(&self, name: &Path) -> Option<Stamp> {
        self.buffers.get(name)?.stamp
    }

    pub fn target(&self, name: &Path, uri: &Uri) -> Target {
        let unopened = || Target::unopened(name.into(), uri.clone(), self.file_id(name));
        self.buffers.get(name).cloned().unwrap_or_else(unopened)
    }

    pub fn open(&mut self, name: PathBuf, uri: Uri, version: i32, text: &str) {
        if self.buffers.contains_key(&name) {
            self.close(&name);
        }
        let (file, after_bom) = (self.file_id(&name), text.strip_prefix(BOM));
        let text = after_bom.unwrap_or(text);
        self.changed();
        self.displace(file);
        self.store.open(file, text);
        self.openings += 1;
        let stamp = Some(Stamp { version, opening: self.openings });
        let buffer = Target { stamp, has_bom: after_bom.is_some(), ..Target::unopened(name, uri, file) };
        self.buffers.insert(buffer.name.clone(), buffer);
        self.disk.wants_rescan = true;
    }

    /// Does nothing unless the buffer is open.
    pub fn edit(
        &mut self,
        name: &Path,
        version: i32,
        changes: Vec<TextDocumentContentChangeEvent>,
        encoding: Encoding,
    ) {
        if !self.buffers.contains_key(name) {
            return;
        }
        self.changed();
        self.restore(name);
        let buffer = self.buffers.get_mut(name).expect("it is open");
        buffer.stamp = buffer.stamp.map(|stamp| Stamp { version, ..stamp });
        for TextDocumentContentChangeEvent { range, mut text, .. } in changes {
            let document = self.store.buffer(buffer.file).expect("it is open");
            let span = range.map(|range| buffer.positions(document, encoding).span(range));
            if range.is_none_or(|range| range.start == Position::default()) {
                if buffer.has_bom && range.is_some_and(|range| range.end == range.start) {
                    text.push_str(BOM);
                }
                buffer.has_bom = text.starts_with(BOM);
                text.drain(..if buffer.has_bom { BOM.len() } else { 0 });
            }
            match span {
                Some(span) => self.store.edit(buffer.file, span, &text),
                None => self.store.replace(buffer.file, &text),
            }
        }
    }

    pub fn close(&mut self, name: &Path) {
        let Some(Target { name, file, displaced, .. }) = self.buffers.remove(name) else { return };
        self.changed();
        match self.buffers.values().find(|other| other.file == file) {
            Some(other) if displaced.is_none() => self.restore(&other.name.clone()),
            Some(_) => {}
            None => {
                self.store.close(file);
                self.cache.forget(file);
            }
        }
        self.chores.closed.push(name);
        self.disk.wants_rescan = true;
    }

    fn rescans_quickly(&self) -> bool {
        self.disk.rescan_cost.max(self.files().probe_cost()) <= QUICK_RESCAN
    }

    /// Reads again, by content, everything that has been read.
    fn rescan(&mut self) {
        self.disk.wants_rescan = false;
        let start = Instant::now();
        self.absorb(self.store.snapshot().staleness(), start);
    }

    /// Does a quick rescan at once. For a slow one it gives the files to compare with the disk, without the lock.
    pub fn start_rescan(&mut self) -> Option<Snapshot> {
        if self.rescans_quickly() {
            self.rescan();
            return None;
        }
        self.disk.wants_rescan = false;
        Some(self.store.snapshot())
    }

    /// Ends the rescan that began at `start`.
    pub fn absorb(&mut self, staleness: Staleness, start: Instant) {
        self.catch_up(staleness);
        self.disk.rescan_cost = start.elapsed();
        self.disk.last_rescan = Some(Instant::now());
    }

    pub fn catch_up(&mut self, staleness: Staleness) -> Changes {
        self.chores.wants_listing |= staleness.may_change_discovery();
        if !staleness.is_empty() {
            self.cancel_all();
        }
        self.store.catch_up(staleness)
    }

    /// Starts afresh with the same buffers, if the options differ.
    pub fn set_options(&mut self, options: Options) {
        if options.python == self.options.python {
            return;
        }
        let (store, watcher) = Store::watched(options.clone());
        let old = std::mem::replace(&mut self.store, store);
        (self.options, self.cache, self.watcher) = (options, Arc::default(), Some(watcher));
        self.chores.wants_listing = true;
        for (name, mut buffer) in std::mem::take(&mut self.buffers) {
            let text = buffer.displaced.take().as_ref().or(old.buffer(buffer.file)).expect("it is open").text();
            buffer.file = self.file_id(&name);
            self.displace(buffer.file);
            self.store.open(buffer.file, &text);
            self.buffers.insert(name, buffer);
        }
        self.changed();
    }

    fn file_id(&self, name: &Path) -> FileId {
        if name.is_absolute() { self.store.file_id(name) } else { self.store.untitled(&name.to_string_lossy()) }
    }

    /// Sets aside the text of whichever buffer the store holds for `file`.
    fn displace(&mut self, file: FileId) {
        let Some(document) = self.store.buffer(file) else { return };
        if let Some(buffer) = self.buffers.values_mut().find(|it| it.file == file && it.displaced.is_none()) {
            buffer.displaced = Some(document.clone());
        }
    }

    /// Makes this open buffer the one that the store holds for its file.
    fn restore(&mut self, name: &Path) {
        let buffer = &self.buffers[name];
        let (file, Some(document)) = (buffer.file, buffer.displaced.clone()) else { return };
        self.displace(file);
        self.store.replace(file, &document.text());
        self.buffers.get_mut(name).expect("it is open").displaced = None;
    }

    fn changed(&mut self) {
        self.chores.last_change = Instant::now();
        self.cancel_all();
    }

    fn cancel_all(&self) {
        self.running.iter().for_each(CancelHandle::cancel);
    }
}
