//! Which files the engine's visual editor can open, and which of them a project means as scenes.

use files::FileId;

use super::launch::LaunchKind;
use super::primary::{Choice, required_parameter};
use crate::Session;

/// Where a project keeps the snapshots of its running scenes.
pub const LIVE_FOLDER: &str = ".simvx/live";

impl Session<'_> {
    /// The file's live snapshots. One that a symlink puts anywhere else does not count.
    pub fn live_snapshots(&self, file: FileId) -> Vec<FileId> {
        let (files, project) = (self.files(), self.files().project(file));
        if files.entry(&project.root.join(".simvx"), "live").is_none() {
            return Vec::new();
        }
        let path = files.path(file);
        let Ok(relative) = path.strip_prefix(&project.root) else { return Vec::new() };
        let stem = project.root.join(LIVE_FOLDER).join(relative);
        let Some((folder, name)) = stem.parent().zip(stem.file_name().and_then(|name| name.to_str())) else {
            return Vec::new();
        };
        let slot = |entry: &str| match entry.strip_prefix(name)?.strip_suffix(".json")? {
            "" => Some(0),
            number => number.strip_prefix('.')?.parse::<u32>().ok(),
        };
        let listing = files.listing(folder);
        let mut names: Vec<_> = listing.entries().filter_map(|(entry, _)| Some((slot(entry)?, entry))).collect();
        names.sort_unstable();
        let found = names.into_iter().map(|(_, name)| folder.join(name));
        found.filter_map(|path| Some(files.file_id(&path)).filter(|snapshot| *files.path(*snapshot) == *path)).collect()
    }

    /// The row of the class that the editor would open and save: the one that `load_scene` picks and can call.
    pub fn editable_class(&self, file: FileId) -> Option<u32> {
        let Choice::One(_, row) = self.outline(file).choice else { return None };
        required_parameter(&*self.files().document(file).ok()?, row).is_none().then_some(row)
    }

    /// Whether it is the project's `main`, a proved target of `load_scene`, linked, or listed in the `scenes` setting.
    pub fn is_scene_file(&self, file: FileId) -> bool {
        let (files, project) = (self.files(), self.files().project(file));
        let is_loaded = || {
            let launches = self.launches(file);
            [LaunchKind::SceneFile, LaunchKind::SceneFolder]
                .iter()
                .any(|kind| launches.launch_of(file, *kind).is_some())
        };
        project.main.as_ref().is_some_and(|main| files.file_id(main) == file)
            || project.settings.is_scene(&files.path(file))
            || !self.live_snapshots(file).is_empty()
            || is_loaded()
    }
}
