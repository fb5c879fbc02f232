//! Follows the disk, since many clients report its changes late or not at all.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use model::LIVE_FOLDER;

use super::capabilities::file_watchers;
use super::server::Server;
use super::state::{Target, View};

/// Gives a new store's watcher a thread, which ends with that store.
pub fn start(server: &Arc<Server>) {
    let Some(watcher) = server.state.lock().watcher.take() else { return };
    let server = server.clone();
    super::spawn_thread("watcher", move || {
        for news in watcher {
            match news {
                Ok(stale) => {
                    let (changes, files) = server.update(|state| (state.catch_up(stale), state.files()));
                    let is_live = |file| files.path(file).ancestors().any(|folder| folder.ends_with(LIVE_FOLDER));
                    let moves_hints =
                        changes.layout || changes.files.iter().chain(&changes.probed).copied().any(is_live);
                    if !changes.is_empty() {
                        // Waiting keeps a disk that changes all the time from cancelling every analysis.
                        _ = server.foreground.block_on(server.foreground.spawn(announce(server.clone(), moves_hints)));
                    }
                }
                Err(error) => fall_back(&server, error),
            }
        }
    });
}

/// Checks the open files now, rather than at the next pause.
async fn announce(server: Arc<Server>, moves_hints: bool) {
    let buffers: Vec<_> = server.state.lock().buffers().cloned().collect();
    let check = |view: &View, target: &Target| {
        target.stamp.is_some() && server.post(view, &target.name, Some(server.report(view, target)))
    };
    for Target { name, uri, .. } in &buffers {
        if server.analyse(name, uri, check).await {
            server.refresh_findings();
        }
    }
    let workspace = server.client_capabilities.get().and_then(|it| it.workspace.as_ref());
    if moves_hints && workspace.and_then(|it| it.inlay_hint.as_ref()?.refresh_support) == Some(true) {
        let client = server.client.clone();
        server.background.spawn(async move { client.inlay_hint_refresh().await });
    }
}

fn fall_back(server: &Arc<Server>, error: files::WatchError) {
    if !server.is_watched.swap(false, Ordering::Relaxed) {
        return;
    }
    let server = server.clone();
    server.background.clone().spawn(async move {
        let is_reported =
            server.abilities().watches && server.client.register_capability(vec![file_watchers()]).await.is_ok();
        let when = if is_reported { "when the editor reports them" } else { "at the next open or save" };
        server.output.warn(format!("Some changes on disk will be seen only {when}, because {error}."));
    });
}
