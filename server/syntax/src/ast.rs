//! What a statement means, free of any parser's types.
//!
//! Every span here is relative to the start of its statement, so that a parsed statement stays valid when it moves.

use crate::Span;

pub type Name = smol_str::SmolStr;

#[derive(Debug, Clone, PartialEq)]
pub struct Identifier {
    pub name: Name,
    pub span: Span,
}

/// One row of the statement table: a simple statement, a decorator, or the header of one clause.
#[derive(Debug, Clone, PartialEq)]
pub enum StatementKind {
    Expression(Expr),
    /// `a = b = value`, and `a: T = value`.
    Assign {
        targets: Box<[Expr]>,
        value: Expr,
        annotated: bool,
    },
    /// `a: T`, with no value.
    Declare(Expr),
    AugmentedAssign {
        target: Expr,
        operator: BinaryOperator,
        value: Expr,
    },
    Delete(Box<[Expr]>),
    Import(Box<[Alias]>),
    ImportFrom(Box<ImportFrom>),
    Return(Option<Expr>),
    /// The exception, then its cause.
    Raise(Box<[Expr]>),
    /// The test, then its message.
    Assert(Box<[Expr]>),
    Global(Box<[Identifier]>),
    Nonlocal(Box<[Identifier]>),
    TypeAlias(Identifier),
    Pass,
    Break,
    Continue,

    Decorator(Expr),
    Function(Box<FunctionHeader>),
    Class(Box<ClassHeader>),
    If(Expr),
    Elif(Expr),
    Else,
    For {
        target: Expr,
        iterable: Expr,
    },
    While(Expr),
    With(Box<[WithItem]>),
    Try,
    Except {
        kind: Option<Expr>,
        name: Option<Identifier>,
    },
    Finally,
    Match(Expr),
    Case(Box<Case>),

    Broken(Box<Broken>),
}

/// A row that does not parse, with what can still be told from its words. It owns any block indented under it.
#[derive(Debug, Clone, PartialEq)]
pub struct Broken {
    pub message: String,
    pub span: Span,
    /// Every identifier and keyword outside strings and comments, in order.
    pub words: Box<[Name]>,
    /// Refused for its nesting or size, rather than for its grammar.
    pub over_limit: bool,
}

/// `name` is dotted in a plain `import`, and `*` in a star import.
#[derive(Debug, Clone, PartialEq)]
pub struct Alias {
    pub name: Identifier,
    pub alias: Option<Identifier>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ImportFrom {
    /// The number of leading dots.
    pub level: u32,
    pub module: Option<Identifier>,
    pub names: Box<[Alias]>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct FunctionHeader {
    pub name: Identifier,
    pub parameters: Box<[Parameter]>,
    /// From the opening parenthesis to just after the closing one.
    pub parameters_span: Span,
    pub is_async: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Parameter {
    pub name: Identifier,
    pub kind: ParameterKind,
    pub annotation: Option<Expr>,
    pub default: Option<Expr>,
    /// With its stars, annotation and default.
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ParameterKind {
    PositionalOnly,
    Ordinary,
    /// `*args`
    ExtraPositional,
    KeywordOnly,
    /// `**kwargs`
    ExtraKeywords,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ClassHeader {
    pub name: Identifier,
    pub arguments: Box<[Argument]>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct WithItem {
    pub context: Expr,
    pub target: Option<Expr>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Case {
    pub pattern: Pattern,
    /// Every name that the pattern binds.
    pub captures: Box<[Identifier]>,
    pub guard: Option<Expr>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Pattern {
    /// `_`, or a bare capture.
    Anything,
    /// Literals and dotted names, alone or joined by `|`.
    OneOf(Box<[Expr]>),
    Structural,
}

/// The span leaves out any parentheses that only group the expression.
#[derive(Debug, Clone, PartialEq)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ExprKind {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Name),
    Name(Name),
    FString(Box<[FStringPart]>),
    Attribute(Box<Attribute>),
    /// The container, then the index.
    Subscript(Box<[Expr; 2]>),
    /// Lower bound, upper bound and step.
    Slice(Box<[Option<Expr>; 3]>),
    Call(Box<Call>),
    Tuple(Box<[Expr]>),
    List(Box<[Expr]>),
    Set(Box<[Expr]>),
    Dict(Box<[DictItem]>),
    Starred(Box<Expr>),
    Unary(UnaryOperator, Box<Expr>),
    Binary(BinaryOperator, Box<[Expr; 2]>),
    And(Box<[Expr]>),
    Or(Box<[Expr]>),
    Compare(Box<Expr>, Box<[(Comparison, Expr)]>),
    /// The test, the value if true, and the value if false.
    Conditional(Box<[Expr; 3]>),
    Lambda(std::sync::Arc<Lambda>),
    Comprehension(Box<Comprehension>),
    /// `name := value`
    Walrus(Box<(Identifier, Expr)>),
    /// Anything whose value is never computed (bytes, huge or complex numbers, `...`, t-strings, `await`, `yield`),
    /// with the expressions inside it.
    Other(Box<[Expr]>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Attribute {
    pub value: Expr,
    pub name: Identifier,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    pub function: Expr,
    /// In source order.
    pub arguments: Box<[Argument]>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Argument {
    pub kind: ArgumentKind,
    /// Without the stars of `*value` and `**value`.
    pub value: Expr,
    /// The whole argument, with its keyword, stars and grouping parentheses.
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ArgumentKind {
    Positional,
    /// The keyword starts the argument's span.
    Keyword(Name),
    Star,
    DoubleStar,
}

/// No key means `**value`.
#[derive(Debug, Clone, PartialEq)]
pub struct DictItem {
    pub key: Option<Expr>,
    pub value: Expr,
}

#[derive(Debug, Clone, PartialEq)]
pub enum FStringPart {
    Text(Name),
    /// `conversion` is the letter after `!`. A `{value=}` field is lowered to its text and a field.
    Field {
        value: Expr,
        conversion: Option<char>,
        format: Box<[FStringPart]>,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Lambda {
    pub parameters: Box<[Parameter]>,
    pub body: Expr,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Comprehension {
    pub kind: ComprehensionKind,
    /// For a dict, a tuple of the key and the value.
    pub element: Expr,
    pub clauses: Box<[ComprehensionClause]>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ComprehensionKind {
    List,
    Set,
    Dict,
    Generator,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ComprehensionClause {
    pub target: Expr,
    pub iterable: Expr,
    pub conditions: Box<[Expr]>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UnaryOperator {
    Not,
    Minus,
    Plus,
    Invert,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    MatrixMultiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
    ShiftLeft,
    ShiftRight,
    BitOr,
    BitXor,
    BitAnd,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Is,
    IsNot,
    In,
    NotIn,
}
