//! A model of the visual editor's save.
//!
//! The editor runs `__init__` and the start-up hooks, compares the live tree with the statements directly in
//! `__init__`, and writes the difference into them. A [`Plan`] holds what that would do to a scene with no edits.

pub mod arguments;
pub mod constructor;
pub mod matching;
pub mod renames;
pub mod values;

use std::collections::BTreeMap;
use std::sync::Arc;

use files::FileId;
use model::{Class, Module, Scene, Session, Site, Source};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::Document;
use syntax::ast::{Name, StatementKind};

use self::constructor::{Constructor, construction, skeleton};
pub use self::matching::Fate;

/// What a save harms. Those from `Inlined` on concern one value, and are worked out again when it changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    ReadyChild,
    ProceduralChild,
    InstanceChild,
    Alias,
    RenameCollision,
    EditLost,
    Inlined,
    AbsolutePath,
    ReadyValue,
    LaterAssignment,
    OwnValue,
    NoSourceForm,
    Clamped,
    Rewritten,
}

/// The class that the editor would open, with its live tree.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub session: &'a Session<'a>,
    pub file: FileId,
    pub module: &'a Module,
    pub document: &'a Document,
    pub scene: &'a Scene,
    /// The row of the `class` statement.
    pub class: u32,
}

/// It holds rows and node indices but no spans, so it outlives edits to values.
#[derive(Clone)]
pub struct Plan {
    pub constructor: Constructor,
    /// By node.
    pub fates: Vec<Fate>,
    /// By node: the row that assigns the local by which it is added.
    pub locals: Vec<Option<u32>>,
    /// The new names of the locals that are renamed without harm, by node.
    pub renames: FxHashMap<usize, Name>,
    /// For each kind, how many nodes share the harm that is reported on a node and a property or other name.
    pub hazards: [BTreeMap<(usize, Name), usize>; Kind::Rewritten as usize + 1],
    document: Arc<Document>,
    shape: u64,
    refreshed: usize,
    names: Vec<Option<Name>>,
    /// The names whose use decides whether a rename does harm.
    watched: FxHashSet<Name>,
    written_shapes: Vec<Arc<Class>>,
}

impl Plan {
    pub fn new(subject: Subject) -> Plan {
        let nodes = &subject.scene.nodes;
        let mut plan = Plan {
            constructor: Constructor::read(subject.document, subject.class),
            fates: Vec::new(),
            locals: vec![None; nodes.len()],
            renames: FxHashMap::default(),
            hazards: Default::default(),
            document: subject.module.document.clone(),
            shape: subject.scene.shape,
            refreshed: subject.scene.refreshed.len(),
            names: nodes.iter().map(|node| node.name.clone()).collect(),
            watched: FxHashSet::default(),
            written_shapes: Vec::new(),
        };
        matching::match_nodes(subject, &mut plan);
        renames::plan_renames(subject, &mut plan);
        (0..nodes.len()).for_each(|node| values::plan_values(subject, &mut plan, node));
        plan
    }

    /// Brings the plan up to date, looking only at the edited nodes if no more than values have changed.
    pub fn update(&mut self, subject: Subject) {
        let Some(nodes) = self.edited_nodes(subject) else { return *self = Plan::new(subject) };
        for node in nodes {
            for hazards in &mut self.hazards[Kind::Inlined as usize..] {
                let keys = hazards.range((node, Name::default())..(node + 1, Name::default())).map(|(key, _)| key);
                for key in keys.cloned().collect::<Vec<_>>() {
                    hazards.remove(&key);
                }
            }
            values::plan_values(subject, self, node);
            self.names[node].clone_from(&subject.scene.nodes[node].name);
        }
        (self.document, self.refreshed) = (subject.module.document.clone(), subject.scene.refreshed.len());
    }

    pub fn count(&self, kind: Kind, node: usize, name: &str) -> usize {
        self.hazards[kind as usize].get(&(node, name.into())).copied().unwrap_or(0)
    }

    fn add(&mut self, kind: Kind, node: usize, name: &str) {
        *self.hazards[kind as usize].entry((node, name.into())).or_default() += 1;
    }

    fn edited_nodes(&self, subject: Subject) -> Option<Vec<usize>> {
        let (old, new) = (self.document.statements(), subject.document.statements());
        let nodes = subject.scene.refreshed.get(self.refreshed..).filter(|_| subject.scene.shape == self.shape)?;
        let mut edited = old.iter().zip(new).zip(0..).filter(|((old, new), _)| !Arc::ptr_eq(&old.kind, &new.kind));
        let renames_nothing = self.renames.is_empty() && self.hazards[Kind::RenameCollision as usize].is_empty();
        let keeps_its_local = |node: &usize| {
            subject.scene.nodes[*node].name == self.names[*node]
                || renames_nothing && renames::misnamed_local(subject, self, *node).is_none()
        };
        let is_alike = old.len() == new.len()
            && nodes.iter().all(keeps_its_local)
            && edited.all(|((old, new), row)| {
                let [mut before, after] = [old, new].map(|statement| skeleton(&statement.kind, &self.watched));
                if nodes.iter().any(|node| self.is_still_written_at(subject, *node, row)) {
                    let [was, is] = [old, new]
                        .map(|statement| construction(&statement.kind).and_then(|(_, call)| call.function.as_name()));
                    let class = before.iter_mut().find(|word| Some(&**word) == was);
                    class.into_iter().zip(is).for_each(|(word, is)| word.clone_from(is));
                }
                before == after
            });
        is_alike.then(|| nodes.to_vec())
    }

    /// Whether a node's fate stands, whatever class the row now names.
    fn is_still_written_at(&self, subject: Subject, index: usize, row: u32) -> bool {
        let node = &subject.scene.nodes[index];
        [self.fates[index], matching::built_by(subject, node, row)] == [Fate::Written(Some(row)); 2]
            && self.count(Kind::InstanceChild, index, "") == 0
            && !node.class.as_ref().is_some_and(|class| class.builds_children())
    }
}

impl<'a> Subject<'a> {
    pub fn kind(&self, row: u32) -> &'a StatementKind {
        &self.document.statements()[row as usize].kind
    }

    /// Whether the code ran in this row of the file, or in something that the row called.
    pub fn passes_through(&self, site: &Site, row: u32) -> bool {
        self.places(site).any(|source| source.statement == row)
    }

    /// Where the code ran in the scene's class, or else the nearest call there that led to it.
    pub fn innermost(&self, site: &Site) -> Source {
        self.places(site).next().unwrap_or(self.scene.nodes[0].built.source)
    }

    /// The statement of `__init__` or of a hook that led to the code.
    pub fn outermost(&self, site: &Site) -> Source {
        self.places(site).last().unwrap_or(self.scene.nodes[0].built.source)
    }

    /// The member of the class that holds a row.
    pub fn member(&self, row: u32) -> u32 {
        self.around(row).last().unwrap_or(row)
    }

    /// The statement directly in a method that holds a row.
    pub fn top_statement(&self, row: u32) -> u32 {
        let member = self.member(row);
        self.around(row).take_while(|row| *row != member).last().unwrap_or(row)
    }

    fn around(&self, row: u32) -> impl Iterator<Item = u32> {
        let rows = self.document.statements();
        std::iter::successors(Some(row), |row| rows[*row as usize].parent).take_while(|row| *row != self.class)
    }

    fn places(&self, site: &Site) -> impl Iterator<Item = Source> {
        let body = self.class + 1..self.document.statements()[self.class as usize].block_end;
        let sources = std::iter::once(&site.source).chain(&*site.callers).copied();
        sources.filter(move |source| source.file == self.file && body.contains(&source.statement))
    }
}
