#![allow(unused)]
use super::actions::Offer;
use super::request::Request;
use tower_lsp_server::ls_types::*;
pub const KINDS: [CodeActionKind; 0] = [];
pub fn offer(capabilities: &mut ServerCapabilities) {}
pub fn format(request: &Request, range: Option<Range>) -> Option<Vec<TextEdit>> {
    None
}
pub fn will_save(request: &Request, reason: TextDocumentSaveReason) -> Option<Vec<TextEdit>> {
    None
}
pub fn actions(request: &Request, params: &CodeActionParams) -> Vec<Offer> {
    Vec::new()
}
pub fn emit_diff(request: &Request) -> Option<serde_json::Value> {
    None
}
