//! What a file is, by its name.

use std::path::Path;

use syntax::Document;

pub(crate) const MANIFEST: &str = "simvx.toml";
pub(crate) const APP_CONFIG: &str = ".simvx/config.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// Whatever is none of the others: a script need not end in `.py`, and a new buffer has no name.
    Python,
    /// `simvx.toml`
    Manifest,
    /// `.simvx/config.json`
    AppConfig,
    /// Another program's TOML or JSON.
    Other,
}

impl FileKind {
    pub fn of(path: &Path) -> FileKind {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("toml") if path.ends_with(MANIFEST) => FileKind::Manifest,
            Some("json") if path.ends_with(APP_CONFIG) => FileKind::AppConfig,
            Some("toml" | "json" | "jsonc") => FileKind::Other,
            _ => FileKind::Python,
        }
    }

    pub(crate) fn document(self, text: &str) -> Document {
        if self == FileKind::Python { Document::new(text) } else { Document::plain(text) }
    }
}
