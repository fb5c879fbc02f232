//! `scenelens sync`, and snapshots as the input of other commands.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use files::Store;
use model::{Cache, Scene, Session};

use super::fix::unified_diff;
use super::{Environment, Failure, Status, report_problems, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// A scene's file
    #[arg(value_name = "FILE")]
    path: PathBuf,
    /// Print the changes as a diff, and write nothing
    #[arg(long)]
    diff: bool,
    /// Delete the file's snapshots, and write nothing
    #[arg(long, conflicts_with = "diff")]
    discard: bool,
    #[command(flatten)]
    environment: Environment,
}

pub fn run(arguments: Arguments) -> Result<Status, Failure> {
    let store = Store::new(arguments.environment.options()?);
    let (files, cache) = (store.snapshot(), Cache::default());
    let (file, name) = (files.file_id(&arguments.path), arguments.path.display());
    let fail = |cause: &dyn std::fmt::Display| format!("{name}: {cause}");
    let status = report_problems([&*files.project(file)]);
    // A snapshot may outlast its scene, so this comes before the file is read.
    if arguments.discard {
        let links = live::links(&Session::new(&cache, &files), file);
        if !links.is_empty() {
            links.iter().try_for_each(live::Link::discard).map_err(|error| fail(&error))?;
            terminal::note(format!("Discarded {}.", terminal::count(links.len(), "snapshot")));
            return Ok(status);
        }
    }
    let document = files.document(file).map_err(|error| fail(&error))?;
    // As an open file, it is evaluated once, and an edit to it replays only what it touches.
    let open = files.with_document(file, document.clone());
    let session = Session::new(&cache, &open);
    let links = live::links(&session, file);
    if links.is_empty() || arguments.discard {
        terminal::note(format!("{name} has no live snapshot."));
        return Ok(status);
    }

    let (edited, outcomes) = live::sync_all(&session, file, &links).map_err(|cause| fail(&cause))?;
    let (before, after) = (document.text(), edited.text());
    if arguments.diff {
        let (path, bom) = (files.path(file), files.bom(file));
        terminal::print(&unified_diff([(&*path, format!("{bom}{before}"), format!("{bom}{after}"))].into_iter()))?;
    } else {
        if before != after {
            store.write(file, &after).map_err(|error| fail(&error))?;
        }
        for (link, _) in links.iter().zip(&outcomes).filter(|(link, it)| link.has_changes() && it.refused.is_empty()) {
            link.settle().map_err(|error| fail(&error))?;
        }
    }
    let refused: Vec<_> = outcomes.iter().flat_map(|outcome| &outcome.refused).collect();
    refused.iter().for_each(|change| terminal::warning(format!("{name}: not written: {change}")));
    let written = terminal::count(outcomes.iter().map(|outcome| outcome.written).sum(), "change");
    terminal::note(format!(
        "{} {written}, and refused {}.",
        if arguments.diff { "Would write" } else { "Wrote" },
        refused.len()
    ));
    let is_clean = refused.is_empty() && (!arguments.diff || before == after);
    // Freeing a large scene takes a good part of the run, and the process is about to end.
    std::mem::forget((edited, links));
    std::mem::forget(session);
    std::mem::forget(cache);
    Ok(status.max(if is_clean { Status::Clean } else { Status::Findings }))
}

/// The live tree, if the path is a snapshot's.
pub fn live_scene(session: &Session, path: &Path) -> Option<Result<Arc<Scene>, String>> {
    let files = session.files();
    let path = files.path(files.file_id(path));
    let links = live::links(session, files.file_id(&live::scene_file(&path)?));
    Some(
        links
            .iter()
            .find(|link| link.path == path)
            .ok_or("there is no such snapshot".to_owned())
            .and_then(|it| it.scene(session)),
    )
}

/// The path of a scene's first snapshot.
pub fn snapshot_of(session: &Session, scene: &Path) -> Result<PathBuf, Failure> {
    let links = live::links(session, session.files().file_id(scene));
    let missing = || format!("{} has no live snapshot, so a second scene is needed", scene.display());
    links.first().map(|link| link.path.to_path_buf()).ok_or_else(missing)
}
