//! Nodes, and the strings that reach them.

use std::sync::Arc;

use edit::strings::{Spelt, Tracer};
use files::FileId;
use model::{Scene, SceneNode, Session};
use syntax::ast::Name;

use super::lookups::{Lookups, Step};
use super::workspace::{Texts, occurrences};
use super::{Mention, Place, Workspace};

/// All the nodes that take one name from one place, in whatever scene.
#[derive(Clone)]
pub(super) struct Node {
    pub name: Name,
    /// For a node that is given no name, the callee that builds it, or for a root its class.
    pub named: Spelt,
    pub is_given_name: bool,
}

impl Node {
    pub fn of(tracer: &mut Tracer, node: &SceneNode) -> Option<Node> {
        let (name, given) = (node.name.clone()?, node.value("name"));
        let named = match given {
            Some(given) => tracer.trace(given.written, &name, 0..name.len())?,
            None => {
                let built = Place::of(tracer.session.files(), node.built.source)?;
                let callee =
                    built.expression().and_then(|(row, it)| Some(built.in_row(row, it.as_call()?.function.span)));
                Spelt { site: callee.unwrap_or(built), literal: None }
            }
        };
        Some(Node { name, named, is_given_name: given.is_some() })
    }

    fn key(&self) -> (&Place, &Name) {
        (self.named.anchor(), &self.name)
    }
}

pub(super) fn deduplicate(nodes: &mut Vec<Node>) {
    nodes.sort_by(|a, b| a.key().cmp(&b.key()));
    nodes.dedup_by(|a, b| a.key() == b.key());
}

/// The nodes of a file's scenes that a word in a literal names or reaches.
pub(super) fn spelt_by(session: &Session, file: FileId, word: &str, literal: &Place) -> Vec<Node> {
    let Ok(analysis) = session.analysis(file) else { return Vec::new() };
    let (scenes, mut tracer) = (analysis.scenes(), Tracer::new(session));
    let namesakes = scenes.iter().flat_map(|scene| &scene.nodes).filter(|node| node.name.as_deref() == Some(word));
    let mut nodes: Vec<Node> = namesakes.filter_map(|node| Node::of(&mut tracer, node)).collect();
    nodes.retain(|node| node.named.anchor() == literal);
    for step in Lookups::written_in(literal.file).steps(session, file, scenes) {
        if let Some((scene, node)) = step.node.filter(|_| step.word() == word)
            && tracer.trace(step.written, &step.text, step.part).is_some_and(|spelt| spelt.anchor() == literal)
        {
            nodes.extend(Node::of(&mut tracer, &scenes[scene].nodes[node]));
        }
    }
    deduplicate(&mut nodes);
    nodes
}

/// What one file's scenes do with a node's name.
#[derive(Default)]
pub(super) struct Uses {
    pub namings: Vec<Spelt>,
    /// The indices of its scenes and nodes, in order.
    pub instances: Vec<(usize, usize)>,
    pub reaching: Vec<Spelt>,
    /// Strings that name or reach another node of the same name.
    pub others: Vec<Place>,
    pub unresolved: Vec<Place>,
}

impl Uses {
    pub fn of(session: &Session, scenes: &[Arc<Scene>], steps: &[Step], node: &Node) -> Uses {
        let (mut uses, mut tracer) = (Uses::default(), Tracer::new(session));
        for (index, scene) in scenes.iter().enumerate() {
            for (at, found) in scene.nodes.iter().enumerate().filter(|(_, it)| it.name.as_ref() == Some(&node.name)) {
                match Node::of(&mut tracer, found) {
                    Some(found) if found.key() == node.key() => {
                        uses.instances.push((index, at));
                        uses.namings.push(found.named);
                    }
                    other => uses.others.extend(other.map(|other| other.named.anchor().clone())),
                }
            }
        }
        for step in steps.iter().filter(|step| step.word() == node.name) {
            let Some(spelt) = tracer.trace(step.written, &step.text, step.part.clone()) else { continue };
            match step.node {
                Some(reached) if uses.instances.binary_search(&reached).is_ok() => uses.reaching.push(spelt),
                Some(_) => uses.others.push(spelt.anchor().clone()),
                None => uses.unresolved.push(spelt.anchor().clone()),
            }
        }
        uses
    }
}

fn mentions(session: &Session, file: FileId, lookups: &Lookups, node: &Node) -> Vec<Mention> {
    let Ok(analysis) = session.analysis(file) else { return Vec::new() };
    let uses = Uses::of(session, analysis.scenes(), &lookups.steps(session, file, analysis.scenes()), node);
    let declarations = uses.namings.iter().chain([&node.named]).flat_map(|spelt| Mention::of(spelt, true));
    declarations.chain(uses.reaching.iter().flat_map(|spelt| Mention::of(spelt, false))).collect()
}

pub(super) fn highlights(session: &Session, file: FileId, node: &Node) -> Vec<Mention> {
    mentions(session, file, &Lookups::written_in(file), node)
}

pub(super) fn references(workspace: Workspace, from: FileId, node: &Node) -> Vec<Mention> {
    let (candidates, lookups) = (candidates(&workspace.texts_around(from), node), Lookups::default());
    workspace.map(&candidates, |session, file| mentions(session, file, &lookups, node)).concat()
}

/// A scene matters if it imports both the file that names the node and one that may look it up.
fn candidates(texts: &Texts, node: &Node) -> Vec<FileId> {
    let home = node.named.anchor().file;
    let is_plain = node.named.literal.as_ref().is_some_and(|literal| literal.through.is_empty());
    let speakers = texts.matching(|file, text| {
        let declarations = usize::from(file == home && is_plain);
        file == home && !is_plain || occurrences(text, &node.name).nth(declarations).is_some()
    });
    let (holders, listeners) = (texts.with_importers(&[home]), texts.with_importers(&speakers));
    let others = texts.matching(|file, _| file != home && holders.contains(&file) && listeners.contains(&file));
    [home].into_iter().chain(others).collect()
}
