//! Signs that code is ready for a file to be missing, or makes it.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use config::Subject;
use files::{FileId, Mark};
use model::Basis;
use model::uses::assets::{Access, AssetUse, Package};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::Document;
use syntax::ast::Name;

use crate::finder::Found;
use crate::guards::{is_guarded, is_handled};
use crate::locate::Locator;
use crate::reference::Reference;
use crate::trouble::{Problem, Trouble};

/// Of the files that may write, only so many are evaluated, nearest first.
const MAX_WRITERS: usize = 32;

pub(crate) fn is_evidence(access: &Access) -> bool {
    matches!(access, Access::Probe | Access::VirtualProbe | Access::VirtualOpen | Access::Write | Access::ChangeFolder)
}

pub(crate) struct Evidence<'a> {
    locator: &'a Locator<'a>,
    document: &'a Document,
    own: Signs,
    others: OnceCell<Signs>,
    is_test: bool,
    missing_packages: FxHashMap<Name, bool>,
}

#[derive(Default)]
struct Signs {
    /// Each covers itself and all under it.
    paths: FxHashSet<PathBuf>,
    changes_folder: bool,
}

/// What other files write, or test for.
#[derive(Default)]
struct Writers {
    /// The files that may, and when they were chosen.
    chosen: Option<(Mark, Vec<FileId>)>,
    writes: FxHashMap<FileId, (Basis, Vec<AssetUse>)>,
}

impl<'a> Evidence<'a> {
    pub fn new<'u>(locator: &'a Locator, document: &'a Document, own: impl Iterator<Item = &'u AssetUse>) -> Self {
        let path = locator.session.files().path(locator.file);
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let is_test = name.starts_with("test_") || name.ends_with("_test") || name == "conftest";
        let own = own.filter(|it| it.access != Access::VirtualOpen || is_handled(document, locator.file, it));
        let (own, others, missing_packages) = (Signs::of(locator, own), OnceCell::new(), FxHashMap::default());
        Evidence { locator, document, own, others, is_test, missing_packages }
    }

    pub fn excuses(&mut self, trouble: &Trouble) -> bool {
        let (Reference::Code(asset), Locator { session, file, .. }) = (&trouble.reference, self.locator) else {
            return false;
        };
        if asset.rests_on.as_ref().is_some_and(|class| session.is_subclassed(class)) {
            return true;
        }
        if let (Problem::NoPackage, Access::Packaged(package)) = (&trouble.problem, &asset.access) {
            let name = package.value.clone().unwrap_or_default();
            let is_missing = |name: &Name| session.find_package(*file, name) == Package::Missing;
            return !*self.missing_packages.entry(name).or_insert_with_key(is_missing);
        }
        let Some(location) = &trouble.location else { return false };
        let follows_folder = matches!(asset.access, Access::Load(_)) && Path::new(&location.text).is_relative();
        let covers = |signs: &Signs| {
            signs.changes_folder && follows_folder
                || !signs.paths.is_empty() && location.target().ancestors().any(|path| signs.paths.contains(path))
        };
        if covers(&self.own) || is_guarded(self.document, *file, asset) {
            return true;
        }
        // A test builds nodes that it never draws.
        matches!(trouble.problem, Problem::Missing | Problem::BesideFile(_))
            && (self.is_test && follows_folder || covers(self.others.get_or_init(|| writes_of_others(self.locator))))
    }
}

impl Signs {
    fn of<'u>(locator: &Locator, uses: impl Iterator<Item = &'u AssetUse>) -> Signs {
        let mut signs = Signs::default();
        for asset in uses {
            signs.changes_folder |= asset.access == Access::ChangeFolder;
            let Some(location) = locator.locate(&Reference::Code(asset.clone())) else { continue };
            // That a folder is there says nothing of what it holds, and the project's own folder is never made.
            let is_there = matches!(location.found, Found::Exact(_, files::EntryKind::Folder));
            let target = location.target();
            if !(is_there && asset.access != Access::Write || locator.project.root.starts_with(&target)) {
                signs.paths.insert(target);
            }
        }
        signs
    }
}

fn choose_writers(locator: &Locator) -> Vec<FileId> {
    let (session, files) = (locator.session, locator.session.files());
    let mut writers = config::files_mentioning(session, locator.file, Subject::Writes);
    writers.retain(|other| *other != locator.file);
    writers.sort_by_cached_key(|other| {
        let path = files.path(*other);
        (locator.folder.ancestors().position(|above| path.starts_with(above)), path)
    });
    writers.truncate(MAX_WRITERS);
    writers
}

fn writes_of_others(locator: &Locator) -> Signs {
    let (session, files) = (locator.session, locator.session.files());
    let memo = session.memo::<Writers>(locator.file);
    let Writers { chosen, writes: known } = &mut *memo.lock();
    // Choosing searches every changed text, and the one being typed has no say in it.
    let is_current =
        |(mark, _): &(Mark, _)| files.changed_since(mark).is_some_and(|it| it.iter().all(|file| *file == locator.file));
    let (mark, kept) = (files.mark(), chosen.take().filter(is_current));
    let (_, writers) = chosen.insert((mark, kept.map_or_else(|| choose_writers(locator), |(_, writers)| writers)));
    known.retain(|other, (basis, _)| writers.contains(other) && basis.is_current(session));
    for &mut other in writers {
        if !known.contains_key(&other)
            && let Ok(analysis) = session.analysis(other)
        {
            let uses = analysis.assets().flat_map(|(_, uses)| uses);
            let writes = uses.filter(|it| is_evidence(&it.access) && it.access != Access::VirtualOpen);
            known.insert(other, (Basis::of(&analysis), writes.cloned().collect()));
        }
    }
    Signs::of(locator, known.values().flat_map(|(_, writes)| writes))
}
