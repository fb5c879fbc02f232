//! The snapshots of a scene's file.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use edit::Editor;
use files::FileId;
use model::{LIVE_FOLDER, Session, Stage, Value};
use syntax::ast::{Name, StatementKind};

use crate::snapshot::Snapshot;

/// One snapshot file.
#[derive(Clone)]
pub struct Link {
    pub path: Arc<Path>,
    /// The scene's file.
    pub file: FileId,
    text: Option<Arc<str>>,
    snapshot: Result<Arc<Snapshot>, String>,
}

#[derive(Default)]
struct Parsed(Vec<Link>);

pub fn links(session: &Session, file: FileId) -> Vec<Link> {
    let (files, found) = (session.files(), session.live_snapshots(file));
    if found.is_empty() {
        return Vec::new();
    }
    let (memo, scene, project) = (session.memo::<Parsed>(file), files.path(file), files.project(file));
    let mut parsed = memo.lock();
    let read = |snapshot: FileId| {
        let text = files.text(snapshot).map_err(|error| error.to_string());
        let is_current =
            |link: &&Link| link.text.as_ref().zip(text.as_ref().ok()).is_some_and(|(a, b)| Arc::ptr_eq(a, b));
        parsed.0.iter().find(is_current).cloned().unwrap_or_else(|| {
            let parse = |text: Arc<str>| match Snapshot::parse(&text)? {
                parsed if project.root.join(&parsed.scene) == *scene => Ok(Arc::new(parsed)),
                other => Err(format!("it is of another file, {:?}", other.scene)),
            };
            Link { path: files.path(snapshot), file, text: text.clone().ok(), snapshot: text.and_then(parse) }
        })
    };
    parsed.0 = found.into_iter().map(read).collect();
    parsed.0.clone()
}

/// Deletes the snapshots whose every change is in the file on disk, and gives their paths.
pub fn settle_written(session: &Session, file: FileId) -> Vec<Arc<Path>> {
    let files = session.files();
    let is_saved = || {
        let texts = std::fs::read_to_string(files.path(file)).ok().zip(files.text(file).ok());
        texts.is_some_and(|(saved, open)| saved.trim_start_matches('\u{feff}') == &*open)
    };
    let is_written = |link: &Link| link.has_changes() && link.compare(session).is_ok_and(|it| it.changes.is_empty());
    let settled = links(session, file).into_iter().filter(|it| is_written(it) && is_saved() && it.settle().is_ok());
    settled.map(|link| link.path).collect()
}

/// The scene that a snapshot at this absolute path concerns, if it is the path of a snapshot.
pub fn scene_file(snapshot: &Path) -> Option<PathBuf> {
    let folder = snapshot.ancestors().find(|folder| folder.ends_with(LIVE_FOLDER))?;
    let mut scene =
        snapshot.strip_prefix(folder).ok().filter(|it| it.extension() == Some("json".as_ref()))?.with_extension("");
    if scene.extension()? != "py" {
        scene.set_extension("");
    }
    Some(folder.parent()?.parent()?.join(scene))
}

impl Link {
    /// The class of the file that it is a snapshot of. The error is a sentence about why it cannot be used.
    pub fn class(&self, session: &Session) -> Result<Name, String> {
        let wanted = &self.snapshot()?.root().class;
        let module = session.module(self.file).ok_or_else(|| self.fault("the scene's file cannot be read"))?;
        let classes = module.node_classes();
        // A scene that began in the editor has the engine's class at its root, until it is opened again.
        let saved = || {
            let document = session.files().document(self.file).ok()?;
            let row = &document.statements()[session.editable_class(self.file)? as usize];
            let StatementKind::Class(header) = &*row.kind else { return None };
            let Value::Class(class) = module.global(&header.name.name)? else { return None };
            (class.bases.first()?.name == *wanted).then_some(class)
        };
        let class = classes.into_iter().find(|class| class.name == *wanted).or_else(saved);
        class.map(|it| it.name.clone()).ok_or_else(|| self.fault(&format!("the file has no node class `{wanted}`")))
    }

    pub fn editor<'a>(&self, session: &Session<'a>) -> Result<Editor<'a>, String> {
        let opened = Editor::open(session.cache(), session.files(), self.file, &self.class(session)?, Stage::Ready);
        opened.map_err(|refusal| refusal.0)
    }

    pub fn has_changes(&self) -> bool {
        self.snapshot.as_ref().is_ok_and(|snapshot| snapshot.has_changes())
    }

    /// Deletes the snapshot. A link that is running then starts again from what it last published.
    pub fn discard(&self) -> io::Result<()> {
        std::fs::remove_file(&self.path)
            .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
    }

    /// Deletes the snapshot, unless a newer one has replaced it.
    pub fn settle(&self) -> io::Result<()> {
        let is_same = std::fs::read_to_string(&self.path).ok().as_deref() == self.text.as_deref();
        if is_same { self.discard() } else { Ok(()) }
    }

    pub(crate) fn snapshot(&self) -> Result<&Arc<Snapshot>, String> {
        self.snapshot.as_ref().map_err(|cause| self.fault(cause))
    }

    fn fault(&self, cause: &str) -> String {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        format!("The live snapshot `{name}` cannot be used: {cause}.")
    }
}
