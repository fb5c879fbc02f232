//! Names: locals, closures, globals and built-ins.

use syntax::ast::{Name, StatementKind};
use syntax::{Span, Traits};

use super::journal::{Slot, Space};
use super::state::{Mode, Scope};
use super::{Machine, TOP_FRAME, builtins};
use crate::fault::FaultKind;
use crate::source::Source;
use crate::value::{ObjectId, Unknown, Value};

impl Machine<'_> {
    pub(super) fn bind(&mut self, name: &Name, mut value: Value) {
        let mut frame = self.frame;
        if frame == TOP_FRAME && self.rebound_globals.contains(name) {
            value = Value::RUNTIME;
        } else if self.has_slot(frame, Slot::Flagged) && self.local(frame, Space::Nonlocal, name).is_some() {
            while let Some(enclosing) = self.frame_of(frame).enclosing {
                frame = enclosing;
                if self.local(frame, Space::Variable, name).is_some() {
                    break;
                }
            }
        }
        self.run.journal.write(frame, Space::Variable, name, value, None);
    }

    /// Makes a variable of the running frame unknown, if it has a value.
    pub(super) fn forget_variable(&mut self, name: &str) {
        let Some(cell) = self.run.journal.find(self.frame, Space::Variable, name) else { return };
        let value = self.value_of(cell);
        if !matches!(value, Value::Unknown(_)) {
            self.expose(&value);
            self.run.journal.write_cell(cell, Value::Unknown(Unknown::Branch), None);
        }
    }

    pub(super) fn variable(&mut self, name: &Name) -> Option<Value> {
        self.lookup(name).map(|(value, _)| value)
    }

    /// A name's value, with the caller's argument if it is a parameter that still holds it.
    pub(super) fn load(&mut self, name: &Name, span: Span) -> (Value, Option<Source>) {
        self.lookup(name).unwrap_or_else(|| {
            if self.is_checking() && !self.may_be_bound(name) {
                self.fault(self.at(span), FaultKind::UndefinedName { name: name.clone() });
            }
            (Value::Unknown(Unknown::Broken), None)
        })
    }

    pub(super) fn lookup(&mut self, name: &Name) -> Option<(Value, Option<Source>)> {
        let mut next = Some(self.frame).filter(|frame| *frame != TOP_FRAME);
        while let Some(frame) = next {
            if let Some(entry) = self.local(frame, Space::Variable, name) {
                return Some((self.trusted(entry), self.run.journal.origin(entry).map(|written| written.origin)));
            }
            let frame = self.frame_of(frame);
            if frame.lost_closure && frame.enclosing.is_none() && self.is_captured(name) {
                return Some((Value::RUNTIME, None));
            }
            next = self.frame_of(next?).enclosing;
        }
        let global = match &self.run.units[self.unit as usize].namespace {
            Some(namespace) => namespace.globals.get(name).map(|value| self.constant(name, value)),
            None => self.local(TOP_FRAME, Space::Variable, name).map(|entry| self.trusted(entry)),
        };
        global.or_else(|| self.implicit(name)).map(|value| (value, None))
    }

    /// A value shared by the whole game, as far as it can be trusted. Code fills and changes shared containers, unless
    /// they are named as constants.
    pub(super) fn constant(&self, name: &str, value: &Value) -> Value {
        let is_mutable = matches!(value, Value::List(_) | Value::Dict(_) | Value::Set(_));
        if is_mutable && (!is_constant_name(name) || crate::value::operators::truth(value) != Some(true)) {
            Value::RUNTIME
        } else if self.context.mode == Mode::Dead && value.is_data() {
            Value::Unknown(Unknown::Branch)
        } else {
            value.clone()
        }
    }

    fn local(&mut self, frame: ObjectId, space: Space, name: &str) -> Option<u32> {
        let entry = self.run.journal.read(self.run.journal.find(frame, space, name)?)?;
        (!self.run.journal.entry(entry).value.is_unbound()).then_some(entry)
    }

    fn implicit(&self, name: &Name) -> Option<Value> {
        match name.as_str() {
            "__file__" => Some(Value::text(self.session.files().path(self.file()).to_string_lossy())),
            _ if name.starts_with("__") => Some(Value::RUNTIME),
            _ => builtins::is_builtin(name).then(|| Value::External(name.as_str().into())),
        }
    }

    /// Whether a function around the running one may bind the name.
    fn is_captured(&self, name: &str) -> bool {
        let rows = self.run.units[self.unit as usize].document.statements();
        let ancestors = std::iter::successors(rows[self.row as usize].parent, |row| rows[*row as usize].parent);
        let Some(outermost) =
            ancestors.filter(|row| rows[*row as usize].traits.contains(Traits::DEFINES_FUNCTION)).last()
        else {
            return false;
        };
        let mut found = false;
        for statement in &rows[outermost as usize..rows[outermost as usize].block_end as usize] {
            if let StatementKind::Function(header) = &*statement.kind {
                found |= header.parameters.iter().any(|parameter| parameter.name.name == name);
            }
            found |= statement.traits.contains(Traits::BROKEN);
            statement.kind.bound_names(&mut |bound| found |= bound == name);
        }
        found
    }

    /// Whether some statement that the evaluator has not run, or has ruled out, may bind the name here.
    fn may_be_bound(&mut self, name: &Name) -> bool {
        if self.has_unknown_names
            || self.run.units[0].namespace.as_ref().is_some_and(|namespace| namespace.has_unknown_names)
        {
            return true;
        }
        let document = self.document();
        let rows = document.statements();
        let ancestors = std::iter::successors(rows[self.row as usize].parent, |row| rows[*row as usize].parent);
        let functions = ancestors.filter(|row| rows[*row as usize].traits.contains(Traits::DEFINES_FUNCTION));
        functions.map(Some).chain([None]).any(|scope| {
            let names = self.run.bound_names.entry(scope).or_insert_with(|| {
                let mut names = rustc_hash::FxHashSet::default();
                let (mut row, end) = scope.map_or((0, rows.len() as u32), |row| (row + 1, rows[row as usize].block_end));
                while let Some(statement) = rows.get(row as usize).filter(|_| row < end) {
                    let is_scope = statement.traits.intersects(Traits::DEFINES_FUNCTION | Traits::DEFINES_CLASS);
                    if !matches!(&*statement.kind, StatementKind::Broken(broken) if broken.words.iter().all(|word| word != "import")) {
                        statement.kind.bound_names(&mut |name| _ = names.insert(name.into()));
                    }
                    row = if is_scope { statement.block_end } else { row + 1 };
                }
                names
            });
            names.contains(name)
        })
    }

    /// The frame whose variables a function defined here would capture. A class body is not one.
    pub(super) fn capturing_frame(&self) -> Option<ObjectId> {
        let mut frames = std::iter::successors(Some(self.frame), |frame| self.frame_of(*frame).enclosing);
        frames.find(|frame| !matches!(self.frame_of(*frame).scope, Scope::Class | Scope::Module))
    }
}

pub(super) fn is_constant_name(name: &str) -> bool {
    !name.chars().any(char::is_lowercase)
}
