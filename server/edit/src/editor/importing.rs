//! Naming a node class that another file of the project defines.

use std::path::Path;
use std::sync::Arc;

use files::FileId;
use model::{Class, Session};

use super::patch::Patch;
use super::{Result, State, refusal};
use crate::names;

impl State {
    /// The project's one class of this name, or the one in `home`. `None` if there is none.
    pub(super) fn project_class(
        &self,
        session: &Session,
        name: &str,
        home: Option<FileId>,
    ) -> Result<Option<Arc<Class>>> {
        let files = home.map_or_else(|| session.files_mentioning(self.file, name), |home| vec![home]);
        let defined =
            |file: FileId| session.module(file)?.node_classes().into_iter().find(|it| it.name == name).cloned();
        let mut classes = files.into_iter().filter_map(defined);
        match (classes.next(), classes.next()) {
            (Some(_), Some(_)) => Err(refusal!("Several files define a class `{name}`. Import the one that is meant.")),
            (class, _) => Ok(class),
        }
    }

    /// Imports it from beside the scene if it is there, and otherwise from the project's root.
    pub(super) fn import_class(&self, class: &Class, patch: &mut Patch) -> Result<()> {
        let name = &class.name;
        if self.module.global(name).is_some() {
            return Err(refusal!("The file already gives `{name}` another meaning."));
        }
        let (scene, project) = (self.files.path(self.file), self.files.project(self.file));
        let module = class.source.and_then(|source| {
            let path = self.files.path(source.file);
            let beside = scene.parent().and_then(|folder| dotted(path.strip_prefix(folder).ok()?));
            let beside = beside.map(|module| self.neighbour_prefix() + &module);
            beside.or_else(|| dotted(path.strip_prefix(&project.root).ok()?))
        });
        let module = module.ok_or_else(|| refusal!("The file of `{name}` has no name that an import could use."))?;
        patch.imports.insert((module.into(), name.clone()));
        Ok(())
    }

    /// How many of the file's imports would fail when it is loaded.
    pub(super) fn failing_imports(&self, session: &Session) -> usize {
        session.import_failures(self.file).len() + usize::from(self.module.is_in_import_cycle())
    }
}

fn dotted(path: &Path) -> Option<String> {
    let path = if path.ends_with("__init__.py") { path.parent()?.to_owned() } else { path.with_extension("") };
    let parts = path.iter().map(|part| part.to_str().filter(|part| names::is_identifier(part)));
    Some(parts.collect::<Option<Vec<_>>>()?.join(".")).filter(|module| !module.is_empty())
}
