//! Workspace symbols.

use edit::strings::Tracer;
use files::{FileId, FileKind};
use model::{Scene, Session};

use super::nodes::Node;
use super::{Place, Workspace, actions, members};
use crate::outline::label;

/// Editors ask again at each letter, and show only the first few.
const MAX_SYMBOLS: usize = 256;
/// How many files are evaluated before the symbols are counted again.
const BATCH_FILES: usize = 16;

pub struct Symbol {
    /// One line, never blank.
    pub name: String,
    pub kind: SymbolKind,
    /// A node's parent's path, or a member's class.
    pub container: Option<String>,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Module,
    Scene,
    Node,
    Property,
    Signal,
    Action,
}

/// The symbols whose name holds the query, whatever its case, shortest first. `Room/Door` asks for a node's parent too.
pub fn symbols(workspace: Workspace, files: &[FileId], query: &str) -> Vec<Symbol> {
    let query = query.trim().to_lowercase();
    let (parent, name) = query.rsplit_once('/').unwrap_or(("", &query));
    let query = Query { parent, name };
    let is_candidate = |_: &Session, file: FileId| {
        let has_it = workspace.files.text(file).is_ok_and(|text| query.matches(&text));
        (has_it || query.matches(&stem(workspace.files, file))).then_some(file)
    };
    let candidates: Vec<FileId> = workspace.map(files, is_candidate).into_iter().flatten().collect();
    let mut symbols = Vec::new();
    for batch in candidates.chunks(BATCH_FILES) {
        symbols.extend(workspace.map(batch, |session, file| query.in_file(session, file)).into_iter().flatten());
        symbols.sort_by_cached_key(|it: &Symbol| {
            (it.name.len(), it.name.clone(), workspace.files.path(it.place.file), it.place.span)
        });
        symbols.dedup_by(|a, b| a.name == b.name && a.place == b.place);
        if symbols.len() >= MAX_SYMBOLS {
            break;
        }
    }
    symbols.truncate(MAX_SYMBOLS);
    symbols
}

/// In lower case.
struct Query<'a> {
    parent: &'a str,
    name: &'a str,
}

impl Query<'_> {
    fn matches(&self, text: &str) -> bool {
        if self.name.is_ascii() { text.to_ascii_lowercase() } else { text.to_lowercase() }.contains(self.name)
    }

    fn in_file(&self, session: &Session, file: FileId) -> Vec<Symbol> {
        let (files, mut symbols) = (session.files(), Vec::new());
        if files.kind(file) == FileKind::Stage {
            return self.in_stage(session, file).unwrap_or_default();
        }
        let mut add = |name: &str, kind, container: Option<&str>, place: Option<Place>| {
            let place = place.filter(|_| self.parent.is_empty() && self.matches(name));
            let container = container.map(label);
            symbols.extend(place.map(|place| Symbol { name: label(name), kind, container, place }));
        };
        for (name, place) in actions::declared_in(session, file) {
            add(&name, SymbolKind::Action, None, Some(place));
        }
        let analysis = (files.kind(file) == FileKind::Python).then(|| session.analysis(file).ok()).flatten();
        let Some(analysis) = analysis.filter(|analysis| analysis.uses_engine()) else { return symbols };
        add(&stem(files, file), SymbolKind::Module, None, Place::start_of(files, file));
        for class in analysis.classes() {
            if class.is_node() {
                add(&class.name, SymbolKind::Scene, None, class.source.and_then(|source| Place::of(files, source)));
            }
            for (name, kind, place) in members::declared_in(files, class) {
                add(&name, kind, Some(&class.name), Some(place));
            }
        }
        let mut tracer = Tracer::new(session);
        for scene in analysis.scenes() {
            let mut wanted: Vec<usize> = (1..scene.nodes.len()).filter(|node| self.wants(scene, *node)).collect();
            wanted.sort_by_key(|node| scene.nodes[*node].name.as_ref().map(|name| name.len()));
            symbols.extend(wanted.into_iter().take(MAX_SYMBOLS).filter_map(|index| {
                let Node { name, named, .. } = Node::of(&mut tracer, &scene.nodes[index])?;
                let container = Some(label(&parent_path(scene, index)));
                Some(Symbol { name: label(&name), kind: SymbolKind::Node, container, place: named.site })
            }));
        }
        symbols
    }

    fn in_stage(&self, session: &Session, file: FileId) -> Option<Vec<Symbol>> {
        let (stage, start) = (stage::open(session, file).ok()?.ok()?, Place::start_of(session.files(), file)?);
        let named = stage.tree.walk_document().iter().filter(|node| self.matches(&node.name.text));
        let mut wanted: Vec<_> = named
            .map(|node| (node, node.path[..node.path.len() - node.name.text.len()].trim_end_matches('/')))
            .filter(|(_, prefix)| prefix.to_lowercase().ends_with(self.parent))
            .collect();
        wanted.sort_by_key(|(node, _)| node.name.text.len());
        let symbols = wanted.into_iter().take(MAX_SYMBOLS).map(|(node, prefix)| Symbol {
            name: label(&node.name.text),
            kind: SymbolKind::Node,
            container: (!prefix.is_empty()).then(|| label(prefix)),
            place: start.at(node.name.inside()),
        });
        Some(symbols.collect())
    }

    fn wants(&self, scene: &Scene, node: usize) -> bool {
        scene.nodes[node].name.as_ref().is_some_and(|name| self.matches(name))
            && (self.parent.is_empty() || parent_path(scene, node).to_lowercase().ends_with(self.parent))
    }
}

/// From the scene's class down.
fn parent_path(scene: &Scene, node: usize) -> String {
    let name = |index: usize| {
        let node = &scene.nodes[index];
        node.name.as_deref().filter(|_| index > 0).or(node.class_name()).unwrap_or("?")
    };
    let mut names: Vec<&str> = scene.lineage(node).skip(1).map(name).collect();
    names.reverse();
    names.join("/")
}

fn stem(files: &files::Snapshot, file: FileId) -> String {
    super::modules::name(&files.path(file)).into_owned()
}
