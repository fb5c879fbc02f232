//! The module that an emitted file imports a node class from.

use std::path::Path;
use std::sync::Arc;

use files::FileId;
use model::{Class, Session, Value};
use sha2::{Digest, Sha256};

use crate::names::CORE;

/// For a user's class, that is the name under which the engine's loader has registered its file. An error is a clause.
pub(crate) fn module_of(session: &Session, scene: FileId, class: &Arc<Class>) -> Result<String, &'static str> {
    let Some(source) = class.source.filter(|_| !class.is_engine()) else { return Ok(CORE.to_owned()) };
    let is_global = |module: Arc<model::Module>| matches!(module.global(&class.name), Some(Value::Class(global)) if global.is(class));
    if !session.module(source.file).is_some_and(is_global) {
        return Err("it is not defined at the top level of its file");
    }
    let files = session.files();
    let (scene, file) = (files.path(scene), files.path(source.file));
    let folder =
        scene.parent().filter(|folder| file.parent() == Some(folder) && files.entry(folder, "__init__.py").is_none());
    let folder = folder.ok_or("the name of its module depends on how the game is launched")?;
    let root = folder.ancestors().find(|folder| files.entry(folder, "simvx.toml").is_some());
    let key = |kind: &str, path: &Path, shown: &Path| {
        let within =
            root.and_then(|root| shown.strip_prefix(root).ok()).filter(|within| within.iter().next().is_some());
        let label = within.unwrap_or(Path::new(shown.file_name().unwrap_or_default()));
        let digest = Sha256::digest(path.as_os_str().as_encoded_bytes());
        let digest: String = digest[..6].iter().map(|byte| format!("{byte:02x}")).collect();
        format!("_simvx_{kind}_{}_{digest}", underscored(label))
    };
    Ok(match file.file_stem().filter(|_| file != scene) {
        Some(neighbour) => format!("{}.{}", key("beside", folder, folder), neighbour.display()),
        None => key("scene", &scene, &scene.with_extension("")),
    })
}

/// Each separator, and each run of other characters that an ASCII name cannot hold, becomes one underscore.
fn underscored(path: &Path) -> String {
    let joined = path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("_");
    let mut letters: Vec<_> =
        joined.chars().map(|letter| (letter.is_ascii_alphanumeric() || letter == '_').then_some(letter)).collect();
    letters.dedup_by(|a, b| a.is_none() && b.is_none());
    letters.into_iter().map(|letter| letter.unwrap_or('_')).collect()
}
