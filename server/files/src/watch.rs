//! Watching the folders that a store has read from or walked, and no others.
//!
//! So an ignored folder costs nothing unless something in it is needed, and then it is watched whatever ignores it.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use notify::event::{ModifyKind, RenameMode};
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::discover::steers_walks;
use crate::disk::{Disk, Staleness};
use crate::project::steers_projects;

/// A batch ends after a pause this long, or when it is this old.
const PAUSE: Duration = Duration::from_millis(8);
const MAX_BATCH_TIME: Duration = Duration::from_millis(50);
/// Watches are shared with all the user's programs, so a walk of a huge tree must not take them all.
const MAX_WALKED_FOLDERS: usize = 8_192;
const MAX_REMEMBERED_RENAMES: usize = 10_000;
/// Where one watch covers a tree, and a watch on each folder would be slow or would keep its parent from being renamed.
const WATCHES_TREES: bool = cfg!(any(target_os = "macos", windows));

/// Why some changes will not be seen.
#[derive(Debug, thiserror::Error)]
pub enum WatchError {
    #[error("the file watcher cannot start: {0}")]
    Start(notify::Error),
    #[error("a folder cannot be watched: {0}")]
    Folder(notify::Error),
    #[error("there are more than {MAX_WALKED_FOLDERS} folders to watch; ignore or exclude those that hold no scenes")]
    TooManyFolders,
}

/// Why a folder matters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    /// A source file may appear in it.
    Walked,
    /// An answer came from it, or from its absence.
    Read,
}

pub(crate) enum Message {
    Need(PathBuf, Need),
    Event(notify::Result<Event>),
    Stop,
}

/// The store's end of a watcher.
pub(crate) struct Watched {
    pub sender: Sender<Message>,
    needs: Mutex<FxHashMap<PathBuf, Need>>,
    renames: Mutex<FxHashMap<PathBuf, PathBuf>>,
}

impl Watched {
    pub fn new() -> (Watched, Receiver<Message>) {
        let (sender, messages) = channel();
        (Watched { sender, needs: Mutex::default(), renames: Mutex::default() }, messages)
    }

    /// Call it before reading. Whatever changes before the watch is in place is found by looking again.
    pub fn need(&self, folder: &Path, need: Need) {
        let mut needs = self.needs.lock();
        if folder.is_absolute() && needs.get(folder).is_none_or(|known| *known < need) {
            needs.insert(folder.to_owned(), need);
            _ = self.sender.send(Message::Need(folder.to_owned(), need));
        }
    }

    /// Follows each rename of the path, or of a folder above it, once.
    pub fn moved_to(&self, path: &Path) -> Option<PathBuf> {
        let (renames, mut followed) = (self.renames.lock(), FxHashSet::default());
        let step = |path: &PathBuf| {
            let (from, to) = path.ancestors().find_map(|part| renames.get_key_value(part))?;
            followed.insert(from).then(|| to.join(path.strip_prefix(from).unwrap_or(path)).components().collect())
        };
        std::iter::successors(Some(path.to_owned()), step).skip(1).last()
    }

    fn renamed(&self, from: &Path, to: &Path) {
        let mut renames = self.renames.lock();
        if renames.len() == MAX_REMEMBERED_RENAMES {
            renames.clear();
        }
        renames.remove(to);
        renames.insert(from.to_owned(), to.to_owned());
    }
}

/// Blocks until something has changed, and gives it for [`Store::catch_up`](crate::Store::catch_up). It gives at most
/// one error, and ends when its store is dropped.
pub struct Watcher {
    disk: Arc<Disk>,
    link: Arc<Watched>,
    messages: Receiver<Message>,
    /// Started on the thread that waits, which keeps it out of the way of the first answer.
    backend: Option<RecommendedWatcher>,
    needed: BTreeSet<PathBuf>,
    watched: BTreeSet<PathBuf>,
    walked_folders: usize,
    error: Option<WatchError>,
    has_failed: bool,
}

#[derive(Default)]
struct Batch {
    /// Their content changed.
    written: FxHashSet<PathBuf>,
    /// They appeared or went, and may be folders.
    moved: FxHashSet<PathBuf>,
    /// Needed, and perhaps not watched.
    unwatched: Vec<PathBuf>,
    has_overflowed: bool,
}

impl Iterator for Watcher {
    type Item = Result<Staleness, WatchError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.backend.is_none() && !self.has_failed {
            let sender = self.link.sender.clone();
            let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
            match RecommendedWatcher::new(move |event| _ = sender.send(Message::Event(event)), config) {
                Ok(backend) => self.backend = Some(backend),
                Err(error) => self.fail(WatchError::Start(error)),
            }
        }
        loop {
            if let Some(error) = self.error.take() {
                return Some(Err(error));
            }
            self.backend.as_ref()?;
            let batch = self.gather()?;
            let stale = self.compare(batch);
            if let Some(stale) = stale.filter(|stale| !stale.is_empty() || stale.may_change_discovery()) {
                return Some(Ok(stale));
            }
        }
    }
}

impl Watcher {
    pub(crate) fn new(disk: Arc<Disk>, link: Arc<Watched>, messages: Receiver<Message>) -> Watcher {
        let (backend, needed, watched, walked_folders, error, has_failed) = Default::default();
        Watcher { disk, link, messages, backend, needed, watched, walked_folders, error, has_failed }
    }

    fn gather(&mut self) -> Option<Batch> {
        let (mut batch, first) = (Batch::default(), self.messages.recv().ok()?);
        let deadline = Instant::now() + MAX_BATCH_TIME;
        let mut next = Some(first);
        while let Some(message) = next {
            match message {
                Message::Stop => return None,
                Message::Need(folder, need) => {
                    self.walked_folders += usize::from(need == Need::Walked);
                    if need == Need::Walked && self.walked_folders > MAX_WALKED_FOLDERS {
                        self.fail(WatchError::TooManyFolders);
                    } else if self.needed.insert(folder.clone()) {
                        batch.unwatched.push(folder);
                    }
                }
                Message::Event(Ok(event)) if !event.need_rescan() => self.add(event, &mut batch),
                Message::Event(_) => batch.has_overflowed = true,
            }
            let rest = deadline.checked_duration_since(Instant::now());
            next = rest.and_then(|rest| self.messages.recv_timeout(rest.min(PAUSE)).ok());
        }
        Some(batch)
    }

    fn add(&self, Event { kind, paths, .. }: Event, batch: &mut Batch) {
        if let (EventKind::Modify(ModifyKind::Name(RenameMode::Both)), [from, to]) = (kind, &paths[..]) {
            self.link.renamed(from, to);
        }
        // A tree's watch also reports what happens in the ignored folders beneath it.
        let is_near = |path: &PathBuf| {
            path.parent().is_some_and(|folder| self.needed.contains(folder))
                || under(&self.needed, path).next().is_some()
        };
        let paths = paths.into_iter().filter(is_near);
        if matches!(kind, EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_))) {
            let is_read =
                |path: &PathBuf| steers_projects(path) || steers_walks(path) || self.disk.known_id(path).is_some();
            batch.written.extend(paths.filter(is_read));
        } else {
            batch.moved.extend(paths);
        }
    }

    fn compare(&mut self, Batch { mut written, moved, mut unwatched, has_overflowed }: Batch) -> Option<Staleness> {
        // A watch follows its folder, not its path, so those under a moved folder are renewed.
        let all = [PathBuf::new()];
        for path in if has_overflowed { all.iter().collect::<Vec<_>>() } else { moved.iter().collect() } {
            for folder in under(&self.watched, path).cloned().collect::<Vec<_>>() {
                self.watched.remove(&folder);
                _ = self.backend.as_mut()?.unwatch(&folder);
            }
            unwatched.extend(under(&self.needed, path).cloned());
        }
        unwatched.sort_unstable();
        unwatched.dedup();
        written.extend(unwatched.iter().filter_map(|folder| self.watch(folder)));
        written.extend(moved);
        (has_overflowed || !written.is_empty())
            .then(|| self.disk.staleness((!has_overflowed).then(|| written.into_iter().collect())))
    }

    /// Watches the folder, or while it is missing the nearest one above it. Gives it back if that takes a new watch.
    fn watch(&mut self, folder: &Path) -> Option<PathBuf> {
        static HOME: LazyLock<PathBuf> = LazyLock::new(|| std::env::home_dir().unwrap_or_default());
        let existing = folder.ancestors().find(|part| part.is_dir())?;
        let is_system = existing.parent().is_none() || HOME.parent().is_some_and(|users| users.starts_with(existing));
        let is_covered = WATCHES_TREES && existing.ancestors().any(|above| self.watched.contains(above));
        if is_system || is_covered || self.watched.contains(existing) {
            return None;
        }
        let mode = if WATCHES_TREES { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        match self.backend.as_mut()?.watch(existing, mode) {
            Ok(()) => drop(self.watched.insert(existing.to_owned())),
            Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                self.fail(WatchError::Folder(error))
            }
            // It has just gone, or it cannot be read, which whoever needs it will report.
            Err(error) => tracing::debug!("cannot watch {}: {error}", existing.display()),
        }
        // It may have appeared before the watch above it was in place.
        if folder.ancestors().find(|part| part.is_dir()) != Some(existing) {
            self.watch(folder);
        }
        Some(folder.to_owned())
    }

    fn fail(&mut self, error: WatchError) {
        if !std::mem::replace(&mut self.has_failed, true) {
            self.error = Some(error);
        }
    }
}

/// The path itself, and those beneath it.
fn under<'a>(paths: &'a BTreeSet<PathBuf>, top: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
    paths.range::<Path, _>((Bound::Included(top), Bound::Unbounded)).take_while(move |path| path.starts_with(top))
}
