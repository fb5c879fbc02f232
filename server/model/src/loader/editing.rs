//! Which files the engine's visual editor can open, and which of them a project means as scenes.

use files::FileId;

use super::launch::LaunchKind;
use super::primary::{Choice, required_parameter};
use crate::Session;

impl Session<'_> {
    /// The row of the class that the editor would open and save: the one that `load_scene` picks and can call.
    pub fn editable_class(&self, file: FileId) -> Option<u32> {
        let Choice::One(_, row) = self.outline(file).choice else { return None };
        required_parameter(&*self.files().document(file).ok()?, row).is_none().then_some(row)
    }

    /// Whether it is the project's `main`, a proved target of `load_scene`, or listed in the `scenes` setting.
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
            || is_loaded()
    }
}
