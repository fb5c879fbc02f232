//! What the threads share, and how analysis is run.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, mpsc};

use files::Options;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::{Notify, watch};
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::{ClientCapabilities, Uri};

use super::capabilities::Abilities;
use super::findings::Board;
use super::output::Output;
use super::progress::Status;
use super::state::{Lane, State, Target, View};

pub struct Server {
    pub client: Client,
    pub output: Arc<Output>,
    pub foreground: Handle,
    pub background: Handle,
    /// From the command line. The client's settings go over them.
    pub options: Options,
    pub abilities: OnceLock<Abilities>,
    /// In full, for what only one feature asks about.
    pub client_capabilities: OnceLock<ClientCapabilities>,
    /// Our section of the editor's settings.
    pub editor_settings: Mutex<serde_json::Value>,
    /// Never held during analysis or a write.
    pub state: Mutex<State>,
    pub board: Board,
    pub workspace_status: watch::Sender<Status>,
    /// Tells the background that it may have work.
    pub wake: Notify,
    /// Our watcher has not failed.
    pub is_watched: AtomicBool,
    pub stop: mpsc::Sender<()>,
    has_shut_down: AtomicBool,
}

impl Server {
    pub fn new(
        client: Client,
        options: Options,
        foreground: Handle,
        background: Handle,
        stop: mpsc::Sender<()>,
    ) -> Server {
        Server {
            client,
            output: Arc::default(),
            foreground,
            background,
            state: Mutex::new(State::new(options.clone())),
            options,
            abilities: OnceLock::new(),
            client_capabilities: OnceLock::new(),
            editor_settings: Mutex::default(),
            board: Board::default(),
            workspace_status: watch::Sender::default(),
            wake: Notify::new(),
            is_watched: AtomicBool::new(true),
            stop,
            has_shut_down: AtomicBool::new(false),
        }
    }

    pub fn abilities(&self) -> Abilities {
        self.abilities.get().copied().unwrap_or_else(|| Abilities::of(&ClientCapabilities::default()))
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state.lock());
        self.wake.notify_one();
        result
    }

    /// Runs `work` on the newest text, and again if anything changes meanwhile, so that no stale result gets out.
    /// It first yields, which takes a handler off the reader's thread.
    pub async fn analyse<T>(&self, name: &Path, uri: &Uri, work: impl Fn(&View, &Target) -> T) -> T {
        loop {
            tokio::task::yield_now().await;
            let (view, target) = {
                let mut state = self.state.lock();
                (state.view(Lane::Foreground), state.target(name, uri))
            };
            match catch_unwind(AssertUnwindSafe(|| work(&view.of(&target), &target))) {
                _ if view.files.is_cancelled() => tracing::debug!("dropped a stale analysis of {}", name.display()),
                Ok(result) => return result,
                Err(panic) => resume_unwind(panic),
            }
        }
    }

    /// Makes the foreground's analysis yield. It starts again unless its request has been cancelled.
    pub fn interrupt(&self) {
        self.state.lock().cancel(Lane::Foreground);
    }

    pub fn shut_down(&self) {
        self.has_shut_down.store(true, Ordering::Relaxed);
    }

    pub fn has_shut_down(&self) -> bool {
        self.has_shut_down.load(Ordering::Relaxed)
    }
}
