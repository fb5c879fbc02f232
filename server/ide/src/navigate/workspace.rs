//! Choosing by their text the files that are worth evaluating, and evaluating them on every core.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use files::{FileId, FileKind, Snapshot};
use model::{Cache, Session};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Place;

/// Enough for the most deeply nested statement that is parsed.
const STACK_BYTES: usize = 16 << 20;

/// Everything that a search may read. A cancelled search unwinds with [`files::Cancelled`].
#[derive(Clone, Copy)]
pub struct Workspace<'a> {
    pub cache: &'a Cache,
    pub files: &'a Snapshot,
}

impl<'a> Workspace<'a> {
    pub(super) fn session(self) -> Session<'a> {
        Session::new(self.cache, self.files)
    }

    /// Results in the order of `files`. Each file has a session of its own, so that its analysis is freed at once.
    pub(super) fn map<T: Send>(self, files: &[FileId], work: impl Fn(&Session, FileId) -> T + Sync) -> Vec<T> {
        let next = AtomicUsize::new(0);
        let share = || {
            let mut results = Vec::new();
            loop {
                self.files.stop_if_cancelled();
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(file) = files.get(index) else { return results };
                results.push((index, work(&self.session(), *file)));
            }
        };
        let threads = if files.len() > 1 { thread::available_parallelism().map_or(1, usize::from) } else { 1 };
        let mut results = thread::scope(|scope| {
            let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, share).ok();
            let others: Vec<_> = (1..threads.min(files.len())).filter_map(spawn).collect();
            let mut results = share();
            for other in others {
                results.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic)));
            }
            results
        });
        results.sort_unstable_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// The Python files of a file's project, with the file itself even if the project does not list it.
    pub(super) fn texts_around(self, file: FileId) -> Texts<'a> {
        let mut listed = self.files.python_files(&self.files.project(file)).to_vec();
        if !listed.contains(&file) && self.files.kind(file) == FileKind::Python {
            listed.push(file);
        }
        let texts = self.map(&listed, |_, file| Some((file, self.files.text(file).ok()?)));
        Texts { files: self.files, texts: texts.into_iter().flatten().collect() }
    }
}

pub(super) struct Texts<'a> {
    files: &'a Snapshot,
    texts: Vec<(FileId, Arc<str>)>,
}

impl Texts<'_> {
    pub fn matching(&self, test: impl Fn(FileId, &str) -> bool) -> Vec<FileId> {
        self.texts.iter().filter(|(file, text)| test(*file, text)).map(|(file, _)| *file).collect()
    }

    pub fn mentioning(&self, name: &str) -> Vec<FileId> {
        self.matching(|_, text| occurrences(text, name).next().is_some())
    }

    /// These files, and every one that may import one of them, however indirectly.
    pub fn with_importers(&self, files: &[FileId]) -> FxHashSet<FileId> {
        let mut importers: FxHashMap<&str, Vec<FileId>> = FxHashMap::default();
        for (file, text) in &self.texts {
            imported_words(text).for_each(|word| importers.entry(word).or_default().push(*file));
        }
        let (mut found, mut pending) = (files.iter().copied().collect::<FxHashSet<_>>(), files.to_vec());
        while let Some(file) = pending.pop() {
            let path = self.files.path(file);
            // `import enemies` reaches whatever the package's modules hold, and `from . import x` names no package.
            let package = path.parent().and_then(|folder| folder.file_name());
            let words = [path.file_stem(), package].into_iter().flatten().filter_map(|word| word.to_str());
            for word in words.chain(path.ends_with("__init__.py").then_some(RELATIVE)) {
                pending.extend(importers.remove(word).into_iter().flatten().filter(|file| found.insert(*file)));
            }
        }
        found
    }
}

/// Stands among a file's imported words for any relative import.
const RELATIVE: &str = ".";

/// The words of every line that says `import`, and of the lines that continue it.
fn imported_words(text: &str) -> impl Iterator<Item = &str> {
    occurrences(text, "import").flat_map(|at| {
        let before = &text[text[..at].rfind(['\n', '\r', ';']).map_or(0, |end| end + 1)..at];
        let rest = text[at + "import".len()..].trim_start_matches([' ', '\t']);
        let names = if rest.starts_with(['(', '\\']) { rest.split(')') } else { rest.split('\n') }.next();
        let words = [before, names.unwrap_or_default()].into_iter().flat_map(|part| part.split(|it| !is_in_word(it)));
        words.chain(before.contains(" .").then_some(RELATIVE))
    })
}

/// Where a name may be written, other than inside a longer word. Escapes can spell its other characters in many ways,
/// so only its longest run of plain ones is looked for.
pub(super) fn occurrences<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_plain = |letter: char| letter.is_ascii() && !letter.is_control() && !"\\'\"{}".contains(letter);
    let plain = name.split(|letter| !is_plain(letter)).max_by_key(|run| run.len()).filter(|run| !run.is_empty());
    let needle = plain.unwrap_or(name);
    let starts = (!needle.is_empty() && text.contains(needle)).then(|| text.match_indices(needle));
    starts.into_iter().flatten().map(|(at, _)| at).filter(move |&at| {
        needle != name || !(text[..at].ends_with(is_in_word) || text[at + needle.len()..].starts_with(is_in_word))
    })
}

/// The start of a file, and the rows in which the name may be written.
pub(super) fn rows_with(files: &Snapshot, file: FileId, name: &str) -> Option<(Place, Vec<u32>)> {
    let (start, text) = (Place::start_of(files, file)?, files.text(file).ok()?);
    let mut rows: Vec<u32> = occurrences(&text, name).filter_map(|at| start.document.statement_at(at as u32)).collect();
    rows.dedup();
    Some((start, rows))
}

pub(super) fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}
