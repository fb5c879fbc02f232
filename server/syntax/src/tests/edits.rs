use std::collections::HashSet;
use std::sync::Arc;

use super::programs::program;
use super::{outline, pick};
use crate::{Document, Edit, Span, apply_edits};

const INSERTIONS: &[&str] = &[
    "",
    "",
    "",
    "",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "'",
    "\"",
    "'''",
    "\"\"\"",
    "f'{",
    "f",
    "#",
    "\\",
    "\n",
    "\r",
    "\n    ",
    " ",
    "\t",
    ":",
    ";",
    ",",
    "x",
    "é",
    "if x:",
    "else",
    "match ",
    "case ",
    "lambda",
    "\n=======\n",
    "\ndef f(\n",
    "@",
];

#[test]
fn any_history_gives_the_table_of_a_fresh_document() {
    for seed in 0..120 {
        check_history(seed);
    }
}

fn check_history(seed: u64) {
    let rng = &mut fastrand::Rng::with_seed(seed);
    let mut text = program(rng);
    let mut document = Document::new(&text);
    let mut undo = Vec::new();
    for _ in 0..25 {
        let is_undo = rng.usize(..3) == 0;
        let edit = undo.pop_if(|_| is_undo).unwrap_or_else(|| {
            let start = text.floor_char_boundary(rng.usize(..=text.len()));
            let end = text.floor_char_boundary(start + [0, 0, 1, 1, 4, 90][rng.usize(..6)]);
            let inserted = pick(rng, INSERTIONS);
            undo.push(Edit { span: Span::of(start..start + inserted.len()), text: text[start..end].to_owned() });
            Edit { span: Span::of(start..end), text: inserted.to_owned() }
        });
        let edited = apply_edits(&text, std::slice::from_ref(&edit));
        if rng.bool() {
            document.edit(edit.span, &edit.text);
        } else {
            document.replace(&edited);
        }
        let fresh = Document::new(&edited);
        assert_eq!(document.text(), edited);
        assert!(
            document.statements() == fresh.statements() && document.first_error() == fresh.first_error(),
            "seed {seed}: {edit:?} on {text:?} gave\n{}\ninstead of\n{}",
            outline(&document),
            outline(&fresh)
        );
        let kinds: HashSet<_> = document.statements().iter().map(|row| Arc::as_ptr(&row.kind)).collect();
        assert_eq!(kinds.len(), fresh.statements().len(), "seed {seed}: two rows share a kind");
        text = edited;
    }
}

#[test]
fn a_distant_edit_can_mend_a_row() {
    for (opening, filler, closing) in
        [("x = [\n", "1,\n", "]"), ("x = '''\n", "y\n", "'''"), ("x = f'''\n", "{y}\n", "'''")]
    {
        let mut document = Document::new(&format!("a\n{opening}{}", filler.repeat(3000)));
        assert_eq!(document.statements().len(), 3002);
        let end = document.len();
        document.edit(Span::new(end, end), closing);
        assert_eq!((document.statements().len(), document.first_error()), (2, None));
        document.edit(Span::new(end, document.len()), "");
        assert_eq!(document.statements().len(), 3002);
    }
}

#[test]
fn only_changed_rows_are_parsed_again() {
    let text = "def f():\n    a = g(1)\n    pass\n    b = h('s'); c\n    pass\n      astray\n    d = 4\n";
    for (old, new, parsed) in [
        ("1", "12", &["a = g(12)"][..]),
        ("1)", "1", &["a = g(1"]),
        ("'s'", "\"s\"", &["b = h(\"s\")"]),
        ("; c", "\n    c", &[]),
        ("d = 4", "d = 5", &["d = 5"]),
        ("    pass\n", "    pass\n    pass\n", &["pass"]),
        ("    a = g(1)\n    pass\n", "    if x:\n        pass\n        a = g(1)\n", &["if x:"]),
        ("def", "# é\n\ndef", &[]),
    ] {
        let before = Document::new(text);
        let mut after = before.clone();
        after.replace(&text.replacen(old, new, 1));
        let is_new = |kind| !before.statements().iter().any(|row| Arc::ptr_eq(&row.kind, kind));
        let rows = after.statements().iter().filter(|row| is_new(&row.kind));
        assert_eq!(rows.map(|row| after.slice(row.span)).collect::<Vec<_>>(), parsed, "{old:?} to {new:?}");
        assert_eq!(before.statements(), Document::new(text).statements());
    }
}

#[test]
fn edits_are_clamped_to_the_text() {
    let mut document = Document::new("é = 1");
    document.edit(Span::new(1, 1), "a");
    document.edit(Span::new(50, 90), "2");
    assert_eq!(outline(&document), "aé = 12");
}

#[test]
fn edits_apply_in_any_order() {
    let edit = |start, end, text: &str| Edit { span: Span::new(start, end), text: text.to_owned() };
    assert_eq!(apply_edits("abcd", &[edit(3, 4, ""), edit(1, 2, "X"), edit(1, 1, "1"), edit(1, 1, "2")]), "a12Xc");
}
