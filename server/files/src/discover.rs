//! Finding the Python and project files under a folder.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::Gitignore;
use ignore::{DirEntry, WalkBuilder};
use rustc_hash::FxHashSet;

use crate::disk::{Disk, EntryKind, FileId};
use crate::kind::{APP_CONFIG, FileKind, MANIFEST, STAGE, STAGE_PROJECT};
use crate::probe::{List, Listing};
use crate::watch::Need;

const NEVER_WALKED: [&str; 2] = ["node_modules", "__pycache__"];
const IGNORE_FILES: [&str; 2] = [".gitignore", ".ignore"];
const ENVIRONMENT_MARKS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];
const STAGE_WORK: &str = ".an";
/// As in `.an/render_work/runs/ID/shot_ID/runtime`.
const MAX_STAGE_DEPTH: usize = 5;
/// The most files and folders visited around a file that belongs to no project.
const MAX_STRAY_ENTRIES: usize = 2_000;

#[derive(Debug, Default)]
pub struct Discovery {
    /// Sorted by path. Each file comes once, however many paths lead to it.
    pub files: Vec<Discovered>,
    /// A message for each folder that could not be listed.
    pub errors: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Discovered {
    pub file: FileId,
    /// Absolute, and spelt as it was reached: through the caller's symlinks, if any.
    pub path: PathBuf,
}

pub(crate) fn is_python(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "py")
}

pub(crate) fn is_checked_data(path: &Path) -> bool {
    !matches!(FileKind::of(path), FileKind::Python | FileKind::StageScript | FileKind::Other)
}

/// Whether a change to this file may change what a walk visits.
pub(crate) fn steers_walks(path: &Path) -> bool {
    IGNORE_FILES.iter().chain(&ENVIRONMENT_MARKS).chain(&[STAGE_PROJECT]).any(|name| path.ends_with(name))
}

/// The compiled documents in the hidden folder of an `an` project, by path.
pub(crate) fn compiled_stages(root: &Path, list: &impl Fn(&Path) -> Arc<Listing>) -> Vec<PathBuf> {
    let (mut found, mut pending) = (Vec::new(), Vec::new());
    if list(root).get(STAGE_WORK) == Some(EntryKind::Folder) {
        pending.push((root.join(STAGE_WORK), 0));
    }
    while let Some((folder, depth)) = pending.pop() {
        let listing = list(&folder);
        if listing.get(STAGE) == Some(EntryKind::File) {
            found.push(folder.join(STAGE));
        } else if depth < MAX_STAGE_DEPTH {
            // Only these lead to a document; the others hold thousands of frames.
            let is_shot = folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"shot_"));
            let leads_on = |name: &str| match depth {
                0 => name == "preview" || name == "render_work",
                _ => !is_shot || name == "runtime",
            };
            let folders = listing.entries().filter(|(name, kind)| *kind == EntryKind::Folder && leads_on(name));
            pending.extend(folders.map(|(name, _)| (folder.join(name), depth + 1)));
        }
    }
    found.sort_unstable();
    found
}

pub(crate) fn discover(disk: &Arc<Disk>, paths: &[PathBuf]) -> Discovery {
    let mut walk = Walk { wants_project_files: true, ..Walk::new(disk, None, usize::MAX) };
    walk.run(paths);
    walk.found
}

/// Around a stray file a large folder narrows to its own files, and a huge one to none.
pub(crate) fn project_files(disk: &Arc<Disk>, root: &Path, is_stray: bool) -> Arc<[FileId]> {
    let attempts: &[_] =
        if is_stray { &[(None, MAX_STRAY_ENTRIES), (Some(1), MAX_STRAY_ENTRIES)] } else { &[(None, usize::MAX)] };
    for &(max_depth, budget) in attempts.iter().filter(|_| root.is_dir()) {
        let mut walk = Walk::new(disk, max_depth, budget);
        walk.run(&[root.to_owned()]);
        if walk.budget > 0 {
            return walk.found.files.iter().map(|found| found.file).collect();
        }
    }
    Arc::default()
}

struct Walk<'a> {
    disk: &'a Arc<Disk>,
    max_depth: Option<usize>,
    budget: usize,
    wants_project_files: bool,
    found: Discovery,
    seen_files: FxHashSet<FileId>,
    seen_folders: FxHashSet<PathBuf>,
    /// Followed after everything else, so that a file is reported under its real path when it has one.
    links: VecDeque<PathBuf>,
}

impl<'a> Walk<'a> {
    fn new(disk: &'a Arc<Disk>, max_depth: Option<usize>, budget: usize) -> Self {
        let (found, seen_files, seen_folders, links) = Default::default();
        Walk { disk, max_depth, budget, wants_project_files: false, found, seen_files, seen_folders, links }
    }

    fn run(&mut self, paths: &[PathBuf]) {
        let mut roots = Vec::new();
        for path in paths {
            let path = tidy(path);
            let file = self.disk.file_id(&path);
            if path.is_dir() {
                roots.push(self.disk.path(file));
                self.folder(&path, &self.disk.path(file));
            } else {
                self.add(file, path);
            }
        }
        while let Some(link) = self.links.pop_front() {
            let file = self.disk.file_id(&link);
            let target = self.disk.path(file);
            if !link.is_dir() {
                if is_python(&link) {
                    self.add(file, link);
                }
            } else if self.max_depth.is_none()
                && !self.seen_folders.contains(&*target)
                // A link to a folder above is a loop, and would bring in all that folder's other contents.
                && !roots.iter().any(|root| root.starts_with(&target))
                && is_walked(&link)
            {
                self.folder(&link, &target);
                roots.push(target);
            }
        }
        self.found.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        self.found.errors.sort_unstable();
        self.found.errors.dedup();
    }

    fn folder(&mut self, spelt: &Path, resolved: &Path) {
        let respell = |path: &Path| spelt.join(path.strip_prefix(resolved).expect("a walk stays under its root"));
        for entry in walker(self.disk, resolved).max_depth(self.max_depth).build() {
            if self.budget == 0 {
                return;
            }
            self.budget -= 1;
            match entry {
                Ok(entry) if entry.depth() > 0 && entry.path_is_symlink() => {
                    self.links.push_back(respell(entry.path()))
                }
                Ok(entry) if is_folder(&entry) => {
                    self.disk.need(entry.path(), Need::Walked);
                    if self.wants_project_files {
                        self.project_files_in(entry.path(), &respell(entry.path()));
                    }
                    self.seen_folders.insert(entry.into_path());
                }
                Ok(entry) if is_python(entry.path()) => self.add(self.disk.intern(entry.path()), respell(entry.path())),
                Ok(entry) if self.wants_project_files && is_checked_data(entry.path()) => {
                    self.add(self.disk.intern(entry.path()), respell(entry.path()))
                }
                Ok(_) => {}
                Err(error) if error.depth().is_some() => self.found.errors.push(error.to_string()),
                Err(error) => tracing::warn!(error = error.to_string(), "skipped part of an ignore file"),
            }
        }
    }

    /// The engine reads them whatever the ignore files say, so only our own `exclude` hides them.
    fn project_files_in(&mut self, resolved: &Path, spelt: &Path) {
        if resolved.join(STAGE_PROJECT).is_file() {
            for path in compiled_stages(resolved, &|folder| self.disk.probe(self.disk.file_id(folder), List)) {
                let relative = path.strip_prefix(resolved).expect("it was found there");
                self.add(self.disk.file_id(&path), spelt.join(relative));
            }
        }
        let app_config = Path::new(APP_CONFIG);
        let app_config = app_config.strip_prefix(resolved.file_name().unwrap_or_default()).unwrap_or(app_config);
        for name in [Path::new(MANIFEST), app_config] {
            let path: PathBuf = resolved.join(name).components().collect();
            if !path.is_file() {
                if name == app_config && resolved.join(".simvx").is_dir() {
                    self.disk.need(&resolved.join(".simvx"), Need::Read);
                }
                continue;
            }
            let (file, settings) = (self.disk.file_id(&path), self.disk.settings(resolved));
            let excludes = |rules: &Gitignore| {
                (path.ancestors().take(name.iter().count())).any(|part| rules.matched(part, part != path).is_ignore())
            };
            // A link may lead to a file of another name, which would not be read as what it is.
            if FileKind::of(&self.disk.path(file)) == FileKind::of(&path)
                && !settings.exclude.matcher.as_ref().is_some_and(excludes)
            {
                self.add(file, spelt.join(name).components().collect());
            }
        }
    }

    fn add(&mut self, file: FileId, path: PathBuf) {
        if self.seen_files.insert(file) {
            self.found.files.push(Discovered { file, path });
        }
    }
}

fn walker(disk: &Arc<Disk>, root: &Path) -> WalkBuilder {
    // Whoever names a folder wants it checked, even when a rule from above covers everything in it.
    let covers_root =
        |rules: &Gitignore| rules.matched_path_or_any_parents(root.join("any name.py"), false).is_ignore();
    let repository = root.ancestors().find(|folder| folder.join(".git").exists());
    let ignored_from_above = (root.ancestors().skip(1))
        .take_while(|folder| repository.is_none_or(|top| folder.starts_with(top)))
        .flat_map(|folder| IGNORE_FILES.map(|name| folder.join(name)))
        .any(|rules| rules.is_file() && covers_root(&Gitignore::new(rules).0));
    let overridden = (root.parent().map(|parent| disk.settings(parent)))
        .filter(|settings| settings.exclude.matcher.as_ref().is_some_and(covers_root));

    let disk = disk.clone();
    let mut builder = WalkBuilder::new(root);
    // Inside a repository, requiring one makes `.gitignore` files above its top count for nothing, as in Git.
    builder.require_git(repository.is_some()).git_global(false).parents(!ignored_from_above);
    builder.filter_entry(move |entry| {
        let (path, is_folder) = (entry.path(), is_folder(entry));
        let is_link = entry.path_is_symlink();
        if !(is_folder || is_link || is_python(path) || is_checked_data(path)) {
            return true;
        }
        let settings = disk.settings(path.parent().expect("an entry has a folder"));
        let is_excluded = overridden.as_ref().is_none_or(|overridden| overridden.path != settings.path)
            && (settings.exclude.matcher.as_ref())
                .is_some_and(|rules| rules.matched(path, is_folder || is_link && path.is_dir()).is_ignore());
        !is_excluded && (!is_folder || is_walked(path))
    });
    builder
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

fn is_walked(folder: &Path) -> bool {
    // The hidden test is repeated here because a `!` pattern in an ignore file overrides the walker's own.
    let name = folder.file_name().unwrap_or_default();
    !name.as_encoded_bytes().starts_with(b".")
        && !NEVER_WALKED.iter().any(|never| name == *never)
        && !ENVIRONMENT_MARKS.iter().any(|mark| folder.join(mark).exists())
}

/// Absolute and without `.` or `..`, keeping the symlinks that come after the last `..`.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        tidy.push(component);
        if component == std::path::Component::ParentDir
            && let Ok(resolved) = dunce::canonicalize(&tidy)
        {
            tidy = resolved;
        }
    }
    tidy
}
