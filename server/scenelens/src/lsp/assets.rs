//! Links to assets, and the edits that follow a moved one.

use std::path::PathBuf;
use std::sync::Arc;

use ide::navigate::follow_moves;
use tower_lsp_server::ls_types::*;

use super::navigation::{Names, rescan, workspace};
use super::request::Request;
use super::server::Server;
use super::state::{Target, View};
use super::uris::path_of;

pub fn offer(capabilities: &mut ServerCapabilities) {
    let links = DocumentLinkOptions { resolve_provider: None, work_done_progress_options: Default::default() };
    capabilities.document_link_provider = Some(links);
    let pattern = FileOperationPattern { glob: "**/*".into(), ..Default::default() };
    let filters = vec![FileOperationFilter { scheme: Some("file".into()), pattern }];
    let operations = capabilities.workspace.get_or_insert_default().file_operations.get_or_insert_default();
    operations.will_rename = Some(FileOperationRegistrationOptions { filters });
}

pub fn links(request: &Request) -> Option<Vec<DocumentLink>> {
    let names = names(request);
    let link = |link: ide::assets::Link| {
        let [file] = &link.files[..] else { return None };
        Some(DocumentLink {
            range: request.positions().range(link.span),
            target: Some(names.uri(file)?),
            tooltip: None,
            data: None,
        })
    };
    Some(ide::assets::links(&request.session, request.target.file).into_iter().filter_map(link).collect())
}

/// For editors that show no links.
pub fn definition(request: &Request, offset: u32) -> Option<GotoDefinitionResponse> {
    let (link, names) = (ide::assets::link_at(&request.session, request.target.file, offset)?, names(request));
    let locations = link.files.iter().filter_map(|file| Some(Location::new(names.uri(file)?, Range::default())));
    Some(GotoDefinitionResponse::Array(locations.collect()))
}

fn names<'a>(request: &Request<'a>) -> Names<'a> {
    Names::new(request.server, &request.view.files, None)
}

pub async fn will_rename(server: &Arc<Server>, params: RenameFilesParams) -> Option<WorkspaceEdit> {
    let path = |uri: &str| path_of(&uri.parse().ok()?);
    let pair = |rename: &FileRename| path(&rename.old_uri).zip(path(&rename.new_uri));
    let moves: Vec<(PathBuf, PathBuf)> = params.files.iter().filter_map(pair).collect();
    // Analysis is run on behalf of some path, and any will do.
    let name = moves.first()?.0.clone();
    let uri = Uri::from_file_path(&name)?;
    rescan(server).await;
    let follow = |view: &View, _: &Target| {
        let rename = follow_moves(workspace(view), &moves);
        let names = Names::new(server, &view.files, None);
        ((!rename.files.is_empty()).then(|| names.workspace_edit(rename.files)), rename.warning)
    };
    let (edit, warning) = server.analyse(&name, &uri, follow).await;
    warning.into_iter().for_each(|warning| server.output.warn(warning));
    edit?.map_err(|refusal| server.output.warn(refusal.0)).ok()
}
