//! Import cycles that surely raise, found by playing top-level imports through in Python's order.

use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use files::{FileId, Project, Snapshot};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::ast::Name;
use syntax::{Span, Traits};

use super::launch::{Launch, LaunchKind, folder_files};
use super::modules::{PACKAGE_FILE, Trail, dotted_folder, file_in, find, folder_of, may_be_installed, up_to_root};
use super::outline::{Import, Runs, binders, first_part};
use crate::Session;

/// A file whose imports reach more modules than this is not judged.
const MAX_MODULES: usize = 256;

/// A `from … import` that asks a half-run module for a name that it defines later.
#[derive(Debug)]
pub struct ImportCycle {
    pub statement: u32,
    /// Relative to the statement.
    pub span: Span,
    pub name: Name,
    /// From the half-run module to the file with the failing import. Each imports the next.
    pub chain: Vec<FileId>,
    /// Absent when the cycle raises whichever of its modules is imported first.
    pub launch: Option<Arc<Launch>>,
}

impl Session<'_> {
    /// The import of this file at which a cycle raises `ImportError`.
    pub fn import_cycle(&self, file: FileId) -> Option<ImportCycle> {
        let may_raise = |import: &Import| import.request.runs == Runs::AtTop && !import.request.names.is_empty();
        if !self.outline(file).imports.iter().any(may_raise) {
            return None;
        }
        let files = self.files();
        let (steps, states, stack) = Default::default();
        let mut player =
            Player { session: self, files, project: files.project(file), steps, launch: None, states, stack };
        let is_in_cycle = self.module(file)?.is_in_import_cycle();
        is_in_cycle.then(|| player.under_every_entry(file)).flatten().or_else(|| player.under_launches(file))
    }
}

/// An import of the project's own modules.
struct Step {
    row: u32,
    span: Span,
    runs: Runs,
    /// Where a bare name was found. The same file found from two folders is two modules.
    start: Option<Rc<Path>>,
    /// Its name could be either of two modules.
    is_ambiguous: bool,
    /// It is relative or dotted.
    is_in_package: bool,
    loads: Vec<FileId>,
    /// The module that it takes names from, and those of them that are not submodules.
    takes: Option<(FileId, Vec<Name>)>,
}

type ModuleKey = (FileId, Option<Rc<Path>>);

enum State {
    RunningAt(u32),
    Done,
}

enum Stop {
    Raises(ImportCycle),
    Unsure,
}

struct Player<'a> {
    session: &'a Session<'a>,
    files: &'a Snapshot,
    project: Arc<Project>,
    steps: FxHashMap<FileId, Rc<[Step]>>,
    launch: Option<Arc<Launch>>,
    states: FxHashMap<ModuleKey, State>,
    stack: Vec<FileId>,
}

impl Player<'_> {
    fn under_every_entry(&mut self, file: FileId) -> Option<ImportCycle> {
        let mut found = self.import_first(file)?;
        for entry in self.cycle_of(file)? {
            let cycle = self.import_first(entry)?;
            if found.chain.last() != Some(&file) {
                found = cycle;
            }
        }
        (found.chain.last() == Some(&file)).then_some(found)
    }

    fn under_launches(&mut self, file: FileId) -> Option<ImportCycle> {
        let launches = self.session.launches(file);
        if !launches.tangled.contains(&file) {
            return None;
        }
        launches.runs(file).iter().find_map(|run| {
            let launch = &run.launch;
            // By the time a scene loads, the game may have imported a shared module in an order that works.
            if launch.caller.is_some() && run.way.is_shared {
                return None;
            }
            self.reset(Some(launch.clone()));
            let outcome = if launch.kind == LaunchKind::SceneFolder {
                let entries = folder_files(self.files, &launch.target).into_iter().flatten();
                let mut entries = entries.filter(|entry| launches.launch_of(*entry, launch.kind).is_some());
                entries.try_for_each(|entry| self.load((entry, None)))
            } else {
                // The target is not known by its own name, so importing it runs it again.
                self.load((self.files.file_id(&launch.target), None))
            };
            raised(outcome).filter(|cycle| cycle.chain.last() == Some(&file))
        })
    }

    /// Imports a file into a fresh process, after the packages that hold it.
    fn import_first(&mut self, file: FileId) -> Option<ImportCycle> {
        self.reset(None);
        let folder = folder_of(self.files, file);
        let packages = up_to_root(&folder, &self.project).map_while(|it| file_in(self.files, it, PACKAGE_FILE));
        let order: Vec<FileId> = [file].into_iter().chain(packages).collect();
        raised(order.into_iter().rev().try_for_each(|file| self.load((file, None))))
    }

    /// The files that both are imported by `file` and import it, however indirectly, by path.
    fn cycle_of(&mut self, file: FileId) -> Option<Vec<FileId>> {
        let (mut importers, mut pending) = (FxHashMap::<FileId, Vec<FileId>>::default(), vec![file]);
        while let Some(importer) = pending.pop() {
            for imported in self.steps(importer).iter().flat_map(|step| &step.loads) {
                let entry = importers.entry(*imported);
                pending.extend((matches!(entry, Entry::Vacant(_)) && *imported != file).then_some(*imported));
                entry.or_default().push(importer);
            }
            if importers.len() > MAX_MODULES {
                return None;
            }
        }
        let (mut members, mut pending) = (FxHashSet::default(), vec![file]);
        while let Some(member) = pending.pop() {
            pending.extend(importers.get(&member).into_iter().flatten().filter(|it| members.insert(**it)));
        }
        let mut members = Vec::from_iter(members);
        members.sort_by_cached_key(|member| self.files.path(*member));
        Some(members)
    }

    fn reset(&mut self, launch: Option<Arc<Launch>>) {
        self.files.stop_if_cancelled();
        self.launch = launch;
        self.states.clear();
        self.stack.clear();
    }

    fn load(&mut self, module: ModuleKey) -> Result<(), Stop> {
        if self.states.contains_key(&module) {
            return Ok(());
        }
        if self.states.len() > MAX_MODULES {
            return Err(Stop::Unsure);
        }
        let kind = self.launch.as_ref().map(|launch| launch.kind);
        let is_script = kind == Some(LaunchKind::MainScript) && self.stack.is_empty();
        self.stack.push(module.0);
        for step in self.steps(module.0).iter().filter(|step| is_script || step.runs != Runs::InMainBlock) {
            self.states.insert(module.clone(), State::RunningAt(step.row));
            let start = kind.and(step.start.clone().or_else(|| module.1.clone()));
            let is_new = |file: &FileId| !self.states.contains_key(&(*file, start.clone()));
            if step.runs == Runs::Maybe && !step.loads.iter().any(is_new) {
                continue;
            }
            // Beside a scene, the spelling of a package's module decides whether it runs again.
            if step.is_ambiguous
                || step.runs == Runs::Maybe
                || kind == Some(LaunchKind::SceneFile) && step.is_in_package
            {
                return Err(Stop::Unsure);
            }
            step.loads.iter().try_for_each(|file| self.load((*file, start.clone())))?;
            if let Some((source, names)) = &step.takes
                && let Some(State::RunningAt(row)) = self.states.get(&(*source, start))
                && let Some(name) = names.iter().find(|name| self.is_defined_only_after(*source, name, *row))
            {
                let first = self.stack.iter().rposition(|file| file == source).unwrap_or_default();
                let (chain, launch) = (self.stack[first..].to_vec(), self.launch.clone());
                return Err(Stop::Raises(ImportCycle {
                    statement: step.row,
                    span: step.span,
                    name: name.clone(),
                    chain,
                    launch,
                }));
            }
        }
        self.stack.pop();
        self.states.insert(module, State::Done);
        Ok(())
    }

    fn is_defined_only_after(&self, file: FileId, name: &str, row: u32) -> bool {
        let Ok(document) = self.files.document(file) else { return false };
        // A loop or an earlier call may have bound it out of order.
        let may_be_early = |it: &syntax::Statement| it.traits.intersects(Traits::DECLARES_GLOBAL | Traits::BROKEN);
        name != "*"
            && binders(&document, name).next().is_some_and(|first| first >= row)
            && !document.statements()[..row as usize].iter().any(may_be_early)
    }

    fn steps(&mut self, file: FileId) -> Rc<[Step]> {
        if let Some(steps) = self.steps.get(&file) {
            return steps.clone();
        }
        let (outline, folder) = (self.session.outline(file), folder_of(self.files, file));
        let at_top = outline.imports.iter().filter(|it| !matches!(it.request.runs, Runs::InFunction | Runs::Unproved));
        let steps: Rc<[Step]> = at_top.filter_map(|import| self.step(file, &folder, import)).collect();
        self.steps.insert(file, steps.clone());
        steps
    }

    fn step(&self, file: FileId, folder: &Path, Import { row, span, request }: &Import) -> Option<Step> {
        let (files, name, is_bare) = (self.files, first_part(&request.module), request.level == 0);
        let mut starts: Vec<PathBuf> = dotted_folder(folder, request.level).map(Path::to_owned).into_iter().collect();
        if is_bare {
            let main = self.project.main.as_ref().map(|main| folder_of(files, files.file_id(main)));
            starts.extend(up_to_root(folder, &self.project).map(Path::to_owned));
            starts.extend(main.filter(|main| !folder.starts_with(main)));
            starts.retain(|start| find(files, start, name).is_some());
        }
        let start = starts.first()?;
        let Trail { files: loads, end } = Trail::follow(files, start, request);
        let takes = end.and_then(|end| {
            let names = request.names.iter().filter(|name| end.submodule(files, name).is_none());
            Some((end.file()?, names.cloned().collect()))
        });
        // A package's module that imports its own name means a library that it wraps.
        let is_wrapper = loads.first() == Some(&(file, 0)) && file_in(files, folder, PACKAGE_FILE).is_some();
        Some(Step {
            row: *row,
            span: *span,
            runs: request.runs,
            start: is_bare.then(|| start.as_path().into()),
            is_ambiguous: starts.len() > 1 || is_bare && (is_wrapper || may_be_installed(files, &self.project, name)),
            is_in_package: !is_bare || loads.iter().any(|(_, depth)| *depth > 0),
            loads: loads.into_iter().map(|(file, _)| file).collect(),
            takes,
        })
    }
}

fn raised(outcome: Result<(), Stop>) -> Option<ImportCycle> {
    if let Err(Stop::Raises(cycle)) = outcome { Some(cycle) } else { None }
}

/// What is left of a graph once every node with no way out, or no way in, has been dropped.
pub(super) fn tangled(mut edges: Vec<(FileId, FileId)>) -> FxHashSet<FileId> {
    for _direction in 0..2 {
        let mut ways_out = FxHashMap::<FileId, usize>::default();
        let mut sources = FxHashMap::<FileId, Vec<FileId>>::default();
        for (from, to) in &edges {
            *ways_out.entry(*from).or_default() += 1;
            sources.entry(*to).or_default().push(*from);
        }
        let mut dead_ends: Vec<FileId> = sources.keys().copied().filter(|to| !ways_out.contains_key(to)).collect();
        while let Some(dead_end) = dead_ends.pop() {
            for from in sources.remove(&dead_end).unwrap_or_default() {
                let left = ways_out.entry(from).or_default();
                *left -= 1;
                dead_ends.extend((*left == 0).then_some(from));
            }
        }
        edges = edges.into_iter().filter(|(_, to)| sources.contains_key(to)).map(|(from, to)| (to, from)).collect();
    }
    edges.into_iter().map(|(file, _)| file).collect()
}
