#![allow(unused)]
use super::actions::Offer;
use super::request::Request;
use tower_lsp_server::ls_types::*;
pub const KINDS: [CodeActionKind; 0] = [];
pub fn actions(request: &Request, params: &CodeActionParams) -> Vec<Offer> {
    Vec::new()
}
