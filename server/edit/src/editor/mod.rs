//! The source editor: operations on a scene's tree, carried out as edits to its file.
//!
//! An operation says what tree it expects, and proposes one or more patches. Each is applied to a copy of the text,
//! which is evaluated again. The first that gives the expected tree is kept. If none does, nothing changes.

mod adding;
mod arguments;
mod batch;
mod blocks;
mod effects;
mod expected;
mod extracting;
mod importing;
mod literals;
mod lookups;
mod moving;
mod ownership;
mod patch;
mod prefab;
mod reading;
mod removing;
mod root;
mod spelling;
mod spots;
mod values;

use std::sync::Arc;

use files::{FileId, Snapshot};
use model::{Cache, Engine, Module, Scene, Session, Stage};
use syntax::ast::{Name, StatementKind};
use syntax::layout::Style;
use syntax::{Document, Edit, Encoding};

pub use adding::NewNode;
use expected::Expected;
use lookups::Lookups;
pub use ownership::is_repeated;
use patch::Patch;
pub use prefab::Prefab;
pub use values::is_indirect;

use crate::Draft;

/// Why an edit was not made, as a sentence for the user.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

type Result<T> = std::result::Result<T, Refusal>;

macro_rules! refusal {
    ($($message:tt)*) => { $crate::editor::Refusal(format!($($message)*)) };
}
use refusal;

/// A node, through all the operations of one [`Editor`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeId(usize);

/// Edits one scene class. Operations add up, and one that is refused leaves no trace.
pub struct Editor<'a> {
    cache: &'a Cache,
    original: &'a Snapshot,
    class: Name,
    stage: Stage,
    state: State,
}

/// The text so far, and what it means.
#[derive(Clone)]
struct State {
    files: Snapshot,
    file: FileId,
    draft: Draft,
    scene: Arc<Scene>,
    module: Arc<Module>,
    engine: Arc<Engine>,
    style: Style,
    /// One for each node of the scene.
    ids: Arc<[NodeId]>,
    next_id: usize,
    faults: usize,
    prefabs: Vec<(FileId, Prefab)>,
}

impl<'a> Editor<'a> {
    /// `class` is at the top level of `file`.
    pub fn open(cache: &'a Cache, files: &'a Snapshot, file: FileId, class: &str, stage: Stage) -> Result<Editor<'a>> {
        let document = files.document(file).map_err(|error| refusal!("The file cannot be read: {error}."))?;
        if let Some(error) = document.first_error() {
            let line = document.position(error.span.start, Encoding::Utf8).line + 1;
            return Err(refusal!("The file has a syntax error on line {line}."));
        }
        let session = Session::new(cache, files);
        let is_own = |scene: &Arc<Scene>| scene.nodes.first().is_some_and(|root| root.built.source.file == file);
        let Some((scene, module)) = session.scene_of(file, class, stage).filter(is_own).zip(session.module(file))
        else {
            return Err(refusal!("The file defines no node class called `{class}`."));
        };
        if let Some(limit) = scene.limits.first() {
            return Err(refusal!("The scene cannot be read in full: {limit}."));
        }
        let state = State {
            files: files.clone(),
            file,
            style: files.project(file).settings.layout(&files.path(file)).unwrap_or_default().style(&document),
            draft: Draft::new(document),
            ids: (0..scene.nodes.len()).map(NodeId).collect(),
            next_id: scene.nodes.len(),
            faults: session.scene_faults(file, class, stage).len(),
            engine: session.engine(file),
            prefabs: Vec::new(),
            scene,
            module,
        };
        Ok(Editor { cache, original: files, class: class.into(), stage, state })
    }

    /// The tree after the operations so far.
    pub fn scene(&self) -> &Arc<Scene> {
        &self.state.scene
    }

    /// The node that now has this index in the scene.
    pub fn id(&self, index: usize) -> NodeId {
        self.state.ids[index]
    }

    /// Where a node now is in the scene, unless it has been removed.
    pub fn index(&self, node: NodeId) -> Option<usize> {
        self.state.ids.iter().position(|id| *id == node)
    }

    /// The text after the operations so far.
    pub fn document(&self) -> &Arc<Document> {
        self.state.draft.document()
    }

    /// All the operations so far, as edits to the text that the editor was opened on.
    pub fn edits(&self) -> Vec<Edit> {
        self.state.draft.edits()
    }

    /// The files that the edits need to be created.
    pub fn prefabs(&self) -> impl Iterator<Item = &Prefab> {
        self.state.prefabs.iter().map(|(_, prefab)| prefab)
    }

    fn present(&self, node: NodeId) -> Result<usize> {
        self.index(node).ok_or_else(|| refusal!("The node has been removed."))
    }

    /// Undoes the first steps of an operation if a later one is refused.
    pub fn atomically<T>(&mut self, operation: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let before = self.state.clone();
        operation(self).inspect_err(|_| self.state = before)
    }

    /// A view of the files after the operations so far.
    pub fn session(&self) -> Session<'_> {
        Session::new(self.cache, &self.state.files)
    }

    /// Tries patches that leave the rewriting of paths to it.
    fn attempt(&mut self, expected: &Expected, patches: impl IntoIterator<Item = Result<Patch>>) -> Result<()> {
        let lookups = Lookups::of(&self.session(), &self.state, expected)?;
        let with_paths = |patch: Patch| Patch { edits: [patch.edits, lookups.edits.clone()].concat(), ..patch };
        self.first_good(expected, &lookups, patches.into_iter().map(|patch| patch.map(with_paths)))
    }

    /// Keeps the first patch that gives the expected tree, or else gives the reason why the first did not.
    fn first_good(
        &mut self,
        expected: &Expected,
        lookups: &Lookups,
        patches: impl Iterator<Item = Result<Patch>>,
    ) -> Result<()> {
        let mut reason = None;
        for patch in patches {
            match patch.and_then(|patch| self.outcome(expected, patch, lookups)) {
                Ok(state) => {
                    self.state = state;
                    return Ok(());
                }
                Err(refusal) => reason = reason.or(Some(refusal)),
            }
        }
        Err(reason.unwrap_or_else(|| refusal!("The scene's code has no place for this edit.")))
    }

    fn outcome(&self, expected: &Expected, patch: Patch, lookups: &Lookups) -> Result<State> {
        let old = &self.state;
        let mut new = old.clone();
        patch.apply(&mut new)?;
        let session = Session::new(self.cache, &new.files);
        let evaluated = session.scene_of(new.file, &self.class, self.stage).zip(session.module(new.file));
        let (scene, module) = evaluated.ok_or_else(|| refusal!("The edit would lose the class `{}`.", self.class))?;
        let origins = expected.check(old, &scene, &lookups.rewritten)?;
        let faults = session.scene_faults(new.file, &self.class, self.stage).len();
        if faults > old.faults {
            return Err(refusal!("The edit would bring in a mistake: the engine would reject or change something."));
        }
        lookups.check(&session, &new, &scene, &origins)?;
        let mut next_id = old.next_id;
        let mut fresh = || {
            next_id += 1;
            NodeId(next_id - 1)
        };
        let ids = origins.into_iter().map(|origin| origin.map_or_else(&mut fresh, |at| old.ids[at])).collect();
        drop(session);
        Ok(State { scene, module, faults, ids, next_id, ..new })
    }
}

impl Drop for Editor<'_> {
    /// A what-if snapshot counts as open, and the cache keeps open files.
    fn drop(&mut self) {
        let touched = self.state.prefabs.iter().map(|(file, _)| *file).chain([self.state.file]);
        touched.filter(|file| !self.original.is_open(*file)).for_each(|file| self.cache.forget(file));
    }
}

impl State {
    fn document(&self) -> &Document {
        self.draft.document()
    }

    fn kind(&self, row: u32) -> &StatementKind {
        &self.document().statements()[row as usize].kind
    }

    /// The row of the scene's `class` statement.
    fn class_row(&self) -> u32 {
        self.scene.nodes[0].built.source.statement
    }

    /// The scene class's own method of this name.
    fn method(&self, name: &str) -> Option<u32> {
        let has_name = |row: &u32| matches!(self.kind(*row), StatementKind::Function(it) if it.name.name == name);
        self.document().children(Some(self.class_row())).filter(has_name).last()
    }

    /// A node, as messages name it.
    fn label(&self, node: usize) -> String {
        let node = &self.scene.nodes[node];
        node.name.as_deref().or(node.class_name()).map_or("a node".into(), |name| format!("`{name}`"))
    }

    fn line(&self, row: u32) -> u32 {
        self.document().position(self.document().statements()[row as usize].span.start, Encoding::Utf8).line + 1
    }
}
