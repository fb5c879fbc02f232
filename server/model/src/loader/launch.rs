//! Which launches are proved in a project, and which files each of them runs.
//!
//! A launch is proved by the `main` of `simvx.toml`, or by a known argument of `load_scene`. A file that merely could be
//! launched proves nothing: most healthy helpers would fail as scenes.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use files::{EntryKind, FileId, Mark, Project, Snapshot};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::ast::Name;

use super::cycle::tangled;
use super::modules::{
    PACKAGE_FILE, Trail, dotted_folder, entry_at, file_in, find, folder_of, is_neighbour, up_to_root,
};
use super::outline::{Outline, Request, Runs, first_part};
use crate::Session;

#[derive(Debug)]
pub struct Launch {
    pub kind: LaunchKind,
    /// The file, or the folder of a folder scene.
    pub target: Arc<Path>,
    /// The file that calls `load_scene`.
    pub caller: Option<FileId>,
    pub(super) process: Process,
    /// A folder that is surely on `sys.path`.
    pub(super) script_folder: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum LaunchKind {
    /// `simvx run` imports the file and picks a class.
    MainClass,
    /// `simvx run` runs the file as `__main__`.
    MainScript,
    SceneFile,
    SceneFolder,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Process {
    /// The one that `simvx run` starts.
    Game,
    /// Any tool, test or script that calls `load_scene`.
    Other,
}

/// One way in which a file comes to run, with the first launch found that runs it so.
#[derive(Clone)]
pub(super) struct Run {
    pub launch: Arc<Launch>,
    pub way: Way,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Way {
    /// Set for the file that the launch itself runs.
    pub entry: Option<LaunchKind>,
    pub neighbours: Neighbours,
    /// The most dots that a relative import may start with.
    pub depth: u32,
    /// It may have come through `sys.path`, and so have run before this launch.
    pub is_shared: bool,
}

/// Whose neighbours can be imported while the file's top level runs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Neighbours {
    None,
    In(Arc<Path>),
    /// Those of whichever scene imports it first.
    OfAnyScene,
}

/// Folders in which a module may be found by its bare name.
#[derive(Default)]
pub(super) struct Folders {
    all: BTreeSet<PathBuf>,
    holding: Mutex<FxHashMap<Name, Arc<[PathBuf]>>>,
}

/// Holds no row numbers, so it outlives every edit that leaves imports and targets alone.
#[derive(Default)]
pub(super) struct Launches {
    runs: FxHashMap<FileId, Vec<Run>>,
    importers: FxHashMap<FileId, FxHashSet<FileId>>,
    /// The files that lie on or between cycles of top-level imports.
    pub tangled: FxHashSet<FileId>,
    /// All that may be on `sys.path`, for each process.
    search_paths: [Folders; 2],
    pub scene_folders: Folders,
    homes: OnceLock<FxHashMap<Name, BTreeSet<PathBuf>>>,
    inputs: Inputs,
    outlines: FxHashMap<FileId, Arc<Outline>>,
}

#[derive(Default, PartialEq)]
struct Inputs {
    /// Callers of `load_scene` and their targets, by the caller's path.
    loads: Vec<(FileId, Arc<[PathBuf]>)>,
    /// For each process, whether code may change where modules are looked for.
    changes_search: [bool; 2],
}

type Latest = Arc<Mutex<Option<(Mark, Arc<Launches>)>>>;

#[derive(Default)]
pub(super) struct LaunchCache(Mutex<FxHashMap<PathBuf, Latest>>);

impl Session<'_> {
    /// Whether a proved launch runs the file, as its target or through imports.
    pub fn is_launched(&self, file: FileId) -> bool {
        !self.launches(file).runs(file).is_empty()
    }

    /// The launches of the file's project.
    pub(super) fn launches(&self, file: FileId) -> Arc<Launches> {
        let files = self.files();
        let project = files.project(file);
        let latest = self.cache.index.launches.0.lock().entry(project.root.clone()).or_default().clone();
        // Held throughout, so that threads checking one project build its launches once.
        let mut latest = latest.lock();
        let known = latest.as_ref().and_then(|(mark, launches)| Some((files.changed_since(mark)?, launches.clone())));
        if let Some((_, launches)) = known.as_ref().filter(|(changed, _)| changed.is_empty()) {
            return launches.clone();
        }
        let mark = files.mark();
        let inputs = self.launch_inputs(&project);
        let launches = match known {
            Some((changed, launches)) if launches.inputs == inputs && launches.survives(self, &changed) => launches,
            _ => Arc::new(Builder::build(self, &project, inputs)),
        };
        *latest = Some((mark, launches.clone()));
        launches
    }

    fn launch_inputs(&self, project: &Project) -> Inputs {
        let files = self.files();
        let (mut callers, changers) = self.launch_mentions(project);
        // The main file may name its scenes to a helper that loads them.
        let main = project.main.as_ref().map(|main| files.file_id(main));
        callers.extend(main.filter(|main| !callers.is_empty() && !callers.contains(main)));
        let loads = callers.into_iter().map(|caller| (caller, self.loaded_scenes(caller)));
        let mut loads: Vec<_> = loads.filter(|(_, targets)| !targets.is_empty()).collect();
        loads.sort_by_cached_key(|(caller, _)| files.path(*caller));
        let in_game = changers.iter().any(|file| !is_test(&files.path(*file)));
        Inputs { loads, changes_search: [in_game, !changers.is_empty()] }
    }
}

impl Launches {
    pub fn runs(&self, file: FileId) -> &[Run] {
        self.runs.get(&file).map_or(&[], Vec::as_slice)
    }

    /// The launch that has the file as its own target.
    pub fn launch_of(&self, file: FileId, kind: LaunchKind) -> Option<&Arc<Launch>> {
        self.runs(file).iter().find(|run| run.way.entry == Some(kind)).map(|run| &run.launch)
    }

    pub fn search_path(&self, process: Process) -> &Folders {
        &self.search_paths[process as usize]
    }

    pub fn changes_search(&self, process: Process) -> bool {
        self.inputs.changes_search[process as usize]
    }

    /// The file, and all that import it as a neighbour, however indirectly.
    pub fn with_importers(&self, file: FileId) -> Vec<FileId> {
        let (mut found, mut seen) = (vec![file], FxHashSet::from_iter([file]));
        let mut next = 0;
        while let Some(file) = found.get(next).copied() {
            found.extend(self.importers.get(&file).into_iter().flatten().filter(|importer| seen.insert(**importer)));
            next += 1;
        }
        found
    }

    /// The project's folders that hold a module or package of this name.
    pub fn homes(&self, files: &Snapshot, project: &Project, name: &str) -> impl Iterator<Item = &PathBuf> + use<'_> {
        let homes = self.homes.get_or_init(|| {
            let mut homes = FxHashMap::<Name, BTreeSet<PathBuf>>::default();
            for file in files.python_files(project).iter() {
                for path in up_to_root(&files.path(*file).with_extension(""), project) {
                    let Some((name, home)) = path.file_name().zip(path.parent()) else { break };
                    homes.entry(name.to_string_lossy().into()).or_default().insert(home.to_owned());
                }
            }
            homes
        });
        homes.get(name).into_iter().flatten()
    }

    fn survives(&self, session: &Session, changed: &[FileId]) -> bool {
        changed.iter().all(|file| self.outlines.get(file).is_none_or(|read| read.imports_as(&session.outline(*file))))
    }
}

impl Folders {
    pub fn holding(&self, files: &Snapshot, name: &str) -> Arc<[PathBuf]> {
        let search = || self.all.iter().filter(|folder| find(files, folder, name).is_some()).cloned().collect();
        self.holding.lock().entry(name.into()).or_insert_with(search).clone()
    }
}

impl Run {
    /// Whether this run reaches an import that has no guard.
    pub fn reaches(&self, runs: Runs) -> bool {
        match runs {
            Runs::AtTop | Runs::InFunction => true,
            Runs::InMainBlock => self.way.entry == Some(LaunchKind::MainScript),
            Runs::Maybe | Runs::Unproved => false,
        }
    }
}

struct Builder<'a> {
    session: &'a Session<'a>,
    launches: Launches,
    /// The loads that no launch has been seen to reach.
    unreached: FxHashMap<FileId, Arc<[PathBuf]>>,
    seen: FxHashSet<(FileId, Process, Way)>,
    queue: VecDeque<(FileId, Run)>,
    /// Each importer, with a file that its top level imports.
    edges: Vec<(FileId, FileId)>,
}

impl<'a> Builder<'a> {
    fn build(session: &'a Session<'a>, project: &Project, inputs: Inputs) -> Launches {
        let files = session.files();
        let unreached = inputs.loads.iter().cloned().collect();
        let (launches, seen, queue, edges) = Default::default();
        let mut builder = Builder { session, launches, unreached, seen, queue, edges };

        let targets = inputs.loads.iter().flat_map(|(_, targets)| targets.iter());
        let scenes: FxHashSet<FileId> = targets.map(|target| files.file_id(target)).collect();
        let file_scenes = scenes.iter().filter(|scene| entry_at(files, &files.path(**scene)) == Some(EntryKind::File));
        builder.launches.scene_folders.all = file_scenes.map(|scene| folder_of(files, *scene)).collect();

        let main = project.main.as_ref().map(|main| files.file_id(main));
        let main_folder = main.map(|main| folder_of(files, main));
        let mut search_path: BTreeSet<PathBuf> = main_folder.iter().cloned().collect();
        if ["pyproject.toml", "setup.py"].iter().any(|name| files.entry(&project.root, name).is_some()) {
            // The project may be installed.
            search_path.extend([project.root.clone(), project.root.join("src")]);
        }
        builder.launches.search_paths[Process::Game as usize].all = search_path.clone();
        if let Some(main) = main {
            builder.launch_main(main);
        }

        let mut callers: Vec<FileId> = inputs.loads.iter().map(|(caller, _)| *caller).collect();
        callers.retain(|caller| builder.unreached.contains_key(caller));
        let has_start = main.is_some() || callers.iter().any(|caller| !scenes.contains(caller));
        let mut starts = Vec::new();
        for caller in callers {
            let (folder, is_script) = (folder_of(files, caller), builder.outline(caller).has_main_block);
            // A scene that loads the next one does not put its own folder on the path.
            let is_only_a_scene = has_start && !is_script && scenes.contains(&caller);
            search_path.extend(up_to_root(&folder, project).skip(usize::from(is_only_a_scene)).map(Path::to_owned));
            starts.push((is_only_a_scene, caller, Some(folder).filter(|_| is_script).or(main_folder.clone())));
        }
        builder.launches.search_paths[Process::Other as usize].all = search_path;
        starts.sort_by_key(|(is_only_a_scene, ..)| *is_only_a_scene);
        for (_, caller, script_folder) in starts {
            builder.launch_scenes(caller, Process::Other, &script_folder);
            builder.follow_imports();
        }
        Launches { inputs, tangled: tangled(builder.edges), ..builder.launches }
    }

    fn launch_main(&mut self, main: FileId) {
        let files = self.session.files();
        let kind = if self.outline(main).has_main_block { LaunchKind::MainScript } else { LaunchKind::MainClass };
        let script_folder = Some(folder_of(files, main));
        let launch = Launch { kind, target: files.path(main), caller: None, process: Process::Game, script_folder };
        self.enter(main, &Arc::new(launch));
        self.follow_imports();
    }

    fn launch_scenes(&mut self, caller: FileId, process: Process, script_folder: &Option<PathBuf>) {
        let files = self.session.files();
        for spelt in self.unreached.remove(&caller).iter().flat_map(|targets| targets.iter()) {
            let target = files.path(files.file_id(spelt));
            let (kind, entries) = match entry_at(files, &target) {
                Some(EntryKind::File) => (LaunchKind::SceneFile, vec![files.file_id(&target)]),
                Some(EntryKind::Folder) => (LaunchKind::SceneFolder, self.folder_entries(&target)),
                None => continue,
            };
            let script_folder = script_folder.clone();
            let launch = Arc::new(Launch { kind, target, caller: Some(caller), process, script_folder });
            entries.into_iter().for_each(|entry| self.enter(entry, &launch));
        }
    }

    fn folder_entries(&mut self, folder: &Path) -> Vec<FileId> {
        let [package, namesake] = folder_files(self.session.files(), folder);
        let is_needed = package.is_none_or(|package| self.outline(package).choice.looks_further());
        package.into_iter().chain(namesake.filter(|_| is_needed)).collect()
    }

    fn enter(&mut self, file: FileId, launch: &Arc<Launch>) {
        let is_package = launch.kind == LaunchKind::SceneFolder || launch.target.ends_with(PACKAGE_FILE);
        let neighbours = match launch.kind {
            LaunchKind::SceneFile => Neighbours::In(folder_of(self.session.files(), file).into()),
            _ => Neighbours::None,
        };
        self.add(
            file,
            launch,
            Way { entry: Some(launch.kind), neighbours, depth: is_package.into(), is_shared: false },
        );
    }

    fn add(&mut self, file: FileId, launch: &Arc<Launch>, way: Way) {
        if self.seen.insert((file, launch.process, way.clone())) {
            let run = Run { launch: launch.clone(), way };
            self.launches.runs.entry(file).or_default().push(run.clone());
            self.queue.push_back((file, run));
        }
    }

    fn follow_imports(&mut self) {
        let files = self.session.files();
        while let Some((file, run)) = self.queue.pop_front() {
            files.stop_if_cancelled();
            let outline = self.outline(file);
            // A script's calls may be in its main block, which only a process of its own runs.
            if !outline.has_main_block || run.way.entry == Some(LaunchKind::MainScript) {
                self.launch_scenes(file, run.launch.process, &run.launch.script_folder);
            }
            let folder = folder_of(files, file);
            for request in outline.imports.iter().map(|import| &import.request).filter(|it| run.reaches(it.runs)) {
                let Some((start, way)) = self.start_of(&folder, &run, request) else { continue };
                let trail = Trail::follow(files, &start, request);
                if request.runs != Runs::InFunction {
                    let imported =
                        trail.files.iter().map(|(file, _)| *file).chain(trail.end.and_then(|end| end.file()));
                    self.edges.extend(imported.map(|imported| (file, imported)));
                }
                for (imported, below) in trail.files {
                    // A linked file belongs to the package of the link, which its path does not tell.
                    if folder_of(files, imported).ancestors().nth(below as usize) != Some(&start) {
                        continue;
                    }
                    if matches!(way.neighbours, Neighbours::In(_)) {
                        self.launches.importers.entry(imported).or_default().insert(file);
                    }
                    self.add(imported, &run.launch, Way { depth: way.depth + below, ..way.clone() });
                }
            }
        }
    }

    /// The one folder in which an import can find its module, and how a file directly in that folder then runs.
    fn start_of(&self, folder: &Path, run: &Run, request: &Request) -> Option<(PathBuf, Way)> {
        let (files, way) = (self.session.files(), Way { entry: None, ..run.way.clone() });
        if request.level > 0 {
            let depth = way.depth.checked_sub(request.level)? + 1;
            return Some((dotted_folder(folder, request.level)?.to_owned(), Way { depth, ..way }));
        }
        let name = first_part(&request.module);
        let on_path = self.launches.search_path(run.launch.process).holding(files, name);
        let is_at_top = request.runs != Runs::InFunction;
        match (&way.neighbours, &*on_path) {
            (Neighbours::In(beside), _) if is_at_top && is_neighbour(files, beside, name) => {
                // A namesake on the path wins if it has been imported already.
                let is_shared = way.is_shared || !on_path.is_empty();
                let is_alone = on_path.iter().all(|other| **other == **beside);
                is_alone.then(|| (beside.to_path_buf(), Way { depth: 1, is_shared, ..way.clone() }))
            }
            (_, [only]) if run.launch.script_folder.as_ref().is_none_or(|sure| sure == only) => {
                let way = Way { depth: 0, is_shared: true, ..way.clone() };
                if is_at_top && way.neighbours == Neighbours::None && run.launch.caller.is_none() {
                    return Some((only.clone(), way));
                }
                // Some scene's top level may be running, and then a neighbour of that name wins.
                let rivals = self.launches.scene_folders.holding(files, name);
                let way = Way { neighbours: Neighbours::OfAnyScene, depth: u32::from(!rivals.is_empty()), ..way };
                rivals.iter().all(|rival| rival == only).then(|| (only.clone(), way))
            }
            _ => None,
        }
    }

    fn outline(&mut self, file: FileId) -> Arc<Outline> {
        self.launches.outlines.entry(file).or_insert_with(|| self.session.outline(file)).clone()
    }
}

/// A folder scene's `__init__.py`, and its file of the folder's own name.
pub(super) fn folder_files(files: &Snapshot, folder: &Path) -> [Option<FileId>; 2] {
    let namesake = format!("{}.py", folder.file_name().unwrap_or_default().to_string_lossy());
    [PACKAGE_FILE, &namesake].map(|name| file_in(files, folder, name))
}

fn is_test(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem == "conftest" || stem.starts_with("test_") || stem.ends_with("_test")
}
