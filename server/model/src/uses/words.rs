//! Narrowing a search for a word to the files that may have it, once a project has been searched often enough.

use std::hash::BuildHasher;
use std::path::PathBuf;
use std::sync::Arc;

use files::{FileId, Mark, Project, Snapshot};
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::Session;

/// Indexing a project costs about as much as this many searches of it.
const SEARCHES_BEFORE_INDEXING: u32 = 32;

#[derive(Default)]
struct Projects(Mutex<FxHashMap<PathBuf, Arc<Mutex<Words>>>>);

#[derive(Default)]
struct Words {
    searches: u32,
    index: Option<Index>,
}

struct Index {
    mark: Mark,
    /// Each word's hash with each file that has it, sorted.
    entries: Vec<(u32, FileId)>,
}

impl Session<'_> {
    /// Every Python file of the project that has the word, and perhaps other files.
    pub(super) fn files_to_search(&self, project: &Project, word: &str) -> Vec<FileId> {
        let files = self.files();
        let Some(key) = hashes(word).next() else { return files.python_files(project).to_vec() };
        let shared = self.shared::<Projects>().0.lock().entry(project.root.clone()).or_default().clone();
        let mut words = shared.lock();
        let changed = words.index.as_ref().and_then(|index| files.changed_since(&index.mark));
        if changed.is_none() {
            *words = Words { searches: (words.searches + 1) % SEARCHES_BEFORE_INDEXING, index: None };
            if words.searches > 0 {
                return files.python_files(project).to_vec();
            }
        }
        let entries = &words.index.get_or_insert_with(|| Index::of(files, project)).entries;
        let first = entries.partition_point(|(hash, _)| *hash < key);
        let holders = entries[first..].iter().take_while(|(hash, _)| *hash == key).map(|(_, file)| *file);
        let mut found: Vec<FileId> = holders.chain(changed.unwrap_or_default()).collect();
        found.sort_unstable();
        found.dedup();
        found
    }
}

impl Index {
    fn of(files: &Snapshot, project: &Project) -> Index {
        let (mark, mut entries, mut seen) = (files.mark(), Vec::new(), FxHashSet::default());
        for &file in files.python_files(project).iter() {
            files.stop_if_cancelled();
            seen.extend(hashes(files.text(file).as_deref().unwrap_or_default()));
            entries.extend(seen.drain().map(|hash| (hash, file)));
        }
        entries.sort_unstable();
        entries.shrink_to_fit();
        Index { mark, entries }
    }
}

fn hashes(text: &str) -> impl Iterator<Item = u32> {
    let words = text.split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty());
    words.map(|word| FxBuildHasher.hash_one(word) as u32)
}

pub(super) fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}
