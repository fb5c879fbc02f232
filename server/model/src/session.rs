//! What is kept between requests, and the view of it that one request has.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;

use files::{FileId, Snapshot};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::analysis::{Analyses, Analysis, LoadedScenes, Plan};
use crate::engine::{Engine, Engines};
use crate::loader::index::Index;
use crate::module::{Loading, ModuleCache};

/// One value of each type.
type Stores = FxHashMap<TypeId, Arc<dyn Any + Send + Sync>>;

/// Results that are checked against each snapshot before they are used. Any number of threads may share it.
#[derive(Default)]
pub struct Cache {
    pub(crate) engines: Engines,
    pub(crate) modules: ModuleCache,
    pub(crate) analyses: Analyses,
    memos: Mutex<FxHashMap<FileId, Stores>>,
    pub(crate) loaded_scenes: Mutex<FxHashMap<FileId, Arc<LoadedScenes>>>,
    pub(crate) index: Index,
    shared: Mutex<Stores>,
}

impl Cache {
    /// Frees what was kept for a file while it was open.
    pub fn forget(&self, file: FileId) {
        self.analyses.forget(file);
        self.memos.lock().remove(&file);
        self.modules.forget(file);
    }
}

/// One request's view of the project, on one thread.
pub struct Session<'a> {
    pub(crate) cache: &'a Cache,
    files: &'a Snapshot,
    pub(crate) modules: RefCell<FxHashMap<FileId, Loading>>,
    pub(crate) analyses: RefCell<FxHashMap<(FileId, Plan), Arc<Analysis>>>,
    /// Set while the engine's own source is being read: the folder that holds `simvx`.
    pub(crate) engine_sources: Option<PathBuf>,
}

impl<'a> Session<'a> {
    pub fn new(cache: &'a Cache, files: &'a Snapshot) -> Session<'a> {
        Session { cache, files, modules: RefCell::default(), analyses: RefCell::default(), engine_sources: None }
    }

    pub fn cache(&self) -> &'a Cache {
        self.cache
    }

    pub fn files(&self) -> &'a Snapshot {
        self.files
    }

    /// The engine that a file's project uses.
    pub fn engine(&self, file: FileId) -> Arc<Engine> {
        let installed = self.files.project(file).engine.clone().filter(|_| !self.is_reading_engine());
        self.cache.engines.get(installed.as_ref())
    }

    /// A feature's own store for a file, kept while the file is open. Its user must check what it holds for freshness.
    pub fn memo<T: Default + Send + 'static>(&self, file: FileId) -> Arc<Mutex<T>> {
        if !self.files.is_open(file) {
            return Arc::default();
        }
        let mut memos = self.cache.memos.lock();
        let memo =
            memos.entry(file).or_default().entry(TypeId::of::<T>()).or_insert_with(|| Arc::<Mutex<T>>::default());
        memo.clone().downcast().unwrap_or_default()
    }

    /// A feature's own store for all files, kept as long as the cache. Its user must check what it holds for freshness.
    pub fn shared<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let mut shared = self.cache.shared.lock();
        shared.entry(TypeId::of::<T>()).or_insert_with(|| Arc::<T>::default()).clone().downcast().unwrap_or_default()
    }

    pub(crate) fn is_reading_engine(&self) -> bool {
        self.engine_sources.is_some()
    }
}
