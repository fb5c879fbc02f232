//! What the evaluator saw go wrong. The rules turn these into messages and fixes.

use std::sync::Arc;

use syntax::ast::Name;

use crate::class::{Class, Rejection};
use crate::source::Source;
use crate::value::Value;

#[derive(Debug, Clone)]
pub struct Fault {
    /// Always in the file that was analysed. Each kind says what it covers.
    pub source: Source,
    pub kind: FaultKind,
    /// The fault follows from a constant or method of this class, so a subclass may make it untrue.
    pub rests_on: Option<Arc<Class>>,
}

/// A fault "on the value" covers the value's expression, in a call, a dict or an assignment. When the value was
/// unpacked from a dict or sequence of another file, it covers the unpacked expression.
#[derive(Debug, Clone)]
pub enum FaultKind {
    /// On the value.
    UnknownKeyword { class: Arc<Class>, keyword: Name },
    /// On the value that came second. `other` is where the first was written, in any file, if a user wrote it.
    DuplicateKeyword { class: Arc<Class>, keyword: Name, other: Option<Source> },
    /// On the first value too many.
    TooManyArguments { class: Arc<Class>, allowed: usize },
    /// On the callee.
    MissingArgument { class: Arc<Class>, parameter: Name },
    /// On the callee.
    AbstractClass { class: Arc<Class> },
    /// On the value, given to a property or to `name`.
    RejectedValue { class: Arc<Class>, property: Name, value: Value, rejection: Rejection },
    /// On the value, which the engine stores and fails on when it uses it: in words, what it needs and when it fails.
    UnusableValue { class: Arc<Class>, property: Name, value: Value, expected: &'static str, when: &'static str },
    /// On the value. `expected` is in words, and `raises` names the exception.
    ShapeArgument { class: Arc<Class>, parameter: Name, value: Value, expected: &'static str, raises: &'static str },
    /// On the callee of a `Property(...)` call that raises, with the reason as a clause.
    BadDeclaration { reason: &'static str },
    /// On the `self.member` expression, or on the call in `__init__` that leads to it.
    UsedBeforeInit { member: Name },
    /// On the callee of a constructor or function that always leads to the same call again.
    EndlessRecursion,
    /// On the target of an assignment to a `property` of the engine's that has no setter.
    ReadOnlyAttribute { class: Arc<Class>, name: Name },
    /// On the callee.
    SignalCalled,
    /// On the value given to `connect`.
    HandlerNotCallable { value: Value },
    /// On a name that nothing in the file binds and that is not built in. It need not be an engine name.
    UndefinedName { name: Name },
    /// On the imported name, or on the name after the dot. `module` is dotted.
    MissingEngineName { module: Arc<str>, name: Name },
    /// On the dotted name in the import.
    MissingEngineModule { module: Arc<str> },
    /// On the name after the dot.
    MissingEnumMember { class: Arc<Class>, name: Name },
    /// On the name after the dot. `owner` is `Input` or a namespace of controls, such as `Key`.
    MissingMember { owner: Name, name: Name, members: Vec<Name> },
    /// On the name before `.connect`, `.disconnect` or `.emit`. Other code may yet assign it.
    UnknownSignal { class: Arc<Class>, name: Name },
    /// On the path, or on the expression that gives `None`.
    TooEarly(Early),
    /// On the later `add_child` call. `earlier` is that same call when a loop repeats it.
    AttachedTwice { class: Arc<Class>, earlier: Source, has_moved: bool },
    /// On the callee or target: a physics body that is not in the tree ignores this member.
    EarlyMotion { member: Name },
    /// On a physics root's `backend`. It is a fault only if the project has no such backend.
    BackendNamed { name: Name, dimension: u8 },
}

/// What was asked of a node that is not attached yet.
#[derive(Debug, Clone)]
pub enum Early {
    /// A path with `..`.
    Above,
    Absolute,
    /// This member gave `None`, and the code went on to use it as an object.
    Used(Name),
    /// This member gave `None`, which an attribute then keeps for good.
    Kept(Name),
}

impl FaultKind {
    /// The exceptions that a handler would name to catch it. Empty when the engine raises none on the spot.
    pub(crate) fn exceptions(&self) -> &'static [&'static str] {
        use FaultKind::*;
        match self {
            RejectedValue { rejection: Rejection::Clamped(_), .. } | EndlessRecursion => &[],
            AttachedTwice { .. } | TooEarly(Early::Kept(_)) => &[],
            EarlyMotion { .. } | BackendNamed { .. } => &[],
            TooEarly(Early::Above) => &["ValueError"],
            TooEarly(Early::Absolute) => &["KeyError"],
            MissingMember { .. } | UnknownSignal { .. } => &["AttributeError"],
            UndefinedName { .. } => &["NameError"],
            MissingEngineName { .. } | MissingEngineModule { .. } => &["ImportError", "AttributeError"],
            UsedBeforeInit { .. } | ReadOnlyAttribute { .. } | MissingEnumMember { .. } => &["AttributeError"],
            UnknownKeyword { .. } | DuplicateKeyword { .. } | TooManyArguments { .. } | MissingArgument { .. } => {
                &["TypeError"]
            }
            _ => &["TypeError", "ValueError", "AttributeError"],
        }
    }

    pub(crate) fn is_in_arguments(&self) -> bool {
        self.depends_on_a_value() || self.exceptions() == ["TypeError"]
    }

    pub fn depends_on_a_value(&self) -> bool {
        use FaultKind::*;
        matches!(self, RejectedValue { .. } | UnusableValue { .. } | ShapeArgument { .. } | HandlerNotCallable { .. })
    }
}
