//! Finding a word in a project's text, for the proofs that need to know who else uses a name.

use files::{FileId, Mark};
use memchr::memmem;
use rustc_hash::FxHashMap;
use syntax::ast::Name;
use syntax::{Document, Span};

use super::words::is_in_word;
use crate::Session;

/// With more files than this to consider, nothing is proved.
pub(super) const MAX_FILES: usize = 64;

/// Past this many words, those that were typed on the way are forgotten.
const MAX_WORDS: usize = 1024;

#[derive(Default)]
struct Mentions(FxHashMap<Name, (Mark, Vec<FileId>)>);

impl Session<'_> {
    /// The Python files of a file's project that have the word, comments included. While `file` is open, a
    /// repeated call reads only what has changed.
    pub fn files_mentioning(&self, file: FileId, word: &str) -> Vec<FileId> {
        let mut found = self.search_others(file, word, usize::MAX);
        found.extend(self.mentions(file, word).then_some(file));
        found
    }

    /// `None` if there are too many for a proof.
    pub(super) fn others_mentioning(&self, file: FileId, word: &str) -> Option<Vec<FileId>> {
        // An open file's answer is kept and brought up to date, so it must be whole.
        let limit = if self.files().is_open(file) { usize::MAX } else { MAX_FILES + 1 };
        Some(self.search_others(file, word, limit)).filter(|found| found.len() <= MAX_FILES)
    }

    fn search_others(&self, file: FileId, word: &str, limit: usize) -> Vec<FileId> {
        let (files, memo) = (self.files(), self.memo::<Mentions>(file));
        let mut memo = memo.lock();
        if memo.0.len() > MAX_WORDS {
            memo.0.clear();
        }
        let (mark, project) = (files.mark(), files.project(file));
        let known = memo.0.remove(word).and_then(|(then, found)| Some((files.changed_since(&then)?, found)));
        let (changed, mut found) = known.unwrap_or_else(|| (self.files_to_search(&project, word), Vec::new()));
        found.retain(|other| !changed.contains(other));
        let is_eligible = |other: &FileId| {
            let path = files.path(*other);
            *other != file && path.starts_with(&project.root) && path.extension().is_some_and(|ending| ending == "py")
        };
        found.extend(changed.into_iter().filter(|other| is_eligible(other) && self.mentions(*other, word)).take(limit));
        found.sort_unstable();
        memo.0.insert(word.into(), (mark, found.clone()));
        found
    }

    fn mentions(&self, file: FileId, word: &str) -> bool {
        self.files().text(file).is_ok_and(|text| places(&text, word).next().is_some())
    }

    /// The rows within a span of the file that have the word.
    pub(super) fn rows_mentioning(&self, file: FileId, document: &Document, within: Span, word: &str) -> Vec<u32> {
        let Ok(text) = self.files().text(file) else { return Vec::new() };
        let places = places(text.get(within.range()).unwrap_or_default(), word);
        let mut rows: Vec<u32> = places.filter_map(|at| document.statement_at(within.start + at as u32)).collect();
        rows.dedup();
        rows
    }

    /// Whether `test` may hold for some row of the project that has the word.
    pub(super) fn any_row_mentioning(
        &self,
        file: FileId,
        word: &str,
        mut test: impl FnMut(FileId, &Document, u32) -> bool,
    ) -> bool {
        let mut test_file = |other: FileId| {
            self.files().document(other).is_ok_and(|document| {
                let rows = self.rows_mentioning(other, &document, Span::new(0, document.len()), word);
                rows.into_iter().any(|row| test(other, &document, row))
            })
        };
        test_file(file) || self.others_mentioning(file, word).is_none_or(|others| others.into_iter().any(test_file))
    }
}

fn places<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    memmem::find_iter(text.as_bytes(), word).filter(move |at| {
        !word.is_empty() && !text[..*at].ends_with(is_in_word) && !text[at + word.len()..].starts_with(is_in_word)
    })
}
