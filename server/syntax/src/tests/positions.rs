use super::pick;
use crate::{Document, Encoding, Position, Span};

#[test]
fn positions_match_a_count_from_the_start() {
    for seed in 0..12 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let pieces = ["a", "é", "中", "😀", "\n", "\r", "\r\n", "\t", "\x0c", "\u{2028}", "\u{85}"];
        let text: String = (0..800).map(|_| pick(rng, &pieces)).collect();
        let document = Document::new(&text);
        for encoding in [Encoding::Utf8, Encoding::Utf16, Encoding::Utf32] {
            let mut position = Position::default();
            for (at, character) in text.char_indices().filter(|&(at, it)| it != '\n' || !text[..at].ends_with('\r')) {
                let at = at as u32;
                let width = match encoding {
                    Encoding::Utf8 => character.len_utf8() as u32,
                    Encoding::Utf16 => character.len_utf16() as u32,
                    Encoding::Utf32 => 1,
                };
                for inside in 0..character.len_utf8() as u32 {
                    assert_eq!(document.position(at + inside, encoding), position);
                }
                for inside in 0..width {
                    assert_eq!(
                        document.offset(Position { column: position.column + inside, ..position }, encoding),
                        at
                    );
                }
                position.column += width;
                if matches!(character, '\n' | '\r') {
                    assert_eq!(document.offset(Position { column: u32::MAX, ..position }, encoding), at);
                    position = Position { line: position.line + 1, column: 0 };
                }
            }
            assert_eq!(document.position(u32::MAX, encoding), position);
            assert_eq!(document.offset(Position { line: u32::MAX, column: 0 }, encoding), document.len());
        }
    }
}

#[test]
fn the_line_ending_is_the_first_one() {
    for (text, ending) in [("", "\n"), ("a", "\n"), ("a\r\nb\n", "\r\n"), ("\rb\r\n", "\r"), ("a\n\r", "\n")] {
        assert_eq!(Document::new(text).line_ending(), ending, "{text:?}");
    }
}

#[test]
fn rows_are_found_by_place_and_by_block() {
    let document = Document::new("if a:\n  b; c\n  for d in e: f\n\ng\n");
    assert_eq!(document.children(None).collect::<Vec<_>>(), [0, 5]);
    assert_eq!(document.children(Some(0)).collect::<Vec<_>>(), [1, 2, 3]);
    assert_eq!(document.children(Some(1)).count(), 0);
    assert_eq!(document.slice(document.block_span(3)), "for d in e: f");
    assert_eq!([0, 7, 8, 9, 10, 99].map(|at| document.statement_at(at)), [Some(0), None, Some(1), Some(1), None, None]);
    assert_eq!(document.absolute(2, Span::new(0, 1)), Span::new(11, 12));
}

#[test]
fn comments_belong_to_the_rows_on_their_line() {
    let document = Document::new("# no\nf(  # one\r\n  '#', f'{a:#x}',\n); b = '#'  # two\n# no\nc");
    let comments = |row| document.comments(row).into_iter().map(|span| document.slice(span)).collect::<Vec<_>>();
    assert_eq!([comments(0), comments(1), comments(2)], [vec!["# one", "# two"], vec!["# two"], vec![]]);
}
