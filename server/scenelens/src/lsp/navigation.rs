//! Definition, references, highlights, workspace symbols and rename.

use std::path::{Path, PathBuf};
use std::time::Instant;

use files::{FileId, Snapshot};
use ide::navigate::{self, FileEdits, Place, Refusal, Workspace};
use rustc_hash::FxHashMap;
use syntax::Span;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::*;

use super::capabilities::Abilities;
use super::request::Request;
use super::server::Server;
use super::state::{State, Target, View};
use super::uris;

/// The protocol's code for a sound request that cannot be granted.
const REQUEST_FAILED: i64 = -32803;

pub fn offer(capabilities: &mut ServerCapabilities) {
    capabilities.definition_provider = Some(OneOf::Left(true));
    capabilities.references_provider = Some(OneOf::Left(true));
    capabilities.document_highlight_provider = Some(OneOf::Left(true));
    capabilities.workspace_symbol_provider = Some(OneOf::Left(true));
    let rename = RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() };
    capabilities.rename_provider = Some(OneOf::Right(rename));
}

pub fn definition(request: &Request, position: Position) -> Option<GotoDefinitionResponse> {
    let cursor = cursor(request, position);
    let Some(found) = navigate::definition(workspace(request.view), &cursor) else {
        return super::assets::definition(request, cursor.span.start);
    };
    let names = Names::new(request.server, &request.view.files, Some(request.target));
    let locations = found.targets.iter().filter_map(|place| names.location(place));
    let client = request.server.client_capabilities.get();
    if client.and_then(|it| it.text_document.as_ref()?.definition?.link_support) != Some(true) {
        return Some(GotoDefinitionResponse::Array(locations.collect()));
    }
    let link = |Location { uri, range }| LocationLink {
        origin_selection_range: Some(request.positions().range(found.origin)),
        target_uri: uri,
        target_range: range,
        target_selection_range: range,
    };
    Some(GotoDefinitionResponse::Link(locations.map(link).collect()))
}

pub fn references(request: &Request, params: &ReferenceParams) -> Option<Vec<Location>> {
    let cursor = cursor(request, params.text_document_position.position);
    let mentions = navigate::references(workspace(request.view), &cursor)?;
    let names = Names::new(request.server, &request.view.files, Some(request.target));
    let wanted = mentions.iter().filter(|mention| params.context.include_declaration || !mention.is_declaration);
    Some(wanted.filter_map(|mention| names.location(&mention.place)).collect())
}

pub fn highlights(request: &Request, position: Position) -> Option<Vec<DocumentHighlight>> {
    let highlight = |mention: navigate::Mention| DocumentHighlight {
        range: request.positions().range(mention.place.span),
        kind: Some(if mention.is_declaration { DocumentHighlightKind::WRITE } else { DocumentHighlightKind::READ }),
    };
    let mentions = navigate::highlights(workspace(request.view), &cursor(request, position))?;
    Some(mentions.into_iter().map(highlight).collect())
}

#[expect(deprecated, reason = "the `deprecated` field cannot be left out")]
pub async fn workspace_symbols(server: &Server, query: &str) -> Option<WorkspaceSymbolResponse> {
    // Analysis is run on behalf of some document or folder, and any will do.
    let (name, uri) = {
        let state = server.state.lock();
        state.folders.first().cloned().or_else(|| state.buffers().next().map(|it| (it.name.clone(), it.uri.clone())))?
    };
    let search = |view: &View, _: &Target| {
        let names = Names::new(server, &view.files, None);
        let folders: Vec<PathBuf> = names.folders.iter().map(|(path, _)| path.clone()).collect();
        let mut files: Vec<FileId> = names.open.keys().copied().collect();
        files.sort_by_cached_key(|file| view.files.path(*file));
        let found = view.files.discover(&folders).files.into_iter().map(|found| found.file);
        files.extend(found.filter(|file| !names.open.contains_key(file)));
        let convert = |symbol: navigate::Symbol| {
            Some(SymbolInformation {
                location: names.location(&symbol.place)?,
                name: symbol.name,
                kind: kind(symbol.kind),
                tags: None,
                deprecated: None,
                container_name: symbol.container,
            })
        };
        navigate::symbols(workspace(view), &files, query).into_iter().filter_map(convert).collect()
    };
    Some(WorkspaceSymbolResponse::Flat(server.analyse(&name, &uri, search).await))
}

pub async fn prepare_rename(
    server: &Server,
    params: TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>> {
    let prepare = |request: &Request| {
        let found = navigate::prepare_rename(workspace(request.view), &cursor(request, params.position))?;
        Some(found.map(|(span, placeholder)| PrepareRenameResponse::RangeWithPlaceholder {
            range: request.positions().range(span),
            placeholder,
        }))
    };
    server.answer(&params.text_document.uri, prepare).await?.transpose().map_err(refused)
}

pub async fn rename(server: &Server, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
    let TextDocumentPositionParams { text_document, position } = params.text_document_position;
    let Some(name) = uris::name_of(&text_document.uri) else { return Ok(None) };
    let stamp = server.state.lock().stamp(&name);
    rescan(server).await;
    let rename = |request: &Request| {
        if request.target.stamp != stamp {
            return Some(Err(Error::content_modified()));
        }
        let found = navigate::rename(workspace(request.view), &cursor(request, position), &params.new_name)?;
        let names = Names::new(server, &request.view.files, Some(request.target));
        Some(found.and_then(|found| Ok((names.workspace_edit(found.files)?, found.warning))).map_err(refused))
    };
    let Some((edit, warning)) = server.answer(&text_document.uri, rename).await?.transpose()? else { return Ok(None) };
    warning.into_iter().for_each(|warning| server.output.warn(warning));
    Ok(Some(edit))
}

/// No version guards the edits of an unopened file, so the disk is read again, off the reader's thread.
pub(super) async fn rescan(server: &Server) {
    tokio::task::yield_now().await;
    if let Some(files) = server.update(State::start_rescan) {
        let start = Instant::now();
        let staleness = files.staleness();
        server.update(|state| state.absorb(staleness, start));
    }
}

pub fn workspace_edit(changes: Vec<(Target, Vec<TextEdit>)>, abilities: Abilities) -> WorkspaceEdit {
    if !abilities.checks_edit_versions {
        return WorkspaceEdit::new(changes.into_iter().map(|(target, edits)| (target.uri, edits)).collect());
    }
    let versioned = |(Target { uri, stamp, .. }, edits): (Target, Vec<TextEdit>)| TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri, version: stamp.map(|stamp| stamp.version) },
        edits: edits.into_iter().map(OneOf::Left).collect(),
    };
    let edits = DocumentChanges::Edits(changes.into_iter().map(versioned).collect());
    WorkspaceEdit { document_changes: Some(edits), ..WorkspaceEdit::default() }
}

fn refused(Refusal(reason): Refusal) -> Error {
    Error { code: ErrorCode::ServerError(REQUEST_FAILED), message: reason.into(), data: None }
}

pub(super) fn workspace(view: &View) -> Workspace<'_> {
    Workspace { cache: &view.cache, files: &view.files }
}

fn cursor(request: &Request, position: Position) -> Place {
    let offset = request.positions().span(Range::new(position, position)).start;
    Place { file: request.target.file, document: request.document.clone(), span: Span::new(offset, offset) }
}

fn kind(kind: navigate::SymbolKind) -> SymbolKind {
    match kind {
        navigate::SymbolKind::Module => SymbolKind::MODULE,
        navigate::SymbolKind::Scene => SymbolKind::CLASS,
        navigate::SymbolKind::Node => SymbolKind::OBJECT,
        navigate::SymbolKind::Property => SymbolKind::PROPERTY,
        navigate::SymbolKind::Signal => SymbolKind::EVENT,
        navigate::SymbolKind::Action => SymbolKind::KEY,
    }
}

/// How the client knows each file.
pub(super) struct Names<'a> {
    server: &'a Server,
    files: &'a Snapshot,
    open: FxHashMap<FileId, Target>,
    /// Free of symlinks.
    folders: Vec<(PathBuf, Uri)>,
}

impl<'a> Names<'a> {
    pub fn new(server: &'a Server, files: &'a Snapshot, asker: Option<&Target>) -> Names<'a> {
        let (open, folders) = {
            let state = server.state.lock();
            let buffers = state.buffers().filter(|buffer| buffer.displaced.is_none()).chain(asker);
            (buffers.map(|buffer| (buffer.file, buffer.clone())).collect(), state.folders.clone())
        };
        let resolve = |(path, uri): (PathBuf, Uri)| (files.path(files.file_id(&path)).to_path_buf(), uri);
        Names { server, files, open, folders: folders.into_iter().map(resolve).collect() }
    }

    /// An editor drops the BOM of a file as it loads it, so that of an unopened file takes up no column.
    fn target(&self, file: FileId) -> Option<Target> {
        self.open.get(&file).cloned().or_else(|| {
            let path = self.files.path(file);
            Some(Target::unopened(path.to_path_buf(), self.uri(&path)?, file))
        })
    }

    pub fn uri(&self, path: &Path) -> Option<Uri> {
        let spelt = self.folders.iter().find_map(|(root, uri)| uris::join(uri, path.strip_prefix(root).ok()?));
        spelt.or_else(|| Uri::from_file_path(path))
    }

    fn location(&self, place: &Place) -> Option<Location> {
        let target = self.target(place.file)?;
        let range = target.positions(&place.document, self.server.abilities().encoding).range(place.span);
        Some(Location::new(target.uri, range))
    }

    pub fn workspace_edit(&self, files: Vec<FileEdits>) -> std::result::Result<WorkspaceEdit, Refusal> {
        let abilities = self.server.abilities();
        let mut changes = Vec::new();
        for FileEdits { file, document, edits } in files {
            let unnamed = || Refusal(format!("`{}` has no URI.", self.files.path(file).display()));
            let target = self.target(file).ok_or_else(unnamed)?;
            let positions = target.positions(&document, abilities.encoding);
            let edits = edits.into_iter().map(|edit| TextEdit::new(positions.range(edit.span), edit.text));
            let edits = edits.collect();
            changes.push((target, edits));
        }
        Ok(workspace_edit(changes, abilities))
    }
}
