//! Notices the live snapshots of open files, since many clients report changes on disk late or not at all.
//!
//! It polls: the folder usually does not exist, and one failed `stat` a few times a second costs less than a watch on
//! each folder in which it might appear.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use model::LIVE_FOLDER;

use super::server::Server;
use super::state::Target;

const LINKED_INTERVAL: Duration = Duration::from_millis(20);
const IDLE_INTERVAL: Duration = Duration::from_millis(150);

/// Each snapshot, with its time and size.
type Listing = BTreeMap<PathBuf, (Option<SystemTime>, u64)>;

/// Runs until the server shuts down.
pub fn watch(server: Arc<Server>) {
    let mut known = BTreeMap::<PathBuf, Listing>::new();
    while !server.has_shut_down() {
        std::thread::sleep(if known.is_empty() { IDLE_INTERVAL } else { LINKED_INTERVAL });
        let mut before = std::mem::take(&mut known);
        for (target, stem) in stems(&server) {
            let (old, new) = (before.remove(&target.name).unwrap_or_default(), list(&stem));
            let changed: BTreeSet<&PathBuf> =
                old.keys().chain(new.keys()).filter(|it| old.get(*it) != new.get(*it)).collect();
            if !changed.is_empty() {
                server.update(|state| {
                    state.disk.changed.extend(changed.into_iter().cloned());
                    // The folders on the way may be new too.
                    let folders = stem.ancestors().skip(1).take_while(|it| it.iter().any(|part| part == ".simvx"));
                    state.disk.changed.extend(folders.filter(|_| old.is_empty()).map(Path::to_owned));
                });
                // Waiting for the answer keeps a scene that changes all the time from cancelling every analysis.
                _ = server.foreground.block_on(server.foreground.spawn(announce(server.clone(), target.clone())));
            }
            known.extend((!new.is_empty()).then_some((target.name, new)));
        }
    }
}

/// Each open file, with the path that its snapshots start with.
fn stems(server: &Server) -> Vec<(Target, PathBuf)> {
    let (files, targets) = {
        let state = server.state.lock();
        (state.files(), state.buffers().cloned().collect::<Vec<_>>())
    };
    let stem = |target: Target| {
        let (path, project) = (files.path(target.file), files.project(target.file));
        let relative = path.strip_prefix(&project.root).ok().filter(|_| path.is_absolute())?;
        Some((target, project.root.join(LIVE_FOLDER).join(relative)))
    };
    targets.into_iter().filter_map(stem).collect()
}

fn list(stem: &Path) -> Listing {
    let entries = stem.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let is_snapshot = |path: &PathBuf| {
        path.extension().is_some_and(|it| it == "json")
            && path.as_os_str().as_encoded_bytes().starts_with(stem.as_os_str().as_encoded_bytes())
    };
    let stamped = |path: PathBuf| path.metadata().ok().map(|it| (path, (it.modified().ok(), it.len())));
    entries.map(|entry| entry.path()).filter(is_snapshot).filter_map(stamped).collect()
}

async fn announce(server: Arc<Server>, Target { name, uri, .. }: Target) {
    let check = |view: &super::state::View, target: &Target| {
        let report = server.report(view, target);
        server.post(view, &target.name, Some(report));
    };
    server.analyse(&name, &uri, check).await;
    let (abilities, workspace) =
        (server.abilities(), server.client_capabilities.get().and_then(|it| it.workspace.as_ref()));
    let refreshes_hints = workspace.and_then(|it| it.inlay_hint.as_ref()?.refresh_support) == Some(true);
    if abilities.pulls && abilities.refreshes {
        let client = server.client.clone();
        server.background.spawn(async move { client.workspace_diagnostic_refresh().await });
    }
    if refreshes_hints {
        let client = server.client.clone();
        server.background.spawn(async move { client.inlay_hint_refresh().await });
    }
}
