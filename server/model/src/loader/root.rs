//! Which class of a file or folder to show as its scene, when the user names none.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use files::{EntryKind, FileId, ReadError};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::ast::{Call, Expr, Name, StatementKind};

use super::launch::{LaunchKind, folder_files};
use super::modules::entry_at;
use super::outline::{block, kind, main_blocks};
use super::primary::{Choice, own_node_classes};
use crate::class::Class;
use crate::value::{ModuleName, Value};
use crate::{Module, Session};

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum SceneError {
    #[error("{}: {}", .0.display(), .1)]
    Unreadable(PathBuf, ReadError),
    #[error("there is no node class `{name}`; {}", offer(.candidates))]
    NoSuchClass { name: String, candidates: Vec<Name> },
    #[error("{} is not a folder scene: it holds neither `__init__.py` nor a file of its own name", .0.display())]
    NotAFolderScene(PathBuf),
    #[error("cannot tell which class of {} is the scene; {}", .path.display(), offer(.candidates))]
    NoPrimaryClass { path: PathBuf, candidates: Vec<Name> },
}

fn offer(candidates: &[Name]) -> String {
    match candidates {
        [] => "the file defines no node class".to_owned(),
        _ => format!("choose with --class: {}", candidates.join(", ")),
    }
}

impl Session<'_> {
    /// The file that holds the scene at `path`: that file itself, or one of a folder scene's two, by preference
    /// the one with `class`.
    pub(crate) fn scene_file(&self, path: &Path, class: Option<&str>) -> Result<FileId, SceneError> {
        let files = self.files();
        let resolved = files.path(files.file_id(path));
        if entry_at(files, &resolved) != Some(EntryKind::Folder) {
            return Ok(files.file_id(path));
        }
        let inside = folder_files(files, &resolved);
        let has_class =
            |file: &FileId| class.is_some_and(|class| self.node_class_names(*file).iter().any(|name| name == class));
        inside
            .into_iter()
            .flatten()
            .find(has_class)
            .or_else(|| self.folder_holder(inside))
            .ok_or_else(|| SceneError::NotAFolderScene(path.to_owned()))
    }

    /// The file that defines the scene's class, and a global of that file which holds it.
    pub(crate) fn primary_class(&self, path: &Path) -> Result<(FileId, Name), SceneError> {
        let file = self.scene_file(path, None)?;
        let _held = self.files().document(file).map_err(|error| SceneError::Unreadable(path.to_owned(), error))?;
        let module = self.module(file);
        let classes = module.as_ref().map(|module| own_node_classes(module, file)).unwrap_or_default();

        let chosen = |choice: Choice| if let Choice::One(name, _) = choice { Some((file, name)) } else { None };
        let as_scene = || chosen(self.outline(file).choice.clone());
        let as_main = || chosen(self.main_choice(file));
        let as_script = || {
            let class = Script::root(self, file, module.as_ref()?)?;
            Some((class.source?.file, class.name.clone()))
        };
        let proved = || {
            let launches = self.launches(file);
            launches.runs(file).iter().find_map(|run| match run.way.entry? {
                LaunchKind::MainClass => as_main(),
                LaunchKind::MainScript => as_script(),
                LaunchKind::SceneFile | LaunchKind::SceneFolder => as_scene(),
            })
        };
        // The engine refuses a half-typed file, but its tree is still worth showing.
        let regardless = || {
            let path = self.files().path(file);
            let stem = path.file_stem()?.to_string_lossy().replace('_', "");
            let mut named = classes.iter().filter(|(name, _)| name == "Main" || name.eq_ignore_ascii_case(&stem));
            let (name, _) = classes.first().filter(|_| classes.len() == 1).or_else(|| {
                named.next().filter(|_| module.as_ref().is_some_and(|module| module.document.first_error().is_some()))
            })?;
            Some((file, name.clone()))
        };
        proved().or_else(as_script).or_else(as_scene).or_else(as_main).or_else(regardless).ok_or_else(|| {
            let candidates = classes.iter().map(|(name, _)| name.clone()).collect();
            SceneError::NoPrimaryClass { path: path.to_owned(), candidates }
        })
    }
}

/// Reads a main block, and the file's functions that it calls, for the node that it runs.
struct Script<'a> {
    session: &'a Session<'a>,
    file: FileId,
    module: &'a Module,
    /// Variables that hold one of the user's node classes, or an instance of it.
    locals: FxHashMap<Name, Arc<Class>>,
    /// Each class in use, with how surely that use makes it the root.
    uses: Vec<(Use, Arc<Class>)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Built,
    /// Given to something like `run_headless` or `set_root`.
    Started,
    Run,
}

impl<'a> Script<'a> {
    fn root(session: &'a Session<'a>, file: FileId, module: &'a Module) -> Option<Arc<Class>> {
        let mut script = Script { session, file, module, locals: FxHashMap::default(), uses: Vec::new() };
        let mut pending: Vec<u32> = main_blocks(&module.document).collect();
        let mut seen = FxHashSet::default();
        while let Some(header) = pending.pop() {
            for row in block(&module.document, header) {
                let statement = kind(&module.document, row);
                statement.walk(&mut |expr| {
                    pending.extend(script.own_function(expr).filter(|function| seen.insert(*function)));
                    script.uses.extend(expr.as_call().and_then(|call| script.use_in(call)));
                });
                script.bind(statement);
            }
        }
        let surest = script.uses.iter().map(|(how, _)| *how).max()?;
        let mut classes = script.uses.iter().filter(|(how, _)| *how == surest).map(|(_, class)| class);
        classes.next().filter(|first| classes.all(|other| other.is(first))).cloned()
    }

    fn use_in(&self, call: &Call) -> Option<(Use, Arc<Class>)> {
        let how = match call.function.last_name()?.as_str() {
            "run" => Use::Run,
            name if name.starts_with("run_") || name == "set_root" => Use::Started,
            _ => return Some((Use::Built, self.class_of(&call.function)?)),
        };
        Some((how, call.arguments.iter().find_map(|argument| self.class_of(&argument.value))?))
    }

    fn bind(&mut self, statement: &StatementKind) {
        match statement {
            StatementKind::Assign { targets, value, .. } => {
                let class = self.class_of(value);
                self.locals.extend(targets.iter().filter_map(|target| target.as_name().cloned().zip(class.clone())));
            }
            StatementKind::ImportFrom(import) => {
                let dotted = import.module.as_ref().map_or("", |module| &module.name);
                let module = self.session.resolve_import(self.file, import.level, dotted);
                for alias in &import.names {
                    let class = module.as_ref().and_then(|module| self.class_in(module, &alias.name.name));
                    self.locals.extend(class.map(|class| (alias.bound_name().into(), class)));
                }
            }
            _ => {}
        }
    }

    /// The user's node class that an expression names or builds.
    fn class_of(&self, expr: &Expr) -> Option<Arc<Class>> {
        let expr = expr.as_call().map_or(expr, |call| &call.function);
        if let Some(name) = expr.as_name() {
            return self.locals.get(name).cloned().or_else(|| user_node_class(self.module.global(name)?));
        }
        let attribute = expr.as_attribute()?;
        let Value::Module(module) = self.module.global(attribute.value.as_name()?)? else { return None };
        self.class_in(module, &attribute.name.name)
    }

    fn class_in(&self, module: &ModuleName, name: &str) -> Option<Arc<Class>> {
        let ModuleName::File(file) = module else { return None };
        user_node_class(self.session.module(*file)?.global(name)?)
    }

    /// The row of the file's function that a name stands for.
    fn own_function(&self, expr: &Expr) -> Option<u32> {
        let Value::Function(function) = self.module.global(expr.as_name()?)? else { return None };
        function.body.as_ref().map(|body| body.source).filter(|source| source.file == self.file).map(|it| it.statement)
    }
}

fn user_node_class(value: &Value) -> Option<Arc<Class>> {
    let Value::Class(class) = value else { return None };
    (class.is_node() && !class.is_engine()).then(|| class.clone())
}
