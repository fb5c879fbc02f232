//! A parsed `simvx.toml` or `.simvx/config.json`, kept for as long as its text is.

use std::sync::Arc;

use files::{FileId, FileKind};
use model::Session;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::bindings::{self, Bindings};
use crate::data::{Item, SyntaxFault};
use crate::schema::VERSION;

#[derive(Debug)]
pub struct ProjectFile {
    pub file: FileId,
    pub text: Arc<str>,
    pub root: Result<Item, SyntaxFault>,
    /// Empty for JSON.
    pub bindings: Bindings,
}

#[derive(Default)]
struct Parsed(Mutex<FxHashMap<FileId, Arc<ProjectFile>>>);

impl ProjectFile {
    /// `None` if it cannot be read.
    pub fn read(session: &Session, file: FileId) -> Option<Arc<ProjectFile>> {
        let text = session.files().text(file).ok()?;
        let parsed = session.shared::<Parsed>();
        if let Some(known) = parsed.0.lock().get(&file).filter(|known| Arc::ptr_eq(&known.text, &text)) {
            return Some(known.clone());
        }
        let is_json = session.files().kind(file) == FileKind::AppConfig;
        let root = if is_json { crate::json::parse(&text) } else { crate::toml::parse(&text) };
        let input = root.as_ref().ok().and_then(|root| root.get("input")).filter(|_| !is_json);
        let bindings = input.map(bindings::read).unwrap_or_default();
        let read = Arc::new(ProjectFile { file, text, root, bindings });
        parsed.0.lock().insert(file, read.clone());
        Some(read)
    }

    pub fn at(&self, path: &[impl AsRef<str>]) -> Option<&Item> {
        self.root.as_ref().ok()?.at(path)
    }
}

/// The `simvx.toml` of a file's project, if it has one that can be read.
pub fn manifest(session: &Session, file: FileId) -> Option<Arc<ProjectFile>> {
    let files = session.files();
    ProjectFile::read(session, files.file_id(&files.project(file).manifest()?))
}

/// The engine of a file's project, if our schemas do not describe it: the installed one, or with none installed, a
/// later one that `[engine] version` names.
pub fn other_version(session: &Session, file: FileId) -> Option<String> {
    if let Some(engine) = &session.files().project(file).engine {
        return (engine.version != VERSION).then(|| engine.version.clone());
    }
    let manifest = manifest(session, file)?;
    let named = manifest.at(&["engine", "version"])?.text()?;
    let numbers = |version: &str| -> Vec<u64> {
        version.split(|letter: char| !letter.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
    };
    (numbers(named) > numbers(VERSION)).then(|| named.to_owned())
}
