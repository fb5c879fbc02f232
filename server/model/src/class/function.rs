//! Functions, methods and the hooks that the engine calls.

use std::sync::{Arc, OnceLock};

use syntax::ast::{Lambda, Name, ParameterKind};

use super::summary::{Constructor, Effects};
use crate::source::Source;
use crate::value::{ObjectId, Value};

#[derive(Debug, Clone)]
pub struct Function {
    pub name: Name,
    pub kind: FunctionKind,
    /// Set by a decorator such as `@on_update`.
    pub hook: Option<Hook>,
    pub parameters: Arc<[Parameter]>,
    /// Absent for the engine's functions, of which the catalogue keeps only a summary.
    pub body: Option<Body>,
    /// A decorator that cannot be followed has replaced it.
    pub is_wrapped: bool,
    pub is_abstract: bool,
    pub(crate) effects: OnceLock<Effects>,
    pub(crate) constructor: OnceLock<Constructor>,
}

#[derive(Debug, Clone)]
pub enum FunctionKind {
    Plain,
    Static,
    Class,
    /// A Python `property`, with its setter.
    Accessor(Option<Arc<Function>>),
}

#[derive(Debug, Clone)]
pub struct Parameter {
    pub name: Name,
    pub kind: ParameterKind,
    pub default: Option<Value>,
}

#[derive(Debug, Clone)]
pub struct Body {
    /// The name in the `def`, or the whole lambda.
    pub source: Source,
    pub is_async: bool,
    pub is_generator: bool,
    /// Its text has a `super().__init__(...)` call. The engine makes that call for an `__init__` that has none.
    pub calls_super_init: bool,
    pub(crate) lambda: Option<Arc<Lambda>>,
    pub(crate) closure: Option<Closure>,
}

/// The frame that a nested function was defined in. Only that evaluation can read it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Closure {
    pub evaluation: u64,
    pub frame: ObjectId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hook {
    Ready,
    EnterTree,
    ExitTree,
    Update,
    FixedUpdate,
    Draw,
    Draw3d,
    Input,
    GuiInput,
    Picked,
}

impl Hook {
    /// Each hook, the name of its method and decorator, and the argument that the engine passes it.
    pub const ALL: [(Hook, &str, Option<&str>); 10] = [
        (Hook::Ready, "on_ready", None),
        (Hook::EnterTree, "on_enter_tree", None),
        (Hook::ExitTree, "on_exit_tree", None),
        (Hook::Update, "on_update", Some("dt")),
        (Hook::FixedUpdate, "on_fixed_update", Some("dt")),
        (Hook::Draw, "on_draw", Some("canvas")),
        (Hook::Draw3d, "on_draw_3d", Some("gizmos")),
        (Hook::Input, "on_input", Some("event")),
        (Hook::GuiInput, "on_gui_input", Some("event")),
        (Hook::Picked, "on_picked", Some("event")),
    ];

    pub fn named(name: &str) -> Option<Hook> {
        Hook::ALL.iter().find(|(_, method, _)| *method == name).map(|(hook, ..)| *hook)
    }

    pub fn method(self) -> &'static str {
        Hook::ALL[self as usize].1
    }

    pub fn argument(self) -> Option<&'static str> {
        Hook::ALL[self as usize].2
    }
}

impl Function {
    pub(crate) fn new(name: Name, parameters: Arc<[Parameter]>, body: Option<Body>) -> Function {
        Function {
            name,
            kind: FunctionKind::Plain,
            hook: None,
            parameters,
            body,
            is_wrapped: false,
            is_abstract: false,
            effects: OnceLock::new(),
            constructor: OnceLock::new(),
        }
    }

    pub fn parameter(&self, kind: ParameterKind) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.kind == kind)
    }

    /// Whether a call with this many positional arguments, and nothing else, binds.
    pub fn accepts_positional(&self, count: usize) -> bool {
        let positional = self.parameters.iter().filter(|parameter| parameter.is_positional());
        let is_required = |parameter: &&Parameter| parameter.default.is_none();
        positional.clone().filter(is_required).count() <= count
            && (count <= positional.count() || self.parameter(ParameterKind::ExtraPositional).is_some())
            && !self.parameters.iter().filter(is_required).any(|parameter| parameter.kind == ParameterKind::KeywordOnly)
    }

    pub(crate) fn depth(&self) -> u8 {
        1 + self
            .parameters
            .iter()
            .filter_map(|parameter| parameter.default.as_ref())
            .map(Value::depth)
            .max()
            .unwrap_or(0)
    }
}

impl Parameter {
    pub fn is_positional(&self) -> bool {
        matches!(self.kind, ParameterKind::PositionalOnly | ParameterKind::Ordinary)
    }

    pub fn is_keyword(&self) -> bool {
        matches!(self.kind, ParameterKind::Ordinary | ParameterKind::KeywordOnly)
    }
}
