//! Modules: what a file's top level defines, and whether that still holds.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use files::FileId;
use parking_lot::{Mutex, RwLock};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::Document;
use syntax::ast::Name;

use crate::Session;
use crate::class::Class;
use crate::eval::{Evaluation, Observation, edited_rows, with_stack};
use crate::uses::assets::AssetUse;
use crate::value::Value;

/// Bytes of source whose modules are kept just in case something imports them. Neighbours are read close together.
const SPARE_BYTES: usize = 1 << 20;

/// A module's identity is its file: two `util.py` in two folders are two modules.
#[derive(Debug)]
pub struct Module {
    pub file: FileId,
    pub document: Arc<Document>,
    /// Shared between versions that differ only in statements which the top level never runs.
    pub(crate) namespace: Arc<Namespace>,
    /// Changes with the text of the file, or of anything that it imports.
    pub(crate) version: u64,
}

#[derive(Debug)]
pub(crate) struct Namespace {
    pub globals: FxHashMap<Name, Value>,
    pub has_unknown_names: bool,
    pub uses_engine: bool,
    pub observations: Vec<Observation>,
    pub assets: Vec<AssetUse>,
    /// Sorted.
    pub rows_run: Vec<u32>,
    pub dependencies: Dependencies,
}

/// What an evaluation read of other files.
#[derive(Debug, Clone)]
pub(crate) struct Dependencies {
    layout: u64,
    /// In the order of first use, each with its version if it could be read.
    modules: Vec<(FileId, Option<u64>)>,
    documents: Vec<(FileId, Option<Arc<Document>>)>,
    /// It met a module that was still loading, so its result depends on where the cycle was entered.
    is_cyclic: bool,
}

#[derive(Clone)]
pub(crate) enum Loading {
    Running,
    Done(Option<Arc<Module>>),
}

#[derive(Default)]
pub(crate) struct ModuleCache {
    modules: RwLock<FxHashMap<FileId, Arc<Module>>>,
    spares: Mutex<Spares>,
}

/// The modules that nothing has imported so far.
#[derive(Default)]
struct Spares {
    /// Oldest first, with their sizes.
    queue: VecDeque<(FileId, usize)>,
    bytes: usize,
    /// Those of the queue that are still spare.
    files: FxHashSet<FileId>,
}

impl Module {
    pub fn global(&self, name: &str) -> Option<&Value> {
        self.namespace.globals.get(name)
    }

    pub fn globals(&self) -> impl Iterator<Item = (&Name, &Value)> {
        self.namespace.globals.iter()
    }

    /// The node classes that its top level defines, in order.
    pub fn node_classes(&self) -> Vec<&Arc<Class>> {
        let classes =
            self.globals().filter_map(|(_, value)| if let Value::Class(class) = value { Some(class) } else { None });
        let mut own: Vec<_> = classes
            .filter(|class| class.is_node() && class.source.is_some_and(|source| source.file == self.file))
            .collect();
        own.sort_by_key(|class| class.source);
        own.dedup_by_key(|class| class.source);
        own
    }

    /// Whether its imports, followed, met a module that was still loading.
    pub fn is_in_import_cycle(&self) -> bool {
        self.namespace.dependencies.is_cyclic
    }
}

impl Namespace {
    /// What `from module import *` binds.
    pub fn star_names(&self) -> Vec<Name> {
        self.listed_names().unwrap_or_else(|| {
            let mut public: Vec<Name> = self.globals.keys().filter(|name| !name.starts_with('_')).cloned().collect();
            public.sort();
            public
        })
    }

    /// `__all__`
    pub fn listed_names(&self) -> Option<Vec<Name>> {
        self.globals.get("__all__")?.as_sequence()?.iter().map(|name| name.as_str().cloned()).collect()
    }
}

impl Dependencies {
    pub fn new(session: &Session) -> Dependencies {
        Dependencies {
            layout: session.files().layout_revision(),
            modules: Vec::new(),
            documents: Vec::new(),
            is_cyclic: false,
        }
    }

    pub fn module(&mut self, session: &Session, file: FileId) -> Option<Arc<Module>> {
        let Loading::Done(module) = session.load(file, true) else {
            self.is_cyclic = true;
            return None;
        };
        if !self.modules.iter().rev().any(|(known, _)| *known == file) {
            self.modules.push((file, module.as_ref().map(|module| module.version)));
            self.is_cyclic |= module.as_ref().is_some_and(|module| module.is_in_import_cycle());
        }
        module
    }

    pub fn document(&mut self, session: &Session, file: FileId) -> Option<Arc<Document>> {
        let document = session.files().document(file).ok();
        if !self.documents.iter().any(|(known, _)| *known == file) {
            self.documents.push((file, document.clone()));
        }
        document
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.modules.iter().map(|(file, _)| *file).chain(self.documents.iter().map(|(file, _)| *file))
    }

    pub fn are_current(&self, session: &Session) -> bool {
        let is_same_document = |(file, known): &(FileId, Option<Arc<Document>>)| {
            session.files().document(*file).ok().as_ref().map(Arc::as_ptr) == known.as_ref().map(Arc::as_ptr)
        };
        let is_same_module = |(file, version): &(FileId, Option<u64>)| matches!(session.load(*file, true), Loading::Done(module) if module.as_ref().map(|module| module.version) == *version);
        !self.is_cyclic
            && self.layout == session.files().layout_revision()
            && self.documents.iter().all(is_same_document)
            && self.modules.iter().all(is_same_module)
    }
}

impl ModuleCache {
    pub fn forget(&self, file: FileId) {
        self.modules.write().remove(&file);
    }

    fn keep(&self, module: &Arc<Module>, is_needed: bool) {
        let known = self.modules.read().get(&module.file).map(|known| known.version);
        let mut dropped = Vec::new();
        let mut spares = self.spares.lock();
        if known != Some(module.version) {
            dropped.extend(self.modules.write().insert(module.file, module.clone()));
        }
        if is_needed {
            spares.files.remove(&module.file);
        } else if known.is_none() && spares.files.insert(module.file) {
            spares.bytes += module.document.len() as usize;
            spares.queue.push_back((module.file, module.document.len() as usize));
        }
        while spares.bytes > SPARE_BYTES
            && let Some((file, bytes)) = spares.queue.pop_front()
        {
            spares.bytes -= bytes;
            dropped.extend(spares.files.remove(&file).then(|| self.modules.write().remove(&file)).flatten());
        }
    }
}

impl Session<'_> {
    /// A file's top level, unless the file cannot be read.
    pub fn module(&self, file: FileId) -> Option<Arc<Module>> {
        match self.load(file, self.files().is_open(file)) {
            Loading::Done(module) => module,
            Loading::Running => None,
        }
    }

    /// `keep` says that later requests are likely to want it too.
    pub(crate) fn load(&self, file: FileId, keep: bool) -> Loading {
        if let Some(state) = self.modules.borrow().get(&file) {
            return state.clone();
        }
        self.modules.borrow_mut().insert(file, Loading::Running);
        let module =
            self.files().document(file).ok().map(|document| with_stack(|| self.current_module(file, document)));
        module.iter().for_each(|module| self.cache.modules.keep(module, keep));
        self.modules.borrow_mut().insert(file, Loading::Done(module.clone()));
        Loading::Done(module)
    }

    fn current_module(&self, file: FileId, document: Arc<Document>) -> Arc<Module> {
        static NEXT_VERSION: AtomicU64 = AtomicU64::new(0);
        let known = self.cache.modules.modules.read().get(&file).cloned();
        let is_untouched = |known: &Arc<Module>| {
            let was_run = |row: &u32| known.namespace.rows_run.binary_search(row).is_ok();
            Arc::ptr_eq(&known.document, &document)
                || edited_rows(&known.document, &document).is_some_and(|rows| !rows.iter().any(was_run))
        };
        let namespace =
            match known.filter(|known| is_untouched(known) && known.namespace.dependencies.are_current(self)) {
                Some(known) if Arc::ptr_eq(&known.document, &document) => return known,
                Some(known) => known.namespace.clone(),
                None => Arc::new(Evaluation::top_level(self, file, document.clone())),
            };
        Arc::new(Module { file, document, namespace, version: NEXT_VERSION.fetch_add(1, Ordering::Relaxed) })
    }
}
