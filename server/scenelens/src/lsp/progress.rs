//! Waiting for the workspace to be checked, and showing how far that is.

use std::sync::Arc;

use tower_lsp_server::ls_types::notification::Progress;
use tower_lsp_server::ls_types::*;

use super::output::Output;
use super::server::Server;

#[derive(Clone, Copy, Default)]
pub struct Status {
    pub done: usize,
    pub total: usize,
    /// The workspace is up to date for this many of `Chores::workspace_requests`.
    pub answered: u64,
}

impl Status {
    pub fn percentage(self) -> u32 {
        (100 * self.done / self.total.max(1)) as u32
    }
}

impl Server {
    /// Has the workspace checked from now on, and gives a number for `workspace_checked`.
    pub fn request_workspace(&self, wants_rescan: bool) -> u64 {
        self.update(|state| {
            state.disk.wants_rescan |= wants_rescan;
            state.chores.workspace_requests += 1;
            state.chores.workspace_requests
        })
    }

    pub async fn workspace_checked(&self, request: u64, token: Option<ProgressToken>) {
        // Leaves the reader's thread.
        tokio::task::yield_now().await;
        let mut bar = token.map(|token| Bar::begin(&self.output, token));
        let mut status = self.workspace_status.subscribe();
        while status.borrow().answered < request && status.changed().await.is_ok() {
            let now = *status.borrow();
            bar.iter_mut().for_each(|bar| bar.advance(now));
        }
    }

    /// For a check that no request has brought a token for.
    pub fn show_progress(self: &Arc<Self>, request: u64) {
        if !self.abilities().shows_progress || self.state.lock().folders.is_empty() {
            return;
        }
        let server = self.clone();
        self.background.spawn(async move {
            let token = ProgressToken::String(format!("scenelens/{request}"));
            if server.client.create_work_done_progress(token.clone()).await.is_ok() {
                server.workspace_checked(request, Some(token)).await;
            }
        });
    }
}

/// Ends when dropped, so also when its request is cancelled.
struct Bar<'a> {
    output: &'a Output,
    token: ProgressToken,
    percentage: u32,
}

impl<'a> Bar<'a> {
    fn begin(output: &'a Output, token: ProgressToken) -> Bar<'a> {
        let bar = Bar { output, token, percentage: 0 };
        let title = "Checking scenes".into();
        bar.send(WorkDoneProgress::Begin(WorkDoneProgressBegin { title, percentage: Some(0), ..Default::default() }));
        bar
    }

    /// An edit restarts the check, but the bar never goes back.
    fn advance(&mut self, status: Status) {
        if status.percentage() > self.percentage {
            self.percentage = status.percentage();
            self.send(WorkDoneProgress::Report(WorkDoneProgressReport {
                message: Some(format!("{}/{} files", status.done, status.total)),
                percentage: Some(self.percentage),
                cancellable: None,
            }));
        }
    }

    fn send(&self, step: WorkDoneProgress) {
        self.output.notify::<Progress>(ProgressParams {
            token: self.token.clone(),
            value: ProgressParamsValue::WorkDone(step),
        });
    }
}

impl Drop for Bar<'_> {
    fn drop(&mut self) {
        self.send(WorkDoneProgress::End(WorkDoneProgressEnd::default()));
    }
}
