//! The short cut against Ruff's parser: whatever it accepts, Ruff accepts with the same meaning.

use fastrand::Rng;

use super::pick;
use crate::parse::{by_ruff, plain};
use crate::split::Splitter;

/// `$` is an expression.
#[rustfmt::skip]
const ROWS: &[&str] = &[
    "$", "$", "a = $", "a.b = $, $", "a, (b.c, d[$]) = $", "$ = $", "a += $", "a.b **= $", "$ //= $", "a.b: $ = $",
    "$: int = $", "return $", "return $, $", "if $:", "elif $:", "for a, b.c in $:", "for $ in $, $:", "while $:",
];
#[rustfmt::skip]
const EXPRESSIONS: &[&str] = &[
    "$($)", "f($, $, a=$, b=$,)", "f(($), a=($), **$)", "f(a=$, $)", "f(a=$, a=$)", "f(**$, a=$)", "$.a", "$[$]",
    "$[$, $]", "($)", "($,)", "($, $)", "[$]", "[ # )\n$,\r\n$,]", "$ + $", "$-$", "$ * $", "$ / $ // $", "$ % $",
    "$ ** $", "$ | $ & $", "-$", "not $", "$ and $", "$ or $", "$ < $ <= $", "$ == $", "$ != $", "$>$>=$", "$ is $",
    "$ is not $", "$ in $", "$ not in $", "$ if $ else $", "super().__init__($)", "$.__init__()",
];
#[rustfmt::skip]
const ATOMS: &[&str] = &[
    "a", "a", "b_1", "notes", "self", "type", "match", "lazy", "None", "True", "0", "7", "1.", "0.25", "01.5", "1.5e3",
    "()", "[]", "''", "'a\"#'", "\"é\"", "'''a'b\n'''", "9223372036854775807",
];
#[rustfmt::skip]
const NOISE: &[&str] = &[
    "", "", " ", "=", ",", ".", ":", "*", "<", ">", "-", "(", ")", "[", "]", "'", "\"", "\\", "\\\n", "\r", "\0", "\x0c", "é",
    "0", "9", "_", "e", "j", "x", "f", "r", " if ", " in ", " not ", " else ", " await ", " lambda ", "!", ";", "#",
];

fn expand(template: &str, depth: usize, rng: &mut Rng, text: &mut String) {
    for letter in template.chars() {
        match letter {
            '$' if rng.usize(..4) > depth => expand(pick(rng, EXPRESSIONS), depth + 1, rng, text),
            '$' => *text += pick(rng, ATOMS),
            _ => text.push(letter),
        }
    }
}

/// `SHORT_CUT_ROWS=1000000` makes a longer run.
#[test]
fn what_it_accepts_means_the_same_to_ruff() {
    let count: u64 = std::env::var("SHORT_CUT_ROWS").map_or(20_000, |count| count.parse().unwrap());
    let mut accepted = 0;
    for seed in 0..count {
        let (rng, mut text, mut rows) = (&mut Rng::with_seed(seed), String::new(), Vec::new());
        expand(pick(rng, ROWS), 0, rng, &mut text);
        for _ in 0..rng.usize(..3) {
            let start = text.floor_char_boundary(rng.usize(..=text.len()));
            let end = text.ceil_char_boundary(start + rng.usize(..2));
            text.replace_range(start..end, pick(rng, NOISE));
        }
        Splitter::new(&text, None).next_line(&mut rows);
        for row in rows.iter().filter(|row| row.fault.is_none()) {
            let text = &text[row.span.range()];
            if let Some((kind, traits)) = plain::row(text, row.clause, &mut plain::Scratch::default()) {
                assert_eq!((kind.into(), traits), by_ruff(text, row.clause), "{text:?}");
                accepted += 1;
            }
        }
    }
    assert!(accepted > count / 5, "only {accepted} rows took the short cut");
}
