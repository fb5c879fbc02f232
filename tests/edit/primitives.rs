//! Edits to arguments, locals and imports.

use edit::names::Locals;
use edit::{CallSite, imports};
use syntax::{Document, apply_edits};

#[test]
fn removing_arguments_keeps_every_comment() {
    let cases: [(&str, &[usize], &str); 7] = [
        ("f(a, b=1, c=2)", &[1], "f(a, c=2)"),
        ("f(a, b=1, c=2)", &[1, 2], "f(a)"),
        ("f(a, b=1,)", &[0, 1], "f()"),
        ("f(\n  a,\n  b=1,\n)", &[1], "f(\n  a,\n)"),
        ("f(\r\n  a,  # one\r\n  b=1,\r\n)", &[0], "f(\r\n  # one\r\n  b=1,\r\n)"),
        ("f(a,  # one\n  b)", &[0], "f(  # one\n  b)"),
        ("f(\n  a=g(  # why\n    1,\n  ),\n  b=1,\n)", &[0], "f(\n  # why\n  b=1,\n)"),
    ];
    for (text, removed, expected) in cases {
        let document = Document::new(text);
        assert_eq!(apply_edits(text, &CallSite::find(&document, 0, |_| true).unwrap().remove(removed)), expected);
    }
}

#[test]
fn a_local_is_renamed_only_when_that_is_safe() {
    let renamed = |body: &str, renames: &[(&str, &str)]| {
        let text = format!("def f(p):\n  a = 1\n  b = a\n  {body}\n");
        Locals::of(&Document::new(&text), 0).rename(renames).map(|edits| apply_edits(&text, &edits))
    };
    let swapped = "def f(p):\n  b = 1\n  a = b\n  g(a=b.a, s=f'{a}')\n";
    assert_eq!(renamed("g(a=a.a, s=f'{b}')", &[("a", "b"), ("b", "a")]).unwrap(), swapped);
    for body in ["g(c)", "print(f'{a=}')", "locals()", "lambda a: a", "x: a = 1", "global a", "import c", "g(a"] {
        assert_eq!(renamed(body, &[("a", "c")]), None, "{body}");
    }
    assert_eq!(renamed("pass", &[("p", "q")]).or(renamed("pass", &[("a", "class")])), None);
}

#[test]
fn only_imports_that_nothing_uses_are_dropped() {
    let text = "from m import A, B, C, D as D\nfrom n import E\nfrom o import F  # noqa\nx: B = C('A')\n";
    let edits = imports::drop_unused(&Document::new(text), |_, _| true);
    assert_eq!(apply_edits(text, &edits), text.replace("from n import E\n", ""));
    let text = "from m import A, B\nB('A')\n";
    assert_eq!(apply_edits(text, &imports::drop_unused(&Document::new(text), |_, _| true)), text.replace("A, ", ""));
}
