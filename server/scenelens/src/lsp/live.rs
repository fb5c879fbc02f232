//! The live link's actions, and the inspector's requests. `docs/live.md` describes them.

use ide::inspector::{Inspector, LiveAction, NodeRow, PropertyRow, live_actions, write_all};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;

use super::actions::{is_wanted, workspace_edit};
use super::handlers::Handlers;
use super::request::Request;
use super::server::Server;

const DISCARD: &str = "scenelens.discardLive";
const SYNC: CodeActionKind = CodeActionKind::new("source.sync.scenelens");

pub fn offer(capabilities: &mut ServerCapabilities) {
    capabilities.execute_command_provider.get_or_insert_default().commands.push(DISCARD.into());
    if let Some(CodeActionProviderCapability::Options(options)) = &mut capabilities.code_action_provider {
        options.code_action_kinds.get_or_insert_default().push(SYNC);
    }
}

/// `with_edits` makes an action out of a title and edits.
pub fn actions(
    request: &Request,
    params: &CodeActionParams,
    with_edits: impl Fn(String, Vec<syntax::Edit>) -> CodeAction,
) -> Vec<CodeAction> {
    let bare = |title| CodeAction { title, kind: Some(CodeActionKind::QUICKFIX), ..CodeAction::default() };
    let convert = |action| match action {
        LiveAction::Write { title, edits } => with_edits(title, edits),
        LiveAction::Refused { title, reason } => {
            CodeAction { disabled: Some(CodeActionDisabled { reason }), ..bare(title) }
        }
        LiveAction::Discard => {
            let title = "Discard this file's live changes".to_owned();
            let command = Command::new(title.clone(), DISCARD.into(), Some(vec![json!(request.target.uri)]));
            CodeAction { command: Some(command), ..bare(title) }
        }
    };
    let (session, file, mut actions) = (&request.session, request.target.file, Vec::new());
    if is_wanted(&CodeActionKind::QUICKFIX, &params.context) {
        actions.extend(live_actions(session, file, request.positions().span(params.range)).into_iter().map(convert));
    }
    // Not under a bare `source`, which editors may run on each save.
    if params.context.only.iter().flatten().any(|kind| *kind == SYNC) {
        actions.extend(write_all(session, file).map(|action| CodeAction { kind: Some(SYNC), ..convert(action) }));
    }
    actions
}

/// Once a file is saved, the snapshots that actions have written in full have done their job.
pub async fn settle(server: &Server, uri: &Uri) {
    let settle = |request: &Request| Some(live::settle_written(&request.session, request.target.file));
    for path in server.answer(uri, settle).await.into_iter().flatten().flatten() {
        server.update(|state| state.disk.changed.push(path.to_path_buf()));
    }
}

pub async fn execute(server: &Server, params: ExecuteCommandParams) -> Result<Option<Json>> {
    let uri = params.arguments.into_iter().next().filter(|_| params.command == DISCARD);
    let uri: Uri = uri
        .and_then(|uri| serde_json::from_value(uri).ok())
        .ok_or_else(|| Error::invalid_params(format!("expected {DISCARD} and a file's URI")))?;
    let links = server.answer(&uri, |request| Some(live::links(&request.session, request.target.file))).await?;
    for link in links.into_iter().flatten() {
        link.discard().map_err(|error| Error::invalid_params(format!("{}: {error}", link.path.display())))?;
        server.update(|state| state.disk.changed.push(link.path.to_path_buf()));
    }
    Ok(None)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SceneParams {
    text_document: TextDocumentIdentifier,
    class: Option<String>,
    /// The version of the text that a node's index comes from.
    version: Option<i32>,
}

#[derive(Deserialize)]
pub struct NodeParams {
    #[serde(flatten)]
    scene: SceneParams,
    node: usize,
}

#[derive(Deserialize)]
pub struct SetParams {
    #[serde(flatten)]
    target: NodeParams,
    property: String,
    value: live::Data,
}

impl Handlers {
    /// `scenelens/sceneTree`
    pub async fn scene_tree(&self, params: SceneParams) -> Result<Option<Json>> {
        self.inspect(&params, |request, inspector| {
            let positions = request.positions();
            let range = |span| positions.range(span);
            let node = |NodeRow { name, class, parent, certain, complete, span, spans, path, changes }| {
                let (range, ranges) = (span.map(range), spans.into_iter().map(range).collect::<Vec<_>>());
                json!({"name": name, "type": class, "parent": parent, "certain": certain, "complete": complete, "range": range, "ranges": ranges, "path": path, "changes": changes})
            };
            let nodes: Vec<Json> = inspector.tree().into_iter().map(node).collect();
            let version = request.target.stamp.map(|stamp| stamp.version);
            let classes = inspector.classes().into_iter().map(|(name, span)| json!({"name": name, "range": range(span)}));
            let project = Uri::from_file_path(&request.session.files().project(request.target.file).root);
            Ok(json!({"project": project, "class": inspector.class, "classes": classes.collect::<Vec<_>>(), "version": version, "linked": inspector.is_linked(), "nodes": nodes}))
        })
        .await
    }

    /// `scenelens/nodeProperties`
    pub async fn node_properties(&self, params: NodeParams) -> Result<Option<Json>> {
        self.inspect(&params.scene, |request, inspector| {
            let property = |row: PropertyRow| {
                let mut fields = json!({"name": row.name, "type": row.type_name, "state": row.state});
                let optional = [
                    ("owner", row.owner.map(|it| json!(it))),
                    ("labels", row.labels.map(|it| json!(it))),
                    ("limits", row.range.map(|it| json!(it))),
                    ("choices", row.choices.map(|it| json!(it))),
                    ("default", row.default.map(|it| json!(it))),
                    ("value", row.value.map(|it| json!(it))),
                    ("live", row.live.map(|it| json!(it))),
                    ("reason", row.reason.map(|it| json!(it))),
                    ("range", row.span.map(|span| json!(request.positions().range(span)))),
                ];
                optional
                    .into_iter()
                    .filter_map(|(key, value)| Some((key, value?)))
                    .for_each(|(key, value)| fields[key] = value);
                fields
            };
            Ok(json!({"properties": inspector.properties(params.node)?.into_iter().map(property).collect::<Vec<_>>()}))
        })
        .await
    }

    /// `scenelens/setProperty`
    pub async fn set_property(&self, params: SetParams) -> Result<Option<Json>> {
        self.inspect(&params.target.scene, |request, inspector| {
            let edits = request.text_edits(inspector.set(params.target.node, &params.property, &params.value)?);
            Ok(json!({"edit": workspace_edit(request.target, edits, request.abilities)}))
        })
        .await
    }

    async fn inspect(
        &self,
        params: &SceneParams,
        work: impl Fn(&Request, Inspector) -> std::result::Result<Json, String>,
    ) -> Result<Option<Json>> {
        let answer = |request: &Request| {
            if params.version.is_some() && params.version != request.target.stamp.map(|stamp| stamp.version) {
                return Some(json!({"reason": "The file has changed since its tree was read."}));
            }
            let inspector = Inspector::open(&request.session, request.target.file, params.class.as_deref());
            Some(
                inspector
                    .and_then(|inspector| work(request, inspector))
                    .unwrap_or_else(|reason| json!({"reason": reason})),
            )
        };
        self.0.answer(&params.text_document.uri, answer).await
    }
}
