//! Changing a value where it is written, and only the parts of it that differ.

use model::{Source, Value};
use syntax::Span;
use syntax::ast::{ArgumentKind, Expr, ExprKind, UnaryOperator};

use super::expected::alike;
use super::patch::Patch;
use super::{Refusal, Result, State, refusal};
use crate::replace;

const MAX_QUOTED_CHARACTERS: usize = 60;

impl State {
    pub(super) fn expression(&self, source: Source) -> Option<&Expr> {
        let mut found = None;
        self.kind(source.statement).walk(&mut |expr| found = found.or((expr.span == source.span).then_some(expr)));
        found.map(|expr| self.fallback(source, expr).unwrap_or(expr))
    }

    /// Makes `expr`, which gives `old`, give `new`. Parts that are equal keep their text, expressions included.
    pub(super) fn rewrite(&self, row: u32, expr: &Expr, (old, new): (&Value, &Value), patch: &mut Patch) -> Result<()> {
        if alike(old, new) {
            return Ok(());
        }
        let parts = self.parts(expr);
        match (old, new) {
            (Value::Vector(old), Value::Vector(new)) if parts.len() == new.len() && old.len() == new.len() => {
                // The digits of a 32-bit float come from the spelling of its vector.
                let spelt = emit::emit_value(&Value::Vector(*new), &mut Default::default()).unwrap_or_default();
                let inner = spelt.split_once('(').and_then(|(_, rest)| rest.strip_suffix(')')).unwrap_or_default();
                for (at, digits) in
                    inner.split(", ").enumerate().filter(|(at, _)| old[*at].to_bits() != new[*at].to_bits())
                {
                    self.overwrite(row, parts[at], digits.to_owned(), patch)?;
                }
                return Ok(());
            }
            (Value::Tuple(old), Value::Tuple(new)) | (Value::List(old), Value::List(new))
                if old.len() == new.len()
                    && (1..=new.len()).contains(&parts.len())
                    && (parts.len()..new.len()).all(|padded| alike(&old[padded], &new[padded]))
                    && expr.as_call().is_none() =>
            {
                return (0..parts.len()).try_for_each(|at| self.rewrite(row, parts[at], (&old[at], &new[at]), patch));
            }
            (Value::Record(was, old), Value::Record(is, new))
                if was.is(is) && old.entries.len() == new.entries.len() =>
            {
                let pair = |entry: &model::DictEntry| {
                    let at = entry.written?.at;
                    let argument =
                        expr.as_call()?.arguments.iter().find(|it| it.value.span == at.span && at.statement == row)?;
                    Some((&argument.value, entry.value.clone(), new.get(entry.key.as_str()?)?.value.clone()))
                };
                if let Some(pairs) = old.entries.iter().map(pair).collect::<Option<Vec<_>>>() {
                    return pairs.iter().try_for_each(|(part, old, new)| self.rewrite(row, part, (old, new), patch));
                }
            }
            _ => {}
        }
        let text = self.respelt(row, expr, new).map_or_else(|| self.spell_value(new, patch), Ok)?;
        self.overwrite(row, expr, text, patch)
    }

    /// The items of a tuple or list, or the components of a vector.
    pub(super) fn parts<'a>(&self, expr: &'a Expr) -> Vec<&'a Expr> {
        let parts: Vec<&Expr> = match &expr.kind {
            ExprKind::Tuple(items) | ExprKind::List(items) => items.iter().collect(),
            ExprKind::Call(call)
                if call.arguments.iter().all(|argument| argument.kind == ArgumentKind::Positional)
                    && matches!(self.resolve(&call.function), Some(Value::Class(it)) if matches!(it.role, model::Role::Vector(_))) =>
            {
                call.arguments.iter().map(|argument| &argument.value).collect()
            }
            _ => Vec::new(),
        };
        if parts.iter().any(|part| matches!(part.kind, ExprKind::Starred(_))) { Vec::new() } else { parts }
    }

    /// Whether the text says nothing but its value, so that nothing is lost with it.
    pub(super) fn is_literal(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::None | ExprKind::Bool(_) | ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Str(_) => true,
            ExprKind::Unary(UnaryOperator::Minus | UnaryOperator::Plus, operand) => self.is_literal(operand),
            ExprKind::Tuple(items) | ExprKind::List(items) => items.iter().all(|item| self.is_literal(item)),
            ExprKind::Dict(items) => items
                .iter()
                .all(|it| it.key.as_ref().is_some_and(|key| self.is_literal(key)) && self.is_literal(&it.value)),
            ExprKind::Attribute(attribute) => {
                matches!(self.resolve(&attribute.value), Some(Value::Class(class)) if class.enumeration.is_some())
            }
            ExprKind::Call(call) => {
                let is_constructor = match self.resolve(&call.function) {
                    Some(Value::Class(class)) => class.is_engine() && !class.is_node(),
                    Some(Value::External(name)) => name.as_str() == "pathlib.Path",
                    _ => call.function.as_name().is_some_and(|name| name == "float"),
                };
                is_constructor && call.arguments.iter().all(|argument| self.is_literal(&argument.value))
            }
            _ => false,
        }
    }

    pub(super) fn expression_refusal(&self, row: u32, span: Span) -> Refusal {
        let text = self.document().slice(self.document().absolute(row, span));
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let cut = text.char_indices().nth(MAX_QUOTED_CHARACTERS).map(|(end, _)| format!("{}…", &text[..end]));
        refusal!("`{}` on line {} is an expression, which is never overwritten.", cut.unwrap_or(text), self.line(row))
    }

    /// What a name or dotted name means at the top level of the file.
    pub(super) fn resolve(&self, expr: &Expr) -> Option<Value> {
        match &expr.kind {
            ExprKind::Name(name) => self.module.global(name).cloned(),
            ExprKind::Attribute(attribute) => match self.resolve(&attribute.value)? {
                Value::Module(model::ModuleName::Engine(module)) => self.engine.export(&module, &attribute.name.name),
                Value::External(module) => Some(Value::External(format!("{module}.{}", attribute.name.name).into())),
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn overwrite(&self, row: u32, expr: &Expr, text: String, patch: &mut Patch) -> Result<()> {
        let span = self.document().absolute(row, expr.span);
        if !self.is_literal(expr) {
            return Err(self.expression_refusal(row, expr.span));
        }
        if self.document().comments(row).iter().any(|comment| span.contains(comment.start)) {
            return Err(refusal!("The value on line {} holds a comment, which would be lost.", self.line(row)));
        }
        patch.edits.push(replace(span, text));
        Ok(())
    }

    /// The new value in the old one's manner: a member of the same enum, or a string in the same quotes.
    fn respelt(&self, row: u32, expr: &Expr, new: &Value) -> Option<String> {
        let text = |span| self.document().slice(self.document().absolute(row, span));
        if let Some(attribute) = expr.as_attribute() {
            let Value::Class(class) = self.resolve(&attribute.value)? else { return None };
            let members = &class.enumeration.as_ref()?.members;
            let (member, _) = members.iter().find(|(_, value)| alike(value, new))?;
            return Some(format!("{}.{member}", text(attribute.value.span)));
        }
        let spelt = emit::emit_value(new, &mut Default::default()).ok()?;
        let inner = spelt.strip_prefix('"')?.strip_suffix('"').filter(|inner| !inner.contains(['\'', '"']))?;
        (expr.as_str().is_some() && text(expr.span).starts_with('\'')).then(|| format!("'{inner}'"))
    }
}
