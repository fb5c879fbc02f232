//! Conditions: taking the arm that known values choose, or running every arm and merging what they wrote.

use std::collections::BTreeSet;

use syntax::Statement;
use syntax::ast::{Case, Comparison, Expr, ExprKind, Name, Pattern, StatementKind, UnaryOperator};

use super::journal::{CellId, Slot, Space};
use super::state::{Context, Flow, Mode, Provenance, Since};
use super::{Machine, Observation, TOP_FRAME};
use crate::source::Written;
use crate::value::operators::{any, equals, truth};
use crate::value::{Unknown, Value};

/// Alternatives of which exactly one runs.
pub(super) struct Fork {
    since: Since,
    context: Context,
    flow: Flow,
    falling_arms: usize,
    results: Vec<Outcome>,
}

/// What an arm that reached its end left in a cell.
struct Outcome {
    cell: CellId,
    first_write: u32,
    value: Value,
    origin: Option<Written>,
}

impl Machine<'_> {
    pub(super) fn fork(&mut self) -> Fork {
        let fork = Fork {
            since: self.run.journal.now.into(),
            context: self.context,
            flow: Flow::RAISE,
            falling_arms: 0,
            results: Vec::new(),
        };
        self.context.doubt = fork.since.owners;
        fork
    }

    pub(super) fn arm(&mut self, fork: &mut Fork, code: impl FnOnce(&mut Self) -> Flow) {
        let (since, context) = (Since { entries: self.run.journal.now.entries, ..fork.since }, self.context);
        self.context.doubt = self.run.journal.now.owners;
        let flow = code(self);
        self.context = context;
        let written = self.first_writes(since);
        if flow.falls {
            fork.falling_arms += 1;
            for &(cell, first_write) in &written {
                let origin = self.run.journal.read(cell).and_then(|entry| self.run.journal.origin(entry));
                fork.results.push(Outcome { cell, first_write, value: self.value_of(cell), origin });
            }
        }
        fork.flow = Flow { falls: fork.flow.falls || flow.falls, ..fork.flow.then(flow) };
        self.rewind(written);
    }

    pub(super) fn merge(&mut self, mut fork: Fork) -> Flow {
        self.context = fork.context;
        fork.results.sort_by_key(|result| result.cell);
        // In the order of writing, since the numbers of cells depend on code outside the fork.
        let mut by_cell = Vec::from_iter(fork.results.chunk_by(|a, b| a.cell == b.cell));
        by_cell.sort_unstable_by_key(|results| results[0].first_write);
        for results in by_cell {
            let Outcome { cell, origin, .. } = results[0];
            let mut values: Vec<Value> = results.iter().map(|result| result.value.clone()).collect();
            if results.len() < fork.falling_arms {
                values.push(self.value_of(cell));
            }
            self.write_joined(cell, values, origin);
        }
        fork.flow.split_at(fork.since)
    }

    /// Runs code that may or may not run.
    pub(super) fn perhaps(&mut self, code: impl FnOnce(&mut Self)) {
        let mut fork = self.fork();
        self.arm(&mut fork, |machine| {
            code(machine);
            Flow::NEXT
        });
        self.arm(&mut fork, |_| Flow::NEXT);
        self.merge(fork);
    }

    /// Checks code that does not run here, and undoes what it wrote.
    pub(super) fn speculate(&mut self, mode: Mode, code: impl FnOnce(&mut Self)) {
        if !self.is_checking() {
            return;
        }
        let (since, context) = (Since::from(self.run.journal.now), self.context);
        let caught = if mode == Mode::Detached { 0 } else { context.caught };
        self.context = Context {
            mode: mode.max(context.mode),
            stale_before: since.entries,
            hidden_before: since.entries,
            survey: true,
            caught,
            ..context
        };
        code(self);
        self.context = context;
        let written = self.first_writes(since);
        self.rewind(written);
    }

    /// Gives each cell written since then the join of all that it has held, since execution may have stopped anywhere.
    pub(super) fn blur(&mut self, since: Since) {
        let written = self.first_writes(since);
        self.blur_cells(written);
    }

    /// The same at the end of a function, whose own variables no longer matter.
    pub(super) fn blur_after_return(&mut self, since: Since) {
        let mut written = self.first_writes(since);
        written.retain(|(cell, _)| {
            (self.run.journal.cell(*cell).owner, self.run.journal.cell(*cell).space) != (self.frame, Space::Variable)
        });
        self.blur_cells(written);
    }

    fn blur_cells(&mut self, written: Vec<(CellId, u32)>) {
        for (cell, first) in written {
            let (values, origin) = self.history(cell, first);
            self.write_joined(cell, values, origin);
        }
    }

    /// All that a cell has held since just before the entry `first`, and where the last of it was written.
    fn history(&mut self, cell: CellId, first: u32) -> (Vec<Value>, Option<Written>) {
        let mut entry = self.run.journal.read(cell);
        let origin = entry.and_then(|entry| self.run.journal.origin(entry));
        let mut values = Vec::new();
        loop {
            values.push(entry.map_or(Value::UNBOUND, |entry| self.trusted(entry)));
            let Some(later) = entry.filter(|entry| *entry >= first) else { break };
            entry = self.run.journal.read_before(later);
        }
        (values, origin)
    }

    /// Runs `body`, which may stop anywhere, and then instead each of `count` handlers, from wherever it stopped.
    pub(super) fn interruptible(
        &mut self,
        body: impl FnOnce(&mut Self) -> Flow,
        count: usize,
        mut handler: impl FnMut(&mut Self, usize) -> Flow,
    ) -> Flow {
        let mut fork = self.fork();
        let (since, mut histories) = (fork.since, Vec::new());
        self.arm(&mut fork, |machine| {
            let flow = body(machine);
            for (cell, first) in machine.first_writes(since) {
                histories.push((cell, machine.history(cell, first)));
            }
            flow
        });
        for index in 0..count {
            self.arm(&mut fork, |machine| {
                for (cell, (values, origin)) in &histories {
                    machine.write_joined(*cell, values.clone(), *origin);
                }
                handler(machine, index)
            });
        }
        self.merge(fork)
    }

    /// Each cell that a branch can change and that existed then, with its first entry since.
    fn first_writes(&mut self, since: Since) -> Vec<(CellId, u32)> {
        let journal = &self.run.journal;
        (since.entries..journal.now.entries)
            .map(|index| (journal.entry(index).cell, index))
            .filter(|(cell, index)| {
                let cell = journal.cell(*cell);
                cell.owner.0 < since.owners
                    && matches!(cell.space, Space::Variable | Space::Attribute | Space::Slot(Slot::Contents))
                    && journal.peek_before(*index).is_none_or(|previous| previous < since.entries)
            })
            .collect()
    }

    fn rewind(&mut self, written: Vec<(CellId, u32)>) {
        for (cell, first) in written {
            let before = self.run.journal.read_before(first);
            let origin = before.and_then(|entry| self.run.journal.origin(entry));
            let value = before.map_or(Value::UNBOUND, |entry| self.trusted(entry));
            self.run.journal.write_cell(cell, value, origin);
        }
    }

    fn write_joined(&mut self, cell: CellId, values: Vec<Value>, origin: Option<Written>) {
        // Reading what was never set raises, so that path can be ignored, unless the attribute has a fallback.
        let record = self.run.journal.cell(cell);
        let has_fallback = record.space == Space::Attribute && record.owner != TOP_FRAME && {
            let instance = self.instance(record.owner);
            !matches!(instance.provenance, Provenance::Built | Provenance::Supposed)
                || instance.class.member(&record.name).is_some()
        };
        let is_sometimes_unset = values.iter().any(Value::is_unbound);
        let mut joined = values.into_iter().reduce(|a, b| self.join(a, b)).unwrap_or(Value::UNBOUND);
        if has_fallback && is_sometimes_unset && !joined.is_unbound() {
            joined = self.join(joined, Value::None);
            joined = if joined.as_object().is_some() { joined } else { Value::Unknown(Unknown::Branch) };
        }
        self.run.journal.write_cell(cell, joined, origin);
    }

    /// Runs an `if` with its `elif` and `else` clauses, or the cases of a `match` on `subject`.
    pub(super) fn choose(
        &mut self,
        rows: &[Statement],
        clauses: impl Iterator<Item = u32>,
        subject: Option<&Value>,
    ) -> Flow {
        let (mut clauses, mut fork) = (clauses.peekable(), None::<Fork>);
        let mut taken: Option<Flow> = None;
        let mut is_exhausted = false;
        let first = clauses.peek().copied().unwrap_or_default();
        for row in clauses {
            self.row = row;
            let kind = &*rows[row as usize].kind;
            if self.frame == TOP_FRAME && matches!(kind, StatementKind::If(test) if is_main_test(test)) {
                self.observe(Observation::MainBlock(row));
                continue;
            }
            let mut answer = Some(false);
            if !is_exhausted {
                answer = self.clause_test(kind, subject);
            }
            if answer == Some(false) {
                self.speculate(Mode::Dead, |machine| {
                    let so_far = std::iter::successors(Some(first), |clause| Some(rows[*clause as usize].block_end));
                    let so_far = so_far.take_while(|clause| *clause < row).chain([row]);
                    let tested =
                        BTreeSet::from_iter(so_far.flat_map(|clause| class_tested(&rows[clause as usize].kind)));
                    tested.iter().for_each(|name| machine.forget_variable(name));
                    if is_exhausted {
                        machine.clause_test(kind, subject);
                    }
                    machine.block(rows, row);
                });
                continue;
            }
            is_exhausted = answer == Some(true);
            if is_exhausted && fork.is_none() {
                taken = Some(self.block(rows, row));
            } else {
                let mut open = fork.take().unwrap_or_else(|| self.fork());
                self.arm(&mut open, |machine| {
                    if let StatementKind::If(test) | StatementKind::Elif(test) = kind
                        && machine.probes_for_name(test)
                    {
                        machine.context.caught |= super::faults::ANY_FAILURE;
                    }
                    machine.block(rows, row)
                });
                fork = Some(open);
            }
        }
        let Some(mut fork) = fork else { return taken.unwrap_or(Flow::NEXT) };
        if !is_exhausted {
            self.arm(&mut fork, |_| Flow::NEXT);
        }
        self.merge(fork)
    }

    fn clause_test(&mut self, clause: &StatementKind, subject: Option<&Value>) -> Option<bool> {
        match (clause, subject) {
            (StatementKind::If(test) | StatementKind::Elif(test), _) => self.test(test),
            (StatementKind::Case(case), Some(subject)) => self.case_test(case, subject),
            (StatementKind::Else, _) => Some(true),
            _ => None,
        }
    }

    fn case_test(&mut self, case: &Case, subject: &Value) -> Option<bool> {
        let matched = match &case.pattern {
            Pattern::Anything => Some(true),
            Pattern::OneOf(options) => {
                let options: Vec<Value> = options.iter().map(|option| self.eval(option)).collect();
                any(options.iter().map(|option| equals(option, subject)))
            }
            Pattern::Structural => None,
        };
        for capture in &case.captures {
            self.expose(subject);
            self.bind(&capture.name, Value::RUNTIME);
        }
        match (matched, case.guard.as_ref().map_or(Some(true), |guard| self.test(guard))) {
            (Some(false), _) | (_, Some(false)) => Some(false),
            (Some(true), Some(true)) => Some(true),
            _ => None,
        }
    }

    pub(super) fn attempt(&mut self, rows: &[Statement], clauses: &[u32]) -> Flow {
        let kind = |row: &u32| &*rows[*row as usize].kind;
        let find = |wanted: StatementKind| clauses.iter().copied().find(|row| *kind(row) == wanted);
        let handlers: Vec<u32> =
            clauses.iter().copied().filter(|row| matches!(kind(row), StatementKind::Except { .. })).collect();
        let body = |machine: &mut Self| {
            let outer = machine.context.caught;
            for handler in &handlers {
                if let StatementKind::Except { kind, .. } = kind(handler) {
                    machine.context.caught |= super::faults::caught_by(kind.as_ref());
                }
            }
            let flow = machine.block(rows, clauses[0]);
            machine.context.caught = outer;
            find(StatementKind::Else)
                .map_or(flow, |row| machine.continue_with(flow, |machine| machine.block(rows, row)))
        };
        let flow = if handlers.is_empty() || self.only_imports_own_modules(rows, clauses[0]) {
            handlers.iter().for_each(|handler| self.speculate(Mode::Dead, |machine| _ = machine.block(rows, *handler)));
            body(self)
        } else {
            self.interruptible(body, handlers.len(), |machine, index| {
                if let StatementKind::Except { name: Some(name), .. } = kind(&handlers[index]) {
                    machine.bind(&name.name, Value::RUNTIME);
                }
                machine.block(rows, handlers[index])
            })
        };
        let Some(last) = find(StatementKind::Finally).map(|row| self.block(rows, row)) else { return flow };
        Flow { falls: flow.falls && last.falls, ..flow.then(last) }
    }

    /// Runs code that follows a statement which ended with `flow`.
    pub(super) fn continue_with(&mut self, flow: Flow, code: impl FnOnce(&mut Self) -> Flow) -> Flow {
        if !flow.falls {
            self.speculate(Mode::Dead, |machine| _ = code(machine));
            return flow;
        }
        let doubt = self.context.doubt;
        if flow.may_leave() {
            self.context.doubt = self.run.journal.now.owners;
        }
        let flow = flow.then(code(self));
        self.context.doubt = doubt;
        flow
    }

    /// The truth of a condition, which may be known even when its value is not.
    pub(super) fn test(&mut self, condition: &Expr) -> Option<bool> {
        match &condition.kind {
            ExprKind::Unary(UnaryOperator::Not, operand) => self.test(operand).map(|answer| !answer),
            ExprKind::And(operands) => self.logical(operands, false).1,
            ExprKind::Or(operands) => self.logical(operands, true).1,
            _ => {
                let value = self.eval(condition);
                self.truth(&value)
            }
        }
    }

    pub(super) fn truth(&mut self, value: &Value) -> Option<bool> {
        let Value::Object(object) = value else { return truth(&self.contents(value)) };
        let instance = self.instance(*object);
        let has_own_truth = instance.class.is_opaque
            || ["__bool__", "__len__"].iter().any(|name| instance.class.member(name).is_some());
        (!has_own_truth).then_some(true)
    }

    /// `and` or `or`, which stops at the first operand whose truth is `stops_at`: its value, and its truth.
    pub(super) fn logical(&mut self, operands: &[Expr], stops_at: bool) -> (Value, Option<bool>) {
        let mut undecided: Option<Value> = None;
        let (mut value, mut answer) = (Value::UNBOUND, Some(!stops_at));
        for operand in operands {
            if answer == Some(stops_at) {
                self.speculate(Mode::Dead, |machine| _ = machine.eval(operand));
                continue;
            }
            if answer.is_none() {
                undecided = Some(self.join(undecided.unwrap_or(Value::UNBOUND), value.clone()));
            }
            match undecided {
                Some(_) => self.perhaps(|machine| value = machine.eval(operand)),
                None => value = self.eval(operand),
            }
            answer = self.truth(&value);
        }
        match undecided {
            Some(earlier) => (self.join(earlier, value), answer.filter(|answer| *answer == stops_at)),
            None => (value, answer),
        }
    }

    pub(super) fn conditional(&mut self, [test, yes, no]: &[Expr; 3]) -> Value {
        if let Some(answer) = self.test(test) {
            let (taken, other) = if answer { (yes, no) } else { (no, yes) };
            self.speculate(Mode::Dead, |machine| _ = machine.eval(other));
            return self.eval(taken);
        }
        let mut fork = self.fork();
        let mut result = Value::UNBOUND;
        for option in [yes, no] {
            self.arm(&mut fork, |machine| {
                let value = machine.eval(option);
                result = machine.join(result.clone(), value);
                Flow::NEXT
            });
        }
        self.merge(fork);
        result
    }
}

/// The variables whose class a clause asks about. In code that it rules out, they stand for other objects.
pub(super) fn class_tested(clause: &StatementKind) -> Vec<Name> {
    let mut names = Vec::new();
    if let StatementKind::If(test) | StatementKind::Elif(test) = clause {
        let asks = |callee: &Name| matches!(callee.as_str(), "isinstance" | "type" | "hasattr");
        test.walk(&mut |expr| {
            let question = expr.as_call().filter(|call| call.function.as_name().is_some_and(asks));
            let subject = question.and_then(|call| call.arguments.first()?.value.as_name());
            names.extend(subject.filter(|name| *name != "self").cloned());
        });
    }
    names
}

fn is_main_test(test: &Expr) -> bool {
    let ExprKind::Compare(left, rest) = &test.kind else { return false };
    let [(Comparison::Equal, right)] = &rest[..] else { return false };
    let is_pair = |name: &Expr, text: &Expr| {
        name.as_name().is_some_and(|name| name == "__name__") && text.as_str().is_some_and(|text| text == "__main__")
    };
    is_pair(left, right) || is_pair(right, left)
}
