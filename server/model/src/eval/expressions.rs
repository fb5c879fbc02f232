//! Expressions.

use std::ops::ControlFlow;

use syntax::ast::{BinaryOperator, Comparison, DictItem, Expr, ExprKind, FStringPart, UnaryOperator};

use super::arguments::{Argument, Arguments};
use super::{Machine, with_stack};
use crate::source::Written;
use crate::uses::LookupKind;
use crate::uses::seen::Seen;
use crate::value::{DictEntry, Value, format, operators};

impl Machine<'_> {
    pub(super) fn eval(&mut self, expr: &Expr) -> Value {
        match &expr.kind {
            ExprKind::None => Value::None,
            ExprKind::Bool(flag) => Value::Bool(*flag),
            ExprKind::Int(number) => Value::Int(*number),
            ExprKind::Float(number) => Value::Float(*number),
            ExprKind::Str(text) => Value::Str(text.clone()),
            ExprKind::Name(name) => self.load(name, expr.span).0,
            _ => with_stack(|| self.compound(expr)),
        }
    }

    pub(super) fn eval_written(&mut self, expr: &Expr) -> (Value, Written) {
        let ExprKind::Name(name) = &expr.kind else {
            let at = self.at(expr.span);
            return (self.eval(expr), at.into());
        };
        let ((value, origin), at) = (self.load(name, expr.span), self.at(expr.span));
        (value, Written { at, origin: origin.unwrap_or(at) })
    }

    fn compound(&mut self, expr: &Expr) -> Value {
        match &expr.kind {
            ExprKind::Call(call) => self.call_expression(call, expr.span),
            ExprKind::Attribute(attribute) => {
                let base = self.receiver(&attribute.value);
                // The method is handed on, as to `call_deferred`.
                if attribute.name.name == "add_child" {
                    self.note(Seen::Added { parent: base.as_object(), child: None });
                }
                self.attribute(&base, &attribute.name, expr.span)
            }
            ExprKind::Tuple(items) => self.display(items, Value::tuple),
            ExprKind::List(items) => {
                let list = self.display(items, Value::list);
                self.container(list)
            }
            ExprKind::Set(items) => {
                let set = self.display(items, Value::set);
                self.container(set)
            }
            ExprKind::Dict(items) => self.dict_display(items),
            ExprKind::FString(parts) => self.interpolate(parts).map_or(Value::RUNTIME, Value::text),
            ExprKind::Subscript(operands) => self.subscript(operands),
            ExprKind::Unary(UnaryOperator::Not, operand) => {
                self.test(operand).map_or(Value::RUNTIME, |answer| Value::Bool(!answer))
            }
            ExprKind::Unary(operator, operand) => {
                let operand = self.eval(operand);
                operators::unary(*operator, &operand).unwrap_or_else(|| operand.derived())
            }
            ExprKind::Binary(operator, operands) => {
                let (left, right) = (self.eval(&operands[0]), self.eval(&operands[1]));
                self.binary(*operator, &left, &right)
            }
            ExprKind::And(operands) => self.logical(operands, false).0,
            ExprKind::Or(operands) => self.logical(operands, true).0,
            ExprKind::Compare(first, rest) => self.compare(first, rest).map_or(Value::RUNTIME, Value::Bool),
            ExprKind::Conditional(operands) => self.conditional(operands),
            ExprKind::Lambda(lambda) => self.define_lambda(lambda, expr.span),
            ExprKind::Comprehension(comprehension) => self.comprehension(comprehension),
            ExprKind::Walrus(walrus) => {
                let value = self.eval(&walrus.1);
                self.bind(&walrus.0.name, value.clone());
                value
            }
            ExprKind::Slice(bounds) => self.opaque(bounds.iter().flatten()),
            ExprKind::Starred(inner) => self.opaque([&**inner]),
            ExprKind::Other(inner) => self.opaque(inner),
            _ => self.eval(expr),
        }
    }

    fn opaque<'e>(&mut self, operands: impl IntoIterator<Item = &'e Expr>) -> Value {
        for operand in operands {
            let value = self.eval(operand);
            self.expose(&value);
        }
        Value::RUNTIME
    }

    /// What iterating the value yields.
    pub(super) fn items(&mut self, value: &Value) -> Option<Vec<Value>> {
        let contents = self.contents(value);
        let count = contents.length().unwrap_or(0);
        self.spend(count);
        self.note_items_read(&contents, syntax::Span::default());
        if count > 64 && !self.has_fuel() { None } else { contents.iterate() }
    }

    fn display(&mut self, exprs: &[Expr], build: fn(Vec<Value>) -> Value) -> Value {
        let (mut items, mut is_known) = (Vec::with_capacity(exprs.len()), true);
        for expr in exprs {
            let ExprKind::Starred(inner) = &expr.kind else {
                items.push(self.eval(expr));
                continue;
            };
            let iterable = self.eval(inner);
            let unpacked = self.items(&iterable);
            is_known &= unpacked.is_some();
            items.extend(unpacked.unwrap_or_else(|| vec![iterable]));
        }
        self.spend(exprs.len() / 4);
        if !is_known {
            items.iter().for_each(|item| self.expose(item));
        }
        if is_known { build(items) } else { Value::RUNTIME }
    }

    fn dict_display(&mut self, items: &[DictItem]) -> Value {
        let (mut entries, mut open) = (Vec::with_capacity(items.len()), false);
        for item in items {
            let key = item.key.as_ref().map(|key| self.eval(key));
            let (value, written) = self.eval_written(&item.value);
            match key {
                Some(key) => entries.push(DictEntry { key, value, written: Some(written) }),
                None => open |= self.pour(&value, &mut entries),
            }
        }
        let dict = self.merged_dict(entries, open);
        self.container(dict)
    }

    fn interpolate(&mut self, parts: &[FStringPart]) -> Option<String> {
        let mut text = Some(String::new());
        for part in parts {
            let piece = match part {
                FStringPart::Text(piece) => Some(piece.to_string()),
                FStringPart::Field { value, conversion, format } => {
                    let (value, specification) = (self.eval(value), self.interpolate(format));
                    let converted = match conversion {
                        None => Some(value),
                        Some('s') => format::to_text(&value).map(Value::text),
                        _ => None,
                    };
                    converted
                        .zip(specification)
                        .and_then(|(value, specification)| format::format(&value, &specification))
                }
            };
            text = text
                .zip(piece)
                .map(|(text, piece)| text + &piece)
                .filter(|text| text.len() <= crate::value::MAX_STRING_BYTES);
        }
        text
    }

    pub(super) fn binary(&mut self, operator: BinaryOperator, left: &Value, right: &Value) -> Value {
        let (a, b) = (self.contents(left), self.contents(right));
        let is_bulky = a.depth() > 0 || b.depth() > 0 || matches!(a, Value::Str(_)) || matches!(b, Value::Str(_));
        let result = match (operator, &a) {
            _ if is_bulky && !self.has_fuel() => None,
            (BinaryOperator::Modulo, Value::Str(template)) => format::percent(template, &b).map(Value::text),
            _ => operators::binary(operator, &a, &b),
        };
        let Some(result) = result else {
            [&a, &b].into_iter().for_each(|operand| self.expose(operand));
            return if a.is_opaque() { a.derived() } else { b.derived() };
        };
        self.spend(if let Value::Str(text) = &result { text.len() / 16 } else { result.length().unwrap_or(0) });
        if matches!(result, Value::List(_)) { self.container(result) } else { result }
    }

    pub(super) fn augment(&mut self, target: &Expr, operator: BinaryOperator, operand: &Expr) {
        let (current, operand) = (self.eval(target), self.eval(operand));
        match (&current, operator) {
            (Value::Container(_), BinaryOperator::Add) => self.extend(target, &current, &operand),
            (Value::Container(_), _) => {
                self.expose(&operand);
                self.forget_contents(target, &current);
            }
            _ => {
                let result = self.binary(operator, &current, &operand);
                if matches!(current, Value::Vector(_)) {
                    self.note_change_in_place(target, &result);
                }
                self.assign(target, result, None);
            }
        }
    }

    fn compare(&mut self, first: &Expr, rest: &[(Comparison, Expr)]) -> Option<bool> {
        let mut left = self.eval(first);
        let mut answer = Some(true);
        for (comparison, right) in rest {
            let right = self.eval(right);
            let (a, b) = (self.contents(&left), self.contents(&right));
            self.spend(b.as_sequence().map_or(0, <[Value]>::len) / 4);
            answer = match operators::compare(*comparison, &a, &b) {
                Some(true) => answer,
                None => answer.filter(|so_far| !so_far),
                untrue => untrue,
            };
            left = right;
        }
        answer
    }

    fn subscript(&mut self, [container, index]: &[Expr; 2]) -> Value {
        let base = match self.named_child(container, index) {
            ControlFlow::Break(child) => return child,
            ControlFlow::Continue(base) => base,
        };
        let contents = self.contents(&base);
        let result = match &index.kind {
            ExprKind::Slice(bounds) => {
                let bounds =
                    bounds.each_ref().map(|bound| bound.as_ref().map_or(Value::None, |bound| self.eval(bound)));
                self.spend(contents.length().unwrap_or(0));
                let part = operators::slice(&contents, &bounds);
                part.map(|part| if matches!(part, Value::List(_)) { self.container(part) } else { part })
            }
            _ => {
                let (index, written) = self.eval_written(index);
                match &base {
                    Value::Object(node) if self.instance(*node).class.is_node() => {
                        let path = Argument { keyword: None, value: index, written: Some(written) };
                        Some(self.look_up(*node, LookupKind::Path, &Arguments::none(written.at).with(vec![path])))
                    }
                    // `Generic[T]`, as a base class.
                    Value::External(_) => Some(base.clone()),
                    _ => {
                        self.note_items_read(&contents, container.span);
                        operators::subscript(&contents, &index)
                    }
                }
            }
        };
        result.unwrap_or_else(|| {
            self.expose(&contents);
            contents.derived()
        })
    }
}
