//! Edits to a node that an editor's tree view names by its index.

use edit::{Editor, Refusal};
use files::FileId;
use model::{Session, Stage, Value};
use syntax::Edit;
use syntax::ast::Name;

use super::{add_child, offers};

const CORE: &str = "simvx.core";

/// A node of a scene class, by its place in depth-first order.
pub struct TreeNode<'a> {
    session: &'a Session<'a>,
    file: FileId,
    editor: Editor<'a>,
    index: usize,
}

impl<'a> TreeNode<'a> {
    pub fn open(session: &'a Session<'a>, file: FileId, class: &str, index: usize) -> Result<Self, Refusal> {
        let editor = Editor::open(session.cache(), session.files(), file, class, Stage::Ready)?;
        require(&editor, index)?;
        Ok(TreeNode { session, file, editor, index })
    }

    /// The classes that it can be given a child of: the likeliest, then the file's, then the engine's.
    pub fn child_classes(&self) -> Vec<Name> {
        let (scene, engine) = (self.editor.scene(), self.session.engine(self.file));
        let is_node = |value: &Value| matches!(value, Value::Class(class) if class.is_node());
        let module = self.session.module(self.file);
        let globals = module.iter().flat_map(|module| module.globals());
        let mut own: Vec<Name> = globals
            .filter(|(_, value)| matches!(value, Value::Class(class) if class.is_node() && !class.is_engine()))
            .map(|(name, _)| name.clone())
            .filter(|name| Some(name.as_str()) != scene.nodes[0].class_name())
            .collect();
        own.sort();
        let engines =
            engine.names(CORE).into_iter().filter(|name| engine.export(CORE, name).is_some_and(|it| is_node(&it)));
        let mut classes = offers::child_classes(scene, self.index);
        for class in own.into_iter().chain(engines) {
            if !classes.contains(&class) {
                classes.push(class);
            }
        }
        classes
    }

    /// An offset inside the plain string that names it, from which a rename can follow it through the project.
    pub fn name_offset(&self) -> Option<u32> {
        let origin = self.editor.scene().nodes[self.index].value("name")?.written.origin;
        let document = self.editor.document();
        let span = (origin.file == self.file).then(|| document.absolute(origin.statement, origin.span))?;
        document.slice(span).starts_with(['"', '\'']).then_some(span.start + 1)
    }

    pub fn add_child(self, class: &Name) -> Result<Vec<Edit>, Refusal> {
        self.edit(|editor, node| add_child(editor, node, class))
    }

    pub fn delete(self) -> Result<Vec<Edit>, Refusal> {
        self.edit(|editor, node| editor.remove(node))
    }

    pub fn reparent(self, parent: usize) -> Result<Vec<Edit>, Refusal> {
        require(&self.editor, parent)?;
        self.edit(|editor, node| editor.reparent(node, editor.id(parent)))
    }

    pub fn reorder(self, position: usize) -> Result<Vec<Edit>, Refusal> {
        self.edit(|editor, node| editor.reorder(node, position))
    }

    pub fn rename(self, name: &str) -> Result<Vec<Edit>, Refusal> {
        self.edit(|editor, node| editor.rename(node, name))
    }

    pub fn reset(self, property: &str) -> Result<Vec<Edit>, Refusal> {
        self.edit(|editor, node| editor.remove_value(node, property))
    }

    fn edit(
        mut self,
        work: impl FnOnce(&mut Editor<'a>, edit::NodeId) -> Result<(), Refusal>,
    ) -> Result<Vec<Edit>, Refusal> {
        let node = self.editor.id(self.index);
        work(&mut self.editor, node)?;
        Ok(self.editor.edits())
    }
}

fn require(editor: &Editor, index: usize) -> Result<(), Refusal> {
    editor.scene().nodes.get(index).map(drop).ok_or_else(|| Refusal(format!("The scene has no node {index}.")))
}
