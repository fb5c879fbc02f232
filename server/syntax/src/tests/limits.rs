use crate::ast::Expr;
use crate::limits::MAX_LAMBDA_DEFAULT_DEPTH;
use crate::{Document, MAX_BLOCK_DEPTH, MAX_BRACKET_DEPTH, MAX_EXPRESSION_DEPTH, MAX_FILE_BYTES, Span, Traits};

/// What is repeated before and after the innermost expression.
const NESTINGS: &[(&str, &str)] = &[
    ("(", ",)"),
    ("[", "]"),
    ("{1:", "}"),
    ("f(", ")"),
    ("f(k=", ")"),
    ("[x for x in ", "]"),
    ("", "+a"),
    ("a**", ""),
    ("-", ""),
    ("not ", ""),
    ("", ".a"),
    ("", "()"),
    ("", "[0]"),
    ("lambda:", ""),
    ("lambda a,b:", ""),
    ("lambda a,b=(", "):0"),
    ("a if a else ", ""),
];

const INVALID_NESTINGS: &[(&str, &str)] = &[
    ("(", ""),
    ("*", ""),
    ("await ", ""),
    ("yield a,", ""),
    ("a:=", ""),
    ("f'{", "}'"),
    ("f'{a:{", "}}'"),
    ("", " as a"),
];

/// Runs on the smallest stack that a caller is likely to have.
fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

fn nested((before, after): (&str, &str), count: usize) -> String {
    format!("{}a{}", before.repeat(count), after.repeat(count))
}

fn depth(expr: &Expr) -> usize {
    let mut deepest = 0;
    expr.children(&mut |child| deepest = deepest.max(depth(child)));
    deepest + 1
}

#[test]
fn deep_expressions_are_refused() {
    on_small_stack(|| {
        for &nesting in NESTINGS.iter().chain(INVALID_NESTINGS) {
            for count in [MAX_EXPRESSION_DEPTH, 499, 990, 100_000] {
                let expression = nested(nesting, count);
                let document = Document::new(&format!("x = {expression}\ny\n"));
                let is_valid = NESTINGS.contains(&nesting);
                assert!(
                    document.first_error().unwrap().over_limit || (!is_valid && count < 1000),
                    "{nesting:?} × {count}"
                );
                assert_eq!(document.statements()[1].traits, Traits::empty());
                if count < 1000 {
                    assert!(Document::new(&format!("{expression} = 1")).first_error().is_some());
                    assert!(Document::new(&format!("match a:\n case {expression} + 1: pass")).first_error().is_some());
                }
            }
        }
    });
}

#[test]
fn expressions_at_the_limit_are_read() {
    on_small_stack(|| {
        for &nesting in NESTINGS {
            let has_brackets = nesting.0.contains(['(', '[', '{']);
            let count = if has_brackets { MAX_BRACKET_DEPTH } else { MAX_EXPRESSION_DEPTH - 1 };
            let document = Document::new(&nested(nesting, count));
            assert_eq!(document.first_error(), None, "{nesting:?}");
            let kind = &document.statements()[0].kind;
            kind.children(&mut |expr| assert_eq!(depth(expr), count + 1));
            let mut visited = 0;
            kind.walk(&mut |_| visited += 1);
            assert!(visited > count);
            assert!(Document::new(&nested(nesting, count + 1)).first_error().unwrap().over_limit);
        }
    });
}

#[test]
fn lambdas_in_the_defaults_of_lambdas_are_refused_sooner() {
    on_small_stack(|| {
        let document = |count| {
            let lambdas = nested(("lambda a,b=", ":0"), count);
            Document::new(&nested(("(", ")"), MAX_BRACKET_DEPTH).replace('a', &lambdas))
        };
        assert_eq!(document(MAX_LAMBDA_DEFAULT_DEPTH).first_error(), None);
        for count in [MAX_LAMBDA_DEFAULT_DEPTH + 1, 500, 100_000] {
            assert!(document(count).first_error().unwrap().over_limit);
        }
    });
}

#[test]
fn long_flat_expressions_are_read() {
    for (item, count) in
        [("-1,", 100_000), ("a.b(c)[0]+1,", 3000), ("lambda a,b:a,", 3000), ("f'{a.b}' ", 3000), ("a or ", 3000)]
    {
        assert_eq!(Document::new(&format!("[{}'']", item.repeat(count))).first_error(), None, "{item}");
    }
}

#[test]
fn deep_blocks_are_refused() {
    let blocks = |count: usize| {
        let headers: String = (0..count).map(|depth| format!("{}if a:\n", " ".repeat(depth))).collect();
        Document::new(&format!("{headers}{}b\nc\n", " ".repeat(count)))
    };
    assert_eq!(blocks(MAX_BLOCK_DEPTH).first_error(), None);
    for count in [MAX_BLOCK_DEPTH + 1, 500] {
        let document = blocks(count);
        assert!(document.first_error().unwrap().over_limit);
        let rows = document.statements();
        assert!(rows[MAX_BLOCK_DEPTH + 1..=count].iter().all(|row| row.traits == Traits::BROKEN));
        assert!(rows.iter().all(|row| row.parent < Some(MAX_BLOCK_DEPTH as u32)));
        assert_eq!(document.children(None).count(), 2);
    }
}

/// Reading to the end once for each line would take minutes.
#[test]
fn many_unclosed_lines_each_get_a_row() {
    for line in ["f(\n", "f(a,\n", "\\'''\n", "if f(\n", "a = 'x\n", "(]\n"] {
        let count = 30_000;
        let document = Document::new(&line.repeat(count));
        assert_eq!(document.statements().len(), count, "{line:?}");
    }
}

#[test]
fn a_file_can_grow_past_the_size_limit_and_back() {
    let mut document = Document::new("a\n#");
    document.edit(Span::new(3, 3), &"x".repeat(MAX_FILE_BYTES - 2));
    assert!(document.first_error().unwrap().over_limit);
    assert_eq!(document.statements(), Document::new(&document.text()).statements());
    document.edit(Span::new(3, 4), "");
    assert_eq!((document.statements().len(), document.first_error()), (1, None));
}
