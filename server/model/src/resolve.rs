//! Which file an import means, whatever way the game is launched.

use std::path::{Path, PathBuf};

use files::FileId;
use syntax::ast::Name;

use crate::Session;
use crate::loader::modules::{Found, PACKAGE_FILE, dotted_folder, file_in, find, is_library, up_to_root};
use crate::uses::assets::FREEBODY;
use crate::value::ModuleName;

impl Session<'_> {
    /// A bare name is looked for beside the importer, then in each folder above it up to the project's root, then
    /// beside the project's `main`. `None` for a library, or a module that is not found.
    pub fn resolve_import(&self, importer: FileId, level: u32, dotted: &str) -> Option<ModuleName> {
        let path = self.files().path(importer);
        let folder = path.parent()?;
        let mut parts = dotted.split('.').filter(|part| !part.is_empty());
        let top = match level {
            0 => self.find_top_level(importer, folder, parts.next()?)?,
            _ => self.package_at(dotted_folder(folder, level)?),
        };
        parts.try_fold(top, |package, part| self.submodule(&package, part))
    }

    fn find_top_level(&self, importer: FileId, folder: &Path, name: &str) -> Option<ModuleName> {
        match &self.engine_sources {
            Some(sources) => return (name == "simvx").then(|| self.package_at(&sources.join(name))),
            None if name == "simvx" || name == FREEBODY => return None,
            None => {}
        }
        let project = self.files().project(importer);
        let above = up_to_root(folder, &project).skip(1);
        let mut elsewhere = above.chain(project.main.as_deref().and_then(Path::parent).filter(|main| *main != folder));
        let is_code = |module: &ModuleName| matches!(module, ModuleName::File(file) if *file != importer);
        let in_package = self.files().entry(folder, PACKAGE_FILE).is_some();
        // A folder with no `__init__.py`, or a file in a package, does not hide a library.
        let is_installed = is_library(name);
        match self.module_in(folder, name) {
            Some(beside) if is_code(&beside) && !in_package => Some(beside),
            _ if is_installed => None,
            // In a package, which of two modules wins depends on the launch.
            Some(beside) if is_code(&beside) => (!elsewhere
                .any(|other| self.module_in(other, name).is_some_and(|found| is_code(&found))))
            .then_some(beside),
            beside => {
                let found: Vec<ModuleName> = elsewhere.filter_map(|other| self.module_in(other, name)).collect();
                let mut folders = beside.iter().chain(&found).filter(|module| matches!(module, ModuleName::Folder(_)));
                found.iter().find(|module| is_code(module)).or_else(|| folders.next()).cloned()
            }
        }
    }

    pub(crate) fn submodule(&self, package: &ModuleName, name: &str) -> Option<ModuleName> {
        match package {
            ModuleName::Folder(folder) => self.module_in(folder, name),
            ModuleName::File(file) => {
                let path = self.files().path(*file);
                self.module_in(path.parent().filter(|_| path.ends_with(PACKAGE_FILE))?, name)
            }
            ModuleName::Engine(_) => None,
        }
    }

    fn module_in(&self, folder: &Path, name: &str) -> Option<ModuleName> {
        Some(match find(self.files(), folder, name)? {
            Found::Module(file) | Found::Package(_, Some(file)) => ModuleName::File(file),
            Found::Package(folder, None) => ModuleName::Folder(folder.into()),
        })
    }

    fn package_at(&self, folder: &Path) -> ModuleName {
        file_in(self.files(), folder, PACKAGE_FILE)
            .map_or_else(|| ModuleName::Folder(folder.to_owned().into()), ModuleName::File)
    }

    /// The dotted name of one of the engine's files, while the engine is being read.
    pub(crate) fn engine_module_of(&self, file: FileId) -> Option<Name> {
        let sources = self.engine_sources.as_ref()?;
        let path: PathBuf = self.files().path(file).strip_prefix(sources).ok()?.with_extension("");
        let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).filter(|part| part != "__init__").collect();
        Some(parts.join(".").into())
    }
}
