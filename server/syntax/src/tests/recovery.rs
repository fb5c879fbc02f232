use super::outline;
use crate::Document;

/// The text, its outline with `|` between rows, and the first error as `text: message`.
const CASES: &[(&str, &str, &str)] = &[
    ("a = f(1\nb = 2\n", "!a = f(1|b = 2", "(: `(` is never closed"),
    ("a = f(1,\nb = g()\nc = h()\n", "!a = f(1,|b = g()|c = h()", "(: `(` is never closed"),
    ("a = [\n", "!a = [", "[: `[` is never closed"),
    ("f(g(\n    1,  # c\n)\nb\n", "!f(g( 1, # c )|b", "(: `(` is never closed"),
    ("a(\nb()\nc()\nd())\ne\n", "!a(|b()|c()|!d())|e", "(: `(` is never closed"),
    ("a(\nb(\nc(\n", "!a(|!b(|!c(", "(: `(` is never closed"),
    ("f([1,\n  2)\nb\n", "!f([1, 2)|b", "): `)` does not match `[`"),
    ("a; b); c\n", "a|!b)|c", "): `)` closes nothing"),
    ("f(\n  a=1\n  b=2,\n)\nc\n", "!f( a=1 b=2, )|c", "b: expected `,`, found name"),
    ("def f(\n  a\n  b,\n):\n  c\n", "!def f( a b, ):|.c", "b: expected `,`, found name"),
    (
        "class A:\n  def f(s):\n    g(\n  def h(s): pass\n",
        "class A:|.def f(s):|..!g(|.def h(s):|..pass",
        "(: `(` is never closed",
    ),
    ("def f(self:\n  a = 1\n  b = 2\nc\n", "!def f(self:|.a = 1|.b = 2|c", "(: `(` is never closed"),
    ("def f(self\n  a = 1\n  b = 2\nc\n", "!def f(self|.a = 1|.b = 2|c", "(: `(` is never closed"),
    ("def f(self\n  a = 1\n  if a:\n    b\n", "!def f(self|.a = 1|.if a:|..b", "(: `(` is never closed"),
    ("def f(\n  a,\n:\n  b\n", "!def f( a, :|.b", "(: `(` is never closed"),
    ("a = 'x\nb = 'y'\n", "!a = 'x|b = 'y'", "': the string is never closed"),
    ("f(\n  'x,\n  2,\n)\nb\n", "!f( 'x, 2, )|b", "': the string is never closed"),
    ("f('x)\nb\n", "!f('x)|b", "': the string is never closed"),
    ("a = f'{x\nb = 1\nc = '}'\n", "!a = f'{x|b = 1|c = '}'", "': the string is never closed"),
    ("a = f'{x'\nb\n", "!a = f'{x'|b", "': the string is never closed"),
    ("'''One\nb\n", "!'''One|b", "': the string is never closed"),
    ("'''One\ndef f():\n  '''Two'''\n", "!'''One|def f():|.'''Two'''", "': the string is never closed"),
    (
        "a; @b\ndef f(): c\n",
        "a|!@b|def f():|.c",
        "b: expected class, function definition or async function definition after decorator",
    ),
    ("a\n\u{feff}b\n", "a|!\u{feff}b", "\u{feff}: stray byte order mark"),
    ("a.\nb\n", "!a.|b", ".: expected an identifier"),
    ("if a\n  b\nelse:\n  c\n", "!if a|.b|else:|.c", "a: expected `:`"),
    ("a\nclas A:\n  b\n", "a|!clas A:|.b", "A: simple statements must be separated by newlines or semicolons"),
    ("@a;\ndef f(): b\n", "!@a;|def f():|.b", ";: expected newline, found `;`"),
    ("a;; b\n", "a|!;|b", ";: expected a statement"),
    ("if a: if b: c\n", "if a:|.!if b: c", "if b: c: a compound statement must start its own line"),
    ("def f():\n  a\n    b\n    c\n  d\n", "def f():|.a|.!b|.c|.d", "b: unexpected indent"),
    ("  a\n  b\n", "!a|b", "a: unexpected indent"),
    (
        "class A:\n    def f(s):\n        a\n       b\n        c\n     def g(s):\n        d\n    e\n",
        "class A:|.def f(s):|..a|..!b|..c|.def g(s):|..d|.e",
        "b: the indentation does not match the enclosing block",
    ),
    (
        "class A:\n  def f(s):\n    a\nb\n    c\n  def g(s): pass\n",
        "class A:|.def f(s):|..a|..!b|..c|.def g(s):|..pass",
        "b: the indentation does not match the enclosing block",
    ),
    ("if a:\n\tb\n        c\n", "if a:|.b|.!c", "c: inconsistent use of tabs and spaces in indentation"),
    (
        "def f():\n<<<<<<< HEAD\n  a\n=======\n  b\n>>>>>>> it's (new\n  c\nd\n",
        "def f():|.!<<<<<<< HEAD|.a|.!=======|.b|.!>>>>>>> it's (new|.c|d",
        "<: merge conflict marker",
    ),
    (
        "def f():\n  g(\n<<<<<<< a\n    1,\n=======\n>>>>>>> b\n  )\n  c\n",
        "def f():|.!g( <<<<<<< a 1, ======= >>>>>>> b )|.c",
        "<<: expected an expression or a ')'",
    ),
    ("if a:\nb\n", "if a:|b", "if a:: expected an indented block after this line"),
    ("def f():", "def f():", "def f():: expected an indented block after this line"),
    ("a\nelse:\n  b\n", "a|else:|.b", "else:: this clause has no statement to belong to"),
    ("try: a\nelse: b\n", "try:|.a|else:|.b", "else:: this clause has no statement to belong to"),
    ("case 1: a\n", "case 1:|.a", "case 1:: this clause has no statement to belong to"),
    ("try: a\nb\n", "try:|.a|b", "b: expected `except` or `finally` after the `try` block"),
    ("if a:\n  @b\n", "if a:|.@b", "@b: expected `def` or `class` after the decorator"),
    ("match a:\n  b\n", "match a:|.b", "b: expected `case` in a `match` block"),
];

#[test]
fn a_mistake_breaks_its_own_row_and_is_reported() {
    let mut failures = Vec::new();
    for &(text, rows, error) in CASES {
        for ending in ["\n", "\r\n", "\r"] {
            let document = Document::new(&text.replace('\n', ending));
            let found = document.first_error().map(|it| format!("{}: {}", document.slice(it.span), it.message));
            let found = (outline(&document).replace('\n', "|"), found.unwrap_or_default());
            if found != (rows.to_owned(), error.to_owned()) {
                failures.push(format!("{text:?} with {ending:?} gave {found:?}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
