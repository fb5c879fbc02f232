//! URIs: which file one names, and how to answer in the client's own spelling.

use std::path::{Path, PathBuf};

use parking_lot::RwLock;
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_encode};
use rustc_hash::FxHashMap;
use serde_json::Value;
use tower_lsp_server::ls_types::Uri;

const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const FORBIDDEN: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// What a document is known by: its path, or for an `untitled:` one its URI, which is not an absolute path.
pub fn name_of(uri: &Uri) -> Option<PathBuf> {
    if uri.scheme().as_str() == "untitled" { Some(uri.as_str().into()) } else { path_of(uri) }
}

/// The path that a `file:` URI spells, with no symlink resolved.
pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    if !uri.scheme().as_str().eq_ignore_ascii_case("file") {
        return None;
    }
    let mut path = uri.to_file_path()?.to_str()?.to_owned();
    let drive = usize::from(path.starts_with('/'));
    if path.as_bytes().get(drive + 1) == Some(&b':') {
        path.get_mut(drive..=drive)?.make_ascii_uppercase();
    }
    Some(PathBuf::from(path)).filter(|path| path.is_absolute())
}

pub fn join(folder: &Uri, relative: &Path) -> Option<Uri> {
    let base = folder.as_str();
    let mut uri = base.strip_suffix('/').unwrap_or(base).to_owned();
    for segment in relative {
        uri.push('/');
        uri.extend(percent_encode(segment.as_encoded_bytes(), SEGMENT));
    }
    uri.parse().ok()
}

/// Some editors leave characters such as `[` unescaped, which the protocol types reject. Such a URI is escaped on
/// the way in and put back on the way out.
#[derive(Default)]
pub struct LooseUris {
    originals: RwLock<FxHashMap<String, String>>,
}

impl LooseUris {
    pub fn escape(&self, message: &mut Value) {
        visit_uris(message, &mut |uri| {
            if uri.parse::<Uri>().is_err() {
                let escaped = percent_encode(uri.as_bytes(), FORBIDDEN).to_string();
                self.originals.write().insert(escaped.clone(), std::mem::replace(uri, escaped));
            }
        });
    }

    pub fn any(&self) -> bool {
        !self.originals.read().is_empty()
    }

    pub fn restore(&self, message: &mut Value) {
        let originals = self.originals.read();
        visit_uris(message, &mut |uri| {
            if let Some(original) = originals.get(uri) {
                uri.clone_from(original);
            }
        });
    }
}

fn visit_uris(value: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| visit_uris(item, visit)),
        Value::Object(fields) => {
            for (key, field) in fields {
                match (key.as_str(), field) {
                    ("uri" | "rootUri", Value::String(uri)) => visit(uri),
                    ("changes", Value::Object(edits_by_uri)) => {
                        for (mut uri, edits) in std::mem::take(edits_by_uri) {
                            visit(&mut uri);
                            edits_by_uri.insert(uri, edits);
                        }
                    }
                    (_, field) => visit_uris(field, visit),
                }
            }
        }
        _ => {}
    }
}
