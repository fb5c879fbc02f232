//! Bringing an evaluation up to date after an edit, by replaying only the steps that it touches.

use std::collections::BTreeSet;
use std::sync::Arc;

use syntax::ast::StatementKind;
use syntax::{Document, Statement, Traits};

use super::attributes::stored_attributes;
use super::{Evaluation, Machine, Observation};
use crate::Session;

/// Unless a broken row is an import, all that is read from it other than by running it is whether it has these.
const TELLING_WORDS: [&str; 2] = ["super", "add_child"];

/// The rows that differ, if the edit only changed what some simple or half-typed statements compute.
pub(crate) fn edited_rows(old: &Document, new: &Document) -> Option<Vec<u32>> {
    let (old, new) = (old.statements(), new.statements());
    let is_in_loop = |statement: &Statement| {
        let mut ancestors = std::iter::successors(statement.parent, |row| new[*row as usize].parent);
        ancestors.any(|row| matches!(*new[row as usize].kind, StatementKind::For { .. } | StatementKind::While(_)))
    };
    let mut edited = Vec::new();
    for ((old, new), row) in old.iter().zip(new).zip(0..) {
        if (old.parent, old.block_end) != (new.parent, new.block_end) {
            return None;
        }
        // Running a broken row reads its text, which its kind does not hold.
        if !Arc::ptr_eq(&old.kind, &new.kind) && (new.traits.contains(Traits::BROKEN) || old.kind != new.kind) {
            // A loop's calls decide whether it is unrolled.
            let is_alike = new.block_end == row + 1
                && plays_same_part(old, new)
                && (!is_in_loop(new) || callees(old) == callees(new));
            edited.push(is_alike.then_some(row)?);
        }
    }
    (old.len() == new.len()).then_some(edited)
}

/// Whether all that is read from the two statements' text, rather than by running them, is the same.
fn plays_same_part(old: &Statement, new: &Statement) -> bool {
    use StatementKind::*;
    fn bound(statement: &Statement) -> Vec<&str> {
        let mut names = Vec::new();
        statement.kind.bound_names(&mut |name| names.push(name));
        names
    }
    let is_simple = |statement: &Statement| {
        matches!(*statement.kind, Expression(_) | Assign { .. } | AugmentedAssign { .. } | Return(_))
    };
    if let (Broken(old), Broken(new)) = (&*old.kind, &*new.kind) {
        let has = |word: &str| [old, new].map(|broken| broken.words.iter().any(|it| it == word));
        return has("import") == [false; 2] && TELLING_WORDS.map(has).iter().all(|[old, new]| old == new);
    }
    is_simple(old)
        && is_simple(new)
        && old.traits == new.traits
        && bound(old) == bound(new)
        && stored_attributes(&old.kind) == stored_attributes(&new.kind)
}

fn callees(statement: &Statement) -> Vec<&syntax::ast::Name> {
    let mut names = Vec::new();
    statement.kind.walk(&mut |expr| {
        expr.as_call().into_iter().for_each(|call| call.function.walk(&mut |part| names.extend(part.last_name())));
    });
    names
}

impl Evaluation {
    /// The evaluation for the new text of its file, or `None` if it must be made afresh.
    pub fn replay(mut self, session: &Session, document: Arc<Document>, edited: &[u32]) -> Option<Evaluation> {
        // Endless recursion is told from the text of whole functions.
        if self.observations().any(|observation| matches!(observation, Observation::Limit(_))) {
            return None;
        }
        self.units[0].document = document;
        let is_edited = |step: &super::journal::Step| step.unit == 0 && edited.binary_search(&step.row).is_ok();
        let dirty: BTreeSet<u32> =
            self.journal.steps.iter().zip(0..).filter(|(step, _)| is_edited(step)).map(|(_, index)| index).collect();
        self.journal.begin_replay(dirty);
        let mut machine = Machine::resume(session, self);
        let mut replayed = 0..0;
        while let Some(step) = machine.run.journal.next_dirty_step(replayed) {
            (machine.unit, machine.frame, machine.context) = (step.unit, step.frame, *step.context);
            machine.step(machine.document().statements(), step.row);
            replayed = step.start.steps..step.end.steps;
        }
        machine.run.journal.end_replay().then_some(machine.run)
    }
}
