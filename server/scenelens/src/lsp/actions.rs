//! Code actions. We only ever offer edits: the client applies them.

use lint::Safety;
use serde::{Deserialize, Serialize};
use syntax::Edit;
use tower_lsp_server::ls_types::*;

use super::capabilities::Abilities;
use super::findings::diagnostic;
use super::request::Request;
use super::state::{Stamp, Target};
use super::{formatting, refactor};

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.scenelens");

/// The text that an action was made for. It travels in the action's `data`.
#[derive(Serialize, Deserialize)]
pub struct Origin {
    pub uri: Uri,
    pub stamp: Option<Stamp>,
}

/// An action on the requested document.
pub struct Offer {
    pub title: String,
    pub kind: CodeActionKind,
    pub edits: Vec<Edit>,
}

pub fn actions(request: &Request, params: &CodeActionParams) -> CodeActionResponse {
    let Request { view, target, document, abilities, .. } = request;
    let positions = request.positions();
    let action = |title, kind, edits: Vec<Edit>| CodeAction {
        title,
        kind: Some(kind),
        edit: Some(workspace_edit(target, request.text_edits(edits), *abilities)),
        data: serde_json::to_value(Origin { uri: target.uri.clone(), stamp: target.stamp }).ok(),
        ..CodeAction::default()
    };
    let context = &params.context;
    let findings = lint::check(&request.session, target.file);
    let mut actions =
        super::live::actions(request, params, |title, edits| action(title, CodeActionKind::QUICKFIX, edits));
    if is_wanted(&CodeActionKind::QUICKFIX, context) {
        for fix in ide::quick_fixes(document, &findings, positions.span(params.range)) {
            actions.push(CodeAction {
                diagnostics: Some(vec![diagnostic(fix.diagnostic, positions.range(fix.diagnostic.span))]),
                is_preferred: fix.is_preferred.then_some(true),
                ..action(fix.title, CodeActionKind::QUICKFIX, fix.edits)
            });
        }
    }
    // Editors ask at every move of the cursor, and fixing everything means analysing the file again.
    let is_cursor_move = context.only.is_none() && context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
    if is_wanted(&FIX_ALL, context)
        && !is_cursor_move
        && findings.iter().flat_map(|finding| &finding.fixes).any(|fix| fix.safety == Safety::Safe)
        && let Some(edits) = ide::fix_all(&view.cache, &view.files, target.file, document)
    {
        actions.push(action("Apply all safe scenelens fixes".into(), FIX_ALL, edits));
    }
    let offers = formatting::actions(request, params).into_iter();
    actions.extend(offers.map(|offer| action(offer.title, offer.kind, offer.edits)));
    actions.extend(refactor::actions(request, params));
    actions.into_iter().map(Into::into).collect()
}

pub fn is_wanted(kind: &CodeActionKind, context: &CodeActionContext) -> bool {
    let covers = |wanted: &CodeActionKind| {
        let rest = kind.as_str().strip_prefix(wanted.as_str());
        wanted.as_str().is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    context.only.as_ref().is_none_or(|only| only.iter().any(covers))
}

pub fn workspace_edit(target: &Target, edits: Vec<TextEdit>, abilities: Abilities) -> WorkspaceEdit {
    super::navigation::workspace_edit(vec![(target.clone(), edits)], abilities)
}
