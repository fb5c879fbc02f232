//! What rows are lowered to.

use std::sync::Arc;

use crate::ast::*;
use crate::{Document, Traits};

fn first_row(text: &str) -> Arc<StatementKind> {
    Document::new(text).statements()[0].kind.clone()
}

fn expression(text: &str) -> ExprKind {
    let StatementKind::Expression(expr) = &*first_row(text) else { panic!("{text} is no expression") };
    expr.kind.clone()
}

#[test]
fn literals_have_their_values() {
    for (text, kind) in [
        ("0x_ff", ExprKind::Int(255)),
        ("1e-07", ExprKind::Float(1e-7)),
        ("9223372036854775808", ExprKind::Other(Box::default())),
        (r"'a\n' r'\n' '\N{DEGREE SIGN}\r'", ExprKind::Str("a\n\\n°\r".into())),
        ("'''a\r\nb\rc'''", ExprKind::Str("a\nb\nc".into())),
        ("ﬁx", ExprKind::Name("fix".into())),
    ] {
        assert_eq!(expression(text), kind, "{text}");
    }
}

#[test]
fn a_self_describing_field_is_its_text_and_its_repr() {
    let ExprKind::FString(parts) = expression("f'{a = }{b=:3}'") else { panic!() };
    assert!(matches!(&parts[..], [
        FStringPart::Text(first), FStringPart::Field { conversion: Some('r'), .. },
        FStringPart::Text(second), FStringPart::Field { conversion: None, .. },
    ] if first == "a = " && second == "b="));
}

#[test]
fn arguments_span_their_parentheses() {
    for (text, spans) in [
        ("f((a), # (\n ((b) # )\n), k=(c), *(d), **(e))", &["(a)", "((b) # )\n)", "k=(c)", "*(d)", "**(e)"][..]),
        ("(f)((a) + (b), (a, b), ())", &["(a) + (b)", "(a, b)", "()"]),
        ("f((a) for a in (b))", &["(a) for a in (b)"]),
    ] {
        let ExprKind::Call(call) = expression(text) else { panic!() };
        assert_eq!(call.arguments.iter().map(|argument| &text[argument.span.range()]).collect::<Vec<_>>(), spans);
    }
}

#[test]
fn parameters_have_kinds_and_spans() {
    use ParameterKind::*;
    let text = "def f(a, /, b: int = (1), *c, d, **e):";
    let StatementKind::Function(function) = &*first_row(text) else { panic!() };
    let found: Vec<_> = function.parameters.iter().map(|it| (it.kind, &text[it.span.range()])).collect();
    let expected = [
        (PositionalOnly, "a"),
        (Ordinary, "b: int = (1)"),
        (ExtraPositional, "*c"),
        (KeywordOnly, "d"),
        (ExtraKeywords, "**e"),
    ];
    assert_eq!(found, expected);
    assert_eq!(function.parameters_span.range(), 5..text.len() - 1);
}

#[test]
fn patterns_are_graded() {
    for (pattern, grade) in [("_", "any"), ("1 | a", "any"), ("(1 | None | a.b) as c", "3"), ("1 | [a]", "structural")]
    {
        let StatementKind::Case(case) = &*first_row(&format!("case {pattern}:")) else { panic!() };
        let found = match &case.pattern {
            Pattern::Anything => "any".to_owned(),
            Pattern::OneOf(values) => values.len().to_string(),
            Pattern::Structural => "structural".to_owned(),
        };
        assert_eq!(found, grade, "{pattern}");
    }
}

#[test]
fn a_walk_reaches_every_name() {
    for text in [
        "a[b:c:d], *e = {f: g, **h}, [i for j in k if l], (lambda x=m: n), f'{o:{p}}', t'{q:{r}}'",
        "assert a < b or -c + d(e, y=f).z, (h if g else i)",
        "def z(x: a = b, *, y=c):",
        "with a as b, c:",
        "elif {a: b for c in d}:",
        "except (a, b) as z:",
        "case a.z if (z := await b):",
        "@a(b)",
    ] {
        let mut names = String::new();
        first_row(text).walk(&mut |expr| {
            if let Some(name) = expr.as_name() {
                assert_eq!(name, &text[expr.span.range()]);
                names += name;
            }
        });
        let last =
            text.split(|it: char| !it.is_alphabetic()).filter(|word| word.len() == 1 && *word < "s").max().unwrap();
        assert_eq!(names, ('a'..=last.parse().unwrap()).collect::<String>(), "{text}");
    }
}

#[test]
fn rows_bind_names() {
    for (text, expected) in [
        ("a, [b, *c] = x.y = z[0] = (d := 1)", "a b c d"),
        ("f(lambda: (x := 1), [a := y for y in z])", "a"),
        ("import a.x, y.z as b", "a b"),
        ("from x import a, y as b", "a b"),
        ("from x import *", ""),
        ("a: int", "a"),
        ("for a, b in x:", "a b"),
        ("with x as (a, b):", "a b"),
        ("except X as a:", "a"),
        ("case [a, {'k': X(y=b), **c}, *d] as e:", "a b c d e"),
        ("def a(x):", "a"),
        ("class a(X):", "a"),
        ("for a.b = 1e3 rb'x' ( # y\n  c", "for a b c"),
    ] {
        let (kind, mut names) = (first_row(text), Vec::new());
        kind.bound_names(&mut |name| names.push(name));
        assert_eq!(names.join(" "), expected, "{text}");
    }
}

#[test]
fn rows_have_traits() {
    for (text, traits) in [
        ("x = yield from y", Traits::YIELDS),
        ("x = lambda: (yield)", Traits::empty()),
        ("super(A, self).__init__(x.y)", Traits::CALLS_SUPER_INIT),
        ("f(a.B.__init__(self))", Traits::CALLS_BASE_INIT),
        ("a, x.y = z", Traits::STORES_ATTRIBUTE),
        ("x.y[0] = z", Traits::empty()),
        ("global x", Traits::DECLARES_GLOBAL),
        ("from . import x", Traits::IMPORTS),
        ("class A:", Traits::DEFINES_CLASS),
        ("async def f():", Traits::DEFINES_FUNCTION),
        ("@x", Traits::empty()),
        ("lazy import x", Traits::BROKEN),
    ] {
        assert_eq!(Document::new(text).statements()[0].traits, traits, "{text}");
    }
}
