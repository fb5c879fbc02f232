//! Imports that surely fail under a proved launch, and how else they could be written.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use files::{FileId, Project, Snapshot};
use rustc_hash::FxHashSet;
use syntax::Span;
use syntax::ast::Name;

use super::launch::{Launch, LaunchKind, Launches, Neighbours, Run};
use super::modules::{
    PACKAGE_FILE, Trail, dotted_folder, file_in, find, folder_of, is_library, is_neighbour, may_be_installed,
};
use super::outline::{Import, Request, Runs, binders, first_part};
use super::timing::Timing;
use crate::Session;

#[derive(Debug)]
pub struct ImportFailure {
    pub statement: u32,
    /// Relative to the statement.
    pub span: Span,
    /// The first part of the module's name.
    pub name: Name,
    pub cause: ImportCause,
    pub launch: Arc<Launch>,
    /// The launch runs this file itself, rather than importing it.
    pub is_target: bool,
    pub respelling: Option<Respelling>,
}

#[derive(Debug, PartialEq)]
pub enum ImportCause {
    /// A relative import in a module that has no package.
    NoPackage,
    /// A relative import with more dots than the module has packages.
    BeyondPackage,
    /// A neighbour, imported after top-level code has ended. At the top level it would be `is_circular`.
    TooLate { is_circular: bool },
    /// The module is in this folder, which is not searched.
    OutOfReach(PathBuf),
}

/// Where the same names can be imported from under every proved launch. For `import name`, that is `name` itself.
#[derive(Debug)]
pub struct Respelling {
    /// With its leading dots. Empty when the names are top-level modules.
    pub from: String,
    /// Nothing else can have been meant, and no other use of the file is known that it could break.
    pub is_certain: bool,
}

impl Session<'_> {
    /// In source order.
    pub fn import_failures(&self, file: FileId) -> Vec<ImportFailure> {
        let outline = self.outline(file);
        if outline.imports.is_empty() {
            return Vec::new();
        }
        let launches = self.launches(file);
        if launches.runs(file).is_empty() {
            return Vec::new();
        }
        let files = self.files();
        let (project, folder, timing) = (files.project(file), folder_of(files, file), OnceCell::new());
        let importer = Importer { session: self, files, launches: &launches, project, file, folder, timing };
        outline.imports.iter().filter_map(|import| importer.failure(import)).collect()
    }
}

struct Importer<'a> {
    session: &'a Session<'a>,
    files: &'a Snapshot,
    launches: &'a Launches,
    project: Arc<Project>,
    file: FileId,
    folder: PathBuf,
    timing: OnceCell<Timing>,
}

impl Importer<'_> {
    fn failure(&self, Import { row, span, request }: &Import) -> Option<ImportFailure> {
        let runs = self.launches.runs(self.file);
        let failing: Vec<_> = runs.iter().filter_map(|run| Some((run, self.cause(run, *row, request)?))).collect();
        let always_fails = failing.len() == runs.len();
        let (run, cause) = failing.into_iter().min_by_key(|(run, _)| run.way.entry.is_none())?;
        let start = match &cause {
            ImportCause::OutOfReach(home) => Some(&**home),
            _ => dotted_folder(&self.folder, request.level),
        };
        let respelling = start.and_then(|start| self.respell(run, *row, request, start, always_fails));
        let (name, launch) = (first_part(&request.module).into(), run.launch.clone());
        Some(ImportFailure {
            statement: *row,
            span: *span,
            name,
            cause,
            launch,
            is_target: run.way.entry.is_some(),
            respelling,
        })
    }

    fn cause(&self, run: &Run, row: u32, request: &Request) -> Option<ImportCause> {
        if !run.reaches(request.runs) {
            return None;
        }
        let cause =
            if request.level > 0 { self.relative_cause(run, request) } else { self.bare_cause(run, row, request) }?;
        let is_dormant = request.runs == Runs::InFunction
            && run.way.entry != Some(LaunchKind::MainScript)
            && self.timing().serves_main_block(row);
        (!is_dormant).then_some(cause)
    }

    fn relative_cause(&self, run: &Run, request: &Request) -> Option<ImportCause> {
        if request.level <= run.way.depth {
            return None;
        }
        let document = self.files.document(self.file).ok()?;
        let is_import = |row: &u32| document.statements()[*row as usize].traits.contains(syntax::Traits::IMPORTS);
        let sets_package = binders(&document, "__package__").any(|row| !is_import(&row));
        (!sets_package).then_some(if run.way.depth == 0 { ImportCause::NoPackage } else { ImportCause::BeyondPackage })
    }

    fn bare_cause(&self, run: &Run, row: u32, request: &Request) -> Option<ImportCause> {
        let (files, name, process) = (self.files, first_part(&request.module), run.launch.process);
        if self.launches.changes_search(process) || !self.launches.search_path(process).holding(files, name).is_empty()
        {
            return None;
        }
        let cause = match &run.way.neighbours {
            Neighbours::In(beside) if is_neighbour(files, beside, name) => {
                if request.runs != Runs::InFunction || self.timing().may_run_at_top(row) {
                    return None;
                }
                ImportCause::TooLate { is_circular: self.imports_back(beside, request) }
            }
            Neighbours::OfAnyScene if !self.launches.scene_folders.holding(files, name).is_empty() => return None,
            _ => ImportCause::OutOfReach(self.home(request)?),
        };
        (!may_be_installed(files, &self.project, name) && !self.may_borrow(&run.launch, name)).then_some(cause)
    }

    /// The nearest of the project's folders in which the import would work. With none, it is taken for a library's.
    fn home(&self, request: &Request) -> Option<PathBuf> {
        let homes = self.launches.homes(self.files, &self.project, first_part(&request.module));
        let mut homes: Vec<_> = homes.collect();
        let shared = |home: &Path| home.components().zip(self.folder.components()).take_while(|(a, b)| a == b).count();
        homes.sort_by_cached_key(|home| (std::cmp::Reverse(shared(home)), home.components().count()));
        homes.into_iter().find(|home| self.provides(home, request)).cloned()
    }

    fn provides(&self, start: &Path, request: &Request) -> bool {
        let Some(end) = Trail::follow(self.files, start, request).end else { return false };
        let document = end.file().filter(|file| *file != self.file).and_then(|file| self.files.document(file).ok());
        let has = |name: &Name| {
            end.submodule(self.files, name).is_some()
                || document.as_ref().is_some_and(|document| name == "*" || binders(document, name).next().is_some())
        };
        if request.names.is_empty() { document.is_some() } else { request.names.iter().any(has) }
    }

    /// A scene that is loaded by the top level of another is built while that one's neighbours are within reach.
    fn may_borrow(&self, launch: &Launch, name: &str) -> bool {
        let Some(caller) = launch.caller else { return false };
        let lends = |run: &Run| match &run.way.neighbours {
            Neighbours::None => false,
            Neighbours::In(beside) => is_neighbour(self.files, beside, name),
            Neighbours::OfAnyScene => true,
        };
        self.launches.runs(caller).iter().any(lends)
            && Timing::of(self.files, &self.launches.with_importers(caller)).mentions_at_top("load_scene")
    }

    /// Whether the top-level imports of the requested neighbour lead back to this file.
    fn imports_back(&self, beside: &Path, request: &Request) -> bool {
        let (mut pending, mut seen) = (Trail::follow(self.files, beside, request).files, FxHashSet::default());
        while let Some((file, _)) = pending.pop() {
            if seen.insert(file) {
                let folder = folder_of(self.files, file);
                for request in self.session.outline(file).imports.iter().map(|import| &import.request) {
                    if matches!(request.runs, Runs::AtTop | Runs::Maybe) {
                        let start = dotted_folder(&folder, request.level).unwrap_or(beside);
                        pending.extend(Trail::follow(self.files, start, request).files);
                    }
                }
            }
        }
        seen.contains(&self.file)
    }

    /// `start` is the folder in which the import, as written, was meant to begin.
    fn respell(&self, run: &Run, row: u32, request: &Request, start: &Path, always_fails: bool) -> Option<Respelling> {
        if !self.provides(start, request) {
            return None;
        }
        let (from, names) = match &*request.names {
            [] if request.module.contains('.') => return None,
            [] => (start.to_owned(), Box::from([request.module.clone()])),
            _ => (start.join(request.module.replace('.', "/")), request.names.clone()),
        };
        let mut starts: Vec<(u32, &Path)> = Vec::new();
        match &run.way.neighbours {
            Neighbours::In(beside) => starts.extend((request.runs != Runs::InFunction).then_some((0, &**beside))),
            _ => starts.extend((1..=run.way.depth).zip(self.folder.ancestors())),
        }
        starts.extend(run.launch.script_folder.as_deref().map(|folder| (0, folder)));
        starts.into_iter().find_map(|(level, new_start)| {
            let parts: Option<Vec<&str>> = from.strip_prefix(new_start).ok()?.iter().map(|it| it.to_str()).collect();
            let module = parts.filter(|parts| parts.iter().all(|part| is_identifier(part)))?.join(".");
            let requests = match (level, &*module) {
                (0, "") => names
                    .iter()
                    .map(|name| Request { level, module: name.clone(), names: Box::default(), ..*request })
                    .collect(),
                _ => vec![Request { level, module: module.as_str().into(), names: names.clone(), ..*request }],
            };
            requests.iter().all(|request| self.surely_finds(row, request, new_start)).then(|| Respelling {
                from: ".".repeat(level as usize) + &module,
                is_certain: always_fails
                    && start == self.folder
                    && new_start == self.folder
                    && !self.session.outline(self.file).has_main_block
                    && (level > 0 || file_in(self.files, &self.folder, PACKAGE_FILE).is_none()),
            })
        })
    }

    /// Whether every run finds the request's module, and finds it in `start`.
    fn surely_finds(&self, row: u32, request: &Request, start: &Path) -> bool {
        let name = first_part(&request.module);
        let is_only_in_start = |run: &Run| {
            let on_path = self.launches.search_path(run.launch.process).holding(self.files, name);
            let beside = match &run.way.neighbours {
                Neighbours::In(beside) if is_neighbour(self.files, beside, name) => Some(&**beside),
                _ => None,
            };
            let mut folders = on_path.iter().map(|folder| &**folder).chain(beside).peekable();
            folders.peek().is_some() && folders.all(|folder| folder == start)
        };
        let runs = self.launches.runs(self.file);
        // Passing through a folder scene would run it a second time.
        let is_target = |(file, depth): &(FileId, u32)| {
            *depth > 0 && self.launches.launch_of(*file, LaunchKind::SceneFolder).is_some()
        };
        runs.iter().all(|run| self.cause(run, row, request).is_none())
            && !Trail::follow(self.files, start, request).files.iter().any(is_target)
            && (request.level > 0
                || !is_library(name) && find(self.files, start, name).is_some() && runs.iter().all(is_only_in_start))
    }

    fn timing(&self) -> &Timing {
        self.timing.get_or_init(|| Timing::of(self.files, &self.launches.with_importers(self.file)))
    }
}

fn is_identifier(part: &str) -> bool {
    ruff_python_stdlib::identifiers::is_identifier(part)
}
