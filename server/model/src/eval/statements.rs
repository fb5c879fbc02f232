//! Blocks and statements.

use syntax::ast::{Broken, Expr, ExprKind, Name, StatementKind, WithItem};
use syntax::{Span, Statement};

use super::journal::{Slot, Space};
use super::state::{Flow, Mode};
use super::{Machine, TOP_FRAME, with_stack};
use crate::source::Written;
use crate::value::{Unknown, Value};

impl Machine<'_> {
    /// The block under a header.
    pub(super) fn block(&mut self, rows: &[Statement], header: u32) -> Flow {
        with_stack(|| self.sequence(rows, header + 1, rows[header as usize].block_end))
    }

    pub(super) fn sequence(&mut self, rows: &[Statement], mut row: u32, end: u32) -> Flow {
        let doubt = self.context.doubt;
        let (mut flow, mut last_row) = (Flow::NEXT, row);
        while row < end && flow.falls {
            last_row = row;
            let (last, next) = self.step(rows, row);
            (flow, row) = (flow.then(last), next);
            if last.may_leave() {
                self.context.doubt = self.run.journal.now.owners;
            }
        }
        if row < end {
            self.speculate(Mode::Dead, |machine| {
                let tested = super::branches::class_tested(&rows[last_row as usize].kind);
                tested.iter().for_each(|name| machine.forget_variable(name));
                while row < end {
                    row = machine.step(rows, row).1;
                }
            });
        }
        self.context.doubt = doubt;
        flow
    }

    /// Runs the statement at `row`, and gives the row after its last clause.
    pub(super) fn step(&mut self, rows: &[Statement], row: u32) -> (Flow, u32) {
        let outer = self.run.journal.begin_step(self.unit, row, self.frame, self.context);
        if self.run.journal.is_replaying() {
            self.run.forget_step();
        } else if self.run.journal.step.is_multiple_of(1024) {
            self.session.files().stop_if_cancelled();
        }
        self.row = row;
        let (flow, next) = self.statement(rows, row);
        self.run.journal.end_step(outer, flow);
        (flow, next)
    }

    fn statement(&mut self, rows: &[Statement], row: u32) -> (Flow, u32) {
        use StatementKind::*;
        let statement = &rows[row as usize];
        let clauses = |follows: fn(&StatementKind) -> bool| {
            let clauses = std::iter::successors(Some(row), move |clause| {
                let next = rows[*clause as usize].block_end;
                rows.get(next as usize).filter(|it| it.parent == statement.parent && follows(&it.kind)).map(|_| next)
            });
            (clauses.clone(), rows[clauses.last().unwrap_or(row) as usize].block_end)
        };
        let flow = match &*statement.kind {
            If(_) => {
                let (clauses, next) = clauses(|kind| matches!(kind, Elif(_) | Else));
                return (self.choose(rows, clauses, None), next);
            }
            For { .. } | While(_) => {
                let (mut clauses, next) = clauses(|kind| matches!(kind, Else));
                return (self.repeat(rows, row, clauses.nth(1)), next);
            }
            Try => {
                let (clauses, next) = clauses(|kind| matches!(kind, Except { .. } | Else | Finally));
                return (self.attempt(rows, &Vec::from_iter(clauses)), next);
            }
            Match(subject) => {
                let subject = self.eval(subject);
                self.choose(rows, self.document().children(Some(row)), Some(&subject))
            }
            With(items) => self.with(rows, row, items),
            Function(header) => {
                self.define_function(rows, row, header);
                Flow::NEXT
            }
            Class(header) => {
                self.define_class(rows, row, header);
                Flow::NEXT
            }
            Broken(broken) => {
                self.broken(rows, row, broken);
                Flow::NEXT
            }
            // A clause whose first header is broken.
            Elif(_) | Else | Except { .. } | Finally | Case(_) => {
                self.perhaps(|machine| _ = machine.block(rows, row));
                Flow::NEXT
            }
            simple => self.simple_statement(simple),
        };
        (flow, statement.block_end)
    }

    fn simple_statement(&mut self, statement: &StatementKind) -> Flow {
        use StatementKind::*;
        match statement {
            Expression(expr) => _ = self.eval(expr),
            Assign { targets, value, .. } => {
                let (mut result, written) = self.eval_written(value);
                // A misspelt class is most likely a node's, and what is added to it stays in the tree.
                let callee = value.as_call().and_then(|call| call.function.as_name());
                if matches!(result, Value::Unknown(Unknown::Broken))
                    && callee.is_some_and(|name| name.starts_with(char::is_uppercase))
                {
                    result = Value::Object(self.mystery_node(written.at));
                }
                if matches!(result, Value::Tuple(_))
                    && super::loops::is_lazy(value)
                    && !matches!(&targets[..], [Expr { kind: ExprKind::Tuple(_) | ExprKind::List(_), .. }])
                {
                    self.expose(&std::mem::replace(&mut result, Value::RUNTIME));
                }
                targets.iter().for_each(|target| self.assign(target, result.clone(), Some(written)));
            }
            AugmentedAssign { target, operator, value } => self.augment(target, *operator, value),
            Delete(targets) => targets.iter().for_each(|target| self.delete(target)),
            Import(aliases) => aliases.iter().for_each(|alias| self.import(alias)),
            ImportFrom(import) => self.import_from(import),
            Return(value) => {
                let value = value.as_ref().map_or(Value::None, |value| self.eval(value));
                self.run.journal.write_slot(self.frame, Slot::Contents, value);
                return Flow { returns: true, ..Flow::RAISE };
            }
            Raise(operands) => {
                operands.iter().for_each(|operand| _ = self.eval(operand));
                return Flow::RAISE;
            }
            Assert(operands) => operands.iter().for_each(|operand| _ = self.eval(operand)),
            Nonlocal(names) => {
                self.run.journal.write_slot(self.frame, Slot::Flagged, Value::None);
                names.iter().for_each(|name| {
                    self.run.journal.write(self.frame, Space::Nonlocal, &name.name, Value::None, None)
                });
            }
            TypeAlias(name) => self.bind(&name.name, Value::RUNTIME),
            Break => return Flow { breaks: true, ..Flow::RAISE },
            Continue => return Flow { continues: true, ..Flow::RAISE },
            _ => {}
        }
        Flow::NEXT
    }

    /// `written` is absent where a value out of range is no mistake, as in `hp -= damage`.
    pub(super) fn assign(&mut self, target: &Expr, value: Value, written: Option<Written>) {
        match &target.kind {
            ExprKind::Name(name) => self.bind(name, value),
            ExprKind::Attribute(attribute) => self.assign_attribute(target, attribute, value, written),
            ExprKind::Subscript(operands) => self.assign_item(operands, value, written),
            ExprKind::Starred(inner) => self.assign(inner, value, written),
            ExprKind::Tuple(targets) | ExprKind::List(targets) => self.unpack(targets, &value, written),
            _ => {}
        }
    }

    fn unpack(&mut self, targets: &[Expr], value: &Value, written: Option<Written>) {
        let star = targets.iter().position(|target| matches!(target.kind, ExprKind::Starred(_)));
        let fits = |items: &Vec<Value>| {
            if star.is_some() { items.len() + 1 >= targets.len() } else { items.len() == targets.len() }
        };
        let Some(mut items) = self.items(value).filter(fits) else {
            self.expose(value);
            return targets.iter().for_each(|target| self.assign(target, value.derived(), None));
        };
        if let Some(star) = star {
            let rest = items.drain(star..star + items.len() + 1 - targets.len()).collect();
            items.insert(star, self.container(Value::list(rest)));
        }
        targets.iter().zip(items).for_each(|(target, item)| self.assign(target, item, written));
    }

    fn delete(&mut self, target: &Expr) {
        match &target.kind {
            ExprKind::Subscript(operands) => {
                let container = self.eval(&operands[0]);
                self.forget_contents(&operands[0], &container);
            }
            _ => self.assign(target, Value::RUNTIME, None),
        }
    }

    fn with(&mut self, rows: &[Statement], row: u32, items: &[WithItem]) -> Flow {
        let mut swallowed = 0;
        for item in items {
            let manager = self.eval(&item.context);
            swallowed |= super::faults::swallowed_by(&item.context);
            self.escape(&manager);
            item.target.iter().for_each(|target| self.assign(target, Value::RUNTIME, None));
        }
        if swallowed == 0 {
            return self.block(rows, row);
        }
        let body = |machine: &mut Self| {
            machine.context.caught |= swallowed;
            machine.block(rows, row)
        };
        self.interruptible(body, 1, |_, _| Flow::NEXT)
    }

    /// A half-typed statement: what it seems to bind is unknown, and the nodes that it names may have other children.
    fn broken(&mut self, rows: &[Statement], row: u32, broken: &Broken) {
        let unknown = Value::Unknown(Unknown::Broken);
        let words: Vec<&Name> = broken.words.iter().filter(|word| *word != "async").collect();
        let span = rows[row as usize].span;
        let document = self.document();
        let text = document.slice(span);
        let assigns = text.find(['=', '(']).is_some_and(|at| text[at..].starts_with('='));
        let mut subject = None;
        for word in &words {
            let attribute = subject.and_then(|owner| self.run.journal.find(owner, Space::Attribute, word));
            let value = attribute.map(|cell| self.value_of(cell)).or_else(|| self.variable(word));
            subject = value.and_then(|value| value.as_object());
            subject.into_iter().for_each(|node| self.mark(node, Slot::Incomplete));
        }
        match words[..] {
            [first, ..] if first == "import" || first == "from" => self.has_unknown_names |= self.frame == TOP_FRAME,
            [first, name, ..] if first == "def" || first == "class" => self.bind(name, unknown.clone()),
            [first, name, ..] if assigns && text[first.len().min(text.len())..].starts_with('.') => {
                if let Some(object) = self.variable(first).and_then(|base| base.as_object()) {
                    let origin = Some(self.at(Span::new(0, span.len())).into());
                    self.run.journal.write(object, Space::Attribute, name, unknown.clone(), origin);
                }
            }
            [first, ..] if assigns || self.frame_of(self.frame).scope == super::state::Scope::Class => {
                self.bind(first, unknown.clone())
            }
            _ => {}
        }
        if rows[row as usize].block_end == row + 1 {
            return;
        }
        if words.first().is_some_and(|first| *first == "def" || *first == "class") {
            // Its parameters and bases are among its words.
            let frame = self.nested_frame(super::state::Scope::Inline);
            return self.speculate(Mode::Detached, |machine| {
                machine.in_frame(frame, |machine| {
                    words
                        .iter()
                        .filter(|word| word.starts_with(char::is_lowercase))
                        .for_each(|word| machine.bind(word, unknown.clone()));
                    machine.block(rows, row);
                });
            });
        }
        self.perhaps(|machine| {
            let targets = words.iter().skip(1).take_while(|word| **word != "in").filter(|_| words[0] == "for");
            targets.for_each(|target| machine.bind(target, unknown.clone()));
            machine.block(rows, row);
        });
    }
}
