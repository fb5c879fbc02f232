//! Lowers Ruff's expressions.

use std::sync::Arc;

use ruff_python_ast as py;
use ruff_text_size::Ranged;

use crate::ast::*;
use crate::{MAX_EXPRESSION_DEPTH, Span, Traits};

pub(crate) struct Lowering<'a> {
    source: &'a str,
    /// Where the row starts in `source`.
    start: u32,
    depth: usize,
    in_lambda: bool,
    pub traits: Traits,
    /// Part of the tree was left out, so the result must not be used.
    pub is_too_deep: bool,
}

impl<'a> Lowering<'a> {
    pub fn new(source: &'a str, start: u32) -> Lowering<'a> {
        Lowering { source, start, depth: 0, in_lambda: false, traits: Traits::empty(), is_too_deep: false }
    }

    pub(super) fn span(&self, node: &impl Ranged) -> Span {
        Span::new(node.start().to_u32().saturating_sub(self.start), node.end().to_u32().saturating_sub(self.start))
    }

    pub(super) fn identifier(&self, identifier: &py::Identifier) -> Identifier {
        Identifier { name: Name::new(identifier.as_str()), span: self.span(identifier) }
    }

    pub(super) fn expr(&mut self, expr: &py::Expr) -> Expr {
        self.nested(self.span(expr), |lowering| lowering.kind(expr))
    }

    fn nested(&mut self, span: Span, kind: impl FnOnce(&mut Self) -> ExprKind) -> Expr {
        if self.depth == MAX_EXPRESSION_DEPTH {
            self.is_too_deep = true;
            return Expr { span, kind: ExprKind::None };
        }
        self.depth += 1;
        let kind = kind(self);
        self.depth -= 1;
        Expr { span, kind }
    }

    pub(super) fn optional(&mut self, expr: Option<&py::Expr>) -> Option<Expr> {
        expr.map(|expr| self.expr(expr))
    }

    pub(super) fn list<'e>(&mut self, exprs: impl IntoIterator<Item = &'e py::Expr>) -> Box<[Expr]> {
        let exprs = exprs.into_iter();
        let mut lowered = Vec::with_capacity(exprs.size_hint().0);
        for expr in exprs {
            lowered.push(self.expr(expr));
        }
        lowered.into()
    }

    // Arms with several temporaries are functions of their own, to keep this recursive frame small in debug builds.
    fn kind(&mut self, expr: &py::Expr) -> ExprKind {
        match expr {
            py::Expr::Name(name) => ExprKind::Name(Name::new(name.id.as_str())),
            py::Expr::Attribute(attribute) => self.attribute(attribute),
            py::Expr::Call(call) => self.call(call),
            py::Expr::NumberLiteral(number) => match &number.value {
                py::Number::Int(int) => int.as_i64().map_or_else(opaque, ExprKind::Int),
                py::Number::Float(float) => ExprKind::Float(*float),
                py::Number::Complex { .. } => opaque(),
            },
            py::Expr::StringLiteral(string) => ExprKind::Str(self.text(string.value.to_str(), string)),
            py::Expr::BooleanLiteral(boolean) => ExprKind::Bool(boolean.value),
            py::Expr::NoneLiteral(_) => ExprKind::None,
            py::Expr::FString(string) => self.f_string(string),
            py::Expr::TString(string) => self.t_string(string),
            py::Expr::Subscript(subscript) => ExprKind::Subscript(self.pair(&subscript.value, &subscript.slice)),
            py::Expr::Slice(slice) => self.slice(slice),
            py::Expr::Tuple(tuple) => ExprKind::Tuple(self.list(&tuple.elts)),
            py::Expr::List(list) => ExprKind::List(self.list(&list.elts)),
            py::Expr::Set(set) => ExprKind::Set(self.list(&set.elts)),
            py::Expr::Dict(dict) => self.dict(dict),
            py::Expr::Starred(starred) => ExprKind::Starred(self.boxed(&starred.value)),
            py::Expr::UnaryOp(unary) => ExprKind::Unary(unary_operator(unary.op), self.boxed(&unary.operand)),
            py::Expr::BinOp(binary) => {
                ExprKind::Binary(binary_operator(binary.op), self.pair(&binary.left, &binary.right))
            }
            py::Expr::BoolOp(chain) if chain.op.is_and() => ExprKind::And(self.list(&chain.values)),
            py::Expr::BoolOp(chain) => ExprKind::Or(self.list(&chain.values)),
            py::Expr::Compare(compare) => self.compare(compare),
            py::Expr::If(conditional) => self.conditional(conditional),
            py::Expr::Lambda(lambda) => self.lambda(lambda),
            py::Expr::ListComp(it) => self.comprehension(ComprehensionKind::List, None, &it.elt, &it.generators),
            py::Expr::SetComp(it) => self.comprehension(ComprehensionKind::Set, None, &it.elt, &it.generators),
            py::Expr::Generator(it) => self.comprehension(ComprehensionKind::Generator, None, &it.elt, &it.generators),
            py::Expr::DictComp(it) => {
                self.comprehension(ComprehensionKind::Dict, it.key.as_deref(), &it.value, &it.generators)
            }
            py::Expr::Named(named) => self.walrus(named),
            py::Expr::Await(it) => ExprKind::Other(self.list([&*it.value])),
            py::Expr::Yield(it) => self.yielding(it.value.as_deref()),
            py::Expr::YieldFrom(it) => self.yielding(Some(&it.value)),
            py::Expr::BytesLiteral(_) | py::Expr::EllipsisLiteral(_) | py::Expr::IpyEscapeCommand(_) => opaque(),
        }
    }

    fn boxed(&mut self, expr: &py::Expr) -> Box<Expr> {
        Box::new(self.expr(expr))
    }

    fn pair(&mut self, first: &py::Expr, second: &py::Expr) -> Box<[Expr; 2]> {
        Box::new([self.expr(first), self.expr(second)])
    }

    fn attribute(&mut self, attribute: &py::ExprAttribute) -> ExprKind {
        if !attribute.ctx.is_load() {
            self.traits |= Traits::STORES_ATTRIBUTE;
        }
        ExprKind::Attribute(Box::new(Attribute {
            value: self.expr(&attribute.value),
            name: self.identifier(&attribute.attr),
        }))
    }

    fn call(&mut self, call: &py::ExprCall) -> ExprKind {
        let function = self.expr(&call.func);
        self.traits |= call_traits(&function);
        ExprKind::Call(Box::new(Call { function, arguments: self.arguments(&call.arguments) }))
    }

    pub(super) fn arguments(&mut self, arguments: &py::Arguments) -> Box<[Argument]> {
        let mut lowered = Vec::with_capacity(arguments.len());
        let mut previous_end = self.span(arguments).start + 1;
        for argument in arguments.iter_source_order() {
            let (kind, value, span) = match argument {
                py::ArgOrKeyword::Arg(py::Expr::Starred(it)) => (ArgumentKind::Star, &*it.value, self.span(it)),
                py::ArgOrKeyword::Arg(value) => {
                    (ArgumentKind::Positional, value, self.with_parentheses(self.span(value), previous_end))
                }
                py::ArgOrKeyword::Keyword(keyword) => {
                    let name = keyword.arg.as_ref().map(|name| Name::new(name.as_str()));
                    (name.map_or(ArgumentKind::DoubleStar, ArgumentKind::Keyword), &keyword.value, self.span(keyword))
                }
            };
            previous_end = span.end;
            lowered.push(Argument { kind, value: self.expr(value), span });
        }
        lowered.into()
    }

    /// Widens an argument over the parentheses that open after `from`.
    fn with_parentheses(&self, span: Span, from: u32) -> Span {
        let row = &self.source.as_bytes()[self.start as usize..];
        let mut opening = outside_comments(row, from.min(span.start), span.start, b'(');
        let Some(start) = opening.next() else { return span };
        let closing = outside_comments(row, span.end, row.len() as u32, b')').nth(opening.count());
        Span::new(start, closing.map_or(span.end, |at| at + 1))
    }

    pub(super) fn parameters(&mut self, parameters: &py::Parameters) -> Box<[Parameter]> {
        let mut lowered = Vec::with_capacity(parameters.len());
        let kinds = [
            (ParameterKind::PositionalOnly, parameters.posonlyargs.len()),
            (ParameterKind::Ordinary, parameters.args.len()),
            (ParameterKind::ExtraPositional, usize::from(parameters.vararg.is_some())),
            (ParameterKind::KeywordOnly, parameters.kwonlyargs.len()),
            (ParameterKind::ExtraKeywords, usize::from(parameters.kwarg.is_some())),
        ];
        let kinds = kinds.iter().flat_map(|&(kind, count)| std::iter::repeat_n(kind, count));
        for (parameter, kind) in parameters.iter().zip(kinds) {
            lowered.push(Parameter {
                name: self.identifier(parameter.name()),
                kind,
                annotation: self.optional(parameter.annotation()),
                default: self.optional(parameter.default()),
                span: self.span(&parameter),
            });
        }
        lowered.into()
    }

    fn slice(&mut self, slice: &py::ExprSlice) -> ExprKind {
        let (lower, upper) = (self.optional(slice.lower.as_deref()), self.optional(slice.upper.as_deref()));
        ExprKind::Slice(Box::new([lower, upper, self.optional(slice.step.as_deref())]))
    }

    fn dict(&mut self, dict: &py::ExprDict) -> ExprKind {
        let item =
            |item: &py::DictItem| DictItem { key: self.optional(item.key.as_ref()), value: self.expr(&item.value) };
        ExprKind::Dict(dict.items.iter().map(item).collect())
    }

    fn compare(&mut self, compare: &py::ExprCompare) -> ExprKind {
        let left = self.boxed(&compare.left);
        let rest = compare.ops.iter().zip(&compare.comparators);
        ExprKind::Compare(left, rest.map(|(&operator, right)| (comparison(operator), self.expr(right))).collect())
    }

    fn conditional(&mut self, it: &py::ExprIf) -> ExprKind {
        ExprKind::Conditional(Box::new([self.expr(&it.test), self.expr(&it.body), self.expr(&it.orelse)]))
    }

    fn lambda(&mut self, lambda: &py::ExprLambda) -> ExprKind {
        let parameters = lambda.parameters.as_ref().map(|it| self.parameters(it)).unwrap_or_default();
        let was_in_lambda = std::mem::replace(&mut self.in_lambda, true);
        let body = self.expr(&lambda.body);
        self.in_lambda = was_in_lambda;
        ExprKind::Lambda(Arc::new(Lambda { parameters, body }))
    }

    fn comprehension(
        &mut self,
        kind: ComprehensionKind,
        key: Option<&py::Expr>,
        value: &py::Expr,
        generators: &[py::Comprehension],
    ) -> ExprKind {
        let element = match key {
            Some(key) => {
                let span = Span::new(self.span(key).start, self.span(value).end);
                self.nested(span, |lowering| ExprKind::Tuple(lowering.list([key, value])))
            }
            None => self.expr(value),
        };
        let mut clauses = Vec::with_capacity(generators.len());
        for clause in generators {
            let (target, iterable) = (self.expr(&clause.target), self.expr(&clause.iter));
            clauses.push(ComprehensionClause { target, iterable, conditions: self.list(&clause.ifs) });
        }
        ExprKind::Comprehension(Box::new(Comprehension { kind, element, clauses: clauses.into() }))
    }

    fn walrus(&mut self, named: &py::ExprNamed) -> ExprKind {
        match self.name(&named.target) {
            Some(name) => ExprKind::Walrus(Box::new((name, self.expr(&named.value)))),
            None => opaque(),
        }
    }

    pub(super) fn name(&self, expr: &py::Expr) -> Option<Identifier> {
        expr.as_name_expr().map(|name| Identifier { name: Name::new(name.id.as_str()), span: self.span(name) })
    }

    fn yielding(&mut self, value: Option<&py::Expr>) -> ExprKind {
        if !self.in_lambda {
            self.traits |= Traits::YIELDS;
        }
        ExprKind::Other(self.list(value))
    }

    /// Python reads every line end in a literal as `\n`, which Ruff leaves to its caller.
    fn text(&self, value: &str, literal: &impl Ranged) -> Name {
        if value.contains('\r') && self.source[literal.range()].contains('\r') {
            return Name::new(value.replace("\r\n", "\n").replace('\r', "\n"));
        }
        Name::new(value)
    }

    fn f_string(&mut self, string: &py::ExprFString) -> ExprKind {
        let mut parts = Vec::new();
        for part in &string.value {
            match part {
                py::FStringPart::Literal(literal) => parts.push(FStringPart::Text(self.text(&literal.value, literal))),
                py::FStringPart::FString(inner) => self.fields(&inner.elements, &mut parts),
            }
        }
        ExprKind::FString(parts.into())
    }

    fn t_string(&mut self, string: &py::ExprTString) -> ExprKind {
        fn collect(parts: Vec<FStringPart>, values: &mut Vec<Expr>) {
            for part in parts {
                if let FStringPart::Field { value, format, .. } = part {
                    values.push(value);
                    collect(format.into(), values);
                }
            }
        }
        let (mut parts, mut values) = (Vec::new(), Vec::new());
        for inner in &string.value {
            self.fields(&inner.elements, &mut parts);
        }
        collect(parts, &mut values);
        ExprKind::Other(values.into())
    }

    fn fields(&mut self, elements: &py::InterpolatedStringElements, parts: &mut Vec<FStringPart>) {
        for element in elements {
            match element {
                py::InterpolatedStringElement::Literal(it) => parts.push(FStringPart::Text(self.text(&it.value, it))),
                py::InterpolatedStringElement::Interpolation(field) => {
                    let mut conversion = field.conversion.to_char();
                    if let Some(debug) = &field.debug_text {
                        parts.push(FStringPart::Text(self.text(debug.as_str(), field)));
                        conversion = conversion.or(field.format_spec.is_none().then_some('r'));
                    }
                    let value = self.expr(&field.expression);
                    let mut format = Vec::new();
                    if let Some(specification) = &field.format_spec {
                        self.fields(&specification.elements, &mut format);
                    }
                    parts.push(FStringPart::Field { value, conversion, format: format.into() });
                }
            }
        }
    }
}

pub(super) fn call_traits(function: &Expr) -> Traits {
    let Some(method) = function.as_attribute().filter(|method| method.name.name == "__init__") else {
        return Traits::empty();
    };
    let on_super = method.value.as_call().and_then(|call| call.function.as_name()).is_some_and(|it| it == "super");
    if on_super { Traits::CALLS_SUPER_INIT } else { Traits::CALLS_BASE_INIT }
}

fn opaque() -> ExprKind {
    ExprKind::Other(Box::default())
}

/// Where `wanted` occurs in text that has no strings.
fn outside_comments(text: &[u8], from: u32, to: u32, wanted: u8) -> impl Iterator<Item = u32> {
    let mut in_comment = false;
    (from..to).filter(move |&at| {
        let byte = text[at as usize];
        in_comment = byte == b'#' || (in_comment && !matches!(byte, b'\n' | b'\r'));
        !in_comment && byte == wanted
    })
}

fn unary_operator(operator: py::UnaryOp) -> UnaryOperator {
    match operator {
        py::UnaryOp::Not => UnaryOperator::Not,
        py::UnaryOp::USub => UnaryOperator::Minus,
        py::UnaryOp::UAdd => UnaryOperator::Plus,
        py::UnaryOp::Invert => UnaryOperator::Invert,
    }
}

pub(super) fn binary_operator(operator: py::Operator) -> BinaryOperator {
    match operator {
        py::Operator::Add => BinaryOperator::Add,
        py::Operator::Sub => BinaryOperator::Subtract,
        py::Operator::Mult => BinaryOperator::Multiply,
        py::Operator::MatMult => BinaryOperator::MatrixMultiply,
        py::Operator::Div => BinaryOperator::Divide,
        py::Operator::FloorDiv => BinaryOperator::FloorDivide,
        py::Operator::Mod => BinaryOperator::Modulo,
        py::Operator::Pow => BinaryOperator::Power,
        py::Operator::LShift => BinaryOperator::ShiftLeft,
        py::Operator::RShift => BinaryOperator::ShiftRight,
        py::Operator::BitOr => BinaryOperator::BitOr,
        py::Operator::BitXor => BinaryOperator::BitXor,
        py::Operator::BitAnd => BinaryOperator::BitAnd,
    }
}

fn comparison(operator: py::CmpOp) -> Comparison {
    match operator {
        py::CmpOp::Eq => Comparison::Equal,
        py::CmpOp::NotEq => Comparison::NotEqual,
        py::CmpOp::Lt => Comparison::Less,
        py::CmpOp::LtE => Comparison::LessOrEqual,
        py::CmpOp::Gt => Comparison::Greater,
        py::CmpOp::GtE => Comparison::GreaterOrEqual,
        py::CmpOp::Is => Comparison::Is,
        py::CmpOp::IsNot => Comparison::IsNot,
        py::CmpOp::In => Comparison::In,
        py::CmpOp::NotIn => Comparison::NotIn,
    }
}
