//! Creating the method that `signal.connect(self.missing)` names.

use std::collections::BTreeSet;

use model::uses::SignalKind;
use model::{Analysis, Session};
use syntax::ast::{Call, Name, StatementKind};

use super::{Offer, Refactoring};

pub(super) fn offers(session: &Session, analysis: &Analysis, row: u32) -> Vec<Offer> {
    let mut connections = Vec::new();
    analysis.document().statements()[row as usize].kind.walk(&mut |expr| {
        connections.extend(expr.as_call().and_then(|call| Some((call, handler_of(call)?))));
    });
    connections.into_iter().filter_map(|(call, handler)| offer(session, analysis, row, call, handler)).collect()
}

fn handler_of(call: &Call) -> Option<&Name> {
    let is_connect = call.function.as_attribute().is_some_and(|callee| callee.name.name == "connect");
    let handler = call.arguments.first().filter(|_| is_connect)?.value.as_attribute()?;
    (handler.value.as_name()? == "self").then_some(&handler.name.name)
}

fn offer(session: &Session, analysis: &Analysis, row: u32, call: &Call, handler: &Name) -> Option<Offer> {
    let (document, file) = (analysis.document(), analysis.module().file);
    let mut scopes = std::iter::successors(Some(row), |row| edit::names::scope_of(document, *row));
    let class_row = scopes.find(|row| matches!(*document.statements()[*row as usize].kind, StatementKind::Class(_)))?;
    let class = analysis.classes().into_iter().find(|it| it.source.is_some_and(|it| it.statement == class_row))?;
    if class.is_opaque || class.member(handler).is_some() || session.may_assign(file, class, handler) {
        return None;
    }
    let uses = session.uses(file)?;
    let signal = uses.signals.iter().find(|signal| {
        matches!(signal.kind, SignalKind::Connect { .. })
            && (signal.at.file, signal.at.statement) == (file, row)
            && call.function.span.contains(signal.at.span.start)
    });
    let arities = signal.map(|signal| session.arities(file, &uses, signal)).unwrap_or_default();
    let header = format!("def {handler}({}):", parameters(&arities).join(", "));
    let edit = edit::methods::append(document, class_row, &header, &|indent| format!("{indent}pass"))?;
    Some(Offer { title: format!("Create the handler `{handler}`"), refactoring: Refactoring::CreateHandler(edit) })
}

/// They take every number of arguments that the signal is emitted with, and any number if none is known.
fn parameters(arities: &BTreeSet<usize>) -> Vec<String> {
    let Some((&fewest, &most)) = arities.first().zip(arities.last()) else {
        return vec!["self".into(), "*args".into()];
    };
    let parameter = |index: usize| {
        let name = if most == 1 { "value".to_owned() } else { format!("value_{}", index + 1) };
        if index < fewest { name } else { format!("{name}=None") }
    };
    std::iter::once("self".to_owned()).chain((0..most).map(parameter)).collect()
}
