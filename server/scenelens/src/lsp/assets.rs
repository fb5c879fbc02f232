//! Links to assets, and the edits that follow a moved one.

use std::sync::Arc;

use tower_lsp_server::ls_types::*;

use super::request::Request;
use super::server::Server;

pub fn offer(_: &mut ServerCapabilities) {}

pub fn links(_: &Request) -> Option<Vec<DocumentLink>> {
    None
}

pub async fn will_rename(_: &Arc<Server>, _: RenameFilesParams) -> Option<WorkspaceEdit> {
    None
}
