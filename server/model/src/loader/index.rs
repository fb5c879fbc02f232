//! Counts of what a project's files mention, built on first use and kept up by scanning only what changed.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use files::{FileId, Mark, Project, Snapshot};
use parking_lot::Mutex;
use ropey::Rope;
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::ast::Name;

use super::launch::LaunchCache;
use super::mentions::{Mention, REACH, Topic};
use super::outline::OutlineCache;
use crate::Session;
use crate::class::Class;

/// All that the loader keeps between requests.
#[derive(Default)]
pub(crate) struct Index {
    tallies: Mutex<FxHashMap<(Scope, Topic), Shared>>,
    pub(super) outlines: OutlineCache,
    pub(super) launches: LaunchCache,
}

type Shared = Arc<Mutex<Tally>>;

#[derive(PartialEq, Eq, Hash)]
enum Scope {
    Project(PathBuf),
    /// A file that its project does not list: an ignored one, or a buffer with no path.
    File(FileId),
}

#[derive(Default)]
struct Tally {
    /// Absent while an update is under way, so that a cancelled one is done again.
    mark: Option<Mark>,
    counted: FxHashMap<FileId, Text>,
    counts: Counts,
}

/// No count is zero.
#[derive(Default)]
struct Counts {
    words: FxHashMap<Name, i32>,
    aliases: BTreeMap<(Name, Name), i32>,
    loaders: BTreeMap<FileId, i32>,
    search_changers: BTreeMap<FileId, i32>,
}

enum Text {
    Absent,
    Disk(Arc<str>),
    /// Shares every untouched chunk with later versions of the buffer.
    Buffer(Rope),
}

impl Session<'_> {
    /// Whether some class in its project may derive from it.
    pub fn is_subclassed(&self, class: &Class) -> bool {
        class.source.is_none_or(|source| self.is_base(source.file, &class.name))
    }

    /// Whether `.name` or `"name"` stands anywhere in the file's project, other than in `super().name`.
    pub fn is_used_as_attribute(&self, file: FileId, name: &str) -> bool {
        self.ask_around(file, Topic::Attributes, |counts| counts.words.contains_key(name))
    }

    /// Whether the file's project assigns to an attribute of this name, other than on `self`, or to an item of it.
    pub fn is_changed_from_outside(&self, file: FileId, name: &str) -> bool {
        self.ask_around(file, Topic::Stores, |counts| counts.words.contains_key(name))
    }

    pub(super) fn is_base(&self, file: FileId, name: &Name) -> bool {
        self.ask_around(file, Topic::Bases, |counts| counts.is_base(name))
    }

    pub(crate) fn may_change_search(&self, project: &Project) -> bool {
        !self.launch_mentions(project).1.is_empty()
    }

    /// The files that mention `load_scene`, and those that may change where modules are looked for.
    pub(super) fn launch_mentions(&self, project: &Project) -> (Vec<FileId>, Vec<FileId>) {
        self.ask_project(project, Topic::Launches, |Tally { counts, .. }| {
            (counts.loaders.keys().copied().collect(), counts.search_changers.keys().copied().collect())
        })
    }

    fn ask_around(&self, file: FileId, topic: Topic, question: impl Fn(&Counts) -> bool) -> bool {
        let ask = |tally: &Tally| (question(&tally.counts), tally.counted.contains_key(&file));
        let (answer, is_listed) = self.ask_project(&self.files().project(file), topic, ask);
        answer || !is_listed && self.ask(Scope::File(file), topic, || Arc::new([file]), ask).0
    }

    fn ask_project<T>(&self, project: &Project, topic: Topic, question: impl FnOnce(&Tally) -> T) -> T {
        self.ask(Scope::Project(project.root.clone()), topic, || self.files().python_files(project), question)
    }

    fn ask<T>(
        &self,
        scope: Scope,
        topic: Topic,
        list: impl FnOnce() -> Arc<[FileId]>,
        question: impl FnOnce(&Tally) -> T,
    ) -> T {
        let tally = self.cache.index.tallies.lock().entry((scope, topic)).or_default().clone();
        let mut tally = tally.lock();
        tally.update(self.files(), topic, list);
        question(&tally)
    }
}

impl Tally {
    fn update(&mut self, files: &Snapshot, topic: Topic, list: impl FnOnce() -> Arc<[FileId]>) {
        let changed = self.mark.as_ref().and_then(|mark| files.changed_since(mark));
        if changed.as_ref().is_some_and(Vec::is_empty) {
            return;
        }
        self.mark = None;
        let mark = files.mark();
        let changed = match changed {
            Some(changed) => changed.into_iter().filter(|file| self.counted.contains_key(file)).collect(),
            None => {
                let listed: FxHashSet<FileId> = list().iter().copied().collect();
                for (file, text) in self.counted.extract_if(|file, _| !listed.contains(file)) {
                    self.counts.replace(topic, file, &text, &Text::Absent);
                }
                listed
            }
        };
        for file in changed {
            files.stop_if_cancelled();
            let (before, now) = (self.counted.entry(file).or_insert(Text::Absent), Text::read(files, file));
            self.counts.replace(topic, file, before, &now);
            *before = now;
        }
        self.mark = Some(mark);
    }
}

impl Counts {
    fn replace(&mut self, topic: Topic, file: FileId, before: &Text, now: &Text) {
        let (removed, added) = match (before, now) {
            (Text::Disk(before), Text::Disk(now)) if Arc::ptr_eq(before, now) => return,
            (Text::Buffer(before), Text::Buffer(now)) if before.is_instance(now) => return,
            (Text::Buffer(before), Text::Buffer(now)) => changed_windows(before, now),
            _ => (before.whole(), now.whole()),
        };
        for (text, step) in [(added, 1), (removed, -1)] {
            topic.scan(&text, &mut |mention| self.count(file, mention, step));
        }
    }

    fn count(&mut self, file: FileId, mention: Mention, step: i32) {
        match mention {
            Mention::Word(word) => match self.words.get_mut(word) {
                Some(count) if *count + step == 0 => drop(self.words.remove(word)),
                Some(count) => *count += step,
                None => drop(self.words.insert(word.into(), step)),
            },
            Mention::Alias(name, alias) => add(&mut self.aliases, (name.into(), alias.into()), step),
            Mention::LoadScene => add(&mut self.loaders, file, step),
            Mention::SearchChange => add(&mut self.search_changers, file, step),
        }
    }

    fn is_base(&self, name: &Name) -> bool {
        let (mut pending, mut seen) = (vec![name], FxHashSet::default());
        while let Some(name) = pending.pop() {
            if self.words.contains_key(name) {
                return true;
            }
            let pairs = self.aliases.range((name.clone(), Name::default())..).map(|(pair, _)| pair);
            let aliases = pairs.take_while(|(original, _)| original == name).map(|(_, alias)| alias);
            pending.extend(aliases.filter(|alias| seen.insert(*alias)));
        }
        false
    }
}

impl Text {
    fn read(files: &Snapshot, file: FileId) -> Text {
        if files.is_open(file) {
            files.document(file).map_or(Text::Absent, |document| Text::Buffer(document.rope().clone()))
        } else {
            files.text(file).map_or(Text::Absent, Text::Disk)
        }
    }

    fn whole(&self) -> Cow<'_, str> {
        match self {
            Text::Absent => Cow::Borrowed(""),
            Text::Disk(text) => Cow::Borrowed(text),
            Text::Buffer(rope) => rope.into(),
        }
    }
}

fn add<K: Ord + Clone>(counts: &mut BTreeMap<K, i32>, key: K, step: i32) {
    let count = counts.entry(key.clone()).or_default();
    *count += step;
    if *count == 0 {
        counts.remove(&key);
    }
}

/// The part of each version that differs, with equal margins of whole lines. A mention that a margin cuts short is cut
/// alike in both, and so cancels out.
fn changed_windows<'a>(before: &'a Rope, now: &'a Rope) -> (Cow<'a, str>, Cow<'a, str>) {
    let backwards = |rope: &'a Rope| rope.chunks_at_byte(rope.len_bytes()).0.reversed();
    let prefix = shared_bytes(before.chunks(), now.chunks());
    let suffix = shared_bytes(backwards(before), backwards(now)).min(before.len_bytes().min(now.len_bytes()) - prefix);
    let window = |rope: &'a Rope| {
        let first = rope.byte_to_line(prefix.saturating_sub(2 * REACH));
        let last = rope.byte_to_line((rope.len_bytes() - suffix + 2 * REACH).min(rope.len_bytes()));
        rope.byte_slice(rope.line_to_byte(first)..rope.line_to_byte(last + 1)).into()
    };
    (window(before), window(now))
}

fn shared_bytes<'a>(left: impl Iterator<Item = &'a str>, right: impl Iterator<Item = &'a str>) -> usize {
    left.zip(right).take_while(|(left, right)| std::ptr::eq(*left, *right)).map(|(chunk, _)| chunk.len()).sum()
}
