//! What a piece of work read, so that it is done again only if some of that changes.

use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use crate::disk::FileId;
use crate::snapshot::Snapshot;

#[derive(Default)]
pub(crate) struct Recorder {
    pub files: FxHashSet<FileId>,
    /// It asked a question about a whole project, whose answer is kept elsewhere and may come from any file's text.
    pub any_text: bool,
}

#[derive(Debug)]
pub struct Reads {
    revision: u64,
    layout_revision: u64,
    files: Box<[FileId]>,
    any_text: bool,
}

impl Snapshot {
    /// Runs `work` on this snapshot. It must not use what is kept for an open file, which saves it from reading.
    pub fn record<T>(&self, work: impl FnOnce(&Snapshot) -> T) -> (T, Reads) {
        let recorder = std::sync::Arc::<Mutex<Recorder>>::default();
        let result = work(&Snapshot { recorder: Some(recorder.clone()), ..self.clone() });
        let Recorder { files, any_text } = std::mem::take(&mut *recorder.lock());
        let Snapshot { revision, layout_revision, .. } = *self;
        (result, Reads { revision, layout_revision, files: files.into_iter().collect(), any_text })
    }

    pub(crate) fn note(&self, read: impl FnOnce(&mut Recorder)) {
        if let Some(recorder) = &self.recorder {
            read(&mut recorder.lock());
        }
    }
}

impl Reads {
    /// Whether the work would give the same result on a later snapshot.
    pub fn are_current(&self, now: &Snapshot) -> bool {
        self.layout_revision == now.layout_revision
            && (!self.any_text || now.text_revision <= self.revision)
            && self.files.iter().all(|&file| now.disk.changed_at(file) <= self.revision)
    }
}
