//! What an analysis rests on, so that a result taken from it can outlive it.

use files::FileId;
use rustc_hash::FxHashSet;

use crate::module::{Dependencies, Loading};
use crate::{Analysis, Session};

pub struct Basis {
    file: FileId,
    version: u64,
    dependencies: Dependencies,
}

impl Basis {
    pub fn of(analysis: &Analysis) -> Basis {
        let module = analysis.module();
        Basis { file: module.file, version: module.version, dependencies: analysis.evaluation.dependencies.clone() }
    }

    /// Whether the analysis would come out the same now.
    pub fn is_current(&self, session: &Session) -> bool {
        matches!(session.load(self.file, true), Loading::Done(Some(module)) if module.version == self.version)
            && self.dependencies.are_current(session)
    }

    /// Its own file, and every file that it read, directly or through imports.
    pub fn files(&self, session: &Session) -> FxHashSet<FileId> {
        let mut pending: Vec<FileId> = self.dependencies.files().chain([self.file]).collect();
        let mut files = FxHashSet::default();
        while let Some(file) = pending.pop() {
            if files.insert(file)
                && let Some(module) = session.module(file)
            {
                pending.extend(module.namespace.dependencies.files());
            }
        }
        files
    }
}
