//! Comparing what is known with the disk. The comparison takes no lock for long and changes nothing; catching up with
//! its result reads next to nothing.

use std::borrow::Borrow;
use std::cell::LazyCell;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Disk, EntryKind, FileId, Read, WalkKey, kind_of, read, resolve};
use crate::discover::{is_checked_data, is_python, project_files, steers_walks};
use crate::probe::Update;
use crate::project::steers_projects;

/// What differs on disk from what had been read. What nobody has asked about cannot differ.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// Files whose content changed, appeared or went.
    pub files: Vec<FileId>,
    /// Files and folders about which a [`Probe`](crate::Probe) now has another answer.
    pub probed: Vec<FileId>,
    /// A module appeared or went, or a project, its settings or its engine changed.
    pub layout: bool,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.probed.is_empty() && !self.layout
    }
}

/// What it takes to catch up with the disk.
pub struct Staleness {
    /// `None` for everything.
    paths: Option<Vec<PathBuf>>,
    /// The `Disk::refreshes` that it was compared with.
    refreshes: u64,
    spellings: Vec<(Arc<Path>, FileId)>,
    contents: Vec<(FileId, Read)>,
    probes: Vec<(FileId, Update)>,
    entries: Vec<(PathBuf, Option<EntryKind>)>,
    walks: Vec<(WalkKey, Arc<[FileId]>)>,
    projects: bool,
    may_change_discovery: bool,
}

impl Staleness {
    /// Whether catching up would change no answer.
    pub fn is_empty(&self) -> bool {
        !self.projects
            && self.spellings.is_empty()
            && self.contents.is_empty()
            && self.probes.is_empty()
            && self.entries.is_empty()
            && self.walks.is_empty()
    }

    /// Whether [`discover`](crate::Snapshot::discover), which keeps nothing, may now find other files.
    pub fn may_change_discovery(&self) -> bool {
        self.may_change_discovery || self.projects
    }
}

impl Disk {
    /// Looks again at all that was learnt about `paths` and their contents, or with `None` about everything.
    pub fn staleness(self: &Arc<Self>, paths: Option<Vec<PathBuf>>) -> Staleness {
        let refreshes = self.refreshes.load(Ordering::Acquire);
        let scope = paths.as_deref().map(|paths| Scope::new(self, paths));
        let scope = scope.as_ref();
        let any = |test: &dyn Fn(&Path) -> bool| scope.is_none_or(|scope| scope.paths.iter().any(|path| test(path)));

        // A saved source file and a changed asset are the common cases, and they need neither of the slower steps.
        let moves_folders = scope.is_none_or(|scope| scope.moves_folders);
        let known_projects = || self.projects.lock().clone();
        let projects = (moves_folders || any(&steers_projects)) && known_projects().would_change();
        let listed = LazyCell::new(|| self.listed_files());
        let is_listed = |path: &Path| self.known_id(path).is_some_and(|file| listed.binary_search(&file).is_ok());
        let rewalks =
            moves_folders || any(&|path| steers_walks(path) || is_python(path) && is_listed(path) != path.is_file());
        Staleness {
            refreshes,
            spellings: self.moved_spellings(scope),
            contents: self.changed_contents(scope),
            entries: self.changed_entries(scope),
            walks: if rewalks && !projects { self.changed_walks() } else { Vec::new() },
            may_change_discovery: rewalks || any(&|path| is_python(path) || is_checked_data(path)),
            probes: self.changed_probes(scope),
            projects,
            paths,
        }
    }

    /// `revision` is that of the first snapshot to see the changes.
    pub fn catch_up(self: &Arc<Self>, mut stale: Staleness, revision: u64) -> Changes {
        // Another comparison may have been later than this one, though it was applied first.
        if !stale.is_empty() && stale.refreshes != self.refreshes.load(Ordering::Acquire) {
            stale = self.staleness(stale.paths);
        }
        if stale.is_empty() {
            return Changes::default();
        }
        let Staleness { spellings, contents, probes, entries, walks, projects, .. } = stale;
        let layout = !(spellings.is_empty() && entries.is_empty() && walks.is_empty());
        let mut changes = Changes { layout, ..Changes::default() };
        self.table.write().by_spelling.extend(spellings);
        for (file, now) in contents {
            *self.slot(file).read.lock() = Some(now);
            changes.files.push(file);
        }
        self.generation.fetch_add(changes.files.len() as u64, Ordering::Release);
        for (file, update) in probes {
            update();
            self.mark_changed(file, revision);
            changes.probed.push(file);
        }
        self.entries.write().extend(entries);
        self.walks.lock().extend(walks.into_iter().map(|(key, files)| (key, Arc::new(files.into()))));
        if projects {
            changes.layout |= self.projects.lock().refresh();
            // What a walk excludes follows from the settings.
            let walks = self.changed_walks();
            changes.layout |= !walks.is_empty();
            self.walks.lock().extend(walks.into_iter().map(|(key, files)| (key, Arc::new(files.into()))));
        }
        self.refreshes.fetch_add(1, Ordering::Release);
        changes
    }

    /// Sorted.
    fn listed_files(&self) -> Vec<FileId> {
        let mut listed: Vec<_> =
            self.walks.lock().values().filter_map(|walk| walk.get()).flat_map(|it| it.to_vec()).collect();
        listed.sort_unstable();
        listed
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

    fn changed_probes(&self, scope: Option<&Scope>) -> Vec<(FileId, Update)> {
        let known = within_or_above(scope, &self.table.read().by_resolved_path);
        known.into_iter().filter_map(|(path, file)| Some((file, self.probes.update(file, &path)?))).collect()
    }

    fn changed_entries(&self, scope: Option<&Scope>) -> Vec<(PathBuf, Option<EntryKind>)> {
        let known = within_or_above(scope, &self.entries.read());
        let now =
            |(path, before): (PathBuf, _)| Some(kind_of(&path)).filter(|now| *now != before).map(|now| (path, now));
        known.into_iter().filter_map(now).collect()
    }

    fn changed_walks(self: &Arc<Self>) -> Vec<(WalkKey, Arc<[FileId]>)> {
        let walks = self.walks.lock().clone();
        let now = |(key, before): (WalkKey, Arc<super::Walk>)| {
            let walk = || project_files(self, &key.0, key.1);
            let before = before.get_or_init(walk);
            Some(walk()).filter(|now| now != before).map(|now| (key, now))
        };
        walks.into_iter().filter_map(now).collect()
    }
}

/// Paths that are said to have changed: as spelt, and as they resolved before and resolve now.
struct Scope {
    paths: FxHashSet<PathBuf>,
    /// Their folders, which may have appeared or gone with them.
    above: FxHashSet<PathBuf>,
    /// Something is known under one of them, and only a scan can tell what.
    has_contents: bool,
    /// One of them is or was a folder or a link.
    moves_folders: bool,
}

impl Scope {
    /// Remembers none of the paths, since most are of files that nobody will ask about.
    fn new(disk: &Disk, changed: &[PathBuf]) -> Scope {
        let (mut paths, mut folders) = (FxHashSet::default(), FxHashMap::<PathBuf, PathBuf>::default());
        let mut moves_folders = false;
        for path in changed.iter().filter_map(|path| std::path::absolute(path).ok()) {
            if let Some((folder, name)) = path.parent().zip(path.file_name()) {
                paths.insert(folders.entry(folder.to_owned()).or_insert_with(|| resolve(folder)).join(name));
            }
            if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
                moves_folders = true;
                paths.insert(resolve(&path));
            }
            paths.extend(disk.known_id(&path).map(|file| disk.path(file).to_path_buf()));
            paths.insert(path);
        }
        let mut above = FxHashSet::default();
        for path in &paths {
            for folder in path.ancestors().skip(1) {
                if above.contains(folder) {
                    break;
                }
                if !paths.contains(folder) {
                    above.insert(folder.to_owned());
                }
            }
        }
        let table = disk.table.read();
        let has_contents = paths.iter().any(|path| table.folders.contains(path));
        Scope { has_contents, moves_folders: moves_folders || has_contents, paths, above }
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

fn within_or_above<K, V>(scope: Option<&Scope>, known: &FxHashMap<K, V>) -> Vec<(K, V)>
where
    K: Borrow<Path> + Clone + Eq + Hash,
    V: Copy,
{
    let above = scope.iter().flat_map(|scope| &scope.above).filter_map(|folder| known.get_key_value(folder.as_path()));
    let mut found = within(scope, known);
    found.extend(above.map(|(path, value)| (path.clone(), *value)));
    found
}
