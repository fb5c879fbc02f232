//! Recognises the commonest tidy statements, at a small part of what asking Ruff would cost.

use syntax::layout::{Quotes, Style};

/// The keywords that valid code can follow with a bracket and no space.
const KEYWORDS: [&[u8]; 7] = [b"assert", b"await", b"del", b"not", b"raise", b"return", b"yield"];

/// Whether a statement that parses and fits its line is one that Ruff would leave. `false` says nothing.
pub fn is_tidy(statement: &str, style: Style) -> bool {
    let quote = if style.quotes == Quotes::Single { b'\'' } else { b'"' };
    !style.preview && scan(statement.as_bytes(), quote).is_some()
}

fn scan(mut rest: &[u8], quote: u8) -> Option<()> {
    // One bit for each open bracket: set while it may be a pair of parentheses that only groups.
    let (mut depth, mut groups) = (0, 0_u64);
    loop {
        rest = match rest {
            [b'-', rest @ ..] => rest,
            [b'*', b'*', rest @ ..] | [b'*', rest @ ..] if depth > 0 => rest,
            _ => rest,
        };
        if let [bracket @ (b'(' | b'['), inside @ ..] = rest {
            (rest, depth, groups) = (inside, depth + 1, groups.checked_mul(2)? | u64::from(*bracket == b'('));
            continue;
        }
        rest = after_atom(rest, quote)?;
        loop {
            rest = match rest {
                [] => return Some(()),
                [b'(', b')', rest @ ..] => rest,
                [b'.', name @ ..] => after_name(name)?,
                [b')' | b']', rest @ ..] if groups & 1 == 0 => {
                    (depth, groups) = (depth - 1, groups >> 1);
                    rest
                }
                _ => break,
            };
        }
        rest = match rest {
            [b'(' | b'[', rest @ ..] => {
                (depth, groups) = (depth + 1, groups.checked_mul(2)?);
                rest
            }
            [b',', b' ', rest @ ..] if depth > 0 => {
                groups &= !1;
                rest
            }
            [b'=', rest @ ..] if depth > 0 => rest,
            [b' ', b'=', b' ', rest @ ..] if depth == 0 => rest,
            [b' ', b'+' | b'-' | b'*' | b'/', b' ', rest @ ..] => rest,
            _ => return None,
        };
    }
}

fn after_atom(text: &[u8], quote: u8) -> Option<&[u8]> {
    let is_text = |byte: &u8| matches!(byte, b' '..=b'~') && !b"\\\"'".contains(byte);
    match text {
        [b'0'..=b'9', ..] => {
            let rest = match skip(text, u8::is_ascii_digit) {
                [b'.', fraction @ ..] if fraction.first()?.is_ascii_digit() => skip(fraction, u8::is_ascii_digit),
                rest => rest,
            };
            matches!(rest.first(), None | Some(b',' | b' ' | b')' | b']')).then_some(rest)
        }
        [first, inside @ ..] if *first == quote => skip(inside, is_text).strip_prefix(&[quote]),
        [b'f', first, inside @ ..] if *first == quote => {
            let mut rest = inside;
            loop {
                match skip(rest, |byte| is_text(byte) && *byte != b'{') {
                    [b'{', field @ ..] => rest = after_name(field)?.strip_prefix(b"}")?,
                    end => return end.strip_prefix(&[quote]),
                }
            }
        }
        _ => after_name(text),
    }
}

fn after_name(text: &[u8]) -> Option<&[u8]> {
    let rest = skip(text, |byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    let name = &text[..text.len() - rest.len()];
    (!name.first()?.is_ascii_digit() && !KEYWORDS.contains(&name)).then_some(rest)
}

fn skip(text: &[u8], test: impl Fn(&u8) -> bool) -> &[u8] {
    &text[text.iter().position(|byte| !test(byte)).unwrap_or(text.len())..]
}

#[cfg(test)]
mod tests {
    use super::*;

    const TIDY: [&str; 4] = [
        r#"a = T(name="A b", position=Vec3(-1.5, 2, x.y), tags=["a", "b"], **rest)"#,
        r#"self.add_child(T(f"n_{i}", size=(1, 2 * w), up=rows[0].go()))"#,
        "a.b = c = -d + 0.50 / e[1, 2]",
        "super().__init__(*items, k=[(1, 2), (3, 4)])",
    ];
    const SLIPS: [&str; 28] = [
        " ", "  ", ",", ", ", "(", ")", "[", "]", ".", "-", "*", "**", "=", "'", "\"", "\\", "{", "}", "1", "0X", "E1",
        "f", "U", "not", "await", "return", ":", "#",
    ];

    #[test]
    fn what_it_accepts_ruff_leaves() {
        let mut random = fastrand::Rng::with_seed(1);
        assert!(TIDY.iter().all(|statement| is_tidy(statement, Style::default())));
        let mut accepted = 0;
        for _ in 0..10_000 {
            let mut text = TIDY[random.usize(..TIDY.len())].to_owned();
            let (start, end) = (random.usize(..text.len()), random.usize(..text.len()));
            match random.u8(..3) {
                0 => text.insert_str(start, SLIPS[random.usize(..SLIPS.len())]),
                1 => text.replace_range(start..text.len().min(start + end % 6), SLIPS[random.usize(..SLIPS.len())]),
                _ => {
                    text.insert(start.max(end), ')');
                    text.insert(start.min(end), '(');
                }
            }
            if is_tidy(&text, Style::default())
                && let Some(laid_out) = syntax::layout::statement(&text, "", Style::default())
            {
                assert_eq!(laid_out, text);
                accepted += 1;
            }
        }
        assert!(accepted > 300, "only {accepted} were accepted");
    }
}
