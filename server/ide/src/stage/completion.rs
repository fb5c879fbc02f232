use std::sync::Arc;

use files::{FileId, FileKind};
use model::Session;
use stage::{Fault, Node, Role, Stage, escaped, properties};
use syntax::Span;

use super::Slot;
use crate::assist::{Completion, CompletionKind};

/// YAML reads these as something other than text.
const YAML_WORDS: [&str; 7] = ["true", "false", "yes", "no", "on", "off", "null"];

/// What may be written at the cursor of a document or a script.
pub fn completion(session: &Session, file: FileId, offset: u32) -> Vec<Completion> {
    let complete = if session.files().kind(file) == FileKind::StageScript { in_script } else { in_document };
    complete(session, file, offset).unwrap_or_default()
}

fn in_document(session: &Session, file: FileId, offset: u32) -> Option<Vec<Completion>> {
    let stage = match stage::open(session, file).ok()? {
        Ok(stage) => stage,
        Err(fault) if matches!(*fault, Fault::Foreign) => return None,
        // The string at the cursor may lack only its closing quote.
        Err(_) => {
            let text = session.files().text(file).ok()?;
            let (before, after) = text.split_at_checked(offset as usize)?;
            Arc::new(Stage::parse(format!("{before}\"{after}").into()).ok()?)
        }
    };
    let mention = stage.mention_at(offset)?;
    let span = Some(mention.word.inside()).filter(|span| span.start <= offset && offset <= span.end)?;
    let choice = |name: &str, detail: Option<&str>| offer(name, CompletionKind::Choice, detail, span);
    let mut items: Vec<Completion> = match &mention.role {
        Role::Target(_) | Role::Host(_) => stage.tree.targets().map(|node| path(node, &node.path, span)).collect(),
        Role::Relative(prefix) => {
            let start = stage::tree::join(prefix, "");
            let below = |node: &Node| Some(path(node, node.path.strip_prefix(&start)?, span));
            stage.tree.targets().filter(|node| node.parent.is_some()).filter_map(below).collect()
        }
        Role::Clip => stage.animations.keys().map(|id| choice(id, None)).collect(),
        Role::Sprite | Role::Swap(_) => (stage.textures.iter())
            .map(|(id, texture)| choice(id, texture.source.as_ref().map(|source| super::hover::source(&source.text))))
            .collect(),
        Role::Property(channel) => property_names(stage.animated(*channel), span),
        Role::Key(channel) if mention.word.is_quoted => {
            stage.swapped(*channel)?.keys.iter().map(|(name, key)| choice(name, key.texture.as_deref())).collect()
        }
        _ => return None,
    };
    items.iter_mut().for_each(|item| item.text = escaped(&item.label));
    Some(items)
}

fn in_script(session: &Session, file: FileId, offset: u32) -> Option<Vec<Completion>> {
    let Slot { word, is_property, target, shot, compiled } = Slot::at(session, file, offset)?;
    let (tree, text) = (&compiled.stage.tree, session.files().text(file).ok()?);
    let mut span = Some(word.inside()).filter(|span| span.start <= offset && offset <= span.end)?;
    let quote = text[word.span.range()].chars().next().filter(|first| "\"'".contains(*first));
    span.start += u32::from(quote.is_some() && !word.is_quoted && span.start < offset);

    let mut items = if is_property {
        let node = target.and_then(|target| shot.node(&compiled, &target.text));
        let mut items = property_names(node.map(|node| &tree.nodes[node]), span);
        // The compiler makes the three channels of a tint from one colour, and `paint_after` from what is held.
        items.retain(|item| !item.label.starts_with("tint_") && item.label != properties::PAINT_AFTER);
        let tint = offer(properties::TINT.name, CompletionKind::Key, None, span);
        items.push(Completion { help: Some(properties::TINT.help.into()), ..tint });
        items
    } else {
        let nodes = tree.targets().filter(|node| shot.has(&compiled, &node.path));
        let mut nodes: Vec<&Node> = nodes.collect();
        // The camera and the compiler's own containers are seldom wanted.
        nodes.sort_by_key(|node| node.parent.is_none() || node.path.contains("__"));
        nodes.into_iter().map(|node| path(node, &node.path, span)).collect()
    };
    let gap = if text[..span.start as usize].ends_with(':') { " " } else { "" };
    for Completion { label, text, .. } in &mut items {
        *text = match quote.filter(|_| span.start > word.span.start) {
            Some('"') => escaped(label),
            Some(_) => label.replace('\'', "''"),
            None if is_plain(label) => format!("{gap}{label}"),
            None => format!("{gap}\"{}\"", escaped(label)),
        };
    }
    Some(items)
}

/// Whether YAML reads it as this text with no quotes.
fn is_plain(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && text.chars().all(|letter| letter.is_alphanumeric() || "_-./@".contains(letter))
        && !YAML_WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn property_names(node: Option<&Node>, span: Span) -> Vec<Completion> {
    let names: Vec<&str> = match node {
        Some(node) => properties::of(node).collect(),
        None => properties::BUILT_IN.iter().map(|property| property.name).collect(),
    };
    let item = |name| {
        let help = properties::built_in(name).map(|property| property.help.to_owned());
        let item = offer(name, CompletionKind::Key, help.is_none().then_some("swap set"), span);
        Completion { help, ..item }
    };
    names.into_iter().map(item).collect()
}

fn path(node: &Node, spelt: &str, span: Span) -> Completion {
    offer(spelt, CompletionKind::Node, Some(if node.parent.is_some() { node.kind() } else { "camera" }), span)
}

fn offer(name: &str, kind: CompletionKind, detail: Option<&str>, span: Span) -> Completion {
    Completion { detail: detail.map(crate::outline::label), ..Completion::new(name, kind, span) }
}
