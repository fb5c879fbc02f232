//! The picture, size and place of the file under the pointer.

use std::path::Path;

use assets::{Describe, Description, Locator};
use files::FileId;
use model::Session;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::links::link_at;
use crate::assist::{Hover, code};

const MAX_LISTED: usize = 8;
/// Those that editors draw.
const DRAWN: [&str; 6] = ["png", "jpg", "jpeg", "gif", "webp", "bmp"];
/// Parentheses are escaped too, since one would end the Markdown link.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_');

pub fn hover(session: &Session, file: FileId, offset: u32) -> Option<Hover> {
    let (link, locator) = (link_at(session, file, offset)?, Locator::new(session, file));
    let mut paragraphs = Vec::new();
    for path in link.files.iter().take(MAX_LISTED) {
        let Some(Description { bytes, pixels }) = *session.files().probe(path, Describe) else { continue };
        let size = pixels.map(|(width, height)| format!("{width} × {height} pixels, ")).unwrap_or_default();
        paragraphs.push(format!("{}: {size}{}", code(&locator.shown(path)), amount(bytes)));
        paragraphs.extend(pixels.filter(|_| link.files.len() == 1).and_then(|_| picture(path)));
    }
    paragraphs.extend((link.files.len() > MAX_LISTED).then(|| format!("and {} more", link.files.len() - MAX_LISTED)));
    (!paragraphs.is_empty()).then(|| Hover { span: link.span, markdown: paragraphs.join("\n\n") })
}

fn picture(path: &Path) -> Option<String> {
    DRAWN.iter().find(|drawn| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(drawn)))?;
    let slashed = path.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
    Some(format!("![](file:///{})", utf8_percent_encode(slashed.trim_start_matches('/'), ESCAPED)))
}

fn amount(bytes: u64) -> String {
    match bytes {
        1 => "1 byte".into(),
        ..1_000 => format!("{bytes} bytes"),
        1_000..1_000_000 => format!("{:.1} KB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}
