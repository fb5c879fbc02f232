//! What the evaluator saw a file use: node paths, signals, input actions and groups.
//!
//! Each use is recorded by the step that made it, so a replay replaces it. Lookups are then resolved against the
//! scenes of the same analysis. There is one entry for each execution, and code of other files that ran is included.

pub mod assets;
mod attributes;
mod callees;
mod growth;
mod literal;
mod mentions;
mod orphans;
pub(crate) mod path;
mod probe;
mod resolve;
pub(crate) mod seen;
mod signals;
mod usage;
mod words;

use std::sync::Arc;

use files::FileId;
use syntax::ast::Name;

pub use callees::{Naming, naming_parameters};
pub use growth::{Absence, Prover};
pub(crate) use literal::expression_at;
pub use orphans::Orphan;
pub use path::{End, Hierarchy, Trail, leaves, segments};
pub use probe::{Meaning, Probe};
pub use signals::Mismatch;
pub(crate) use usage::Usage;

use crate::class::{Class, Function};
use crate::source::{Source, Written};
use crate::value::ObjectId;
use crate::{Analysis, Session};

/// Of a file's misses, shared names and unattached nodes, so many of each are examined. Each costs a search.
const MAX_EXAMINED: usize = 256;

#[derive(Debug, Default)]
pub struct Uses {
    pub lookups: Vec<Lookup>,
    pub signals: Vec<SignalUse>,
    pub actions: Vec<ActionUse>,
    pub groups: Vec<Text>,
    /// The lookups that raise unless other code adds a node: see [`Prover::absence`].
    pub misses: Vec<usize>,
    /// The lookups that pass over a sibling of the same name.
    pub ambiguities: Vec<Ambiguity>,
    connections: signals::Connections,
    /// The nodes that were built and never given a parent.
    unattached: Vec<ObjectId>,
}

/// A string that names something.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Text {
    /// Absent if it is unknown.
    pub value: Option<Name>,
    pub written: Written,
}

/// A node of one of [`crate::Analysis::scenes`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub scene: usize,
    pub node: usize,
}

#[derive(Debug, Clone)]
pub struct Lookup {
    pub kind: LookupKind,
    pub text: Text,
    pub receiver: Option<Place>,
    /// A miss gives a value that the code may test, or the code catches it.
    pub is_optional: bool,
    /// It looks only among children: `direct=True`, or for a path `node.children[...]`.
    pub is_direct: bool,
    /// For a path, the node that each segment reaches, as far as it gets. For a name, what it finds.
    pub reached: Vec<Place>,
    pub end: End<Place>,
    pub timing: Timing,
    /// It was seen to miss as it ran, whatever the finished scene has.
    pub missed_then: bool,
    /// The journal's length when it ran.
    moment: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LookupKind {
    /// `node_at` or `node[...]`
    Path,
    /// The value of a `NodePath` property.
    Property,
    /// The default of one.
    Default,
    Find,
    FindAll,
    Expect,
    Ancestor,
}

/// When a use runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    /// Whenever the scene's root is constructed.
    Construction,
    /// Whenever the scene enters the tree.
    Startup,
    /// Under a condition in one of those.
    Perhaps,
    /// In any other function.
    Later,
    /// In code that known values rule out.
    Never,
}

#[derive(Debug, Clone)]
pub struct Ambiguity {
    pub lookup: usize,
    /// Siblings that share a name, in order.
    pub twins: Vec<Place>,
}

#[derive(Debug, Clone)]
pub struct SignalUse {
    pub name: Name,
    /// The signal's name, or else the expression or statement that stands for it.
    pub at: Source,
    /// Of the object that has the signal.
    pub class: Arc<Class>,
    pub kind: SignalKind,
}

#[derive(Debug, Clone)]
pub enum SignalKind {
    Declare,
    /// With the handler, if that is a function whose parameters are known.
    Connect {
        handler: Option<Handler>,
    },
    Disconnect,
    /// With the number of arguments, if all are positional and it may run.
    Emit {
        arguments: Option<usize>,
    },
}

#[derive(Debug, Clone)]
pub struct Handler {
    pub written: Written,
    pub function: Arc<Function>,
    /// Its first parameter is taken.
    pub is_bound: bool,
    /// It is a method of this class, or of a subclass that overrides it.
    pub rests_on: Option<Arc<Class>>,
}

#[derive(Debug, Clone)]
pub struct ActionUse {
    /// A declaration with no value stands for any number of unknown actions.
    pub text: Text,
    pub kind: ActionKind,
    /// It does not run, or the code catches `KeyError`.
    pub is_guarded: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ActionKind {
    /// `Input.pressed` and the like, which raise for an unknown action.
    Poll,
    /// The `action` of a `Button`.
    Button,
    /// `@on_input`
    Handler,
    /// Among the sources of another action.
    Source,
    /// `InputMap.has_action` and the like.
    Query,
    Declare,
}

impl LookupKind {
    pub fn of_method(method: &str) -> Option<LookupKind> {
        Some(match method {
            "node_at" => LookupKind::Path,
            "find" => LookupKind::Find,
            "find_all" => LookupKind::FindAll,
            "expect" => LookupKind::Expect,
            "ancestor" => LookupKind::Ancestor,
            _ => return None,
        })
    }

    pub fn is_path(self) -> bool {
        matches!(self, LookupKind::Path | LookupKind::Property | LookupKind::Default)
    }
}

impl Lookup {
    /// The segment or name at which it stopped, with its offset in the text.
    pub fn unreached(&self) -> Option<(usize, &str)> {
        let text = self.text.value.as_deref()?;
        if self.kind.is_path() { segments(text).nth(self.reached.len()) } else { Some((0, text)) }
    }

    /// The name of the node that it is after.
    fn wanted(&self) -> Option<&str> {
        self.unreached().map(|(_, name)| name)
    }
}

impl Analysis {
    /// The same `Arc` comes back after an edit to a value that touches no use and no node's name.
    pub fn uses(&self) -> &Arc<Uses> {
        self.uses.get_or_init(|| Arc::new(resolve::uses(self)))
    }
}

impl Session<'_> {
    pub fn uses(&self, file: FileId) -> Option<Arc<Uses>> {
        Some(self.analysis(file).ok()?.uses().clone())
    }
}
