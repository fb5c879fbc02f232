//! One difference between a live scene and its source.

use std::fmt::{self, Display, Formatter};

use emit::{UsedTypes, emit_value};
use model::Value;
use serde::Serialize;
use syntax::Span;
use syntax::ast::Name;

const MAX_SHOWN_CHARACTERS: usize = 80;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Saved,
    Default,
    Unsaved,
    Conflicting,
    KeptExpression,
    EngineComputed,
    NoSourceForm,
}

#[derive(Debug, Clone)]
pub enum Kind {
    /// The value is absent if it has no source form.
    Value(Name, Option<Value>),
    /// Something of the node's that is not a property, such as its material or its groups.
    Attribute(Name, Option<Value>),
    Added,
    Removed,
    Renamed(Name),
    Moved,
    /// Its children are in another order.
    Reordered,
}

/// Something that the live side changed and the text does not describe.
#[derive(Debug, Clone)]
pub struct Change {
    /// The node's path in the live tree.
    pub path: String,
    pub kind: Kind,
    pub state: State,
    /// A sentence about why it cannot be written. Empty if it is merely unsaved.
    pub reason: String,
    /// It is held back only to be safe, so the user may have it written all the same.
    pub may_force: bool,
    /// In the text's scene.
    pub node: Option<usize>,
    /// The argument, or else the nearest call in the file.
    pub span: Span,
    pub(crate) live: usize,
}

impl Kind {
    /// The property or attribute that it concerns. `None` for a change to the tree.
    pub fn name(&self) -> Option<&Name> {
        if let Kind::Value(name, _) | Kind::Attribute(name, _) = self { Some(name) } else { None }
    }
}

impl Change {
    pub(crate) fn hold_back(&mut self, state: State, reason: String) {
        (self.state, self.reason, self.may_force) = (state, reason, true);
    }

    /// The node, property and value, if it is a value that nothing is yet known to be in the way of.
    pub(crate) fn setting(&self) -> Option<(usize, &str, &Value)> {
        let Kind::Value(property, Some(value)) = &self.kind else { return None };
        (self.state == State::Unsaved).then_some((self.node?, property, value))
    }

    /// The live value or name, as source text and cut short if it is long.
    pub fn shown(&self) -> Option<String> {
        match &self.kind {
            Kind::Value(_, value) | Kind::Attribute(_, value) => value.as_ref().map(shown),
            Kind::Renamed(name) => Some(shown(&Value::Str(name.clone()))),
            _ => None,
        }
    }
}

/// A sentence, then the reason if there is one.
impl Display for Change {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let path = &self.path;
        match &self.kind {
            Kind::Value(property, Some(value)) | Kind::Attribute(property, Some(value)) => {
                write!(out, "`{property}` of `{path}` is `{}`", shown(value))
            }
            Kind::Value(property, None) | Kind::Attribute(property, None) => {
                write!(out, "`{property}` of `{path}` has been changed")
            }
            Kind::Added => write!(out, "`{path}` has been added"),
            Kind::Removed => write!(out, "`{path}` has been removed"),
            Kind::Renamed(_) => write!(out, "`{path}` has a new name"),
            Kind::Moved => write!(out, "`{path}` has a new parent"),
            Kind::Reordered => write!(out, "The children of `{path}` have been rearranged"),
        }?;
        write!(out, " in the live scene.{}{}", if self.reason.is_empty() { "" } else { " " }, self.reason)
    }
}

pub(crate) fn shown(value: &Value) -> String {
    let text = emit_value(value, &mut UsedTypes::new()).unwrap_or_else(|_| value.to_string());
    text.char_indices().nth(MAX_SHOWN_CHARACTERS).map(|(end, _)| format!("{}…", &text[..end])).unwrap_or(text)
}
