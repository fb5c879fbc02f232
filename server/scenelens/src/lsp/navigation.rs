#![allow(unused)]
use super::request::Request;
use super::server::Server;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;
pub fn offer(capabilities: &mut ServerCapabilities) {}
pub fn definition(request: &Request, position: Position) -> Option<GotoDefinitionResponse> {
    None
}
pub fn references(request: &Request, params: &ReferenceParams) -> Option<Vec<Location>> {
    None
}
pub fn highlights(request: &Request, position: Position) -> Option<Vec<DocumentHighlight>> {
    None
}
pub async fn workspace_symbols(server: &Server, query: &str) -> Option<WorkspaceSymbolResponse> {
    None
}
pub async fn prepare_rename(
    server: &Server,
    params: TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>> {
    Ok(None)
}
pub async fn rename(server: &Server, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
    Ok(None)
}
