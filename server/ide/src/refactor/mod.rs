//! Refactorings: what is on offer at a place, and the edits of the one that is chosen.
//!
//! Editors ask at every move of the cursor, so offering reads only the trees that diagnostics have built already.

mod handlers;
mod nodes;
mod offers;

use edit::{Editor, NewNode, NodeId, Prefab, Refusal};
use files::{FileId, Snapshot};
use model::{Cache, Source, Stage, Value};
use syntax::Edit;
use syntax::ast::Name;

pub use nodes::TreeNode;
pub use offers::offers;

#[derive(Debug, Clone)]
pub struct Offer {
    pub title: String,
    pub refactoring: Refactoring,
}

#[derive(Debug, Clone)]
pub enum Refactoring {
    Tree { class: Name, node: Origin, operation: Operation },
    CreateHandler(Edit),
}

#[derive(Debug, Clone)]
pub enum Operation {
    /// With the child's class.
    AddChild(Name),
    Delete,
    Reparent(Origin),
    Extract,
    /// With the new `position`.
    Place(Value),
}

/// What tells a node from others in any evaluation of one text: the call that builds it, then those that lead there.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Origin(Vec<Source>);

pub struct Outcome {
    pub edits: Vec<Edit>,
    pub prefabs: Vec<Prefab>,
}

impl Origin {
    fn of(node: &model::SceneNode) -> Origin {
        Origin([node.built.source].into_iter().chain(node.built.callers.iter().copied()).collect())
    }

    fn find(&self, editor: &Editor) -> Result<NodeId, Refusal> {
        let is_it = |node: &model::SceneNode| node.built.source == self.0[0] && *node.built.callers == self.0[1..];
        let index = editor.scene().nodes.iter().position(is_it);
        index.map(|index| editor.id(index)).ok_or_else(|| Refusal("The scene does not always build this node.".into()))
    }
}

pub fn perform(cache: &Cache, files: &Snapshot, file: FileId, refactoring: &Refactoring) -> Result<Outcome, Refusal> {
    let (class, node, operation) = match refactoring {
        Refactoring::CreateHandler(edit) => return Ok(Outcome { edits: vec![edit.clone()], prefabs: Vec::new() }),
        Refactoring::Tree { class, node, operation } => (class, node, operation),
    };
    let mut editor = Editor::open(cache, files, file, class, Stage::Ready)?;
    let node = node.find(&editor)?;
    match operation {
        Operation::AddChild(class) => add_child(&mut editor, node, class)?,
        Operation::Place(position) => editor.set_value(node, "position", position)?,
        Operation::Delete => editor.remove(node)?,
        Operation::Reparent(parent) => editor.reparent(node, parent.find(&editor)?)?,
        Operation::Extract => editor.extract(node, &editor.prefab_name(node)?)?,
    }
    Ok(Outcome { edits: editor.edits(), prefabs: editor.prefabs().cloned().collect() })
}

fn add_child(editor: &mut Editor, parent: NodeId, class: &Name) -> Result<(), Refusal> {
    let values = free_name(editor, class).map(|name| ("name".into(), Value::Str(name.into())));
    editor.add_child(parent, &NewNode { class: class.clone(), values: values.into_iter().collect() }).map(drop)
}

/// A name for a new node, if that of its class is in use: a namesake could catch another node's lookups.
fn free_name(editor: &Editor, class: &str) -> Option<String> {
    let taken: rustc_hash::FxHashSet<&str> = editor.scene().nodes.iter().filter_map(|it| it.name.as_deref()).collect();
    let separator = if class.ends_with(|last: char| last.is_ascii_digit()) { "_" } else { "" };
    let mut numbered = (2..).map(|number| format!("{class}{separator}{number}"));
    taken.contains(class).then(|| numbered.find(|name| !taken.contains(name.as_str()))).flatten()
}
