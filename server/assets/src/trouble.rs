//! What is wrong with a file's references, kept up to date as it is typed.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use files::{EntryKind, FileId, FileKind};
use model::uses::assets::{Access, AssetMark, AssetUse, Medium};
use model::{Analysis, Session};

use crate::evidence::{Evidence, is_evidence};
use crate::finder::Found;
use crate::freebody::{FileSystem, Game, LoaderFault, Release, Unshipped, loader_fault, unshipped};
use crate::guess::Guess;
use crate::locate::{Location, Locator};
use crate::probes::{IsEmpty, has_extension};
use crate::reference::{Reference, references};

#[derive(Debug)]
pub struct Trouble {
    pub reference: Reference,
    pub problem: Problem,
    pub location: Option<Location>,
    pub(crate) guesses: OnceLock<Vec<Guess>>,
}

#[derive(Debug, PartialEq)]
pub enum Problem {
    Missing,
    /// It is this, where the other is needed.
    WrongKind(EntryKind),
    /// With the path as it is on disk.
    WrongCase(PathBuf),
    /// It would be found, here, if it were read from the folder of the file that names it.
    BesideFile(PathBuf),
    NoPackage,
    /// FreeBodyEngine makes an empty file where it misses one.
    Empty,
    Loader(LoaderFault),
    Unshipped(Unshipped),
    /// The built packs do not have it.
    Unpacked,
    /// This pack has other content for it.
    Stale(PathBuf),
}

/// What the disk says of each step's uses. Whether the code is ready for it is asked anew each time.
#[derive(Default)]
struct Memo {
    seen: Option<(AssetMark, Inputs)>,
    suspects: BTreeMap<u32, Vec<Arc<Trouble>>>,
    evidence: BTreeMap<u32, Vec<AssetUse>>,
}

type Inputs = (u64, u64, Option<Game>);

/// In the order that the code runs. A path that is named many times at one place comes as many times.
pub fn troubles(session: &Session, file: FileId) -> Vec<Arc<Trouble>> {
    if session.files().kind(file) == FileKind::Python {
        let analysis = session.analysis(file).ok().filter(|analysis| analysis.names_assets());
        return analysis.map_or_else(Vec::new, |analysis| in_code(&Locator::new(session, file), &analysis));
    }
    let locator = Locator::new(session, file);
    let judge = Judge { locator: &locator, release: OnceCell::new() };
    references(session, file).iter().flat_map(|reference| judge.troubles(reference)).collect()
}

fn in_code(locator: &Locator, analysis: &Analysis) -> Vec<Arc<Trouble>> {
    let (files, judge) = (locator.session.files(), Judge { locator, release: OnceCell::new() });
    let inputs = (files.probe_revision(), files.layout_revision(), locator.game.clone());
    let memo = locator.session.memo::<Memo>(locator.file);
    let mut memo = memo.lock();
    let seen = memo.seen.take().filter(|(_, known)| *known == inputs);
    match seen.and_then(|(mark, _)| analysis.assets_since(mark)) {
        Some(steps) => steps.for_each(|(step, uses)| memo.update(&judge, step, uses)),
        None => {
            *memo = Memo::default();
            analysis.assets().for_each(|(step, uses)| memo.update(&judge, step, uses));
        }
    }
    memo.seen = Some((analysis.asset_mark(), inputs));
    if memo.suspects.is_empty() {
        return Vec::new();
    }
    let mut evidence = Evidence::new(locator, analysis.document(), memo.evidence.values().flatten());
    memo.suspects.values().flatten().filter(|trouble| !evidence.excuses(trouble)).cloned().collect()
}

impl Memo {
    fn update(&mut self, judge: &Judge, step: u32, uses: &[AssetUse]) {
        fn set<T>(steps: &mut BTreeMap<u32, Vec<T>>, step: u32, items: Vec<T>) {
            _ = if items.is_empty() { steps.remove(&step) } else { steps.insert(step, items) };
        }
        let troubles = uses.iter().flat_map(|it| judge.troubles(&Reference::Code(it.clone())));
        set(&mut self.suspects, step, troubles.collect());
        set(&mut self.evidence, step, uses.iter().filter(|it| is_evidence(&it.access)).cloned().collect());
    }
}

struct Judge<'a> {
    locator: &'a Locator<'a>,
    release: OnceCell<Option<Release>>,
}

impl Judge<'_> {
    fn troubles(&self, reference: &Reference) -> Vec<Arc<Trouble>> {
        // With one slash, as `join_paths` leaves it, it is still meant for the user's folder.
        let is_users = reference.is_virtual() && reference.path().starts_with("user:/");
        if !reference.is_needed() || is_users {
            return Vec::new();
        }
        let location = self.locator.locate(reference);
        let unloadable = match reference.access() {
            Access::VirtualLoad { file_type, is_one_of_several } if self.locator.game.is_some() => {
                loader_fault(reference.path(), file_type, *is_one_of_several)
            }
            _ => None,
        };
        let unfound = match (&location, reference.access()) {
            (Some(location), _) => self.on_disk(reference, location),
            (None, Access::Packaged(package)) if self.locator.folder.is_absolute() => {
                package.value.as_ref().filter(|name| !name.is_empty()).map(|_| Problem::NoPackage)
            }
            _ => None,
        };
        let unreleased =
            location.as_ref().filter(|_| reference.is_virtual() && unfound.is_none() && unloadable.is_none());
        let unreleased = unreleased.and_then(|location| self.in_release(location));
        let trouble = |problem| {
            let (reference, location) = (reference.clone(), location.clone());
            Arc::new(Trouble { reference, problem, location, guesses: OnceLock::new() })
        };
        [unloadable.map(Problem::Loader), unfound, unreleased].into_iter().flatten().map(trouble).collect()
    }

    fn on_disk(&self, reference: &Reference, location: &Location) -> Option<Problem> {
        let needed = match reference.access() {
            Access::Load(Medium::Scene | Medium::Any) | Access::Packaged(_) => None,
            Access::Load(Medium::Frames) => Some(EntryKind::Folder),
            _ => Some(EntryKind::File),
        };
        match &location.found {
            Found::Exact(path, _) if self.is_stand_in(reference, path) => Some(Problem::Empty),
            Found::Exact(_, kind) => needed.filter(|needed| needed != kind).map(|_| Problem::WrongKind(*kind)),
            Found::OtherCase(path) => Some(Problem::WrongCase(path.clone())),
            // These loaders resolve a relative path first, which takes `..` past a folder that is not there.
            Found::Missing
                if matches!(reference.access(), Access::Load(Medium::Model | Medium::TileMap | Medium::Any))
                    && !location.is_absolute()
                    && location
                        .text
                        .split_once("..")
                        .is_some_and(|(before, _)| !self.locator.exists(&location.base.join(before)))
                    && self.locator.exists(&location.target()) =>
            {
                None
            }
            // A build makes these.
            Found::Missing if reference.is_virtual() && location.text.starts_with("_ENGINE_") => None,
            Found::Missing => match self.locator.find(&self.locator.folder, Path::new(&location.text)) {
                Found::Exact(path, _) if matches!(reference.access(), Access::Load(_)) => {
                    Some(Problem::BesideFile(path))
                }
                _ => Some(Problem::Missing),
            },
        }
    }

    /// An empty TOML file or material is a valid one, and `get_file` also makes files.
    fn is_stand_in(&self, reference: &Reference, path: &Path) -> bool {
        matches!(reference.access(), Access::VirtualLoad { .. })
            && !has_extension(reference.path(), "toml fbmat")
            && *self.locator.session.files().probe(path, IsEmpty)
    }

    fn in_release(&self, location: &Location) -> Option<Problem> {
        if let Some(reason) = unshipped(&location.text) {
            return Some(Problem::Unshipped(reason));
        }
        let (files, game) = (self.locator.session.files(), self.locator.game.as_ref()?);
        let release = self.release.get_or_init(|| game.release(files).ok().flatten()).as_ref()?;
        let Found::Exact(source, _) = &location.found else { return None };
        match release.get_file(&location.text) {
            None => Some(Problem::Unpacked),
            Some(packed) => packed.differs_from(files, source).then_some(Problem::Stale(packed.file)),
        }
    }
}
