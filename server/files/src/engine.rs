//! Finding an installed engine from its package metadata, without running an interpreter.

use std::fs;
use std::path::{Path, PathBuf};

use crate::content::Content;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InstalledEngine {
    pub version: String,
    /// The folder that holds `simvx/core`, free of symlinks.
    pub sources: PathBuf,
    /// The `site-packages` that it is installed in.
    pub packages: PathBuf,
}

/// Why an environment that the user named gives no engine.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EngineError {
    #[error("`{}` does not exist; name a Python environment's folder or its interpreter", .0.display())]
    NoEnvironment(PathBuf),
    #[error("simvx-core is not installed in `{}`", .0.display())]
    NotInstalled(PathBuf),
}

impl InstalledEngine {
    /// `environment` is an environment's folder, its interpreter or its `site-packages`.
    pub fn find(environment: &Path) -> Option<InstalledEngine> {
        let environment = std::path::absolute(environment).ok()?;
        package_folders(prefix(&environment)?).iter().find_map(|folder| InstalledEngine::in_packages(folder))
    }

    /// Like [`find`](Self::find), for an environment that the user named.
    pub fn require(environment: &Path) -> Result<InstalledEngine, EngineError> {
        if environment.symlink_metadata().is_err() {
            return Err(EngineError::NoEnvironment(environment.to_owned()));
        }
        InstalledEngine::find(environment).ok_or_else(|| EngineError::NotInstalled(environment.to_owned()))
    }

    fn in_packages(packages: &Path) -> Option<InstalledEngine> {
        let names = sorted_names(packages);
        let version = names.iter().find_map(|name| name.strip_prefix("simvx_core-")?.strip_suffix(".dist-info"))?;
        // An editable install leaves its sources where they are and names their folder in a `.pth` file.
        let editable = names
            .iter()
            .filter(|name| name.ends_with(".pth"))
            .filter_map(|name| Content::read(&packages.join(name)).ok())
            .flat_map(|content| content.text.lines().map(|line| packages.join(line.trim_end())).collect::<Vec<_>>());
        let sources = std::iter::once(packages.to_owned())
            .chain(editable)
            .find(|folder| folder.join("simvx/core/__init__.py").is_file())?;
        let [sources, packages] = [&sources, packages].map(|folder| dunce::canonicalize(folder).ok());
        Some(InstalledEngine { version: version.to_owned(), sources: sources?, packages: packages? })
    }
}

/// The interpreter's symlink is not followed: in a virtual environment it leads to the base installation.
fn prefix(environment: &Path) -> Option<&Path> {
    if environment.is_dir() {
        return Some(environment);
    }
    environment.symlink_metadata().ok()?;
    let folder = environment.parent()?;
    if folder.ends_with("bin") || folder.ends_with("Scripts") { folder.parent() } else { Some(folder) }
}

fn package_folders(prefix: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for lib in ["lib", "lib64", "local/lib"].map(|lib| prefix.join(lib)) {
        for version in sorted_names(&lib).iter().rev().filter(|name| name.starts_with("python3")) {
            folders.extend(["site-packages", "dist-packages"].map(|name| lib.join(version).join(name)));
        }
    }
    folders.extend([prefix.join("Lib").join("site-packages"), prefix.to_owned()]);
    folders
}

fn sorted_names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort_unstable();
    names
}
