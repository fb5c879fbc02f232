//! Loops and comprehensions: unrolled over known values while the budget lasts, and otherwise run once for all turns.

use syntax::Statement;
use syntax::ast::{Comprehension, ComprehensionKind, Expr, ExprKind, Name, StatementKind};

use super::state::{Context, Flow, Mode, Scope, Since};
use super::{Machine, Observation};
use crate::value::{DictEntry, MAX_ITEMS, Unknown, Value};

/// Turns for which a loop that only computes data is still unrolled.
const MAX_DATA_TURNS: usize = 64;
const MAX_CHECKED_TURNS: usize = 6;
/// The same for a comprehension, whose turns are cheaper.
const MAX_DATA_ITEMS: usize = 1024;

/// Whether it makes an iterator or a view. Those are read as tuples, which is right only when they are used at once.
pub(super) fn is_lazy(expr: &Expr) -> bool {
    const MAKERS: [&str; 7] = ["zip", "enumerate", "reversed", "product", "keys", "values", "items"];
    match &expr.kind {
        ExprKind::Comprehension(comprehension) => matches!(comprehension.kind, ComprehensionKind::Generator),
        ExprKind::Call(call) => call.function.last_name().is_some_and(|name| MAKERS.contains(&name.as_str())),
        _ => false,
    }
}

impl Machine<'_> {
    /// A `for` or `while` at `row`, with its `else` clause.
    pub(super) fn repeat(&mut self, rows: &[Statement], row: u32, otherwise: Option<u32>) -> Flow {
        let context = self.context;
        let (mut items, mut is_known, mut iterable_value) = (Vec::new().into_iter(), true, Value::None);
        if let StatementKind::For { iterable, .. } = &*rows[row as usize].kind {
            iterable_value = self.eval(iterable);
            let known = self.turns(&iterable_value, MAX_DATA_TURNS, |machine| machine.block_may_build(rows, row));
            is_known = known.is_some();
            items = known.unwrap_or_default().into_iter();
        }
        let count = items.len();
        let (mut total, mut turns, mut is_finished) = (Flow::NEXT, 0, false);
        while is_known && total.falls {
            self.row = row;
            let goes_on = match &*rows[row as usize].kind {
                StatementKind::While(_) if total.may_leave() => None,
                StatementKind::While(_) if turns == MAX_DATA_TURNS && !self.block_may_build(rows, row) => None,
                StatementKind::While(test) => self.test(test),
                _ if self.is_resized(&iterable_value, count) => None,
                _ => Some(items.len() > 0),
            };
            is_finished = goes_on == Some(false);
            is_known = goes_on.is_some() && (is_finished || self.may_unroll());
            if is_finished || !is_known {
                break;
            }
            if let (StatementKind::For { target, .. }, Some(item)) = (&*rows[row as usize].kind, items.next()) {
                self.assign(target, item, None);
            }
            let turn = self.block(rows, row);
            turns += 1;
            let mut loop_split = turn.loop_split;
            if let Some(since) = loop_split.filter(|_| turn.continues) {
                self.blur(since);
                loop_split = loop_split.filter(|_| turn.breaks);
            }
            total = total.then(Flow { falls: turn.falls || turn.continues, continues: false, loop_split, ..turn });
            if total.may_leave() {
                self.context.doubt = self.run.journal.now.owners;
            }
        }
        if !is_known {
            self.expose(&iterable_value);
            total = total.then(self.repeat_blindly(rows, row));
        } else if is_finished && turns == 0 {
            self.speculate(Mode::Dead, |machine| _ = machine.repeat_blindly(rows, row));
        }
        self.context = context;
        if let Some(since) = total.loop_split {
            self.blur(since);
        }
        let after = Flow { falls: total.falls || total.breaks, breaks: false, loop_split: None, ..total };
        match otherwise {
            Some(row) if total.breaks && total.falls => {
                let mut fork = self.fork();
                self.arm(&mut fork, |machine| machine.block(rows, row));
                self.arm(&mut fork, |_| Flow::NEXT);
                after.then(self.merge(fork))
            }
            Some(row) => {
                let flow = self.continue_with(Flow { falls: total.falls, ..after }, |machine| machine.block(rows, row));
                Flow { falls: flow.falls || total.breaks, ..flow }
            }
            None => after,
        }
    }

    /// Whether a loop's body has changed the length of what it runs over.
    fn is_resized(&mut self, iterable: &Value, count: usize) -> bool {
        matches!(iterable, Value::Container(_)) && self.contents(iterable).length() != Some(count)
    }

    /// Runs the body once, standing for any number of turns.
    fn repeat_blindly(&mut self, rows: &[Statement], row: u32) -> Flow {
        let header = &rows[row as usize];
        let mut changing: Vec<&str> = Vec::new();
        for statement in &rows[row as usize..header.block_end as usize] {
            if !matches!(*statement.kind, StatementKind::Broken(_)) {
                statement.kind.bound_names(&mut |name| changing.push(name));
            }
        }
        for name in changing {
            self.forget_variable(name);
        }
        let flow = self.blindly(|machine| {
            machine.row = row;
            match &*header.kind {
                StatementKind::For { target, .. } => machine.assign(target, Value::Unknown(Unknown::Branch), None),
                StatementKind::While(test) => _ = machine.test(test),
                _ => {}
            }
            machine.block(rows, row)
        });
        Flow { falls: true, continues: false, loop_split: None, ..flow }
    }

    fn blindly(&mut self, code: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let (since, context) = (Since::from(self.run.journal.now), self.context);
        self.context = Context { doubt: since.owners, repeat: since.owners, stale_before: since.entries, ..context };
        let flow = code(self);
        self.context = context;
        self.blur(since);
        flow.split_at(since)
    }

    /// The items to unroll a loop over, if they are known and worth the time.
    fn turns(
        &mut self,
        iterable: &Value,
        data_limit: usize,
        may_build: impl FnOnce(&mut Self) -> bool,
    ) -> Option<Vec<Value>> {
        let contents = self.contents(iterable);
        let count = contents.length().unwrap_or(0);
        // Counting loops that only compute data, such as the pixels of a texture, are no place to look for faults.
        let is_counting = matches!(contents, Value::Range(_)) || self.unit != 0;
        let data_limit = if self.run.checks && is_counting { MAX_CHECKED_TURNS } else { data_limit };
        if count > 0 && !self.may_unroll() || count > data_limit && (self.context.survey || !may_build(self)) {
            return None;
        }
        if count > MAX_ITEMS && !self.run.checks {
            self.observe(Observation::Limit("a loop has more than 100,000 turns, so it was not unrolled"));
        }
        self.spend(count.min(MAX_ITEMS));
        self.note_items_read(&contents, syntax::Span::default());
        contents.iterate()
    }

    fn may_unroll(&mut self) -> bool {
        if !self.has_fuel() && !self.run.checks {
            self.observe(Observation::Limit(
                "the scene runs too many statements, so its later loops and calls were not followed",
            ));
        }
        self.has_fuel()
    }

    fn block_may_build(&mut self, rows: &[Statement], header: u32) -> bool {
        let body = &rows[header as usize + 1..rows[header as usize].block_end as usize];
        let mut callees = Vec::new();
        body.iter().for_each(|statement| {
            statement.kind.walk(&mut |expr| callees.extend(expr.as_call().map(|call| &call.function)))
        });
        self.any_may_build(&callees)
    }

    fn any_may_build(&mut self, callees: &[&Expr]) -> bool {
        let is_code = |value: Option<Value>| {
            matches!(value, Some(Value::Function(_) | Value::Method(_)))
                || matches!(value, Some(Value::Class(class)) if class.is_node())
        };
        callees.iter().any(|callee| match &callee.kind {
            ExprKind::Name(name) => is_code(self.variable(name)),
            ExprKind::Attribute(attribute) => {
                let name: &Name = &attribute.name.name;
                name == "add_child"
                    || match attribute.value.as_name().and_then(|base| self.variable(base)) {
                        Some(Value::Object(object)) => {
                            self.instance(object).class.member(name).is_some_and(|(owner, _)| !owner.is_engine())
                        }
                        Some(Value::Module(_)) => true,
                        _ => false,
                    }
            }
            _ => false,
        })
    }

    pub(super) fn comprehension(&mut self, comprehension: &Comprehension) -> Value {
        let mut items = Some(Vec::new());
        self.in_frame(self.nested_frame(Scope::Inline), |machine| machine.gather(comprehension, 0, &mut items));
        let Some(items) = items else { return Value::Unknown(Unknown::Branch) };
        match comprehension.kind {
            ComprehensionKind::Generator => Value::tuple(items),
            ComprehensionKind::List => self.container(Value::list(items)),
            ComprehensionKind::Set => self.container(Value::set(items)),
            ComprehensionKind::Dict => {
                let pairs = items.iter().filter_map(Value::as_sequence);
                let entries =
                    pairs.map(|pair| DictEntry { key: pair[0].clone(), value: pair[1].clone(), written: None });
                let dict = self.merged_dict(entries.collect(), false);
                self.container(dict)
            }
        }
    }

    /// Runs the clauses from `index` on. `items` becomes `None` once the result is unknown.
    fn gather(&mut self, comprehension: &Comprehension, index: usize, items: &mut Option<Vec<Value>>) {
        let Some(clause) = comprehension.clauses.get(index) else {
            let item = self.eval(&comprehension.element);
            match items {
                Some(items) => items.push(item),
                None => self.expose(&item),
            }
            return;
        };
        let turn = |machine: &mut Self, item: Value, items: &mut Option<Vec<Value>>| {
            machine.spend(16);
            machine.assign(&clause.target, item, None);
            let mut is_certain = true;
            for condition in &clause.conditions {
                match machine.test(condition) {
                    Some(false) => return,
                    answer => is_certain &= answer.is_some(),
                }
            }
            if is_certain {
                super::with_stack(|| machine.gather(comprehension, index + 1, items));
            } else {
                machine.abandon(items);
                machine.perhaps(|machine| machine.gather(comprehension, index + 1, items));
            }
        };
        let iterable = self.eval(&clause.iterable);
        let may_build = |machine: &mut Self| {
            let mut callees = Vec::new();
            comprehension.element.walk(&mut |expr| callees.extend(expr.as_call().map(|call| &call.function)));
            machine.any_may_build(&callees)
        };
        let limit = if self.run.checks { MAX_DATA_TURNS } else { MAX_DATA_ITEMS };
        let Some(known) = self.turns(&iterable, limit, may_build) else {
            self.expose(&iterable);
            self.abandon(items);
            self.blindly(|machine| {
                turn(machine, Value::Unknown(Unknown::Branch), items);
                Flow::NEXT
            });
            return;
        };
        if known.is_empty() {
            self.speculate(Mode::Dead, |machine| turn(machine, Value::RUNTIME, &mut None));
        }
        known.into_iter().for_each(|item| turn(self, item, items));
    }

    fn abandon(&mut self, items: &mut Option<Vec<Value>>) {
        items.take().iter().flatten().for_each(|item| self.expose(item));
    }
}
