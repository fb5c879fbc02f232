//! Stage documents among the files of a project.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use files::{EntryKind, FileId, FileKind, ReadError, Snapshot};
use model::Session;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::document::{Fault, Stage};

const WORK_FOLDER: &str = ".an";

type Outcome = Result<Arc<Stage>, Arc<Fault>>;

struct Reading {
    text: Arc<str>,
    /// A second thread waits for the first, rather than parse the same text.
    outcome: OnceLock<Outcome>,
}

#[derive(Default)]
struct Readings(Mutex<FxHashMap<FileId, Arc<Reading>>>);

/// Each text of a file is parsed once.
pub fn open(session: &Session, file: FileId) -> Result<Outcome, ReadError> {
    let readings = session.shared::<Readings>();
    let text = session.files().text(file).inspect_err(|_| drop(readings.0.lock().remove(&file)))?;
    let fresh = || Arc::new(Reading { text: text.clone(), outcome: OnceLock::new() });
    let reading = {
        let mut all = readings.0.lock();
        let known = all.entry(file).or_insert_with(fresh);
        if !Arc::ptr_eq(&known.text, &text) {
            *known = fresh();
        }
        known.clone()
    };
    Ok(reading.outcome.get_or_init(|| Stage::parse(text).map(Arc::new).map_err(Arc::new)).clone())
}

/// The folder of the `an` project that a file belongs to.
pub fn project_root(files: &Snapshot, file: FileId) -> Option<PathBuf> {
    let path = files.path(file);
    let work = path.ancestors().find(|folder| folder.ends_with(WORK_FOLDER));
    work.and_then(Path::parent).map(Path::to_owned).or_else(|| {
        let root = &files.project(file).root;
        files.entry(root, "an.toml").map(|_| root.clone())
    })
}

/// Whether its content decides if it is a stage document: a `scene.json`, or a copy that someone names.
pub fn is_candidate(files: &Snapshot, file: FileId) -> bool {
    let kind = files.kind(file);
    kind == FileKind::Stage || kind == FileKind::Other && files.path(file).extension().is_some_and(|it| it == "json")
}

/// Whether a file that cannot be read is a stage document, to judge by its name and place.
pub fn is_expected(files: &Snapshot, file: FileId) -> bool {
    files.kind(file) == FileKind::Stage
        && project_root(files, file).is_some_and(|root| !files.path(file).starts_with(root.join("ir")))
}

/// Where a texture's `src` leads.
pub struct TextureFile<'a> {
    /// Without its query.
    pub relative: &'a str,
    /// The copy beside the document, which the runtime loads.
    pub staged: Option<PathBuf>,
    /// In the project's `assets`.
    pub original: Option<PathBuf>,
}

/// `None` unless `source` is a plain relative path.
pub fn texture_file<'a>(files: &Snapshot, document: FileId, source: &'a str) -> Option<TextureFile<'a>> {
    let relative = source.split('?').next()?;
    if relative.contains([':', '%', '#', '\\']) || relative.split('/').any(|name| matches!(name, "" | "." | "..")) {
        return None;
    }
    let below = |folder: &Path, relative: &str| {
        let (mut path, mut kind) = (folder.to_owned(), EntryKind::Folder);
        for name in relative.split('/') {
            kind = files.listing(&path).get(name)?;
            path.push(name);
        }
        (kind == EntryKind::File).then_some(path)
    };
    let staged = below(files.path(document).parent()?, relative);
    let original = project_root(files, document).and_then(|root| below(&root, &format!("assets/{relative}")));
    Some(TextureFile { relative, staged, original })
}
