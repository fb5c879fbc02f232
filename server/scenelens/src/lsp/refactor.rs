//! Refactorings: as code actions, whose edits are worked out when one is chosen, and as the requests of a tree view.

use edit::Refusal;
use ide::refactor::{Offer, Operation, Refactoring, TreeNode};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use syntax::Span;
use syntax::ast::Name;
use tower_lsp_server::jsonrpc;
use tower_lsp_server::ls_types::*;

use super::actions::{Origin, is_wanted, workspace_edit};
use super::handlers::Handlers;
use super::request::Request;
use super::server::Server;
use super::{navigation, uris};

pub const KINDS: [CodeActionKind; 2] = [CodeActionKind::REFACTOR_REWRITE, CodeActionKind::REFACTOR_EXTRACT];

/// Finds the same offer again in the same text.
#[derive(Serialize, Deserialize)]
struct Choice {
    #[serde(flatten)]
    origin: Origin,
    offset: u32,
    offer: usize,
}

pub fn actions(request: &Request, params: &CodeActionParams) -> Vec<CodeAction> {
    let (Request { target, abilities, .. }, context) = (request, &params.context);
    if !KINDS.iter().chain([&CodeActionKind::QUICKFIX]).any(|kind| is_wanted(kind, context)) {
        return Vec::new();
    }
    let offset = request.positions().span(params.range).start;
    let is_cursor_move = context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
    let action = |(index, offer): (usize, Offer)| {
        let kind = match offer.refactoring {
            Refactoring::CreateHandler(_) => CodeActionKind::QUICKFIX,
            Refactoring::Tree { operation: Operation::Extract, .. } if !abilities.creates_files => return None,
            Refactoring::Tree { operation: Operation::Extract, .. } => CodeActionKind::REFACTOR_EXTRACT,
            Refactoring::Tree { .. } => CodeActionKind::REFACTOR_REWRITE,
        };
        let edit = match kind == CodeActionKind::QUICKFIX {
            _ if !is_wanted(&kind, context) => return None,
            false if abilities.resolves_edits => None,
            // A client that cannot resolve needs every edit now, which is too slow for each move of the cursor.
            false if is_cursor_move => return None,
            _ => Some(perform(request, &offer).ok()?),
        };
        let choice = Choice { origin: Origin { uri: target.uri.clone(), stamp: target.stamp }, offset, offer: index };
        let data = serde_json::to_value(choice).ok();
        Some(CodeAction { title: offer.title, kind: Some(kind), edit, data, ..CodeAction::default() })
    };
    let offers = ide::refactor::offers(&request.session, target.file, offset);
    offers.into_iter().enumerate().filter_map(action).collect()
}

/// Gives a chosen refactoring its edit, or else tells the user why it has none.
pub async fn resolve(server: &Server, mut action: CodeAction) -> CodeAction {
    let data = action.data.clone().filter(|_| action.edit.is_none());
    let Some(choice) = data.and_then(|data| serde_json::from_value::<Choice>(data).ok()) else { return action };
    let work = |request: &Request| {
        let offers = ide::refactor::offers(&request.session, request.target.file, choice.offset);
        offers.get(choice.offer).filter(|offer| offer.title == action.title).map(|offer| perform(request, offer))
    };
    let outcome = server.answer(&choice.origin.uri, work).await.ok().flatten();
    let changed = || Err(Refusal("The scene has changed since this was offered. Ask for it again.".into()));
    match outcome.unwrap_or_else(changed) {
        Ok(edit) => action.edit = Some(edit),
        Err(Refusal(reason)) => {
            server.output.warn(reason.clone());
            action.disabled = Some(CodeActionDisabled { reason });
        }
    }
    action
}

fn perform(request: &Request, offer: &Offer) -> Result<WorkspaceEdit, Refusal> {
    let Request { view, target, .. } = request;
    let outcome = ide::refactor::perform(&view.cache, &view.files, target.file, &offer.refactoring)?;
    let edits = request.text_edits(outcome.edits);
    if outcome.prefabs.is_empty() {
        return Ok(workspace_edit(target, edits, request.abilities));
    }
    let change = |uri: &Uri, version, edits: Vec<TextEdit>| {
        DocumentChangeOperation::Edit(TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier { uri: uri.clone(), version },
            edits: edits.into_iter().map(OneOf::Left).collect(),
        })
    };
    let folder = target.uri.as_str().rsplit_once('/').and_then(|(folder, _)| folder.parse::<Uri>().ok());
    let mut operations = Vec::new();
    for prefab in outcome.prefabs {
        let uri = folder.as_ref().and_then(|folder| uris::join(folder, prefab.path.file_name()?.as_ref()));
        let uri = uri.ok_or_else(|| Refusal("The scene's folder has no address that the editor would know.".into()))?;
        let create = CreateFile { uri: uri.clone(), options: None, annotation_id: None };
        operations.push(DocumentChangeOperation::Op(ResourceOp::Create(create)));
        operations.push(change(&uri, None, vec![TextEdit::new(Range::default(), prefab.text)]));
    }
    operations.push(change(&target.uri, target.stamp.map(|stamp| stamp.version), edits));
    Ok(WorkspaceEdit { document_changes: Some(DocumentChanges::Operations(operations)), ..WorkspaceEdit::default() })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NodeParams {
    text_document: TextDocumentIdentifier,
    class: String,
    /// The version of the text that the index comes from.
    version: Option<i32>,
    node: usize,
}

#[derive(Deserialize)]
pub struct EditParams {
    #[serde(flatten)]
    target: NodeParams,
    change: NodeChange,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum NodeChange {
    Add { class: Name },
    Delete,
    Move { parent: usize },
    Reorder { position: usize },
    Rename { name: String },
    Reset { property: String },
}

impl NodeParams {
    fn open<'a>(&self, request: &'a Request) -> Result<TreeNode<'a>, Refusal> {
        if self.version != request.target.stamp.map(|stamp| stamp.version) {
            return Err(Refusal("The file has changed since its tree was read.".into()));
        }
        TreeNode::open(&request.session, request.target.file, &self.class, self.node)
    }
}

impl Handlers {
    /// `scenelens/childClasses`
    pub async fn child_classes(&self, params: NodeParams) -> jsonrpc::Result<Option<Json>> {
        let list = |request: &Request| Some(reply("classes", params.open(request).map(|node| node.child_classes())));
        self.0.answer(&params.text_document.uri, list).await
    }

    /// `scenelens/editNode`
    pub async fn edit_node(&self, EditParams { target, change }: EditParams) -> jsonrpc::Result<Option<Json>> {
        if let NodeChange::Rename { name } = &change
            && let Some(outcome) = self.rename_everywhere(&target, name).await.transpose()
        {
            return Ok(Some(reply("edit", outcome.map_err(|error| Refusal(error.message.into())))));
        }
        let edit = |request: &Request| {
            let edits = target.open(request).and_then(|node| match &change {
                NodeChange::Add { class } => node.add_child(class),
                NodeChange::Delete => node.delete(),
                NodeChange::Move { parent } => node.reparent(*parent),
                NodeChange::Reorder { position } => node.reorder(*position),
                NodeChange::Rename { name } => node.rename(name),
                NodeChange::Reset { property } => node.reset(property),
            });
            let edit = |edits| workspace_edit(request.target, request.text_edits(edits), request.abilities);
            Some(reply("edit", edits.map(edit)))
        };
        self.0.answer(&target.text_document.uri, edit).await
    }

    /// The rename that reaches other files. `None` unless a plain string of this file names the node.
    async fn rename_everywhere(&self, target: &NodeParams, name: &str) -> jsonrpc::Result<Option<WorkspaceEdit>> {
        let (uri, locate) = (&target.text_document.uri, |request: &Request| {
            let offset = target.open(request).ok()?.name_offset()?;
            Some(request.positions().range(Span::new(offset, offset)).start)
        });
        let Some(position) = self.0.answer(uri, locate).await? else { return Ok(None) };
        let params = RenameParams {
            text_document_position: TextDocumentPositionParams::new(target.text_document.clone(), position),
            new_name: name.into(),
            work_done_progress_params: WorkDoneProgressParams::default(),
        };
        let edit = navigation::rename(&self.0, params).await?;
        // An edit between the two steps would have put something else at that position.
        let is_unchanged = self.0.answer(uri, locate).await?.is_some();
        Ok(edit.filter(|_| is_unchanged))
    }
}

fn reply(key: &str, outcome: Result<impl Serialize, Refusal>) -> Json {
    outcome.map_or_else(|Refusal(reason)| json!({"reason": reason}), |value| json!({key: value}))
}
