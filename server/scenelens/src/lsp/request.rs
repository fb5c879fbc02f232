//! What a feature needs to answer a request about one document.

use std::sync::Arc;

use model::Session;
use syntax::{Document, Edit};
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;

use super::capabilities::Abilities;
use super::positions::Positions;
use super::server::Server;
use super::state::{Target, View};
use super::uris::name_of;

pub struct Request<'a> {
    pub server: &'a Server,
    pub view: &'a View,
    pub target: &'a Target,
    pub session: Session<'a>,
    pub document: Arc<Document>,
    pub abilities: Abilities,
}

impl Request<'_> {
    pub fn positions(&self) -> Positions<'_> {
        self.target.positions(&self.document, self.abilities.encoding)
    }

    pub fn text_edits(&self, edits: Vec<Edit>) -> Vec<TextEdit> {
        edits.into_iter().map(|edit| TextEdit::new(self.positions().range(edit.span), edit.text)).collect()
    }
}

impl Server {
    /// Answers for the text that the request was made about: its positions mean nothing in a later one. A document
    /// that cannot be read gets no answer.
    pub async fn answer<T>(&self, uri: &Uri, work: impl Fn(&Request) -> Option<T>) -> Result<Option<T>> {
        let Some(name) = name_of(uri) else { return Ok(None) };
        let stamp = self.state.lock().stamp(&name);
        let answer = |view: &View, target: &Target| {
            if target.stamp != stamp {
                return Err(Error::content_modified());
            }
            let Ok(document) = view.files.document(target.file) else { return Ok(None) };
            let session = Session::new(&view.cache, &view.files);
            Ok(work(&Request { server: self, view, target, session, document, abilities: self.abilities() }))
        };
        self.analyse(&name, uri, answer).await
    }
}
