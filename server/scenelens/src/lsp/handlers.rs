//! One method for each message. What precedes a method's first `await` runs before the next message is read.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use tower_lsp_server::LanguageServer;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;

use super::actions::{Origin, actions};
use super::capabilities::{Abilities, NAME, file_watchers};
use super::findings::Report;
use super::parent;
use super::server::Server;
use super::state::{Target, View};
use super::symbols::symbols;
use super::uris::{name_of, path_of};

pub struct Handlers(pub Arc<Server>);

impl LanguageServer for Handlers {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let server = &self.0;
        let abilities = *server.abilities.get_or_init(|| Abilities::of(&params.capabilities));
        #[expect(deprecated, reason = "clients without workspace folders still send it")]
        let roots: Vec<Uri> = match params.workspace_folders.filter(|folders| !folders.is_empty()) {
            Some(folders) => folders.into_iter().map(|folder| folder.uri).collect(),
            None => params.root_uri.into_iter().collect(),
        };
        server.state.lock().folders = roots.into_iter().filter_map(|uri| Some((path_of(&uri)?, uri))).collect();
        if let Some(settings) = &params.initialization_options {
            server.configure(settings.get(NAME).unwrap_or(settings));
        }
        if let Some(process) = params.process_id {
            let stop = server.stop.clone();
            parent::watch(process, move || _ = stop.send(()));
        }
        Ok(InitializeResult {
            capabilities: abilities.offer(),
            server_info: Some(ServerInfo { name: NAME.into(), version: Some(env!("CARGO_PKG_VERSION").into()) }),
            ..InitializeResult::default()
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        let server = self.0.clone();
        if !server.abilities().pulls {
            server.show_progress(server.request_workspace(false));
        }
        if server.abilities().watches {
            self.0.background.spawn(async move {
                match server.client.register_capability(vec![file_watchers()]).await {
                    Ok(()) => server.is_watched.store(true, Ordering::Relaxed),
                    Err(error) => {
                        tracing::warn!("the client will not watch files, so they are re-read on save: {error}")
                    }
                }
            });
        }
    }

    async fn shutdown(&self) -> Result<()> {
        self.0.shut_down();
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, version, text, .. } = params.text_document;
        let Some(name) = name_of(&uri) else { return };
        self.0.update(|state| state.open(name.clone(), uri.clone(), version, &text));
        self.0.push_soon(name, uri);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        let Some(name) = name_of(&uri) else { return };
        self.0.update(|state| state.edit(&name, version, params.content_changes, self.0.abilities().encoding));
        self.0.push_soon(name, uri);
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        self.0.update(|state| state.disk.wants_rescan = true);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        if let Some(name) = name_of(&params.text_document.uri) {
            self.0.update(|state| state.close(&name));
        }
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        self.0.update(|state| {
            for path in params.changes.iter().filter_map(|change| path_of(&change.uri)) {
                if path.extension().is_some_and(|extension| extension == "py" || extension == "toml") {
                    state.disk.changed.push(path);
                } else {
                    state.disk.wants_rescan = true;
                }
            }
        });
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let WorkspaceFoldersChangeEvent { added, removed } = params.event;
        let removed: Vec<_> = removed.iter().filter_map(|folder| path_of(&folder.uri)).collect();
        let is_checked = self.0.update(|state| {
            state.folders.retain(|(path, _)| !removed.contains(path));
            state.folders.extend(added.into_iter().filter_map(|folder| Some((path_of(&folder.uri)?, folder.uri))));
            state.chores.wants_listing = true;
            state.chores.workspace_requests > 0
        });
        if is_checked && !self.0.abilities().pulls {
            self.0.show_progress(self.0.request_workspace(false));
        }
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        self.0.reconfigure(&params.settings);
    }

    async fn diagnostic(&self, params: DocumentDiagnosticParams) -> Result<DocumentDiagnosticReportResult> {
        let (server, uri) = (&self.0, params.text_document.uri);
        let check = |view: &View, target: &Target| {
            let report = server.report(view, target);
            if target.stamp.is_some() {
                server.post(view, &target.name, Some(report.clone()));
            }
            report
        };
        let report = match name_of(&uri) {
            Some(name) => server.analyse(&name, &uri, check).await,
            None => Arc::new(Report::empty(uri)),
        };
        Ok(report.for_document(params.previous_result_id.as_deref()).into())
    }

    async fn workspace_diagnostic(&self, params: WorkspaceDiagnosticParams) -> Result<WorkspaceDiagnosticReportResult> {
        let (server, token) = (&self.0, params.work_done_progress_params.work_done_token);
        let request = server.request_workspace(!server.is_watched.load(Ordering::Relaxed));
        if request == 1 && token.is_none() {
            server.show_progress(request);
        }
        server.workspace_checked(request, token).await;
        Ok(server.board.workspace_report(params.previous_result_ids).into())
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        let uri = params.text_document.uri;
        let Some(name) = name_of(&uri) else { return Ok(None) };
        Ok(self.0.analyse(&name, &uri, |view, target| symbols(view, target, self.0.abilities())).await)
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let uri = &params.text_document.uri;
        let Some(name) = name_of(uri) else { return Ok(None) };
        let stamp = self.0.state.lock().stamp(&name);
        let offer = |view: &View, target: &Target| {
            // The request's range means nothing in a later text.
            if target.stamp != stamp {
                return Err(Error::content_modified());
            }
            Ok(Some(actions(view, target, &params, self.0.abilities())))
        };
        self.0.analyse(&name, uri, offer).await
    }

    /// Actions are complete when offered. Neovim checks no versions but resolves an action just before it applies it,
    /// and applies it all the same after an error, so a stale one is emptied.
    async fn code_action_resolve(&self, mut action: CodeAction) -> Result<CodeAction> {
        let origin = action.data.clone().and_then(|data| serde_json::from_value::<Origin>(data).ok());
        let is_stale = |it: Origin| name_of(&it.uri).is_none_or(|name| self.0.state.lock().stamp(&name) != it.stamp);
        if origin.is_some_and(is_stale) {
            let reason = "The file has changed since this fix was offered. Ask for it again.".to_owned();
            (action.edit, action.disabled) = (None, Some(CodeActionDisabled { reason: reason.clone() }));
            tokio::task::yield_now().await;
            self.0.output.warn(reason);
        }
        Ok(action)
    }
}
