//! The evaluator: an abstract interpreter for the Python that builds scenes.
//!
//! It runs known code on known values, merges the arms of what it cannot decide, and records everything in a
//! [`Journal`], from which an edited statement can be replayed alone. `docs/architecture.md` explains the design.

mod arguments;
mod assets;
mod attributes;
mod branches;
mod builtins;
mod calls;
mod caveats;
mod classes;
mod construct;
mod containers;
mod declarations;
mod expressions;
mod factories;
mod faults;
mod imports;
pub(crate) mod journal;
mod lookups;
mod loops;
pub(crate) mod memory;
mod nodes;
pub(crate) mod physics;
mod plans;
mod replay;
mod shapes;
pub(crate) mod state;
mod statements;
mod uses;
mod values;
mod variables;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use files::FileId;
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::ast::Name;
use syntax::{Document, Span};

use crate::Session;
use crate::class::{Class, Function};
use crate::engine::Engine;
use crate::fault::Fault;
use crate::module::{Dependencies, Namespace};
use crate::source::Source;
use crate::uses::assets::AssetLog;
use crate::uses::seen::{Revision, Seen};
use crate::value::ObjectId;
pub(crate) use factories::is_factory;
use journal::Journal;
pub(crate) use replay::edited_rows;
use state::{Context, Frame, Instance, Mode, Owner, Scope};

/// Calls nested deeper than this are not followed.
pub(crate) const MAX_CALL_DEPTH: u8 = 64;
pub(crate) const MAX_TREE_DEPTH: usize = 200;
/// Statements that one evaluation may execute before it stops unrolling loops and following calls.
pub(crate) const MAX_FUEL: u32 = 500_000;

/// The frame of the module's top level, which is the first thing that every evaluation allocates.
const TOP_FRAME: ObjectId = ObjectId(0);

/// A finished evaluation.
#[derive(Debug)]
pub(crate) struct Evaluation {
    id: u64,
    pub journal: Journal,
    /// The files whose code ran. The first is the one being evaluated.
    units: Vec<Unit>,
    /// By step.
    observations: BTreeMap<u32, Vec<Observation>>,
    /// By step. Apart from the observations, which are read after every edit.
    uses: BTreeMap<u32, Vec<Seen>>,
    pub assets: AssetLog,
    pub dependencies: Dependencies,
    pub uses_engine: bool,
    /// The root of each scene that it built.
    pub roots: Vec<ObjectId>,
    /// It looks for faults in the first unit, and so also visits the code there that does not run.
    checks: bool,
    /// The names that the module (`None`) or a function binds anywhere.
    bound_names: FxHashMap<Option<u32>, FxHashSet<Name>>,
    /// The class of nodes whose own class is unknown.
    mystery: Option<Arc<Class>>,
}

#[derive(Debug, Clone)]
struct Unit {
    file: FileId,
    document: Arc<Document>,
    /// Absent while the module's own top level runs.
    namespace: Option<Arc<Namespace>>,
}

#[derive(Debug, Clone)]
pub(crate) enum Observation {
    Fault(Fault),
    Class(Arc<Class>),
    /// A function outside any class or function, or a method with its class.
    Function(Arc<Function>, Option<Arc<Class>>),
    /// The row of an `if __name__ == "__main__":`.
    MainBlock(u32),
    SceneLoaded(PathBuf),
    Limit(&'static str),
    /// See [`Session::caveats`].
    Caveat(Source, &'static str),
    /// Only of a module's top level.
    Use(Box<Seen>),
}

impl Evaluation {
    pub fn observations(&self) -> impl Iterator<Item = &Observation> {
        self.observations.values().flatten()
    }

    pub fn uses(&self) -> impl Iterator<Item = &Seen> {
        self.uses.values().flatten()
    }

    pub fn revision(&self) -> Revision {
        (self.id, self.journal.revision)
    }

    pub fn units(&self) -> impl Iterator<Item = FileId> {
        self.units.iter().map(|unit| unit.file)
    }

    /// Forgets what the running step saw before, as it is replayed.
    fn forget_step(&mut self) {
        self.observations.remove(&self.journal.step);
        self.journal.revision += u32::from(self.uses.remove(&self.journal.step).is_some());
        self.assets.replayed.extend(self.assets.steps.remove(&self.journal.step).map(|_| self.journal.step));
    }
}

/// An evaluation in progress.
struct Machine<'s> {
    session: &'s Session<'s>,
    engine: Arc<Engine>,
    run: Evaluation,
    frame: ObjectId,
    unit: u32,
    row: u32,
    context: Context,
    /// The rows of the first unit's functions that have been checked.
    visited: FxHashSet<u32>,
    /// Names that a function declares `global`, and so may rebind at any time.
    rebound_globals: FxHashSet<Name>,
    /// A star import that could not be read may have bound any name.
    has_unknown_names: bool,
    stores: attributes::Stores,
    /// The functions defined so far in the running class body.
    methods: Vec<Arc<Function>>,
    /// The last expression that gave `None` because its node is not attached yet, and the member that it read.
    absent: Option<(Source, &'static str)>,
}

impl<'s> Machine<'s> {
    fn new(
        session: &'s Session<'s>,
        file: FileId,
        document: Arc<Document>,
        namespace: Option<Arc<Namespace>>,
        checks: bool,
    ) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let run = Evaluation {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            // A top level runs few of the file's rows.
            journal: match namespace {
                Some(_) => Journal::for_rows(document.statements().len(), session.files().is_open(file)),
                None => Journal::for_rows(16, false),
            },
            units: vec![Unit { file, document, namespace }],
            observations: BTreeMap::new(),
            uses: BTreeMap::new(),
            assets: AssetLog::default(),
            dependencies: Dependencies::new(session),
            uses_engine: false,
            roots: Vec::new(),
            checks,
            bound_names: FxHashMap::default(),
            mystery: None,
        };
        let mut machine = Machine::resume(session, run);
        let top = Frame {
            unit: 0,
            scope: Scope::Module,
            enclosing: None,
            lost_closure: false,
            method_of: None,
            caller: None,
        };
        machine.run.journal.allocate(Owner::Frame(top));
        machine.run.journal.begin_step(0, u32::MAX, TOP_FRAME, machine.context);
        machine
    }

    fn resume(session: &'s Session<'s>, run: Evaluation) -> Self {
        Machine {
            session,
            engine: session.engine(run.units[0].file),
            run,
            frame: TOP_FRAME,
            unit: 0,
            row: 0,
            context: Context::default(),
            visited: FxHashSet::default(),
            rebound_globals: FxHashSet::default(),
            has_unknown_names: false,
            stores: attributes::Stores::default(),
            methods: Vec::new(),
            absent: None,
        }
    }

    fn finish(mut self) -> Evaluation {
        self.run.journal.end_step(0, state::Flow::NEXT);
        self.run
    }

    fn observe(&mut self, observation: Observation) {
        self.run.observations.entry(self.run.journal.step).or_default().push(observation);
    }

    fn file(&self) -> FileId {
        self.run.units[self.unit as usize].file
    }

    fn document(&self) -> Arc<Document> {
        self.run.units[self.unit as usize].document.clone()
    }

    /// A span of the running statement.
    fn at(&self, span: Span) -> Source {
        Source { file: self.file(), statement: self.row, span }
    }

    fn is_live(&self) -> bool {
        self.context.mode == Mode::Live
    }

    /// Whether faults in the running code would be reported.
    fn is_checking(&self) -> bool {
        self.run.checks && self.unit == 0
    }

    fn has_fuel(&self) -> bool {
        self.run.journal.now.fuel < self.context.fuel_limit
    }

    /// Charges for work in proportion to the size of a value.
    fn spend(&mut self, items: usize) {
        let fuel = &mut self.run.journal.now.fuel;
        *fuel = fuel.saturating_add((items / 16) as u32);
    }

    fn frame_of(&self, id: ObjectId) -> &Frame {
        match self.run.journal.owner(id) {
            Owner::Frame(frame) => frame,
            _ => unreachable!("{id:?} is not a frame"),
        }
    }

    fn instance(&self, id: ObjectId) -> &Instance {
        match self.run.journal.owner(id) {
            Owner::Instance(instance) => instance,
            _ => unreachable!("{id:?} is not an instance"),
        }
    }

    fn class_of(&self, id: ObjectId) -> Arc<Class> {
        self.instance(id).class.clone()
    }

    /// Runs `code` in a new frame, and then goes back to where it stood.
    fn in_frame<T>(&mut self, frame: Frame, code: impl FnOnce(&mut Self) -> T) -> T {
        let saved = (self.frame, self.unit, self.row, self.context);
        self.unit = frame.unit;
        self.frame = self.run.journal.allocate(Owner::Frame(frame));
        let result = code(self);
        (self.frame, self.unit, self.row, self.context) = saved;
        result
    }

    /// A frame nested in the running one.
    fn nested_frame(&self, scope: Scope) -> Frame {
        Frame {
            scope,
            enclosing: Some(self.frame).filter(|frame| *frame != TOP_FRAME),
            ..self.frame_of(self.frame).clone()
        }
    }
}

/// Grows the stack as needed: calls, blocks and expressions each nest up to their own limit.
pub(crate) fn with_stack<T>(code: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(if cfg!(debug_assertions) { 512 << 10 } else { 128 << 10 }, 8 << 20, code)
}
