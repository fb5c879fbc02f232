//! The members of an `Enum` class.

use std::sync::Arc;

use syntax::ast::Name;

use crate::value::Value;
use crate::value::operators::equals;

#[derive(Debug)]
pub struct Enumeration {
    pub name: Name,
    /// The engine's module that defines it, if the engine does.
    pub module: Option<Name>,
    pub members: Vec<(Name, Value)>,
    /// An `IntEnum`, `IntFlag` or `StrEnum`.
    pub acts_as_value: bool,
    /// It takes values that it does not list: a flag, or a class with `_missing_`.
    pub lenient: bool,
}

impl Enumeration {
    pub fn member(self: &Arc<Self>, name: &str) -> Option<Value> {
        let index = self.members.iter().position(|(member, _)| member == name)?;
        Some(Value::Enum(self.clone(), self.canonical(index) as u32))
    }

    /// What calling the class gives, or `None` if it surely raises.
    pub(crate) fn by_value(self: &Arc<Self>, value: &Value) -> Option<Value> {
        if matches!(value, Value::Enum(other, _) if other.name == self.name) {
            return Some(value.clone());
        }
        let mut undecided = self.lenient;
        for (index, (_, held)) in self.members.iter().enumerate() {
            match equals(held, value) {
                Some(true) => return Some(Value::Enum(self.clone(), index as u32)),
                Some(false) => {}
                None => undecided = true,
            }
        }
        undecided.then_some(Value::RUNTIME)
    }

    /// The members without their aliases, as iterating the class gives them.
    pub fn distinct_members(self: &Arc<Self>) -> Option<Vec<Value>> {
        let distinct = (0..self.members.len()).filter(|index| self.canonical(*index) == *index);
        (!self.lenient).then(|| distinct.map(|index| Value::Enum(self.clone(), index as u32)).collect())
    }

    fn canonical(&self, index: usize) -> usize {
        let value = &self.members[index].1;
        self.members[..index].iter().position(|(_, earlier)| equals(earlier, value) == Some(true)).unwrap_or(index)
    }
}
