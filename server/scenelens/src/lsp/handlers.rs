//! One method for each message. What precedes a method's first `await` runs before the next message is read.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use tower_lsp_server::LanguageServer;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;

use super::actions::{Origin, actions};
use super::capabilities::{Abilities, NAME};
use super::findings::Report;
use super::server::Server;
use super::state::{Target, View};
use super::symbols::symbols;
use super::uris::{name_of, path_of};
use super::{assets, assist, formatting, navigation, parent, refactor};

pub struct Handlers(pub Arc<Server>);

impl Handlers {
    /// `scenelens/emitDiff`
    pub async fn emit_diff(&self, params: DocumentSymbolParams) -> Result<Option<serde_json::Value>> {
        self.0.answer(&params.text_document.uri, formatting::emit_diff).await
    }
}

impl LanguageServer for Handlers {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let server = &self.0;
        let abilities = *server.abilities.get_or_init(|| Abilities::of(&params.capabilities));
        _ = server.client_capabilities.set(params.capabilities);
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
        super::watching::start(&server);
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

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.0.update(|state| state.disk.wants_rescan = true);
        super::live::settle(&self.0, &params.text_document.uri).await;
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        if let Some(name) = name_of(&params.text_document.uri) {
            self.0.update(|state| state.close(&name));
        }
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let paths = params.changes.iter().filter_map(|change| path_of(&change.uri));
        self.0.update(|state| state.disk.changed.extend(paths));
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
        self.0.answer(&params.text_document.uri, |request| Some(actions(request, &params))).await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.0.answer(&params.text_document.uri, |request| formatting::format(request, None)).await
    }

    async fn range_formatting(&self, params: DocumentRangeFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.0.answer(&params.text_document.uri, |request| formatting::format(request, Some(params.range))).await
    }

    /// An error here would fail the user's save.
    async fn will_save_wait_until(&self, params: WillSaveTextDocumentParams) -> Result<Option<Vec<TextEdit>>> {
        Ok(self
            .0
            .answer(&params.text_document.uri, |request| formatting::will_save(request, params.reason))
            .await
            .unwrap_or_default())
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let at = &params.text_document_position;
        self.0.answer(&at.text_document.uri, |request| assist::completion(request, &params)).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        let at = &params.text_document_position_params;
        self.0.answer(&at.text_document.uri, |request| assist::signature_help(request, at.position)).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let at = &params.text_document_position_params;
        self.0.answer(&at.text_document.uri, |request| assist::hover(request, at.position)).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.0.answer(&params.text_document.uri, |request| assist::inlay_hints(request, params.range)).await
    }

    async fn document_color(&self, params: DocumentColorParams) -> Result<Vec<ColorInformation>> {
        Ok(self.0.answer(&params.text_document.uri, assist::colours).await?.unwrap_or_default())
    }

    async fn color_presentation(&self, params: ColorPresentationParams) -> Result<Vec<ColorPresentation>> {
        Ok(self
            .0
            .answer(&params.text_document.uri, |request| assist::colour_spellings(request, &params))
            .await?
            .unwrap_or_default())
    }

    async fn selection_range(&self, params: SelectionRangeParams) -> Result<Option<Vec<SelectionRange>>> {
        self.0.answer(&params.text_document.uri, |request| assist::selection_ranges(request, &params.positions)).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let at = &params.text_document_position_params;
        self.0.answer(&at.text_document.uri, |request| navigation::definition(request, at.position)).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let at = &params.text_document_position;
        self.0.answer(&at.text_document.uri, |request| navigation::references(request, &params)).await
    }

    async fn document_highlight(&self, params: DocumentHighlightParams) -> Result<Option<Vec<DocumentHighlight>>> {
        let at = &params.text_document_position_params;
        self.0.answer(&at.text_document.uri, |request| navigation::highlights(request, at.position)).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
        Ok(navigation::workspace_symbols(&self.0, &params.query).await)
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        navigation::prepare_rename(&self.0, params).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        navigation::rename(&self.0, params).await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.0.answer(&params.text_document.uri, assets::links).await
    }

    async fn will_rename_files(&self, params: RenameFilesParams) -> Result<Option<WorkspaceEdit>> {
        Ok(assets::will_rename(&self.0, params).await)
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<LSPAny>> {
        super::live::execute(&self.0, params).await
    }

    /// Fixes are complete when offered. Neovim checks no versions but resolves an action just before it applies it,
    /// and applies it all the same after an error, so a stale one is emptied.
    async fn code_action_resolve(&self, mut action: CodeAction) -> Result<CodeAction> {
        let origin = action.data.clone().and_then(|data| serde_json::from_value::<Origin>(data).ok());
        let is_stale = |it: Origin| name_of(&it.uri).is_none_or(|name| self.0.state.lock().stamp(&name) != it.stamp);
        if origin.is_some_and(is_stale) {
            let reason = "The file has changed since this fix was offered. Ask for it again.".to_owned();
            (action.edit, action.disabled) = (None, Some(CodeActionDisabled { reason: reason.clone() }));
            tokio::task::yield_now().await;
            self.0.output.warn(reason);
            return Ok(action);
        }
        Ok(refactor::resolve(&self.0, action).await)
    }
}
