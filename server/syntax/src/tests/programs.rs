//! Random valid programs, laid out awkwardly.

use fastrand::Rng;

use super::pick;

const ATOMS: &[&str] = &[
    "x",
    "match",
    "case",
    "type",
    "größe",
    "lambdas",
    "1",
    "2.5e-3",
    "None",
    "...",
    "'a;b:#('",
    r#""\"""#,
    r"r'\''",
    r"b'\\'",
    "'one\\\ntwo'",
    "'''😀\nx = (\n'''",
    "\"\"\"a\\\"\"\" \"\"\"",
    "f'{x!r:>{width}} {{'",
    "f\"{d[\"k\"]:#x} {x=}\"",
    "f'{f'{f'{x}'}'}'",
    "f'{x # }'\n}'",
    "f'''{x:'^9}\n{(lambda: 1)()}'''",
    r"rf'\{x}\N{y}'",
    r"f'\N{LEFT PARENTHESIS}{x != 1}'",
    "t'{x:{y}}'",
];

/// `$` is an expression, and `~` a gap inside brackets.
const EXPRESSIONS: &[&str] = &[
    "f(~$,~($)~, *$, key=~$~)",
    "[~$,~$,~]",
    "{~$:~$, **x}",
    "(~$~if~$~else~$~)",
    "($~+~$)",
    "(not~$~and~$~is~not~$)",
    "x[$:$, ::2]",
    "(lambda~a, b=$:~$)",
    "[$~for~a, b~in~$~if~$]",
    "(y :=~$)",
    "('a'~r'b'~f'{x}')",
    "($)~.a",
];

const SIMPLE: &[&str] = &[
    "$",
    "a = b.c = $",
    "a: int = $",
    "a += \\\n$",
    "match = $",
    "match($)",
    "match[$]: int = 1",
    "case: int",
    "case.a: int = $",
    "case = lambda: $",
    "type A[T] = $",
    "return $",
    "del a, b[$]",
    "import a.b as c",
    "from . import (~a~as~b,~c~)",
    "raise $ from $",
    "assert $, $",
    "global a",
    "yield $",
    "pass",
];

const COMPOUND: &[&[&str]] = &[
    &["if $:"],
    &["if y := $:", "elif lambda a=lambda: 1: $:", "else :"],
    &["for a in $:", "else:"],
    &["async for a in $:"],
    &["while \\\n$:"],
    &["with (~f() as a,~g() as b~):"],
    &["async with $ as a:"],
    &["try:", "except A, B:", "except ($) as e:", "else:", "finally:"],
    &["try:", "except* A:"],
    &["try :", "finally:"],
    &["@$", "@a", "def f[T: int](~a, /,~b: int = $, *c, d, **e~) -> $:"],
    &["async def f():"],
    &["@a", "class A(~B, m=$~):"],
];

const CASES: &[&str] = &["case 1 | -2 | a.b:", "case [a, *b] if $:", "case {'k': A(b=c)}:", "case (None):", "case .5:"];

pub fn program(rng: &mut Rng) -> String {
    let unit = pick(rng, &["    ", "  ", "\t"]);
    let mut writer = Writer { rng, unit, text: String::new() };
    for _ in 0..4 {
        writer.statement(0);
    }
    let text = writer.text;
    let text = if rng.bool() { text.trim_end() } else { &text };
    text.replace('\n', pick(rng, &["\n", "\n", "\r\n", "\r"]))
}

struct Writer<'a> {
    rng: &'a mut Rng,
    unit: &'a str,
    text: String,
}

impl Writer<'_> {
    fn statement(&mut self, depth: usize) {
        match self.rng.usize(..4 + depth * 3) {
            0 | 1 => {
                for clause in COMPOUND[self.rng.usize(..COMPOUND.len())] {
                    self.clause(clause, depth);
                }
            }
            2 => {
                self.start_line(depth);
                self.expand("match $:", 0);
                self.end_line();
                for _ in 0..2 {
                    let case = pick(self.rng, CASES);
                    self.clause(case, depth + 1);
                }
            }
            _ => {
                self.start_line(depth);
                self.simple_statements();
            }
        }
    }

    fn clause(&mut self, header: &str, depth: usize) {
        self.start_line(depth);
        self.expand(header, 0);
        if header.starts_with('@') {
            self.end_line();
        } else if self.rng.usize(..4) == 0 {
            self.text.push(' ');
            self.simple_statements();
        } else {
            self.end_line();
            for _ in 0..self.rng.usize(1..3) {
                self.statement(depth + 1);
            }
        }
    }

    fn simple_statements(&mut self) {
        for index in 0.. {
            let (start, statement) = (self.text.len(), pick(self.rng, SIMPLE));
            self.expand(statement, 0);
            // Ruff's whole-file parse can take the name `match` after a semicolon for the keyword.
            if index > 0 && self.text[start..].starts_with("match") {
                self.text.insert(start, '_');
            }
            if self.rng.usize(..5) > 0 {
                break;
            }
            self.text += pick(self.rng, &["; ", " ;", ";\\\n "]);
        }
        self.text += pick(self.rng, &["", "", "", ";"]);
        self.end_line();
    }

    fn start_line(&mut self, depth: usize) {
        self.text += pick(self.rng, &["", "", "", "", "\n", "   # it's (\n", " \t\n", "\x0c"]);
        self.text += &self.unit.repeat(depth);
    }

    fn end_line(&mut self) {
        self.text += pick(self.rng, &["\n", "\n", " \n", "  # \"): \\\n"]);
    }

    fn expand(&mut self, template: &str, depth: usize) {
        for (at, character) in template.char_indices() {
            match character {
                '$' if self.rng.usize(..2 + depth * 3) == 0 => {
                    let expression = pick(self.rng, EXPRESSIONS);
                    self.expand(expression, depth + 1);
                }
                '$' => self.text += pick(self.rng, ATOMS),
                '~' if template[at..].starts_with("~.") => self.text += pick(self.rng, &["", " \\\n"]),
                '~' => self.text += pick(self.rng, &[" ", " ", " ", "\n", "\n\n  ", " # )'\n            "]),
                _ => self.text.push(character),
            }
        }
    }
}
