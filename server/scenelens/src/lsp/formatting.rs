//! Formatting on request, on save and as code actions, and the emit diff.

use format::{Part, PartKind};
use serde_json::json;
use syntax::layout::Preferences;
use syntax::{Edit, Span};
use tower_lsp_server::ls_types::*;

use super::actions::{Offer, is_wanted};
use super::request::Request;

const LAY_OUT: CodeActionKind = CodeActionKind::new("source.format.scenelens");
const CANONICAL: CodeActionKind = CodeActionKind::new("source.canonical.scenelens");
const PART: CodeActionKind = CodeActionKind::new("refactor.rewrite.canonical");
pub const KINDS: [CodeActionKind; 3] = [LAY_OUT, CANONICAL, PART];

/// A selection may cover thousands of parts, and no menu has room for them.
const MAX_PART_ACTIONS: usize = 12;

pub fn offer(capabilities: &mut ServerCapabilities) {
    capabilities.document_formatting_provider = Some(OneOf::Left(true));
    capabilities.document_range_formatting_provider = Some(OneOf::Left(true));
    if let Some(TextDocumentSyncCapability::Options(sync)) = &mut capabilities.text_document_sync {
        sync.will_save_wait_until = Some(true);
    }
}

/// A range is only ever laid out: the emitter's spelling would reach beyond it.
pub fn format(request: &Request, range: Option<Range>) -> Option<Vec<TextEdit>> {
    let span = range.map(|range| request.positions().span(range));
    let edits = edits(request, span, range.is_none() && is_canonical(request)).unwrap_or_else(|reason| {
        request.server.output.warn(format!("Not formatted: {reason}"));
        Vec::new()
    });
    Some(request.text_edits(edits))
}

/// A save after a delay comes in the middle of typing, so it is not formatted.
pub fn will_save(request: &Request, reason: TextDocumentSaveReason) -> Option<Vec<TextEdit>> {
    let settings = &request.view.files.project(request.target.file).settings;
    if reason == TextDocumentSaveReason::AFTER_DELAY || !is_on(request, settings.format_on_save, "formatOnSave") {
        return None;
    }
    Some(request.text_edits(edits(request, None, is_canonical(request)).ok()?))
}

pub fn actions(request: &Request, params: &CodeActionParams) -> Vec<Offer> {
    let context = &params.context;
    let mut offers = Vec::new();
    if is_wanted(&PART, context) {
        let rows = format::rows_touching(&request.document, request.positions().span(params.range));
        let parts = format::emit_diff(&request.session, request.target.file, rows).parts;
        if !parts.is_empty()
            && let Ok(preferences) = preferences(request)
        {
            offers.extend(parts.into_iter().take(MAX_PART_ACTIONS).map(|part| Offer {
                edits: format::apply_part(&request.document, &part, preferences),
                title: part.title,
                kind: PART,
            }));
        }
    }
    // Editors ask at every move of the cursor, and these two go through the whole file.
    if context.only.is_some() || context.trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC) {
        let whole =
            [(LAY_OUT, "Lay out the scene statements"), (CANONICAL, "Spell the scene as the engine's emitter does")];
        for (kind, title) in whole.into_iter().filter(|(kind, _)| is_wanted(kind, context)) {
            let edits = edits(request, None, kind == CANONICAL).unwrap_or_default();
            offers.extend((!edits.is_empty()).then(|| Offer { title: title.into(), kind, edits }));
        }
    }
    offers
}

pub fn emit_diff(request: &Request) -> Option<serde_json::Value> {
    let diff = format::emit_diff(&request.session, request.target.file, 0..u32::MAX);
    let part = |Part { kind, span, title, edits }| {
        let kind = match kind {
            PartKind::Default => "default",
            PartKind::Value => "value",
            PartKind::Local => "local",
            PartKind::Order => "order",
            PartKind::Imports => "imports",
        };
        json!({"kind": kind, "range": request.positions().range(span), "title": title, "edits": request.text_edits(edits)})
    };
    Some(json!({
        "version": request.target.stamp.map(|stamp| stamp.version),
        "parts": Vec::from_iter(diff.parts.into_iter().map(part)),
        "kept": Vec::from_iter(diff.kept.into_iter().map(|span| request.positions().range(span))),
    }))
}

/// The error says why the file is left alone.
fn edits(request: &Request, range: Option<Span>, canonical: bool) -> Result<Vec<Edit>, String> {
    let (preferences, view, file) = (preferences(request)?, request.view, request.target.file);
    let edits = match canonical {
        _ if preferences.excluded => Ok(Vec::new()),
        true => format::canonicalise(&view.cache, &view.files, file, preferences),
        false => format::lay_out(&request.session, file, preferences, range),
    };
    edits.map_err(|refusal| refusal.to_string())
}

fn preferences(request: &Request) -> Result<Preferences, String> {
    let (files, file) = (&request.view.files, request.target.file);
    files.project(file).settings.layout(&files.path(file)).map_err(|problem| problem.to_string())
}

fn is_canonical(request: &Request) -> bool {
    is_on(request, request.view.files.project(request.target.file).settings.canonical, "canonical")
}

/// The project's setting outranks the editor's.
fn is_on(request: &Request, in_project: Option<bool>, editor_key: &str) -> bool {
    in_project.unwrap_or_else(|| request.server.editor_settings.lock()[editor_key] == true)
}
