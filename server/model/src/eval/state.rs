//! The evaluator's small records: what owns cells, where execution stands, and how a statement ends.

use std::sync::Arc;

use super::journal::Mark;
use crate::class::Class;
use crate::scene::Phase;
use crate::source::Source;
use crate::value::ObjectId;

#[derive(Debug, Clone)]
pub(crate) enum Owner {
    Frame(Frame),
    Instance(Instance),
    Container,
}

#[derive(Debug, Clone)]
pub(crate) struct Frame {
    pub unit: u32,
    pub scope: Scope,
    /// The frame whose variables it can see.
    pub enclosing: Option<ObjectId>,
    /// It was defined in another evaluation, so the names that it captured are unknown.
    pub lost_closure: bool,
    /// What `super()` means here.
    pub method_of: Option<(ObjectId, Arc<Class>)>,
    /// The calling frame, and the call.
    pub caller: Option<(ObjectId, Source)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    Module,
    Class,
    /// With the row of its `def`.
    Function(u32),
    /// A lambda, a comprehension, or the main block.
    Inline,
}

#[derive(Debug, Clone)]
pub(crate) struct Instance {
    pub class: Arc<Class>,
    pub source: Source,
    pub provenance: Provenance,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Provenance {
    /// The evaluation built it.
    Built,
    /// The evaluation built it for an unknown caller, who may have meant a subclass.
    Supposed,
    /// It was there before. A sibling that the evaluation built may tell the types of its attributes.
    Existing { like: Option<ObjectId> },
    /// An unknown value that was used as a node.
    Mystery,
}

impl Provenance {
    /// The evaluation has seen all that happened to it.
    pub fn is_constructed(self) -> bool {
        matches!(self, Provenance::Built | Provenance::Supposed)
    }
}

impl Owner {
    /// Whether a replay may change one node's class to the other's: neither runs any code of the user's.
    pub fn may_become(&self, other: &Owner) -> bool {
        let is_inert = |owner: &Owner| match owner {
            Owner::Instance(Instance { provenance: Provenance::Built, class, .. }) => class.is_engine(),
            Owner::Instance(instance) => instance.provenance == Provenance::Mystery,
            _ => false,
        };
        is_inert(self) && is_inert(other)
    }

    /// Whether a replay may put `other` in its place without telling the steps that used it.
    pub fn matches(&self, other: &Owner) -> bool {
        match (self, other) {
            (Owner::Frame(a), Owner::Frame(b)) => (a.unit, a.scope, a.enclosing) == (b.unit, b.scope, b.enclosing),
            (Owner::Instance(a), Owner::Instance(b)) => Arc::ptr_eq(&a.class, &b.class) && a.provenance == b.provenance,
            (Owner::Container, Owner::Container) => true,
            _ => false,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Context {
    /// This code may not run, although objects before this one exist.
    pub doubt: u32,
    /// This code may run many times for each object before this one.
    pub repeat: u32,
    /// Data in objects and containers, written before this entry, may have changed since.
    pub stale_before: u32,
    /// The same for variables.
    pub hidden_before: u32,
    pub fuel_limit: u32,
    /// The scene's root, or the `self` of a surveyed method.
    pub root: Option<ObjectId>,
    /// Faults here hold only if this object is not of a subclass.
    pub rests_on: Option<ObjectId>,
    pub mode: Mode,
    pub phase: Phase,
    /// Bits of `faults::EXCEPTIONS` that an enclosing handler catches.
    pub caught: u8,
    pub depth: u8,
    /// A function is being checked on its own, so calls out of it are followed only a little.
    pub survey: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(crate) enum Mode {
    #[default]
    Live,
    /// Code that runs at some other time, such as a lambda's body. It is checked, and leaves no trace.
    Detached,
    /// Code that known values rule out. It is checked without those values, and leaves no trace.
    Dead,
}

/// The ways in which a statement may end. With none of them, it raises.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Flow {
    pub falls: bool,
    pub returns: bool,
    pub breaks: bool,
    pub continues: bool,
    /// When some paths first returned and others did not. What was written since must be merged at the function's end.
    pub return_split: Option<Since>,
    /// The same for `break` and `continue`, and the loop's end.
    pub loop_split: Option<Since>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Since {
    pub entries: u32,
    pub owners: u32,
}

impl From<Mark> for Since {
    fn from(mark: Mark) -> Since {
        Since { entries: mark.entries, owners: mark.owners }
    }
}

impl Flow {
    pub const RAISE: Flow =
        Flow { falls: false, returns: false, breaks: false, continues: false, return_split: None, loop_split: None };
    pub const NEXT: Flow = Flow { falls: true, ..Flow::RAISE };

    pub fn may_leave(&self) -> bool {
        self.returns || self.breaks || self.continues
    }

    /// Adds the exits of a statement that runs after this one.
    pub fn then(self, next: Flow) -> Flow {
        Flow {
            falls: next.falls,
            returns: self.returns || next.returns,
            breaks: self.breaks || next.breaks,
            continues: self.continues || next.continues,
            return_split: self.return_split.or(next.return_split),
            loop_split: self.loop_split.or(next.loop_split),
        }
    }

    /// Marks its exits as taken only on some of the paths since then.
    pub fn split_at(self, since: Since) -> Flow {
        Flow {
            return_split: self.returns.then_some(since),
            loop_split: (self.breaks || self.continues).then_some(since),
            ..self
        }
    }
}
