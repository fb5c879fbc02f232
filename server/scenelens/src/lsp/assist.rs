#![allow(unused)]
use super::request::Request;
use tower_lsp_server::ls_types::*;
pub fn offer(capabilities: &mut ServerCapabilities) {}
pub fn completion(request: &Request, params: &CompletionParams) -> Option<CompletionResponse> {
    None
}
pub fn signature_help(request: &Request, position: Position) -> Option<SignatureHelp> {
    None
}
pub fn hover(request: &Request, position: Position) -> Option<Hover> {
    None
}
pub fn inlay_hints(request: &Request, range: Range) -> Option<Vec<InlayHint>> {
    None
}
pub fn colours(request: &Request) -> Option<Vec<ColorInformation>> {
    None
}
pub fn colour_spellings(request: &Request, params: &ColorPresentationParams) -> Option<Vec<ColorPresentation>> {
    None
}
pub fn selection_ranges(request: &Request, positions: &[Position]) -> Option<Vec<SelectionRange>> {
    None
}
