//! A whole project: the files that may name assets, and the assets that none names.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use files::{FileId, FileKind, Project, Snapshot};
use rustc_hash::FxHashSet;

use crate::finder::Walk;
use crate::freebody::{Game, PROJECT_FILE};
use crate::probes::{has_extension, is_asset_name};

/// Formats that name other files, and whose references we do not follow.
const NAMING_FORMATS: &str = "gltf mtl obj tmx tsx fbfont json toml";

/// Every file of the project that may name an asset.
pub fn users(files: &Snapshot, project: &Project) -> Vec<FileId> {
    let mut paths = Vec::from_iter(project.manifest());
    if let Some(game) = Game::at(files, &project.root) {
        paths.push(project.root.join(PROJECT_FILE));
        for walk in game.iter().map(|game| Walk::of(files, &game.assets, usize::MAX)) {
            let data = walk.files().filter(|(_, name)| FileKind::of(Path::new(name)) == FileKind::FreeBody);
            paths.extend(data.map(|(folder, name)| folder.join(name)));
        }
    }
    paths.iter().map(|path| files.file_id(path)).chain(files.python_files(project).iter().copied()).collect()
}

/// The assets under `folder` that nothing leads to, sorted. A path that is built at run time is not among `used`, so
/// a word in the text of `users` or of another asset counts too: an asset's name or stem, or the name of a folder
/// above it into which no known path leads.
pub fn possibly_unused(files: &Snapshot, folder: &Path, users: &[FileId], used: &FxHashSet<&Path>) -> Vec<PathBuf> {
    let walk = Walk::of(files, folder, usize::MAX);
    let game = Game::at(files, &files.project_at(folder).root).and_then(Result::ok);
    let is_asset = |(folder, name): &(&Path, &str)| {
        is_asset_name(name)
            || game.as_ref().is_some_and(|game| game.assets != game.root && folder.starts_with(&game.assets))
    };
    let mut unused: Vec<PathBuf> = walk.files().filter(is_asset).map(|(folder, name)| folder.join(name)).collect();
    unused.retain(|path| !path.ancestors().any(|path| used.contains(path)));
    let others = walk.files().filter(|(_, name)| !unused.is_empty() && has_extension(name, NAMING_FORMATS));
    let namers = others.map(|(folder, name)| files.file_id(&folder.join(name))).chain(users.iter().copied());
    let texts: Vec<_> = namers.filter_map(|file| files.text(file).ok()).collect();
    // A material library names its maps with no quotes.
    let pieces = texts.iter().flat_map(|text| text.split(['"', '\'', '/', '\\', '\n', '\r']));
    let named: FxHashSet<&str> = pieces
        .flat_map(|piece| [Some(piece), piece.rsplit(' ').next().filter(|word| word.contains('.'))])
        .flatten()
        .collect();
    let is_named = |name: Option<&OsStr>| name.and_then(OsStr::to_str).is_some_and(|name| named.contains(name));
    let entered: FxHashSet<&Path> =
        used.iter().filter(|_| !unused.is_empty()).flat_map(|path| path.ancestors()).collect();
    let is_closed = |path: &&Path| {
        *path != folder && !entered.contains(path) && game.as_ref().is_none_or(|game| game.assets != *path)
    };
    unused.retain(|path| {
        !is_named(path.file_stem()) && !path.ancestors().take_while(is_closed).any(|path| is_named(path.file_name()))
    });
    unused.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    unused
}
