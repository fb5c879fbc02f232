//! Uses as the evaluator records them, in terms of its own objects.

use syntax::ast::Name;

use super::{ActionUse, LookupKind, SignalUse, Text, Timing, Trail};
use crate::eval::Evaluation;
use crate::eval::journal::{Journal, Slot, Space};
use crate::eval::state::{Instance, Owner, Provenance};
use crate::source::Source;
use crate::value::{ObjectId, Value};

/// Equal for two evaluations whose uses and node names are the same.
pub(crate) type Revision = (u64, u32);

#[derive(Debug, Clone)]
pub(crate) enum Seen {
    Lookup(SeenLookup),
    Signal(SignalUse),
    Action(ActionUse),
    Group(Text),
    /// An attachment that the journal does not hold. What is absent is unknown.
    Added {
        parent: Option<ObjectId>,
        child: Option<ObjectId>,
    },
    /// Some node in some tree may get this name.
    Named(Option<Name>),
}

#[derive(Debug, Clone)]
pub(crate) struct SeenLookup {
    pub kind: LookupKind,
    pub text: Text,
    pub receiver: Option<ObjectId>,
    pub is_optional: bool,
    pub is_direct: bool,
    pub timing: Timing,
    /// As far as it was sure when it ran.
    pub trail: Trail<ObjectId>,
    pub moment: u32,
}

impl Seen {
    /// As another evaluation can use it.
    pub fn without_objects(self) -> Option<Seen> {
        match self {
            Seen::Lookup(lookup) => Some(Seen::Lookup(SeenLookup { receiver: None, trail: Trail::UNKNOWN, ..lookup })),
            Seen::Added { .. } => None,
            other => Some(other),
        }
    }
}

impl Evaluation {
    pub(crate) fn instance(&self, object: ObjectId) -> Option<&Instance> {
        if let Owner::Instance(instance) = self.journal.owner(object) { Some(instance) } else { None }
    }

    /// The built object that a stand-in is like, or else the object itself.
    pub(crate) fn original(&self, object: ObjectId) -> ObjectId {
        match self.instance(object).map(|instance| instance.provenance) {
            Some(Provenance::Existing { like: Some(like) }) => like,
            _ => object,
        }
    }

    /// The last name that a node was given, if it is known.
    pub(crate) fn final_name(&self, node: ObjectId) -> Option<Name> {
        let (journal, node) = (&self.journal, self.original(node));
        let assigned = journal.find(node, Space::Attribute, "name").and_then(|cell| journal.peek(cell));
        name_in(journal, node, assigned, journal.peek_slot(node, Slot::Contents))
    }

    pub(crate) fn attaching_call(&self, node: ObjectId) -> Option<Source> {
        Some(self.journal.origin(self.journal.peek_slot(node, Slot::Parent)?)?.at)
    }

    /// Every child that a node has had, newest first.
    pub(crate) fn children_ever(&self, node: ObjectId) -> impl Iterator<Item = ObjectId> {
        let journal = &self.journal;
        std::iter::successors(journal.peek_slot(node, Slot::Children), |entry| journal.peek_before(*entry))
            .filter_map(|entry| journal.entry(entry).value.as_object())
    }
}

/// A node's name, from the entries for its `name` attribute and its constructor's values.
pub(crate) fn name_in(
    journal: &Journal,
    node: ObjectId,
    assigned: Option<u32>,
    constructed: Option<u32>,
) -> Option<Name> {
    let value = |entry: u32| &journal.entry(entry).value;
    if let Some(name) = assigned.map(value).filter(|name| !name.is_unbound()) {
        return name.as_str().cloned();
    }
    match (value(constructed?), journal.owner(node)) {
        (Value::Dict(values), Owner::Instance(instance)) => match values.get("name") {
            Some(given) => given.value.as_str().cloned(),
            None => (!values.open).then(|| instance.class.name.clone()),
        },
        _ => None,
    }
}
