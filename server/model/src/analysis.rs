//! A whole file, evaluated in search of faults and kept up to date as it is typed.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use files::{FileId, ReadError};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::Document;
use syntax::ast::Name;

use crate::Session;
use crate::class::Class;
use crate::eval::{Evaluation, Observation, edited_rows};
use crate::fault::Fault;
use crate::module::{Dependencies, Loading, Module};
use crate::scene::{Scene, Stage};
use crate::uses::Uses;

#[derive(Debug)]
pub struct Analysis {
    module: Arc<Module>,
    pub(crate) evaluation: Evaluation,
    scenes: OnceLock<Vec<Arc<Scene>>>,
    pub(crate) uses: OnceLock<Arc<Uses>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Plan {
    Check,
    Scene(Name, Stage),
}

/// Locked while its analysis is brought up to date.
type Slot = Arc<Mutex<Option<Arc<Analysis>>>>;

/// The analyses of open files.
#[derive(Default)]
pub(crate) struct Analyses(Mutex<FxHashMap<FileId, FxHashMap<Plan, Slot>>>);

impl Analyses {
    pub fn forget(&self, file: FileId) {
        let _forgotten = self.0.lock().remove(&file);
    }

    fn slot(&self, (file, plan): &(FileId, Plan), module: &Module) -> Slot {
        let mut files = self.0.lock();
        let plans = files.entry(*file).or_default();
        if !plans.contains_key(plan) {
            // A class that is renamed letter by letter must not leave a scene for each name.
            plans.retain(|plan, _| !matches!(plan, Plan::Scene(class, _) if module.global(class).is_none()));
        }
        plans.entry(plan.clone()).or_default().clone()
    }
}

pub(crate) struct LoadedScenes {
    version: u64,
    dependencies: Dependencies,
    paths: Arc<[PathBuf]>,
}

impl Analysis {
    pub fn document(&self) -> &Arc<Document> {
        &self.module.document
    }

    pub fn module(&self) -> &Arc<Module> {
        &self.module
    }

    /// By position, one for each place and kind.
    pub fn faults(&self) -> Vec<&Fault> {
        let mut seen = FxHashSet::default();
        let faults = self
            .observations()
            .filter_map(|observation| if let Observation::Fault(fault) = observation { Some(fault) } else { None });
        let mut faults: Vec<&Fault> = faults.collect();
        faults.sort_by_key(|fault| (fault.source, fault.rests_on.is_some()));
        faults.retain(|fault| seen.insert((fault.source, std::mem::discriminant(&fault.kind))));
        faults
    }

    /// Each `class` statement of the file, nested ones too.
    pub fn classes(&self) -> Vec<&Arc<Class>> {
        let classes = self
            .observations()
            .filter_map(|observation| if let Observation::Class(class) = observation { Some(class) } else { None });
        let mut classes: Vec<&Arc<Class>> = classes.collect();
        classes.sort_by_key(|class| class.source);
        classes.dedup_by_key(|class| class.source);
        classes
    }

    /// What each node class builds for any caller: what depends on the root's arguments or properties is unknown.
    pub fn scenes(&self) -> &[Arc<Scene>] {
        self.scenes.get_or_init(|| {
            self.evaluation.roots.iter().map(|root| Arc::new(Scene::build(&self.evaluation, *root))).collect()
        })
    }

    /// Whether it imports the engine, or has a class of the engine's or a node class through another module.
    pub fn uses_engine(&self) -> bool {
        self.module.namespace.uses_engine || self.evaluation.uses_engine
    }

    /// Statements executed by the last update, whether replayed or run afresh.
    pub fn statements_run(&self) -> u32 {
        self.evaluation.journal.steps_run
    }

    fn observations(&self) -> impl Iterator<Item = &Observation> {
        self.module.namespace.observations.iter().chain(self.evaluation.observations())
    }
}

impl Session<'_> {
    pub fn analysis(&self, file: FileId) -> Result<Arc<Analysis>, ReadError> {
        self.evaluate(file, Plan::Check)
    }

    pub(crate) fn evaluate(&self, file: FileId, plan: Plan) -> Result<Arc<Analysis>, ReadError> {
        let key = (file, plan);
        if let Some(analysis) = self.analyses.borrow().get(&key) {
            return Ok(analysis.clone());
        }
        let _document = self.files().document(file)?;
        let module = self.module(file).ok_or(ReadError::NotFound)?;
        let slot = if self.files().is_open(file) { self.cache.analyses.slot(&key, &module) } else { Arc::default() };
        let mut slot = slot.lock();
        let analysis = slot.take().and_then(|known| self.updated(known, &module)).unwrap_or_else(|| {
            let evaluation = match &key.1 {
                Plan::Check => Evaluation::check(self, &module),
                Plan::Scene(class, stage) => Evaluation::scene(self, &module, class, *stage),
            };
            Arc::new(Analysis { module, evaluation, scenes: OnceLock::new(), uses: OnceLock::new() })
        });
        *slot = Some(analysis.clone());
        self.analyses.borrow_mut().insert(key, analysis.clone());
        Ok(analysis)
    }

    fn updated(&self, known: Arc<Analysis>, module: &Arc<Module>) -> Option<Arc<Analysis>> {
        if !Arc::ptr_eq(&known.module.namespace, &module.namespace) || !known.evaluation.dependencies.are_current(self)
        {
            return None;
        }
        if Arc::ptr_eq(known.document(), &module.document) {
            return Some(known);
        }
        let edited = edited_rows(known.document(), &module.document)?;
        let Analysis { evaluation, mut scenes, uses, .. } = Arc::into_inner(known)?;
        let revision = evaluation.revision();
        let evaluation = evaluation.replay(self, module.document.clone(), &edited)?;
        scenes.get_mut().into_iter().flatten().for_each(|scene| Arc::make_mut(scene).refresh(&evaluation.journal));
        let uses = if evaluation.revision() == revision { uses } else { OnceLock::new() };
        Some(Arc::new(Analysis { module: module.clone(), evaluation, scenes, uses }))
    }

    /// The known arguments of a file's `load_scene` calls. A relative one is read from the project's root.
    pub fn loaded_scenes(&self, file: FileId) -> Arc<[PathBuf]> {
        let Loading::Done(Some(module)) = self.load(file, true) else { return Arc::default() };
        let known = self.cache.loaded_scenes.lock().get(&file).cloned();
        if let Some(known) =
            known.filter(|known| known.version == module.version && known.dependencies.are_current(self))
        {
            return known.paths.clone();
        }
        let Ok(analysis) = self.analysis(file) else { return Arc::default() };
        let root = &self.files().project(file).root;
        let path = |observation: &Observation| {
            if let Observation::SceneLoaded(path) = observation { Some(root.join(path)) } else { None }
        };
        let paths: Arc<[PathBuf]> = analysis.observations().filter_map(path).collect();
        let loaded = LoadedScenes {
            version: module.version,
            dependencies: analysis.evaluation.dependencies.clone(),
            paths: paths.clone(),
        };
        self.cache.loaded_scenes.lock().insert(file, Arc::new(loaded));
        paths
    }
}
