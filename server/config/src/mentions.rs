//! Which of a project's Python files hold certain words: found on first use, and kept up by scanning what changed.

use std::path::PathBuf;
use std::sync::Arc;

use files::{FileId, Mark, Project, Snapshot};
use memchr::memmem;
use model::Session;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subject {
    /// Declaring an input action.
    Actions,
    /// Adding a physics backend.
    Backends,
    /// The game reading its own `simvx.toml`.
    Settings,
    /// Making or testing for files or folders, or changing the working directory.
    Writes,
}

impl Subject {
    fn words(self) -> &'static [&'static str] {
        match self {
            Subject::Actions => &["input_context", "InputContext", "add_action", "add_binding", "set_project_input"],
            Subject::Backends => &["register_backend"],
            Subject::Settings => &["load_project", "tomllib"],
            Subject::Writes => &[
                "exists",
                "isfile",
                "is_file",
                "mkdir",
                "makedirs",
                "write",
                ".save",
                "save_png",
                "shutil",
                "urlretrieve",
                "chdir",
            ],
        }
    }

    fn is_in(self, text: &str) -> bool {
        self.words().iter().any(|word| memmem::find(text.as_bytes(), word.as_bytes()).is_some())
    }
}

/// One `T` for each project and subject, each under its own lock.
pub(crate) struct PerProject<T>(Mutex<FxHashMap<(PathBuf, Subject), Locked<T>>>);

type Locked<T> = Arc<Mutex<T>>;

impl<T> Default for PerProject<T> {
    fn default() -> Self {
        PerProject(Mutex::default())
    }
}

impl<T: Default + Send + 'static> PerProject<T> {
    pub fn get(session: &Session, project: &Project, subject: Subject) -> Locked<T> {
        session.shared::<Self>().0.lock().entry((project.root.clone(), subject)).or_default().clone()
    }
}

#[derive(Default)]
pub(crate) struct Mentions {
    /// Absent while an update is under way, so that a cancelled one is done again.
    mark: Option<Mark>,
    /// The text last seen of each listed file, and of each other file that has been open.
    texts: FxHashMap<FileId, Option<Arc<str>>>,
    listed: FxHashSet<FileId>,
    pub files: FxHashSet<FileId>,
}

impl Mentions {
    /// Gives the files whose text has changed since the last update, or `None` if anything may have.
    pub fn update(&mut self, files: &Snapshot, project: &Project, subject: Subject) -> Option<Vec<FileId>> {
        let suspects = self.mark.take().and_then(|mark| files.changed_since(&mark));
        let mark = files.mark();
        if suspects.is_none() {
            self.listed = files.python_files(project).iter().copied().collect();
            self.texts.retain(|file, _| self.listed.contains(file));
            self.files.retain(|file| self.listed.contains(file));
        }
        let mut changed = Vec::new();
        for file in suspects.clone().unwrap_or_else(|| self.listed.iter().copied().collect()) {
            files.stop_if_cancelled();
            let text = files.text(file).ok();
            let address = |text: &Option<Arc<str>>| text.as_ref().map(|text| text.as_ptr());
            if self.texts.get(&file).map(address) == Some(address(&text)) {
                continue;
            }
            if self.listed.contains(&file) && text.as_deref().is_some_and(|text| subject.is_in(text)) {
                self.files.insert(file);
            } else {
                self.files.remove(&file);
            }
            self.texts.insert(file, text);
            changed.push(file);
        }
        self.mark = Some(mark);
        suspects.map(|_| changed)
    }
}

/// Whether any Python file of this file's project touches on the subject, if only in a comment.
pub fn is_mentioned(session: &Session, file: FileId, subject: Subject) -> bool {
    !files_mentioning(session, file, subject).is_empty()
}

/// In no order.
pub fn files_mentioning(session: &Session, file: FileId, subject: Subject) -> Vec<FileId> {
    let project = session.files().project(file);
    let mentions = PerProject::<Mentions>::get(session, &project, subject);
    let mut mentions = mentions.lock();
    mentions.update(session.files(), &project, subject);
    mentions.files.iter().copied().collect()
}
