//! Brings everything but the edited file up to date, once typing pauses. Any change cancels the work under way.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tower_lsp_server::ls_types::Uri;

use super::findings::Report;
use super::progress::Status;
use super::server::Server;
use super::state::{Lane, State, Target, View};
use super::uris;

/// The pause after which the other open files are checked.
const SHORT_PAUSE: Duration = Duration::from_millis(50);
/// The workspace waits as long as its last check took, within these bounds.
const LONG_PAUSE: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(5));
/// The pause after which freed memory is given back. While typing goes on, it is soon needed again.
const RELEASE_PAUSE: Duration = Duration::from_secs(1);
/// Between two rescans comes a rest of at least this, and of `REST_FACTOR` times the cost of one. So neither a client
/// that polls nor one that opens file after file can keep us busy.
const MIN_REST: Duration = Duration::from_millis(250);
const REST_FACTOR: u32 = 20;
/// The expected cost of rescanning a file, until it has been measured.
const RESCAN_PER_FILE: Duration = Duration::from_micros(20);

pub async fn run(server: Arc<Server>) {
    let mut background = Background {
        server: server.clone(),
        listing: BTreeMap::new(),
        listing_cost: Duration::ZERO,
        checked_edition: None,
        check_cost: Duration::ZERO,
        owes_refresh: false,
    };
    let mut next = Next::Idle;
    loop {
        match next {
            Next::Idle => {
                if tokio::time::timeout(RELEASE_PAUSE, server.wake.notified()).await.is_err() {
                    server.foreground.spawn(async { crate::allocator::release_unused() });
                    server.wake.notified().await;
                }
            }
            Next::At(time) => drop(tokio::time::timeout_at(time.into(), server.wake.notified()).await),
            Next::Again => {}
        }
        if server.has_shut_down() {
            return;
        }
        next = background.step().await;
    }
}

enum Next {
    Idle,
    /// Or sooner, if woken.
    At(Instant),
    Again,
}

struct Background {
    server: Arc<Server>,
    /// The Python and project files under the workspace's folders, spelt as those are.
    listing: BTreeMap<PathBuf, Uri>,
    listing_cost: Duration,
    /// The edition at which the whole workspace was last checked.
    checked_edition: Option<u64>,
    check_cost: Duration,
    owes_refresh: bool,
}

impl Background {
    async fn step(&mut self) -> Next {
        let server = self.server.clone();
        // Deaf to `wake` here, so that keystrokes do not each rouse this thread.
        while let Some(rest) = SHORT_PAUSE.checked_sub(self.quiet_time()) {
            tokio::time::sleep(rest).await;
        }
        // Lets the foreground finish first, and saves repeating its work.
        _ = server.foreground.spawn(tokio::task::yield_now()).await;
        if self.quiet_time() < SHORT_PAUSE {
            return Next::Again;
        }

        self.rescan_if_due();
        let (view, buffers, closed, requests, next_rescan) = {
            let mut state = server.state.lock();
            let rescan_time = self.rescan_time(&state);
            let view = state.view(Lane::Background);
            let buffers: Vec<_> = state.buffers().cloned().collect();
            let closed = std::mem::take(&mut state.chores.closed);
            (view, buffers, closed, state.chores.workspace_requests, state.disk.wants_rescan.then_some(rescan_time))
        };
        let is_open = |name: &PathBuf| buffers.binary_search_by(|buffer| buffer.name.cmp(name)).is_ok();

        for buffer in &buffers {
            self.owes_refresh |= self.check(&view, buffer);
        }
        for name in closed.iter().filter(|name| !is_open(name)) {
            self.owes_refresh |= self.check_unopened(&view, name) && requests > 0;
        }
        if view.files.is_cancelled() {
            server.state.lock().chores.closed.extend(closed);
            return Next::Again;
        }
        self.refresh();

        if requests > 0 {
            let is_out_of_date = self.checked_edition.is_some_and(|edition| edition != view.edition);
            let pause = self.check_cost.clamp(LONG_PAUSE.0, LONG_PAUSE.1);
            if let Some(rest) = pause.checked_sub(self.quiet_time()).filter(|_| is_out_of_date) {
                return Next::At(Instant::now() + rest);
            }
            self.list(&view);
            let differs = self.check_workspace(&view, is_open).await;
            // A pull that is about to be answered needs no refresh.
            let is_pulled = server.workspace_status.borrow().answered < requests;
            self.owes_refresh |= differs && !is_pulled;
            if view.files.is_cancelled() {
                return Next::Again;
            }
            if next_rescan.is_none() {
                server.workspace_status.send_modify(|status| status.answered = requests);
            }
            self.refresh();
        }
        next_rescan.map_or(Next::Idle, Next::At)
    }

    fn rescan_time(&self, state: &State) -> Instant {
        let rest = MIN_REST.max(REST_FACTOR * (state.disk.rescan_cost + self.listing_cost));
        state.disk.last_rescan.map_or_else(Instant::now, |last| last + rest)
    }

    fn rescan_if_due(&self) {
        let mut state = self.server.state.lock();
        let is_due = state.disk.wants_rescan && self.rescan_time(&state) <= Instant::now();
        let Some(files) = is_due.then(|| state.start_rescan()).flatten() else { return };
        drop(state);
        let start = Instant::now();
        let staleness = files.staleness();
        self.server.state.lock().absorb(staleness, start);
    }

    fn quiet_time(&self) -> Duration {
        self.server.state.lock().chores.last_change.elapsed()
    }

    fn list(&mut self, view: &View) {
        let folders = {
            let mut state = self.server.state.lock();
            if !std::mem::take(&mut state.chores.wants_listing) {
                return;
            }
            state.folders.clone()
        };
        let start = Instant::now();
        let found = view.files.discover(&folders.iter().map(|(path, _)| path.clone()).collect::<Vec<_>>());
        found.errors.iter().for_each(|error| tracing::info!("{error}"));
        let spell =
            |path: &PathBuf| folders.iter().find_map(|(root, uri)| uris::join(uri, path.strip_prefix(root).ok()?));
        let listed = found.files.into_iter().filter(|found| folders.iter().all(|(root, _)| *root != found.path));
        let before = self.listing.len();
        self.listing = listed.filter_map(|found| spell(&found.path).map(|uri| (found.path, uri))).collect();
        self.listing_cost = start.elapsed();
        self.server.state.lock().disk.rescan_cost += RESCAN_PER_FILE * self.listing.len().saturating_sub(before) as u32;
    }

    /// Tells whether any findings changed.
    async fn check_workspace(&mut self, view: &View, is_open: impl Fn(&PathBuf) -> bool) -> bool {
        let start = Instant::now();
        let mut differs = false;
        for name in self.server.board.names().iter().filter(|name| !is_open(name) && !self.listing.contains_key(*name))
        {
            differs |= self.server.post(view, name, None);
        }
        for (done, name) in self.listing.keys().enumerate().filter(|(_, name)| !is_open(name)) {
            if view.files.is_cancelled() {
                return differs;
            }
            let total = self.listing.len();
            self.server.workspace_status.send_if_modified(|status| {
                let before = std::mem::replace(status, Status { done, total, ..*status });
                before.percentage() != status.percentage()
            });
            differs |= self.check_unopened(view, name);
            tokio::task::yield_now().await;
        }
        if !view.files.is_cancelled() && self.checked_edition.replace(view.edition) != Some(view.edition) {
            self.check_cost = start.elapsed();
            tracing::debug!("checked {} files in {:?}", self.listing.len(), self.check_cost);
        }
        differs
    }

    /// Only a file of the workspace keeps findings while it is closed, and not if it is open under another name.
    fn check_unopened(&self, view: &View, name: &PathBuf) -> bool {
        let target = (self.listing.get(name))
            .map(|uri| Target::unopened(name.clone(), uri.clone(), view.files.file_id(name)))
            .filter(|target| !view.files.is_open(target.file));
        match target {
            Some(target) => self.check(view, &target),
            None => self.server.post(view, name, None),
        }
    }

    fn check(&self, view: &View, target: &Target) -> bool {
        if view.files.is_cancelled() || self.server.board.current(view, target).is_some() {
            return false;
        }
        let report =
            catch_unwind(AssertUnwindSafe(|| self.server.report(&view.of(target), target))).unwrap_or_else(|_| {
                if !view.files.is_cancelled() {
                    tracing::error!("failed to check {}", target.name.display());
                }
                Arc::new(Report::new(target.uri.clone(), target.stamp, view.edition, Vec::new()))
            });
        self.server.post(view, &target.name, Some(report))
    }

    fn refresh(&mut self) {
        if std::mem::take(&mut self.owes_refresh) {
            self.server.refresh_findings();
        }
    }
}
