//! What the client can do, and what we offer it.

use syntax::Encoding;
use tower_lsp_server::ls_types::*;

use super::actions::FIX_ALL;
use super::{assist, formatting, navigation, refactor};

pub const NAME: &str = "scenelens";

#[derive(Clone, Copy)]
pub struct Abilities {
    pub encoding: Encoding,
    pub pulls: bool,
    pub refreshes: bool,
    pub shows_progress: bool,
    pub watches: bool,
    pub gives_configuration: bool,
    pub checks_edit_versions: bool,
    pub creates_files: bool,
    pub resolves_edits: bool,
    pub nests_symbols: bool,
}

impl Abilities {
    pub fn of(client: &ClientCapabilities) -> Abilities {
        let (workspace, document) = (client.workspace.as_ref(), client.text_document.as_ref());
        let mut encodings = client.general.iter().filter_map(|general| general.position_encodings.as_ref()).flatten();
        let encoding = encodings.find_map(|offered| {
            [Encoding::Utf8, Encoding::Utf16, Encoding::Utf32].into_iter().find(|ours| encoding_kind(*ours) == *offered)
        });
        let yes = |flag: Option<bool>| flag == Some(true);
        Abilities {
            encoding: encoding.unwrap_or(Encoding::Utf16),
            pulls: document.is_some_and(|it| it.diagnostic.is_some()),
            refreshes: yes(workspace.and_then(|it| it.diagnostics.as_ref()?.refresh_support)),
            shows_progress: yes(client.window.as_ref().and_then(|it| it.work_done_progress)),
            watches: yes(workspace.and_then(|it| it.did_change_watched_files?.dynamic_registration)),
            gives_configuration: yes(workspace.and_then(|it| it.configuration)),
            checks_edit_versions: yes(workspace.and_then(|it| it.workspace_edit.as_ref()?.document_changes)),
            creates_files: workspace
                .and_then(|it| it.workspace_edit.as_ref()?.resource_operations.as_ref())
                .is_some_and(|operations| operations.contains(&ResourceOperationKind::Create)),
            resolves_edits: document
                .and_then(|it| it.code_action.as_ref()?.resolve_support.as_ref())
                .is_some_and(|support| support.properties.iter().any(|property| property == "edit")),
            nests_symbols: yes(
                document.and_then(|it| it.document_symbol.as_ref()?.hierarchical_document_symbol_support)
            ),
        }
    }

    pub fn offer(self) -> ServerCapabilities {
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(TextDocumentSyncSaveOptions::Supported(true)),
            ..Default::default()
        };
        let diagnostics = DiagnosticOptions {
            identifier: Some(NAME.into()),
            inter_file_dependencies: true,
            workspace_diagnostics: true,
            work_done_progress_options: WorkDoneProgressOptions { work_done_progress: Some(true) },
        };
        let actions = CodeActionOptions {
            code_action_kinds: Some(
                [&[CodeActionKind::QUICKFIX, FIX_ALL][..], &formatting::KINDS, &refactor::KINDS].concat(),
            ),
            resolve_provider: Some(true),
            ..Default::default()
        };
        let symbols = DocumentSymbolOptions {
            label: Some("Scene tree".into()),
            work_done_progress_options: WorkDoneProgressOptions::default(),
        };
        let folders =
            WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
        let mut capabilities = ServerCapabilities {
            position_encoding: Some(encoding_kind(self.encoding)),
            text_document_sync: Some(sync.into()),
            diagnostic_provider: self.pulls.then_some(DiagnosticServerCapabilities::Options(diagnostics)),
            code_action_provider: Some(actions.into()),
            document_symbol_provider: Some(OneOf::Right(symbols)),
            workspace: Some(WorkspaceServerCapabilities { workspace_folders: Some(folders), ..Default::default() }),
            ..Default::default()
        };
        [super::assets::offer, assist::offer, super::live::offer, formatting::offer, navigation::offer]
            .iter()
            .for_each(|offer| offer(&mut capabilities));
        capabilities
    }
}

/// For when our own watcher fails.
pub fn file_watchers() -> Registration {
    let watchers = vec![FileSystemWatcher { glob_pattern: GlobPattern::String("**/*".into()), kind: None }];
    Registration {
        id: NAME.into(),
        method: "workspace/didChangeWatchedFiles".into(),
        register_options: serde_json::to_value(DidChangeWatchedFilesRegistrationOptions { watchers }).ok(),
    }
}

fn encoding_kind(encoding: Encoding) -> PositionEncodingKind {
    match encoding {
        Encoding::Utf8 => PositionEncodingKind::UTF8,
        Encoding::Utf16 => PositionEncodingKind::UTF16,
        Encoding::Utf32 => PositionEncodingKind::UTF32,
    }
}
