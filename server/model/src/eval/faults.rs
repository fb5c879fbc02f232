//! Recording faults: where each is shown, and when the code expects it.

use std::sync::Arc;

use syntax::ast::{Expr, ExprKind};

use super::journal::Slot;
use super::{Machine, Observation};
use crate::class::Class;
use crate::fault::{Fault, FaultKind};
use crate::source::{Source, Written};
use crate::value::Value;

/// The exceptions that faults raise, in the order of their bits in `Context::caught`.
const EXCEPTIONS: [&str; 7] =
    ["TypeError", "ValueError", "AttributeError", "NameError", "ImportError", "OSError", "KeyError"];

/// The bit for code that is ready for any failure, and names none.
pub(super) const ANY_FAILURE: u8 = 1 << EXCEPTIONS.len();

/// The bits of the exceptions that `except kind:` catches.
pub(super) fn caught_by(kind: Option<&Expr>) -> u8 {
    match kind {
        None => ANY_FAILURE,
        Some(Expr { kind: ExprKind::Tuple(kinds), .. }) => {
            kinds.iter().fold(0, |bits, kind| bits | caught_by(Some(kind)))
        }
        Some(kind) => match kind.last_name().map(|name| name.as_str()) {
            Some("Exception" | "BaseException") | None => ANY_FAILURE,
            Some("LookupError" | "NodeNotFound") => bit("KeyError"),
            Some("ModuleNotFoundError") => bit("ImportError"),
            Some("FileNotFoundError" | "IOError") => bit("OSError"),
            Some(name) => bit(name),
        },
    }
}

/// The same for `with manager:`.
pub(super) fn swallowed_by(manager: &Expr) -> u8 {
    let Some(call) = manager.as_call() else { return 0 };
    match call.function.last_name().map_or("", |name| name.as_str()) {
        "suppress" => call.arguments.iter().fold(0, |bits, argument| bits | caught_by(Some(&argument.value))),
        name if name == "raises" || name.starts_with("assertRaises") => u8::MAX,
        _ => 0,
    }
}

pub(super) fn bit(exception: &str) -> u8 {
    EXCEPTIONS.iter().position(|known| *known == exception).map_or(0, |index| 1 << index)
}

impl Machine<'_> {
    /// Each file reports only the faults written in it.
    pub(super) fn fault(&mut self, source: Source, kind: FaultKind) {
        self.note_fault(source, &kind);
        // A catch-all may be there for a name that another version lacks, but never for a wrong argument.
        let is_expected =
            if kind.is_in_arguments() { self.is_named(kind.exceptions()) } else { self.is_expected(kind.exceptions()) };
        if !self.run.checks || source.file != self.run.units[0].file || is_expected {
            return;
        }
        let rests_on = self.rests_on(source, kind.depends_on_a_value());
        self.observe(Observation::Fault(Fault { source, kind, rests_on }));
    }

    /// The class whose subclasses may give another outcome at this place in the checked file.
    pub(super) fn rests_on(&mut self, source: Source, depends_on_a_value: bool) -> Option<Arc<Class>> {
        let root = self.context.root.filter(|root| depends_on_a_value && self.has_slot(*root, Slot::Flagged));
        root.filter(|_| !self.is_literal(source)).or(self.context.rests_on).map(|root| self.class_of(root))
    }

    pub(super) fn is_expected(&self, exceptions: &[&str]) -> bool {
        self.context.caught & ANY_FAILURE != 0 && !exceptions.is_empty() || self.is_named(exceptions)
    }

    /// Whether the condition asks if a module or class has some name, as code for several engine versions does.
    pub(super) fn probes_for_name(&mut self, condition: &Expr) -> bool {
        let mut subjects = Vec::new();
        condition.walk(&mut |expr| {
            let probe = expr.as_call().filter(|call| call.function.as_name().is_some_and(|name| name == "hasattr"));
            subjects.extend(probe.and_then(|call| call.arguments.first()?.value.as_name()).cloned());
        });
        subjects
            .iter()
            .any(|name| matches!(self.variable(name), Some(Value::Module(_) | Value::Class(_) | Value::External(_))))
    }

    fn is_named(&self, exceptions: &[&str]) -> bool {
        exceptions.iter().any(|exception| self.context.caught & bit(exception) != 0)
    }

    /// A fault in a value, shown where it was decided if that is in this file.
    pub(super) fn fault_in_value(&mut self, written: Written, kind: FaultKind) {
        self.fault(if written.origin.file == self.run.units[0].file { written.origin } else { written.at }, kind);
    }

    /// Whether the expression reads no attribute and no variable but constants, so that no subclass can change it.
    fn is_literal(&self, source: Source) -> bool {
        let mut is_literal = true;
        self.run.units[0].document.statements()[source.statement as usize].kind.walk(&mut |expr| {
            let is_variable = expr.as_name().is_some_and(|name| !name.starts_with(char::is_uppercase));
            is_literal &= !(is_variable && source.span.start <= expr.span.start && expr.span.end <= source.span.end);
        });
        is_literal
    }
}
