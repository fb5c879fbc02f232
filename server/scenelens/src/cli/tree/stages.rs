//! The tree of a stage document.

use files::{FileId, FileKind, Snapshot};
use model::Session;
use stage::{Fault, Layer, Stage, script};

use super::{JsonNode, JsonValue, Place, heading, nested, setting, write_node};
use crate::cli::finding::Location;
use crate::cli::terminal::{self, paint};
use crate::cli::{Failure, Status};

/// The document that a file or folder stands for, if it is one of `an`'s.
pub(super) fn document_for(files: &Snapshot, file: FileId) -> Result<Option<FileId>, Failure> {
    let path = files.path(file);
    let root = match files.kind(file) {
        _ if live::scene_file(&path).is_some() => return Ok(None),
        _ if stage::is_candidate(files, file) && !path.is_dir() => return Ok(Some(file)),
        FileKind::StageScript => path.parent().unwrap_or(&path),
        _ if path.is_dir() && files.entry(&path, "an.toml").is_some() => &path,
        _ => return Ok(None),
    };
    let documents = script::documents(files, root);
    let &(first, _) =
        documents.first().ok_or("there is no compiled document: run `an preview` or `an render` first")?;
    if documents.len() > 1 {
        let shown = terminal::relative(&files.path(first)).display().to_string();
        terminal::note(format!("Showing {shown}, of {} compiled documents.", documents.len()));
    }
    Ok(Some(first))
}

pub(super) fn run(session: &Session, file: FileId, as_json: bool) -> Result<Status, Failure> {
    let (path, document) = (session.files().path(file), session.files().document(file).map_err(|it| it.to_string())?);
    let place = |span: syntax::Span| {
        let Location { row, column } = Location::new(&document, span.start);
        format!("line {row}, column {column}")
    };
    let stage = stage::open(session, file).map_err(|error| error.to_string())?.map_err(|fault| match &*fault {
        Fault::Foreign => "it is not a compiled stage document, which has the objects `scene` and `timeline`".into(),
        Fault::Broken { fault, .. } => {
            format!("it cannot be read as the JSON of a stage document: {}: {}", place(fault.span), fault.message)
        }
    })?;

    if as_json {
        let place = |span| Some(Place::new(&path, &document, span));
        terminal::print_json(&nested(&stage.tree, 0, &mut |node| {
            let node = &stage.tree.nodes[node];
            let values = node.values.iter().map(|&(name, span)| JsonValue {
                name,
                value: Some(stage.text[span.range()].into()),
                unknown: None,
                place: place(span),
            });
            JsonNode {
                name: Some(&node.name.text),
                r#type: Some(node.kind()),
                path: Some(node.path.to_string()),
                certain: true,
                complete: true,
                layer: Some(node.layer.key()),
                place: place(node.span),
                values: values.collect(),
                children: Vec::new(),
            }
        }))?;
    } else {
        let mut text = String::new();
        write_node(&stage.tree, 0, "", "", &|node| line(&stage, node), &mut text);
        terminal::print(&text)?;
    }
    if let Some((span, message)) = stage.misshapen.first() {
        terminal::warning(format!(
            "{}: {}: a part is left out. {message}",
            terminal::relative(&path).display(),
            place(*span)
        ));
    }
    Ok(Status::Clean)
}

fn line(stage: &Stage, number: usize) -> Vec<String> {
    let node = &stage.tree.nodes[number];
    let mut parts = heading(&node.name.text, node.kind());
    parts
        .extend((node.layer == Layer::Overlay && node.parent == Some(0)).then(|| paint(terminal::YELLOW, "[overlay]")));
    parts.extend(stage.tree.is_rescoped(number).then(|| paint(terminal::YELLOW, &format!("[at {}]", node.path))));
    parts.extend(node.values.iter().map(|(name, span)| setting(name, &stage.text[span.range()])));
    parts
}
