//! Recording faults: where each is shown, and when the code expects it.

use syntax::ast::{Expr, ExprKind};

use super::journal::Slot;
use super::{Machine, Observation};
use crate::fault::{Fault, FaultKind};
use crate::source::{Source, Written};

/// The exceptions that faults raise, in the order of their bits in `Context::caught`.
const EXCEPTIONS: [&str; 7] =
    ["TypeError", "ValueError", "AttributeError", "NameError", "ImportError", "ModuleNotFoundError", "KeyError"];

/// The bits of the exceptions that `except kind:` catches.
pub(super) fn caught_by(kind: Option<&Expr>) -> u8 {
    match kind {
        None => u8::MAX,
        Some(Expr { kind: ExprKind::Tuple(kinds), .. }) => {
            kinds.iter().fold(0, |bits, kind| bits | caught_by(Some(kind)))
        }
        Some(kind) => match kind.last_name().map(|name| name.as_str()) {
            Some("Exception" | "BaseException") | None => u8::MAX,
            Some("LookupError" | "NodeNotFound") => bit("KeyError"),
            Some(name) => bit(name),
        },
    }
}

fn bit(exception: &str) -> u8 {
    EXCEPTIONS.iter().position(|known| *known == exception).map_or(0, |index| 1 << index)
}

impl Machine<'_> {
    /// Each file reports only the faults written in it.
    pub(super) fn fault(&mut self, source: Source, kind: FaultKind) {
        self.note_fault(source, &kind);
        let is_expected = self.is_expected(kind.exceptions());
        if !self.run.checks || source.file != self.run.units[0].file || is_expected {
            return;
        }
        let root = self.context.root.filter(|root| kind.depends_on_a_value() && self.has_slot(*root, Slot::Flagged));
        let rests_on =
            root.filter(|_| !self.is_literal(source)).or(self.context.rests_on).map(|root| self.class_of(root));
        self.observe(Observation::Fault(Fault { source, kind, rests_on }));
    }

    pub(super) fn is_expected(&self, exceptions: &[&str]) -> bool {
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
