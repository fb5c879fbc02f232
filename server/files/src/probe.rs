//! Questions about a file or folder whose text we do not keep, such as an asset or a pack.

use std::any::{Any, TypeId};
use std::hash::Hash;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;

use crate::disk::{EntryKind, FileId};

/// Its answer is kept, and compared with a new one whenever the path may have changed.
pub trait Probe: Clone + Eq + Hash + Send + Sync + 'static {
    type Answer: PartialEq + Send + Sync + 'static;

    /// `path` is resolved. It may be missing, or be a pipe, which blocks whoever opens it.
    fn read(&self, path: &Path) -> Self::Answer;
}

/// What a folder holds on disk, ignored files included.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Listing(Vec<(Box<str>, EntryKind)>);

impl Listing {
    /// The name must match exactly, whatever the file system allows.
    pub fn get(&self, name: &str) -> Option<EntryKind> {
        self.0.binary_search_by(|(known, _)| (**known).cmp(name)).ok().map(|index| self.0[index].1)
    }

    /// By name. A link counts as what it leads to, and names that are not Unicode are left out.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (&str, EntryKind)> {
        self.0.iter().map(|(name, kind)| (&**name, *kind))
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct List;

impl Probe for List {
    type Answer = Listing;

    fn read(&self, path: &Path) -> Listing {
        let named = |entry: std::fs::DirEntry| {
            let kind = entry.file_type().ok()?;
            let is_folder = if kind.is_symlink() { entry.path().metadata().ok()?.is_dir() } else { kind.is_dir() };
            let name = entry.file_name().into_string().ok()?;
            Some((name.into(), if is_folder { EntryKind::Folder } else { EntryKind::File }))
        };
        let mut entries: Vec<(Box<str>, _)> =
            path.read_dir().into_iter().flatten().flatten().filter_map(named).collect();
        entries.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        Listing(entries)
    }
}

/// The answers to one type of probe about one path.
struct Answers<P: Probe>(Mutex<FxHashMap<P, Arc<P::Answer>>>);

/// Puts new answers in place of the old.
pub(crate) type Update = Box<dyn FnOnce() + Send>;

trait Kept: Any + Send + Sync {
    /// Asks again. An answer that has not changed keeps its `Arc`.
    fn update(self: Arc<Self>, path: &Path) -> Option<Update>;
}

impl<P: Probe> Kept for Answers<P> {
    fn update(self: Arc<Self>, path: &Path) -> Option<Update> {
        let known = self.0.lock().clone();
        let now = |(probe, before): (P, Arc<P::Answer>)| {
            Some(probe.read(path)).filter(|now| *now != *before).map(|now| (probe, Arc::new(now)))
        };
        let news: Vec<_> = known.into_iter().filter_map(now).collect();
        (!news.is_empty()).then(|| Box::new(move || self.0.lock().extend(news)) as Update)
    }
}

type KeptByType = Vec<(TypeId, Arc<dyn Kept>)>;

#[derive(Default)]
pub(crate) struct Probes {
    kept: RwLock<FxHashMap<FileId, KeptByType>>,
    /// What the first reads took, all together.
    pub cost: Mutex<Duration>,
}

impl Probes {
    /// `prepare` runs before the disk is read, if it is.
    pub fn ask<P: Probe>(&self, file: FileId, path: &Path, probe: P, prepare: impl FnOnce()) -> Arc<P::Answer> {
        let find = |all: &KeptByType| all.iter().find(|(id, _)| *id == TypeId::of::<P>()).map(|(_, it)| it.clone());
        let known = self.kept.read().get(&file).and_then(find);
        let kept: Arc<dyn Any + Send + Sync> = known.unwrap_or_else(|| {
            let mut files = self.kept.write();
            let all = files.entry(file).or_default();
            find(all).unwrap_or_else(|| {
                let kept: Arc<dyn Kept> = Arc::new(Answers::<P>(Mutex::default()));
                all.push((TypeId::of::<P>(), kept.clone()));
                kept
            })
        });
        let answers = kept.downcast_ref::<Answers<P>>().expect("it is kept under its type");
        let first = |probe: &P| {
            prepare();
            let start = Instant::now();
            let answer = Arc::new(probe.read(path));
            *self.cost.lock() += start.elapsed();
            answer
        };
        answers.0.lock().entry(probe).or_insert_with_key(first).clone()
    }

    pub fn update(&self, file: FileId, path: &Path) -> Option<Update> {
        let all = self.kept.read().get(&file)?.clone();
        let updates: Vec<_> = all.into_iter().filter_map(|(_, kept)| kept.update(path)).collect();
        (!updates.is_empty()).then(|| Box::new(|| updates.into_iter().for_each(|update| update())) as Update)
    }
}
