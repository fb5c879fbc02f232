//! Nodes that are built and never attached.

use std::sync::Arc;

use files::FileId;
use syntax::ast::{Expr, ExprKind, Name, StatementKind};
use syntax::{Document, Span};

use super::MAX_EXAMINED;
use super::attributes::is_in_class;
use crate::class::Class;
use crate::eval::Evaluation;
use crate::eval::journal::Slot;
use crate::eval::state::{Mode, Owner, Provenance};
use crate::source::Source;
use crate::value::ObjectId;
use crate::{Analysis, Session};

#[derive(Debug, Clone)]
pub struct Orphan {
    pub class: Name,
    /// The call whose result is never attached: the constructor's, or that of a function which returns the node.
    pub call: Source,
    /// The last row of that function to set it up.
    pub last_row: u32,
}

/// The nodes that a node's own code builds, and that nothing was seen to take.
pub(super) fn unattached(evaluation: &Evaluation) -> Vec<ObjectId> {
    let journal = &evaluation.journal;
    let is_loose = |object: &ObjectId| {
        journal.peek_slot(*object, Slot::Parent).is_none()
            && evaluation.instance(*object).is_some_and(|it| it.provenance == Provenance::Built && it.class.is_node())
            && [Slot::Exposed, Slot::Doubted].iter().all(|slot| journal.peek_slot(*object, *slot).is_none())
    };
    let is_in_a_node = |object: &ObjectId| {
        let context = *journal.step_that_made(*object).context;
        let root = context.root.and_then(|root| evaluation.instance(root));
        context.mode == Mode::Live && root.is_some_and(|root| root.class.is_node())
    };
    (0..journal.now.owners).map(ObjectId).filter(is_loose).filter(is_in_a_node).collect()
}

impl Analysis {
    pub fn orphans(&self, session: &Session) -> Vec<Orphan> {
        let mut orphans: Vec<Orphan> = Vec::new();
        let mut examined = Vec::new();
        for node in &self.uses().unattached {
            let Some((class, call)) = self.holder_of(*node).filter(|(_, call)| !examined.contains(call)) else {
                continue;
            };
            examined.push(call);
            if examined.len() > MAX_EXAMINED {
                break;
            }
            let last_row = self.last_use(session, class, call);
            orphans.extend(last_row.map(|last_row| Orphan { class: class.name.clone(), call, last_row }));
        }
        orphans
    }

    /// The call in this file whose value is the node, past any functions that only `return` it.
    fn holder_of(&self, node: ObjectId) -> Option<(&Arc<Class>, Source)> {
        let (journal, instance) = (&self.evaluation.journal, self.evaluation.instance(node)?);
        let (mut call, mut frame) = (instance.source, journal.step_that_made(node).frame);
        while call.file == self.module().file {
            let kind = &*self.document().statements()[call.statement as usize].kind;
            if !matches!(kind, StatementKind::Return(Some(value)) if value.span == call.span) {
                return Some((&instance.class, call));
            }
            let Owner::Frame(returning) = journal.owner(frame) else { return None };
            let (caller, callee) = returning.caller.filter(|(_, callee)| callee.file == call.file)?;
            let mut whole = None;
            self.document().statements()[callee.statement as usize].kind.walk(&mut |expr| {
                whole = whole.or(expr.as_call().filter(|it| it.function.span == callee.span).map(|_| expr.span));
            });
            (call, frame) = (Source { span: whole?, ..callee }, caller);
        }
        None
    }

    /// `None` unless the call's value goes nowhere.
    fn last_use(&self, session: &Session, class: &Arc<Class>, call: Source) -> Option<u32> {
        let (document, file) = (self.document(), call.file);
        let rows = document.statements();
        let target = match &*rows[call.statement as usize].kind {
            StatementKind::Expression(value) if value.span == call.span => return Some(call.statement),
            StatementKind::Assign { targets, value, .. } if value.span == call.span && targets.len() == 1 => {
                &targets[0]
            }
            _ => return None,
        };
        let mut outer = std::iter::successors(Some(call.statement), |row| rows[*row as usize].parent);
        let function = outer.find(|row| matches!(*rows[*row as usize].kind, StatementKind::Function(_)))?;
        let name = target.last_name().filter(|name| *name != "_")?;
        let mut mentions = session.rows_mentioning(file, document, document.block_span(function), name);
        let is_kept = match target.as_attribute() {
            None => {
                // Once a later row of the same block binds the name again, it holds something else.
                let rebinds = |row: &u32| {
                    let statement = &rows[*row as usize];
                    let is_rebinding = matches!(&*statement.kind, StatementKind::Assign { targets, .. } if targets[0].as_name() == Some(name));
                    is_rebinding && *row > call.statement && statement.parent == rows[call.statement as usize].parent
                };
                let end = mentions
                    .iter()
                    .position(rebinds)
                    .filter(|_| rows[call.statement as usize].parent == Some(function));
                let examined = &mentions[..end.map_or(mentions.len(), |end| end + 1)];
                let is_kept = examined.iter().any(|row| may_hand_on(document, *row, class, name, false));
                mentions.truncate(end.unwrap_or(usize::MAX));
                is_kept
            }
            Some(attribute) => {
                let owner = self
                    .classes()
                    .into_iter()
                    .find(|it| it.source.map(|it| it.statement) == rows[function as usize].parent)?;
                // The `self` of another class has an attribute of its own.
                let is_elsewhere = |other: FileId, document: &Document, row: u32| {
                    let mut is_on_self = !is_in_class(owner, other, document, row);
                    document.statements()[row as usize].kind.walk(&mut |expr| {
                        let holder = expr.as_attribute().filter(|attribute| attribute.name.name == *name);
                        is_on_self &= holder.is_none_or(|it| it.value.as_name().is_some_and(|base| base == "self"));
                    });
                    is_on_self && !session.is_subclassed(owner)
                };
                attribute.value.as_name()? != "self"
                    || owner.member(name).is_some_and(|(_, it)| !it.value.is_data())
                    || session.any_row_mentioning(file, name, |other, document, row| {
                        may_hand_on(document, row, class, name, true) && !is_elsewhere(other, document, row)
                    })
            }
        };
        mentions.last().copied().filter(|_| !is_kept)
    }
}

/// Whether a row does more with a variable or attribute than set up the node in it.
fn may_hand_on(document: &Document, row: u32, class: &Arc<Class>, name: &Name, is_attribute: bool) -> bool {
    let kind = &*document.statements()[row as usize].kind;
    let is_holder = |expr: &Expr| match &expr.kind {
        ExprKind::Name(own) => !is_attribute && own == name,
        ExprKind::Attribute(attribute) => is_attribute && attribute.name.name == *name,
        _ => false,
    };
    let mut harmless: Vec<Span> = Vec::new();
    let mut allow = |mut expr: &Expr, is_called: bool| {
        let mut member = None;
        while let Some(attribute) = expr.as_attribute().filter(|_| !is_holder(expr)) {
            (expr, member) = (&attribute.value, Some(&attribute.name.name));
        }
        // The user's methods, and hooks called by hand, may put a node to work outside the tree.
        let sets_up = |member: &Name| {
            let is_declared = |(owner, it): (&Arc<Class>, &crate::Member)| {
                owner.is_engine() || matches!(it.value, crate::Value::Signal(_))
            };
            class.member(member).is_some_and(is_declared) && member != "reparent" && !member.starts_with("on_")
        };
        harmless.extend((!is_called || member.is_some_and(sets_up)).then_some(expr.span));
    };
    kind.targets(&mut |target| allow(target, false));
    match kind {
        StatementKind::Broken(_) | StatementKind::Global(_) | StatementKind::Nonlocal(_) => return true,
        StatementKind::Expression(value) => value.as_call().into_iter().for_each(|call| allow(&call.function, true)),
        StatementKind::Assign { value, .. } => {
            let adds = |callee: &&Expr| callee.last_name().is_some_and(|method| method == "add_child");
            value.as_call().map(|call| &call.function).filter(adds).into_iter().for_each(|callee| allow(callee, true))
        }
        _ => {}
    }
    let mut hands_on = false;
    kind.walk(&mut |expr| {
        hands_on |= is_holder(expr) && !harmless.contains(&expr.span) || is_attribute && expr.as_str() == Some(name);
    });
    hands_on
}
