//! `scenelens/physics`: a picture of each scene's colliders.

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::TextDocumentIdentifier;

use super::handlers::Handlers;
use super::request::Request;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PictureParams {
    text_document: TextDocumentIdentifier,
    width: Option<f32>,
}

impl Handlers {
    pub async fn physics(&self, params: PictureParams) -> Result<Option<Value>> {
        let draw = |request: &Request| {
            let pictures = ide::physics::pictures(&request.session, request.target.file, params.width);
            Some(pictures.into_iter().map(|(class, svg)| json!({ "class": class, "svg": svg })).collect())
        };
        self.0.answer(&params.text_document.uri, draw).await
    }
}
