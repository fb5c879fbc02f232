//! Writes frames to stdout, from whichever thread has one ready.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;
use tower_lsp_server::ls_types::notification::{Notification, ShowMessage};
use tower_lsp_server::ls_types::{MessageType, ShowMessageParams};

use super::uris::LooseUris;

/// A write blocks while the client is not reading, so the thread that reads stdin leaves writing to the others.
#[derive(Default)]
pub struct Output {
    pub loose_uris: LooseUris,
}

impl Output {
    pub fn send(&self, message: &impl Serialize) {
        if let Err(error) = self.write(message) {
            tracing::error!("cannot write to the client: {error}");
        }
    }

    pub fn notify<N: Notification>(&self, params: N::Params) {
        self.send(&json!({"jsonrpc": "2.0", "method": N::METHOD, "params": params}));
    }

    /// Never an error: Neovim turns one that arrives during a save into a failure of `:write`.
    pub fn warn(&self, message: String) {
        tracing::warn!("{message}");
        self.notify::<ShowMessage>(ShowMessageParams { typ: MessageType::WARNING, message });
    }

    fn write(&self, message: &impl Serialize) -> io::Result<()> {
        let body = if self.loose_uris.any() {
            let mut message = serde_json::to_value(message)?;
            self.loose_uris.restore(&mut message);
            serde_json::to_vec(&message)?
        } else {
            serde_json::to_vec(message)?
        };
        write_whole(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), &body].concat())
    }
}

/// `Stdout` would cut the frame at its last line end, and so wake the client twice.
#[cfg(unix)]
fn write_whole(frame: &[u8]) -> io::Result<()> {
    use std::os::fd::AsFd;

    let stdout = io::stdout().lock();
    std::fs::File::from(stdout.as_fd().try_clone_to_owned()?).write_all(frame)
}

#[cfg(not(unix))]
fn write_whole(frame: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(frame)?;
    stdout.flush()
}
