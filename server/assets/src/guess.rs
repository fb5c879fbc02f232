//! The files that a missing one may stand for.

use std::path::{Path, PathBuf};

use files::{EntryKind, near_miss};
use model::uses::assets::Access;
use rustc_hash::FxHashMap;

use crate::finder::{Found, Walk};
use crate::locate::{Location, Locator};
use crate::trouble::Trouble;

const MAX_GUESSES: usize = 3;
/// A moved file is looked for in so many folders, and a misspelt name among so many of its neighbours.
const MAX_FOLDERS: usize = 1_000;
const MAX_NEIGHBOURS: usize = 1_000;

#[derive(Debug)]
pub struct Guess {
    pub path: PathBuf,
    pub reason: Reason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// The path leads there once it has forward slashes, no scheme and no slash at its start.
    Respelt,
    /// It has the same name.
    Moved,
    Similar,
}

pub struct Guesser<'a> {
    locator: &'a Locator<'a>,
    walks: FxHashMap<PathBuf, Walk>,
}

impl<'a> Guesser<'a> {
    pub fn new(locator: &'a Locator<'a>) -> Guesser<'a> {
        Guesser { locator, walks: FxHashMap::default() }
    }

    /// Best first, and all for one reason.
    pub fn guesses<'t>(&mut self, trouble: &'t Trouble) -> &'t [Guess] {
        trouble.guesses.get_or_init(|| {
            let Some(location) = &trouble.location else { return Vec::new() };
            let is_on_disk = matches!(trouble.reference.access(), Access::Load(_));
            let root = if is_on_disk { &self.locator.project.root } else { &location.base };
            let (mut reason, mut paths) = (Reason::Respelt, Vec::from_iter(self.respelt(location)));
            if paths.is_empty() {
                (reason, paths) = (Reason::Moved, self.moved(root, &location.target()));
            }
            if paths.is_empty() {
                (reason, paths) = (Reason::Similar, Vec::from_iter(self.similar(&location.target())));
            }
            paths.into_iter().map(|path| Guess { path, reason }).collect()
        })
    }

    /// Where the watcher saw it go. A fresh process cannot know that, so no finding may rest on it.
    pub fn renamed(&self, location: &Location) -> Option<PathBuf> {
        self.locator.session.files().moved_to(&location.target()).filter(|path| self.locator.exists(path))
    }

    fn respelt(&self, location: &Location) -> Option<PathBuf> {
        let text = location.text[location.start..].replace('\\', "/");
        let bare = text.split_once("://").map_or(text.as_str(), |(_, rest)| rest).trim_start_matches('/');
        [text.as_str(), bare].into_iter().find_map(|text| match self.locator.find(&location.base, Path::new(text)) {
            Found::Exact(path, EntryKind::File) => Some(path),
            _ => None,
        })
    }

    /// Those whose paths end most like the old one come first.
    fn moved(&mut self, root: &Path, target: &Path) -> Vec<PathBuf> {
        let Some(name) = target.file_name().and_then(|name| name.to_str()) else { return Vec::new() };
        let files = self.locator.session.files();
        let walk = self.walks.entry(root.to_owned()).or_insert_with(|| Walk::of(files, root, MAX_FOLDERS));
        let holders = walk.0.iter().filter(|(_, listing)| listing.get(name).is_some());
        let mut paths: Vec<PathBuf> = holders.map(|(folder, _)| folder.join(name)).collect();
        let shared = |path: &PathBuf| path.iter().rev().zip(target.iter().rev()).take_while(|(a, b)| a == b).count();
        let best = paths.iter().map(shared).max();
        paths.retain(|path| Some(shared(path)) == best && path != target);
        paths.truncate(MAX_GUESSES);
        paths
    }

    /// Each name that is not there is replaced by the one with its stem, or else by the nearest.
    fn similar(&self, target: &Path) -> Option<PathBuf> {
        let mut reached = target.ancestors().find(|folder| self.locator.exists(folder))?.to_owned();
        for name in target.strip_prefix(&reached).ok()? {
            let (listing, name) = (self.locator.session.files().listing(&reached), name.to_str()?);
            let before = listing.entries().take_while(|(other, _)| *other < name).count();
            let near = listing.entries().skip(before.saturating_sub(MAX_NEIGHBOURS / 2)).take(MAX_NEIGHBOURS);
            let near: Vec<&str> = near.map(|(name, _)| name).collect();
            let (own, extension) = (stem(name), &name[stem(name).len()..]);
            let same = near.iter().find(|other| **other == name).or_else(|| near.iter().find(|it| stem(it) == own));
            let alike = || near_miss(own, near.iter().filter_map(|other| other.strip_suffix(extension)));
            reached.push(same.map(|same| same.to_string()).or_else(|| Some(format!("{}{extension}", alike()?)))?);
        }
        (reached != target).then_some(reached)
    }
}

fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
