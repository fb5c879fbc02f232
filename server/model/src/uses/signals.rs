//! Whether each handler can take what its signal sends.

use std::collections::BTreeSet;
use std::sync::Arc;

use files::FileId;
use rustc_hash::FxHashMap;
use syntax::ast::{Name, StatementKind};

use super::{Handler, SignalKind, SignalUse, Uses};
use crate::Session;
use crate::class::{Class, Function};

#[derive(Debug)]
pub struct Mismatch<'a> {
    pub signal: &'a SignalUse,
    pub handler: &'a Handler,
    /// How many arguments the signal sends.
    pub sent: usize,
    /// It always sends that many.
    pub is_constant: bool,
}

/// A file's `connect` calls, grouped so that checking them costs one step for each kind of signal and handler.
#[derive(Debug, Default)]
pub(super) struct Connections(Vec<Group>);

#[derive(Debug)]
struct Group {
    members: Vec<usize>,
    /// By the file's own `emit` calls.
    sent: BTreeSet<usize>,
}

impl Connections {
    pub fn of(signals: &[SignalUse], file: FileId) -> Connections {
        let mut groups: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        let mut emits: FxHashMap<&Name, FxHashMap<(*const Class, usize), &Class>> = FxHashMap::default();
        for (index, signal) in signals.iter().enumerate() {
            match &signal.kind {
                SignalKind::Connect { handler: Some(handler) } if handler.written.at.file == file => {
                    let fits: Vec<bool> = (0..8).map(|count| handler.accepts(count)).collect();
                    groups.entry((Arc::as_ptr(&signal.class), &signal.name, fits)).or_default().push(index);
                }
                SignalKind::Emit { arguments: Some(count) } => {
                    emits.entry(&signal.name).or_default().insert((Arc::as_ptr(&signal.class), *count), &signal.class);
                }
                _ => {}
            }
        }
        let group = |members: Vec<usize>| {
            let SignalUse { name, class, .. } = &signals[members[0]];
            let related = emits.get(name).into_iter().flatten().filter(|(_, of)| class.mro().any(|it| it.is(of)));
            Group { sent: related.map(|((_, count), _)| *count).collect(), members }
        };
        let mut groups: Vec<Group> = groups.into_values().map(group).collect();
        groups.sort_by_key(|group| group.members[0]);
        Connections(groups)
    }
}

impl Handler {
    pub fn accepts(&self, arguments: usize) -> bool {
        self.function.accepts_positional(arguments + usize::from(self.is_bound))
    }
}

impl Session<'_> {
    /// The handlers connected in a file that raise when their signal fires.
    pub fn mismatches<'u>(&self, file: FileId, uses: &'u Uses) -> Vec<Mismatch<'u>> {
        let mut mismatches = Vec::new();
        for Group { members, sent } in &uses.connections.0 {
            let SignalUse { name, class, .. } = &uses.signals[members[0]];
            let (mut by_engine, mut by_user) = (BTreeSet::new(), sent.clone());
            for class in class.mro().filter(|class| class.source.is_none_or(|source| source.file != file)) {
                let counts = if class.is_engine() { &mut by_engine } else { &mut by_user };
                self.with_usage(file, class, |usage| counts.extend(usage.emits.get(name).into_iter().flatten()));
            }
            // Which of several forms the engine sends may depend on a mode.
            let misfit = |handler: &Handler| {
                let engines = by_engine.first().filter(|_| !by_engine.iter().any(|count| handler.accepts(*count)));
                engines.or_else(|| by_user.iter().find(|count| !handler.accepts(**count))).copied()
            };
            for signal in members.iter().map(|index| &uses.signals[*index]) {
                let SignalKind::Connect { handler: Some(handler) } = &signal.kind else { continue };
                let Some(sent) = misfit(handler) else { break };
                let is_open = handler.rests_on.as_ref().is_some_and(|class| self.is_subclassed(class));
                if !(is_open && self.is_defined_again(file, &handler.function)) {
                    mismatches.push(Mismatch {
                        signal,
                        handler,
                        sent,
                        is_constant: by_engine.union(&by_user).count() == 1,
                    });
                }
            }
        }
        mismatches
    }

    /// Each number of arguments that a signal is seen to be emitted with.
    pub fn arities(&self, file: FileId, uses: &Uses, signal: &SignalUse) -> BTreeSet<usize> {
        let is_same =
            |other: &&SignalUse| other.name == signal.name && signal.class.mro().any(|it| it.is(&other.class));
        let count = |other: &SignalUse| if let SignalKind::Emit { arguments } = other.kind { arguments } else { None };
        let mut counts: BTreeSet<usize> = uses.signals.iter().filter(is_same).filter_map(count).collect();
        for class in signal.class.mro() {
            self.with_usage(file, class, |usage| counts.extend(usage.emits.get(&signal.name).into_iter().flatten()));
        }
        counts
    }

    fn is_defined_again(&self, file: FileId, function: &Function) -> bool {
        let own = function.body.as_ref().map(|body| (body.source.file, body.source.statement));
        self.any_row_mentioning(file, &function.name, |other, document, row| {
            matches!(&*document.statements()[row as usize].kind, StatementKind::Function(header) if header.name.name == function.name)
                && own != Some((other, row))
        })
    }
}
