//! Navigation in stage documents, and between them and their scripts.

use std::sync::Arc;

use files::{FileId, FileKind, Snapshot};
use model::Session;
use stage::script;
use syntax::{Document, Span};

use super::{Definition, Mention, Place};
use crate::stage::Named;

pub(super) fn applies(files: &Snapshot, file: FileId) -> bool {
    matches!(files.kind(file), FileKind::Stage | FileKind::StageScript)
}

pub(super) fn definition(session: &Session, cursor: &Place) -> Option<Definition> {
    let (files, named) = (session.files(), Named::at(session, cursor.file, cursor.span.start)?);
    let target = if named.is_source {
        let texture = stage::texture_file(files, named.file, &named.word.text)?;
        // Its start needs no text, and an image has none.
        let file = files.file_id(&texture.original.or(texture.staged)?);
        Place { file, document: Arc::new(Document::plain("")), span: Span::default() }
    } else {
        Place::start_of(files, named.file)?.at(named.stage.declared_at(named.declared?)?.word.inside())
    };
    Some(Definition { origin: named.word.inside(), targets: vec![target] })
}

/// In the document, and in each shot of the script that the document stands for.
pub(super) fn references(session: &Session, cursor: &Place) -> Option<Vec<Mention>> {
    let named = Named::at(session, cursor.file, cursor.span.start).filter(|named| named.declared.is_some())?;
    let start = Place::start_of(session.files(), named.file)?;
    let mentions = named.stage.mentions.iter().filter(|mention| mention.declared == named.declared);
    let mentions =
        mentions.map(|it| Mention { place: start.at(it.word.inside()), is_declaration: it.is_declaration() });
    Some(mentions.chain(in_script(session, &named).unwrap_or_default()).collect())
}

fn in_script(session: &Session, named: &Named) -> Option<Vec<Mention>> {
    let files = session.files();
    let root = stage::project_root(files, named.file)?;
    files.entry(&root, script::NAME)?;
    let start = Place::start_of(files, files.file_id(&root.join(script::NAME)))?;
    let (mut documents, mut mentions) = (script::documents(files, &root), Vec::new());
    // A shot may have several documents, and this one counts even where another is preferred.
    documents.retain(|(file, _)| *file == named.file);
    let nodes = &named.stage.tree.nodes;
    for shot in script::shots(&files.text(start.file).ok()?).iter().filter(|shot| !shot.actions.is_empty()) {
        let Some(compiled) = shot.compiled(session, &documents) else { continue };
        for action in &shot.actions {
            let Some(target) = &action.target else { continue };
            let Some(node) = shot.node(&compiled, &target.text).map(|node| &nodes[node]) else { continue };
            let set = action.property.as_ref().and_then(|word| Some((word, node.set(&word.text)?.declared)));
            let words = [(target, node.name.span)].into_iter().chain(set).filter(|it| Some(it.1) == named.declared);
            mentions.extend(words.map(|(word, _)| Mention::used(start.at(word.inside()))));
        }
    }
    Some(mentions)
}
