//! A file's scene trees, or a stage document's nodes, as an outline.

use files::{FileId, FileKind};
use model::uses::Hierarchy;
use model::{Scene, SceneNode, Session};
use syntax::{Document, Span};

/// Each level nests twice in JSON, and common parsers stop at 128.
const MAX_DEPTH: usize = 50;

pub struct Symbol {
    /// One line, never blank.
    pub name: String,
    pub detail: Option<String>,
    pub kind: SymbolKind,
    /// Covers `selection` and every child.
    pub span: Span,
    /// Where to put the cursor.
    pub selection: Span,
    pub children: Vec<Symbol>,
}

#[derive(Clone, Copy)]
pub enum SymbolKind {
    Scene,
    Node,
}

/// One symbol for each node class of the file, holding the nodes that it builds. A node that another file or another
/// node class builds, such as a prefab's child, stands where its parent does.
pub fn outline(session: &Session, file: FileId, document: &Document) -> Vec<Symbol> {
    if session.files().kind(file) == FileKind::Stage {
        let Ok(Ok(stage)) = stage::open(session, file) else { return Vec::new() };
        return vec![nest(&stage.tree, 0, Span::default(), 0, &|node, _| stage_node(&stage.tree, node))];
    }
    let scenes = session.scenes(file);
    let classes: Vec<Span> =
        scenes.iter().map(|scene| document.block_span(scene.nodes[0].built.source.statement)).collect();
    (scenes.iter().zip(&classes))
        .map(|(scene, &class)| {
            let tree = Tree { scene, class, classes: &classes, file, document };
            nest(&**scene, 0, class, 0, &|node, anchor| if node == 0 { tree.root() } else { tree.node(node, anchor) })
        })
        .collect()
}

/// `describe` gives a node's symbol with no children, from its number and its parent's selection.
fn nest(
    tree: &impl Hierarchy,
    node: usize,
    anchor: Span,
    depth: usize,
    describe: &impl Fn(usize, Span) -> Symbol,
) -> Symbol {
    let symbol = describe(node, anchor);
    let children = tree.children_of(node).iter().filter(|_| depth < MAX_DEPTH);
    let children: Vec<_> = children.map(|&child| nest(tree, child, symbol.selection, depth + 1, describe)).collect();
    Symbol { span: covering(symbol.span, &children), children, ..symbol }
}

fn stage_node(tree: &stage::Tree, number: usize) -> Symbol {
    let node = &tree.nodes[number];
    let (kind, detail) = match node.parent {
        None => (SymbolKind::Scene, "camera".into()),
        Some(0) if node.layer == stage::Layer::Overlay => (SymbolKind::Node, format!("{}, overlay", node.kind())),
        Some(_) if tree.is_rescoped(number) => (SymbolKind::Node, format!("{}, {}", node.kind(), node.path)),
        Some(_) => (SymbolKind::Node, node.kind().into()),
    };
    let (name, detail) = (label(&node.name.text), Some(label(&detail)));
    Symbol { name, detail, kind, span: node.span, selection: node.name.inside(), children: Vec::new() }
}

struct Tree<'a> {
    scene: &'a Scene,
    class: Span,
    /// Every node class of the file, in source order.
    classes: &'a [Span],
    file: FileId,
    document: &'a Document,
}

impl Tree<'_> {
    fn root(&self) -> Symbol {
        let root = &self.scene.nodes[0];
        let selection = self.document.absolute(root.built.source.statement, root.built.source.span);
        Symbol {
            name: label(root.class_name().unwrap_or(UNKNOWN)),
            detail: root.name.as_deref().filter(|name| Some(*name) != root.class_name()).map(label),
            kind: SymbolKind::Scene,
            span: self.class,
            selection,
            children: Vec::new(),
        }
    }

    fn node(&self, node: usize, anchor: Span) -> Symbol {
        let node = &self.scene.nodes[node];
        let selection = self.own_span(node).unwrap_or(anchor);
        let class = node.class_name().unwrap_or(UNKNOWN);
        Symbol {
            name: node.name.as_deref().map_or_else(|| UNKNOWN.into(), label),
            detail: Some(if node.certain { class.into() } else { format!("{class}, uncertain") }),
            kind: SymbolKind::Node,
            span: selection,
            selection,
            children: Vec::new(),
        }
    }

    fn own_span(&self, node: &SceneNode) -> Option<Span> {
        let span = (node.built.source.file == self.file)
            .then(|| self.document.absolute(node.built.source.statement, node.built.source.span))?;
        let class = self.classes.get(self.classes.partition_point(|class| class.end <= span.start));
        class.is_none_or(|class| *class == self.class || span.start < class.start).then_some(span)
    }
}

const UNKNOWN: &str = "(unknown)";

/// Editors reject a blank name, and show one line.
pub(crate) fn label(name: &str) -> String {
    let is_blank = name.chars().all(|letter| letter.is_whitespace() || letter == '\u{feff}');
    if is_blank || name.contains(char::is_control) { format!("{name:?}") } else { name.into() }
}

fn covering(span: Span, children: &[Symbol]) -> Span {
    children.iter().fold(span, |all, child| Span::new(all.start.min(child.span.start), all.end.max(child.span.end)))
}
