//! A short cut for the rows that scenes are mostly made of: calls, assignments and conditions over plain operands.
//!
//! It builds our tree at once, in a fifth of the time that Ruff's parser and the lowering take. It never judges a row:
//! whatever it does not recognise, valid or not, is left to Ruff.

use super::expression::call_traits;
use super::tokens::Tokens;
use crate::Traits;
use crate::ast::*;
use crate::split::Clause;

/// Under the limits on depth and on chained operators, which so need no check here.
const MAX_OPERATIONS: u32 = 200;
const MAX_NESTING: u32 = 32;

/// How tightly operators bind.
const OR: u8 = 1;
const AND: u8 = 2;
const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const SIGN: u8 = 11;
const POWER: u8 = 12;

/// Stacks on which lists are gathered, so that each is allocated once and at its size.
#[derive(Default)]
pub(crate) struct Scratch {
    items: Vec<Expr>,
    arguments: Vec<Argument>,
}

pub(crate) fn row(text: &str, clause: Clause, scratch: &mut Scratch) -> Option<(StatementKind, Traits)> {
    scratch.items.clear();
    scratch.arguments.clear();
    let tokens = Tokens::new(text);
    let mut parser = Parser { tokens, scratch, traits: Traits::empty(), operations: 0, nesting: 0 };
    let kind = match clause {
        Clause::Simple => parser.simple()?,
        Clause::If | Clause::Elif | Clause::Loop => parser.header()?,
        _ => return None,
    };
    parser.tokens.peek().is_none().then_some((kind, parser.traits))
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    scratch: &'a mut Scratch,
    traits: Traits,
    operations: u32,
    nesting: u32,
}

impl Parser<'_> {
    fn simple(&mut self) -> Option<StatementKind> {
        if self.tokens.eat_word("return") {
            return Some(StatementKind::Return(Some(self.expressions()?)));
        }
        if matches!(self.tokens.word(), "match" | "case" | "type") {
            return None;
        }
        let first = self.expressions()?;
        let is_single = !matches!(first.kind, ExprKind::Tuple(_));
        if self.tokens.peek().is_none() {
            return Some(StatementKind::Expression(first));
        }
        self.store(&first)?;
        if let Some((operator, _, length)) = self.tokens.operator().filter(|_| is_single) {
            (self.tokens.peek_at(length) == Some(b'=')).then(|| self.tokens.advance(length + 1))?;
            return Some(StatementKind::AugmentedAssign { target: first, operator, value: self.expressions()? });
        }
        let annotated = is_single && self.tokens.eat(b':');
        if annotated {
            let traits = self.traits;
            self.expression()?;
            self.traits = traits;
        }
        self.tokens.eat(b'=').then_some(())?;
        Some(StatementKind::Assign { targets: Box::new([first]), value: self.expressions()?, annotated })
    }

    fn header(&mut self) -> Option<StatementKind> {
        let kind = if self.tokens.eat_word("if") {
            StatementKind::If(self.expression()?)
        } else if self.tokens.eat_word("elif") {
            StatementKind::Elif(self.expression()?)
        } else if self.tokens.eat_word("for") {
            let target = self.listed(|parser| parser.operation(COMPARISON + 1))?;
            self.store(&target)?;
            self.tokens.eat_word("in").then_some(())?;
            StatementKind::For { target, iterable: self.expressions()? }
        } else {
            return None;
        };
        self.tokens.eat(b':').then_some(kind)
    }

    fn store(&mut self, target: &Expr) -> Option<()> {
        match &target.kind {
            ExprKind::Name(_) | ExprKind::Subscript(_) => {}
            ExprKind::Attribute(_) => self.traits |= Traits::STORES_ATTRIBUTE,
            ExprKind::Tuple(items) => items.iter().try_for_each(|item| self.store(item))?,
            _ => return None,
        }
        Some(())
    }

    fn expressions(&mut self) -> Option<Expr> {
        self.listed(Self::expression)
    }

    /// One item, or a tuple with no parentheses and no trailing comma.
    fn listed(&mut self, item: impl Fn(&mut Self) -> Option<Expr>) -> Option<Expr> {
        let (start, first) = (self.tokens.start(), item(self)?);
        if self.tokens.peek() != Some(b',') {
            return Some(first);
        }
        let items = self.gather(first, |tokens| tokens.eat(b','), item)?;
        self.finish(start, ExprKind::Tuple(items))
    }

    fn gather(
        &mut self,
        first: Expr,
        goes_on: impl Fn(&mut Tokens) -> bool,
        item: impl Fn(&mut Self) -> Option<Expr>,
    ) -> Option<Box<[Expr]>> {
        let base = self.scratch.items.len();
        self.scratch.items.push(first);
        while goes_on(&mut self.tokens) {
            let next = item(self)?;
            self.scratch.items.push(next);
        }
        Some(self.scratch.items.drain(base..).collect())
    }

    /// An expression made of others, from `start` to the last token taken.
    fn finish(&mut self, start: u32, kind: ExprKind) -> Option<Expr> {
        self.operations += 1;
        (self.operations <= MAX_OPERATIONS).then(|| Expr { span: self.tokens.since(start), kind })
    }

    fn expression(&mut self) -> Option<Expr> {
        let (start, value) = (self.tokens.start(), self.operation(OR)?);
        if !self.tokens.eat_word("if") {
            return Some(value);
        }
        let test = self.operation(OR)?;
        self.tokens.eat_word("else").then_some(())?;
        let otherwise = self.nested(Self::expression)?;
        self.finish(start, ExprKind::Conditional(Box::new([test, value, otherwise])))
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Option<Expr>) -> Option<Expr> {
        self.nesting += 1;
        let expr = if self.nesting <= MAX_NESTING { parse(self) } else { None };
        self.nesting -= 1;
        expr
    }

    /// An operand, with the operators that bind at least this tightly.
    fn operation(&mut self, loosest: u8) -> Option<Expr> {
        let start = self.tokens.start();
        let mut left = self.nested(|parser| parser.operand(loosest))?;
        while !matches!(self.tokens.peek(), None | Some(b',' | b')' | b']')) {
            let kind = if let Some((operator, binding, length)) = self.tokens.operator() {
                if binding < loosest || self.tokens.peek_at(length) == Some(b'=') {
                    break;
                }
                self.tokens.advance(length);
                let right = self.nested(|it| it.operation(if binding == POWER { SIGN } else { binding + 1 }))?;
                ExprKind::Binary(operator, Box::new([left, right]))
            } else if loosest <= COMPARISON
                && let Some(first) = self.tokens.eat_comparison()
            {
                let mut rest = vec![(first, self.operation(COMPARISON + 1)?)];
                while let Some(next) = self.tokens.eat_comparison() {
                    rest.push((next, self.operation(COMPARISON + 1)?));
                }
                ExprKind::Compare(Box::new(left), rest.into())
            } else if loosest <= AND && self.tokens.word() == "and" {
                ExprKind::And(self.gather(left, |tokens| tokens.eat_word("and"), |it| it.operation(NOT))?)
            } else if loosest <= OR && self.tokens.word() == "or" {
                ExprKind::Or(self.gather(left, |tokens| tokens.eat_word("or"), |it| it.operation(AND))?)
            } else {
                break;
            };
            left = self.finish(start, kind)?;
        }
        Some(left)
    }

    fn operand(&mut self, loosest: u8) -> Option<Expr> {
        let start = self.tokens.start();
        let sign = if self.tokens.eat(b'-') {
            Some((UnaryOperator::Minus, POWER))
        } else {
            (loosest <= NOT && self.tokens.eat_word("not")).then_some((UnaryOperator::Not, NOT))
        };
        if let Some((operator, binding)) = sign {
            let operand = Box::new(self.operation(binding)?);
            return self.finish(start, ExprKind::Unary(operator, operand));
        }
        let mut value = self.atom()?;
        loop {
            let kind = if self.tokens.eat(b'.') {
                ExprKind::Attribute(Box::new(Attribute { value, name: self.tokens.identifier()? }))
            } else if self.tokens.eat(b'(') {
                self.traits |= call_traits(&value);
                ExprKind::Call(Box::new(Call { function: value, arguments: self.arguments()? }))
            } else if self.tokens.eat(b'[') {
                let index = self.expressions()?;
                self.tokens.eat(b']').then_some(())?;
                ExprKind::Subscript(Box::new([value, index]))
            } else {
                return Some(value);
            };
            value = self.finish(start, kind)?;
        }
    }

    fn atom(&mut self) -> Option<Expr> {
        let start = self.tokens.start();
        let closer = match self.tokens.peek()? {
            b'(' => b')',
            b'[' => b']',
            _ => return self.tokens.leaf().map(|kind| Expr { kind, span: self.tokens.since(start) }),
        };
        self.tokens.advance(1);
        let mut items = Box::default();
        if self.tokens.peek() != Some(closer) {
            let first = self.expression()?;
            if closer == b')' && self.tokens.eat(closer) {
                return Some(first);
            }
            items = self.gather(first, |tokens| tokens.eat(b',') && tokens.peek() != Some(closer), Self::expression)?;
        }
        self.tokens.eat(closer).then_some(())?;
        self.finish(start, if closer == b')' { ExprKind::Tuple(items) } else { ExprKind::List(items) })
    }

    /// From just after the opening parenthesis.
    fn arguments(&mut self) -> Option<Box<[Argument]>> {
        let base = self.scratch.arguments.len();
        while !self.tokens.eat(b')') {
            let (start, earlier) = (self.tokens.start(), &self.scratch.arguments[base..]);
            let kind = self.tokens.argument_prefix()?;
            let is_in_order = match kind {
                ArgumentKind::Positional => earlier.last().is_none_or(|last| last.kind == ArgumentKind::Positional),
                _ => earlier.len() < MAX_OPERATIONS as usize && earlier.iter().all(|other| other.kind != kind),
            };
            let value = self.expression().filter(|_| is_in_order)?;
            self.scratch.arguments.push(Argument { kind, value, span: self.tokens.since(start) });
            (self.tokens.eat(b',') || self.tokens.peek() == Some(b')')).then_some(())?;
        }
        Some(self.scratch.arguments.drain(base..).collect())
    }
}
