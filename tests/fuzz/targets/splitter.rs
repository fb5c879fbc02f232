//! Any text splits into rows, and cutting a part out or pasting it back gives the rows of a fresh document.

#![no_main]

use syntax::{Document, Span};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((text, &[high, low, length])) = data.split_last_chunk() else { return };
    let Ok(text) = str::from_utf8(text) else { return };
    let start = text.floor_char_boundary(usize::from(u16::from_be_bytes([high, low])) % (text.len() + 1));
    let end = text.floor_char_boundary(start + usize::from(length));

    let whole = Document::new(text);
    assert!(whole.statements().is_sorted_by(|a, b| a.span.end <= b.span.start));
    assert!(whole.statements().iter().all(|row| text.get(row.span.range()).is_some()));

    let mut edited = whole.clone();
    edited.edit(Span::new(start as u32, end as u32), "");
    assert_eq!(edited.statements(), Document::new(&[&text[..start], &text[end..]].concat()).statements());
    edited.edit(Span::new(start as u32, start as u32), &text[start..end]);
    assert_eq!(edited.statements(), whole.statements());
    assert_eq!(edited.first_error(), whole.first_error());
});
