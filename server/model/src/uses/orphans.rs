//! Nodes that are built and never attached.

use syntax::ast::{Expr, ExprKind, Name, StatementKind};
use syntax::{Document, Span};

use super::Uses;
use crate::class::Class;
use crate::eval::Evaluation;
use crate::eval::journal::Slot;
use crate::eval::state::{Mode, Owner, Provenance};
use crate::source::Source;
use crate::value::ObjectId;
use crate::{Analysis, Session};

/// Each costs a search of its function or project.
const MAX_EXAMINED: usize = 128;

#[derive(Debug, Clone)]
pub struct Orphan {
    pub class: Name,
    /// The call whose result is never attached: the constructor's, or that of a function which returns the node.
    pub call: Source,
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
        let context = journal.step_that_made(*object).context;
        let root = context.root.and_then(|root| evaluation.instance(root));
        context.mode == Mode::Live && root.is_some_and(|root| root.class.is_node())
    };
    (0..journal.now.owners).map(ObjectId).filter(is_loose).filter(is_in_a_node).collect()
}

impl Analysis {
    pub fn orphans(&self, session: &Session, uses: &Uses) -> Vec<Orphan> {
        let mut orphans: Vec<Orphan> = Vec::new();
        let mut examined = Vec::new();
        for node in &uses.unattached {
            let Some((class, call)) = self.holder_of(*node).filter(|(_, call)| !examined.contains(call)) else {
                continue;
            };
            examined.push(call);
            if examined.len() > MAX_EXAMINED {
                break;
            }
            if self.is_dropped(session, class, call) {
                orphans.push(Orphan { class: class.name.clone(), call });
            }
        }
        orphans
    }

    /// The call in this file whose value is the node, past any functions that only `return` it.
    fn holder_of(&self, node: ObjectId) -> Option<(&std::sync::Arc<Class>, Source)> {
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

    fn is_dropped(&self, session: &Session, class: &std::sync::Arc<Class>, call: Source) -> bool {
        let (document, file) = (self.document(), call.file);
        let rows = document.statements();
        let target = match &*rows[call.statement as usize].kind {
            StatementKind::Expression(value) => return value.span == call.span,
            StatementKind::Assign { targets, value, .. } if value.span == call.span && targets.len() == 1 => &targets[0],
            _ => return false,
        };
        match &target.kind {
            ExprKind::Name(name) if name != "_" => {
                let mut outer = std::iter::successors(Some(call.statement), |row| rows[*row as usize].parent);
                let function = outer.find(|row| matches!(*rows[*row as usize].kind, StatementKind::Function(_)));
                function.is_some_and(|function| {
                    let mentions = session.rows_mentioning(file, document, document.block_span(function), name);
                    !mentions.into_iter().any(|row| may_hand_on(document, row, class, name, false))
                })
            }
            ExprKind::Attribute(attribute) if attribute.value.as_name().is_some_and(|base| base == "self") => {
                let name = &attribute.name.name;
                let is_plain = |class: &&std::sync::Arc<Class>| class.member(name).is_none_or(|(_, it)| it.value.is_data());
                self.classes().iter().all(is_plain)
                    && !session.any_row_mentioning(file, name, |_, document, row| {
                        may_hand_on(document, row, class, name, true)
                    })
            }
            _ => false,
        }
    }
}

/// Whether a row does more with a variable or attribute than set up the node in it.
fn may_hand_on(document: &Document, row: u32, class: &std::sync::Arc<Class>, name: &Name, is_attribute: bool) -> bool {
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
            let is_declared = |(owner, it): (&std::sync::Arc<Class>, &crate::Member)| {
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
