//! Which project a folder belongs to.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::config::{ConfigFile, Problem};
use crate::engine::InstalledEngine;
use crate::kind::{FREEBODY_PROJECT, MANIFEST, STAGE_PROJECT};
use crate::settings::Settings;

const PROJECT_FILES: [&str; 3] = [MANIFEST, FREEBODY_PROJECT, STAGE_PROJECT];
/// What marks the top of a game that has no project file.
const ROOT_HINTS: [&str; 3] = ["main.py", "pyproject.toml", ".git"];
const MAX_HINT_DISTANCE: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Project {
    /// The nearest folder with a project file; else a near one with `main.py`, `pyproject.toml` or `.git`; else the
    /// file's own. Empty for a buffer with no path.
    pub root: PathBuf,
    /// Whether the root holds `simvx.toml`.
    pub has_manifest: bool,
    /// The entry point that `simvx.toml` names, absolute.
    pub main: Option<PathBuf>,
    /// Why `simvx.toml` could not be read. It still marks the root.
    pub manifest_problem: Option<Problem>,
    pub settings: Arc<Settings>,
    pub engine: Option<Arc<InstalledEngine>>,
    /// Nothing marks the root, so it may be any folder at all, such as the user's downloads.
    pub(crate) is_stray: bool,
}

impl Project {
    /// Where its `simvx.toml` is, if it has one.
    pub fn manifest(&self) -> Option<PathBuf> {
        self.has_manifest.then(|| self.root.join(MANIFEST))
    }

    pub(crate) fn with_main(self, main: &Main) -> Project {
        let (main, manifest_problem) = match main {
            Ok(main) => (main.as_ref().map(|main| self.root.join(main)), None),
            Err(problem) => (None, Some(problem.clone())),
        };
        Project { has_manifest: true, main, manifest_problem, ..self }
    }

    /// Everything wrong with the settings and project files. See [`Settings::problems`].
    pub fn problems(&self, rule_codes: &[&str]) -> Vec<Problem> {
        let mut problems = self.settings.problems(rule_codes);
        problems.extend(self.manifest_problem.clone());
        problems
    }
}

/// Whether a change to this file may change a project, its settings or its engine.
pub(crate) fn steers_projects(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "toml") || ROOT_HINTS.iter().any(|name| path.ends_with(name))
}

/// Memoised look-ups. Every folder given here is free of symlinks.
#[derive(Clone, Default)]
pub(crate) struct Projects {
    python: Option<PathBuf>,
    by_folder: FxHashMap<PathBuf, Arc<Project>>,
    by_root_and_settings: FxHashMap<(PathBuf, Option<PathBuf>), Arc<Project>>,
    marked_roots: FxHashMap<PathBuf, Option<PathBuf>>,
    settings: FxHashMap<PathBuf, Arc<Settings>>,
    engines: FxHashMap<PathBuf, Option<Arc<InstalledEngine>>>,
}

impl Projects {
    pub fn new(python: Option<PathBuf>) -> Projects {
        Projects { python, ..Projects::default() }
    }

    pub fn knows(&self, folder: &Path) -> bool {
        self.by_folder.contains_key(folder)
    }

    pub fn project(&mut self, folder: &Path) -> Arc<Project> {
        if let Some(project) = self.by_folder.get(folder) {
            return project.clone();
        }
        let root = self.marked_root(folder).or_else(|| hinted_root(folder));
        let is_stray = root.is_none();
        let settings = self.settings(folder);
        let key = (root.unwrap_or_else(|| folder.to_owned()), settings.path.clone());
        let project = match self.by_root_and_settings.get(&key) {
            Some(project) => project.clone(),
            None => Arc::new(self.load(&key.0, is_stray, settings)),
        };
        self.by_root_and_settings.insert(key, project.clone());
        self.by_folder.insert(folder.to_owned(), project.clone());
        project
    }

    /// The nearest settings at or above `folder`.
    pub fn settings(&mut self, folder: &Path) -> Arc<Settings> {
        if let Some(settings) = self.settings.get(folder) {
            return settings.clone();
        }
        let settings = match folder.is_absolute().then(|| Settings::in_folder(folder)).flatten() {
            Some(mut settings) => {
                // `--python` overrides the setting, so a setting that fits another machine is then no fault.
                if let (None, Some(environment)) = (&self.python, &settings.python)
                    && self.engine(environment).is_none()
                    && let Err(error) = InstalledEngine::require(environment)
                {
                    settings.reject_python(error.to_string());
                }
                Arc::new(settings)
            }
            None => folder.parent().map(|parent| self.settings(parent)).unwrap_or_default(),
        };
        self.settings.insert(folder.to_owned(), settings.clone());
        settings
    }

    /// Repeats every look-up, and tells whether any answer differs. If none does, every `Arc` stays.
    pub fn refresh(&mut self) -> bool {
        let mut fresh = Projects::new(self.python.clone());
        // Counted rather than short-circuited: the next refresh must know every folder that was asked about.
        let projects = self.by_folder.iter().filter(|(folder, old)| fresh.project(folder) != **old).count();
        let settings = self.settings.iter().filter(|(folder, old)| fresh.settings(folder) != **old).count();
        let differs = projects + settings > 0;
        if differs {
            *self = fresh;
        } else {
            // A look-up for a new folder must not build on what no existing answer happened to show.
            self.marked_roots = fresh.marked_roots;
            self.engines.retain(|environment, engine| fresh.engines.get(environment) == Some(engine));
        }
        differs
    }

    /// Whether a refresh would change anything that is remembered.
    pub fn would_change(mut self) -> bool {
        let (marked_roots, engines) = (self.marked_roots.clone(), self.engines.clone());
        self.refresh() || marked_roots != self.marked_roots || engines != self.engines
    }

    fn marked_root(&mut self, folder: &Path) -> Option<PathBuf> {
        if let Some(root) = self.marked_roots.get(folder) {
            return root.clone();
        }
        let root = if folder.is_absolute() && PROJECT_FILES.iter().any(|name| folder.join(name).is_file()) {
            Some(folder.to_owned())
        } else {
            folder.parent().and_then(|parent| self.marked_root(parent))
        };
        self.marked_roots.insert(folder.to_owned(), root.clone());
        root
    }

    fn load(&mut self, root: &Path, is_stray: bool, settings: Arc<Settings>) -> Project {
        let engine = match self.python.clone().or_else(|| settings.python.clone()) {
            Some(named) => self.engine(&named),
            None => {
                let active = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(env::var_os).map(PathBuf::from);
                let local = root.ancestors().filter(|folder| folder.is_absolute()).map(|folder| folder.join(".venv"));
                active.chain(local).find_map(|environment| self.engine(&environment))
            }
        };
        tracing::debug!(?root, settings = ?settings.path, ?engine, "found a project");
        let (root, manifest) = (root.to_owned(), root.join(MANIFEST));
        let bare =
            Project { root, has_manifest: false, main: None, manifest_problem: None, settings, engine, is_stray };
        if !is_stray && manifest.is_file() { bare.with_main(&read_main(&ConfigFile::read(&manifest))) } else { bare }
    }

    fn engine(&mut self, environment: &Path) -> Option<Arc<InstalledEngine>> {
        let find = || InstalledEngine::find(environment).map(Arc::new);
        self.engines.entry(environment.to_owned()).or_insert_with(find).clone()
    }
}

fn hinted_root(folder: &Path) -> Option<PathBuf> {
    let is_home = |folder: &Path| {
        env::home_dir().and_then(|home| dunce::canonicalize(home).ok()).is_some_and(|home| home == folder)
    };
    folder
        .ancestors()
        .take(MAX_HINT_DISTANCE + 1)
        .filter(|folder| folder.is_absolute() && folder.parent().is_some())
        .find(|folder| ROOT_HINTS.iter().any(|name| folder.join(name).exists()))
        .filter(|folder| !is_home(folder))
        .map(Path::to_owned)
}

/// The entry point as a `simvx.toml` spells it.
pub(crate) type Main = Result<Option<String>, Problem>;

pub(crate) fn read_main(file: &ConfigFile) -> Main {
    let table = file.parse()?;
    let legacy = |key: &str| table.get("project")?.get_ref().get(key);
    let Some(value) = table.get("main").or(legacy("main")).or(legacy("default_scene")) else { return Ok(None) };
    match value.get_ref().as_str() {
        Some(main) => Ok((!main.is_empty()).then(|| main.to_owned())),
        None => Err(file.problem(value.span().start, "`main` must be a string: a file's path".into())),
    }
}
