//! A file's scene trees, as an outline.

use files::FileId;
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
    let scenes = session.scenes(file);
    let classes: Vec<Span> =
        scenes.iter().map(|scene| document.block_span(scene.nodes[0].built.source.statement)).collect();
    (scenes.iter().zip(&classes))
        .map(|(scene, &class)| Tree { scene, class, classes: &classes, file, document }.root())
        .collect()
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
        let children = self.children(root, selection, 1);
        Symbol {
            name: label(root.class_name().unwrap_or(UNKNOWN)),
            detail: root.name.as_deref().filter(|name| Some(*name) != root.class_name()).map(label),
            kind: SymbolKind::Scene,
            span: covering(self.class, &children),
            selection,
            children,
        }
    }

    fn children(&self, parent: &SceneNode, anchor: Span, depth: usize) -> Vec<Symbol> {
        if depth > MAX_DEPTH {
            return Vec::new();
        }
        parent.children.iter().map(|&child| self.node(&self.scene.nodes[child], anchor, depth)).collect()
    }

    fn node(&self, node: &SceneNode, anchor: Span, depth: usize) -> Symbol {
        let selection = self.own_span(node).unwrap_or(anchor);
        let children = self.children(node, selection, depth + 1);
        let class = node.class_name().unwrap_or(UNKNOWN);
        Symbol {
            name: node.name.as_deref().map_or_else(|| UNKNOWN.into(), label),
            detail: Some(if node.certain { class.into() } else { format!("{class}, uncertain") }),
            kind: SymbolKind::Node,
            span: covering(selection, &children),
            selection,
            children,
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
