//! Reading cells with what may have changed them in mind, and losing track of objects safely.

use super::Machine;
use super::journal::{CellId, Slot, Space};
use super::state::Owner;
use crate::value::{DictEntry, MAX_ITEMS, MAX_VALUE_DEPTH, ObjectId, Unknown, Value};

impl Machine<'_> {
    pub(super) fn value_of(&mut self, cell: CellId) -> Value {
        let entry = self.run.journal.read(cell);
        entry.map_or(Value::UNBOUND, |entry| self.trusted(entry))
    }

    pub(super) fn slot(&mut self, owner: ObjectId, slot: Slot) -> Option<Value> {
        let entry = self.run.journal.read_slot(owner, slot)?;
        Some(self.run.journal.entry(entry).value.clone())
    }

    pub(super) fn has_slot(&mut self, owner: ObjectId, slot: Slot) -> bool {
        self.run.journal.read_slot(owner, slot).is_some()
    }

    /// An entry's value, unless it is data that may have changed since it was written.
    pub(super) fn trusted(&mut self, index: u32) -> Value {
        let entry = self.run.journal.entry(index);
        let value = entry.value.clone();
        if !value.is_data() {
            return value;
        }
        let cell = self.run.journal.cell(entry.cell);
        let reason = match cell.space {
            Space::Variable if index < self.context.hidden_before => Unknown::Branch,
            Space::Attribute | Space::Slot(Slot::Contents) => match self.staleness(cell.owner, index) {
                Some(reason) => reason,
                None => return value,
            },
            _ => return value,
        };
        self.expose(&value);
        Value::Unknown(reason)
    }

    /// Why data that an object was given at this entry cannot be trusted now.
    pub(super) fn staleness(&mut self, owner: ObjectId, written: u32) -> Option<Unknown> {
        if written < self.context.stale_before {
            return Some(Unknown::Branch);
        }
        self.run.journal.read_slot(owner, Slot::Changed).filter(|changed| *changed > written).map(|_| Unknown::Escaped)
    }

    pub(super) fn container(&mut self, contents: Value) -> Value {
        let container = self.run.journal.allocate(Owner::Container);
        self.run.journal.write_slot(container, Slot::Contents, contents);
        Value::Container(container)
    }

    /// A container's items as they are now. Any other value is itself.
    pub(super) fn contents(&mut self, value: &Value) -> Value {
        let Value::Container(container) = value else { return value.clone() };
        let entry = self.run.journal.read_slot(*container, Slot::Contents);
        entry.map_or(Value::RUNTIME, |entry| self.trusted(entry))
    }

    /// The value with every container in it replaced by its items.
    pub(super) fn frozen(&mut self, value: &Value) -> Value {
        freeze(value, true, &mut |container| self.contents(container))
    }

    /// The value as another evaluation can use it: with no reference into this one.
    pub(super) fn exported(&mut self, value: &Value) -> Value {
        freeze(value, false, &mut |container| self.contents(container))
    }

    /// The value that stands for either of two.
    pub(super) fn join(&mut self, a: Value, b: Value) -> Value {
        match (&a, &b) {
            _ if b.is_unbound() || a.same(&b) => a,
            _ if a.is_unbound() => b,
            (Value::Object(object) | Value::Optional(object), other)
            | (other, Value::Object(object) | Value::Optional(object))
                if matches!(other, Value::None) || other.as_object() == Some(*object) =>
            {
                Value::Optional(*object)
            }
            _ => {
                self.expose(&a);
                self.expose(&b);
                Value::Unknown(Unknown::Branch)
            }
        }
    }

    /// The evaluator has lost track of this value, so unknown values may stand for the objects in it.
    pub(super) fn expose(&mut self, value: &Value) {
        self.release(value, false);
    }

    /// Code that cannot be followed has this value, and may have changed it.
    pub(super) fn escape(&mut self, value: &Value) {
        self.release(value, true);
    }

    fn release(&mut self, value: &Value, is_changed: bool) {
        if !self.is_live() || value.depth() == 0 && (value.is_data() || matches!(value, Value::Unknown(_))) {
            return;
        }
        let (mut first, mut pending) = (Some(value.clone()), Vec::new());
        while let Some(value) = first.take().or_else(|| pending.pop()) {
            match &value {
                Value::Tuple(items) | Value::List(items) | Value::Set(items) => {
                    self.spend(items.len());
                    pending.extend(items.iter().filter(|item| item.depth() > 0 || !item.is_data()).cloned());
                }
                Value::Dict(dict) => {
                    self.spend(dict.entries.len());
                    pending.extend(dict.entries.iter().flat_map(|entry| [entry.key.clone(), entry.value.clone()]));
                }
                Value::Method(method) => pending.extend(method.receiver.clone()),
                Value::Native(native) => pending.push(native.0.clone()),
                Value::Function(function) => {
                    let closure = function
                        .body
                        .as_ref()
                        .and_then(|body| body.closure)
                        .filter(|closure| closure.evaluation == self.run.id);
                    let receiver = closure.and_then(|closure| self.frame_of(closure.frame).method_of.as_ref());
                    pending.extend(receiver.map(|(receiver, _)| Value::Object(*receiver)));
                }
                Value::Container(container) => {
                    let contents = self.slot(*container, Slot::Contents).filter(|contents| !contents.is_opaque());
                    if let Some(contents) = contents {
                        self.run.journal.write_slot(*container, Slot::Contents, Value::Unknown(Unknown::Escaped));
                        pending.push(contents);
                    }
                }
                Value::Object(object) | Value::Optional(object) | Value::Super(object, _) => {
                    self.release_object(*object, is_changed, &mut pending)
                }
                _ => {}
            }
        }
    }

    fn release_object(&mut self, object: ObjectId, is_changed: bool, pending: &mut Vec<Value>) {
        if is_changed {
            self.run.journal.write_slot(object, Slot::Changed, Value::None);
        }
        if self.has_slot(object, Slot::Exposed) {
            return;
        }
        self.run.journal.write_slot(object, Slot::Exposed, Value::None);
        // A node's attributes mostly hold its descendants, which are exposed with it.
        if !self.instance(object).class.is_node() {
            for cell in self.run.journal.cells_of(object, Space::Attribute) {
                let entry = self.run.journal.read(cell);
                pending.extend(entry.map(|entry| self.run.journal.entry(entry).value.clone()));
            }
        }
    }
}

/// Replaces each container in `value` by what `contents` gives for it.
pub(crate) fn freeze(value: &Value, keep_objects: bool, contents: &mut impl FnMut(&Value) -> Value) -> Value {
    if value.is_scalar() {
        return value.clone();
    }
    Freezer { keep_objects, contents, budget: MAX_ITEMS }.freeze(value, 0)
}

struct Freezer<'a, F> {
    keep_objects: bool,
    contents: &'a mut F,
    /// Containers can hold themselves, or each other many times over.
    budget: usize,
}

impl<F: FnMut(&Value) -> Value> Freezer<'_, F> {
    fn freeze(&mut self, value: &Value, depth: u8) -> Value {
        if self.budget == 0 || depth > MAX_VALUE_DEPTH {
            return Value::Unknown(Unknown::Limit);
        }
        self.budget -= 1;
        let is_settled = |item: &Value| item.is_data() && item.depth() == 0;
        let mut all = |items: &[Value]| items.iter().map(|item| self.freeze(item, depth + 1)).collect();
        match value {
            Value::Tuple(items) | Value::List(items) | Value::Set(items) if items.iter().all(is_settled) => {
                value.clone()
            }
            Value::Tuple(items) => Value::tuple(all(items)),
            Value::List(items) => Value::list(all(items)),
            Value::Set(items) => Value::set(all(items)),
            Value::Dict(dict) => {
                let freeze = |entry: &DictEntry| DictEntry {
                    key: self.freeze(&entry.key, depth + 1),
                    value: self.freeze(&entry.value, depth + 1),
                    written: entry.written,
                };
                Value::dict(dict.entries.iter().map(freeze).collect(), dict.open)
            }
            Value::Container(_) => {
                let contents = (self.contents)(value);
                self.freeze(&contents, depth)
            }
            _ if self.keep_objects => value.clone(),
            Value::Object(_) | Value::Optional(_) | Value::Super(..) | Value::Native(_) | Value::Signal(Some(_)) => {
                Value::RUNTIME
            }
            Value::Method(method)
                if method.receiver.as_ref().is_some_and(|receiver| receiver.as_object().is_some()) =>
            {
                Value::RUNTIME
            }
            _ => value.clone(),
        }
    }
}
