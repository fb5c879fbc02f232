//! What a file is, by its name.

use std::path::Path;

use syntax::Document;

pub(crate) const MANIFEST: &str = "simvx.toml";
pub(crate) const APP_CONFIG: &str = ".simvx/config.json";
pub(crate) const FREEBODY_PROJECT: &str = "fbproject.toml";
pub(crate) const STAGE_PROJECT: &str = "an.toml";
pub(crate) const STAGE: &str = "scene.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// Whatever is none of the others: a script need not end in `.py`, and a new buffer has no name.
    Python,
    /// `simvx.toml`
    Manifest,
    /// `.simvx/config.json`
    AppConfig,
    /// `fbproject.toml`, or a FreeBodyEngine asset that names other assets.
    FreeBody,
    /// `scene.json`, which is a stage document of `an` if its content says so.
    Stage,
    /// `scene.md`, from which `an` compiles its stage documents.
    StageScript,
    /// Another program's TOML, JSON or Markdown.
    Other,
}

impl FileKind {
    pub fn of(path: &Path) -> FileKind {
        match path.extension().and_then(|extension| extension.to_str()).map(str::to_ascii_lowercase).as_deref() {
            Some("toml") if path.ends_with(MANIFEST) => FileKind::Manifest,
            Some("json") if path.ends_with(APP_CONFIG) => FileKind::AppConfig,
            Some("toml") if path.ends_with(FREEBODY_PROJECT) => FileKind::FreeBody,
            Some("fbspr" | "fbmat" | "fbsheet" | "fbanim" | "fbtiles") => FileKind::FreeBody,
            Some("json") if path.ends_with(STAGE) => FileKind::Stage,
            Some("md") if path.ends_with("scene.md") => FileKind::StageScript,
            Some("toml" | "json" | "jsonc" | "md") => FileKind::Other,
            _ => FileKind::Python,
        }
    }

    pub(crate) fn document(self, text: &str) -> Document {
        if self == FileKind::Python { Document::new(text) } else { Document::plain(text) }
    }
}
