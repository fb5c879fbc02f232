//! Whether the editor's save keeps one value of one node.

use files::FileId;
use model::{Scene, Session, Value};

use super::editor::arguments::{Treatment, is_shape};
use super::editor::values::Slot;
use super::editor::{Fate, Kind, Plan, Subject};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Saving {
    /// A save with no edits leaves the source of the value alone.
    pub keeps_text: bool,
    /// An edit made in the editor is there when the scene is reopened.
    pub writes_edits: bool,
    /// Markdown.
    pub reason: String,
}

/// The plan for the scene that was last asked about, which need not be the one that the rules check.
#[derive(Default)]
struct Memo(Option<Plan>);

impl Memo {
    fn fate(&mut self, subject: Subject, node: usize) -> Option<Fate> {
        self.0.iter_mut().for_each(|plan| plan.update(subject));
        self.0.get_or_insert_with(|| Plan::new(subject)).fates.get(node).copied()
    }
}

/// `scene` is a ready scene of `file`. `None` if the editor cannot save its class, or if nothing is proved.
pub fn saving(session: &Session, file: FileId, scene: &Scene, node: usize, property: &str) -> Option<Saving> {
    let root = scene.nodes.first()?.built.source;
    let class = session.editable_class(file).filter(|row| (root.file, root.statement) == (file, *row))?;
    let module = session.module(file)?;
    let subject = Subject { session, file, module: &module, document: &module.document, scene, class };
    let fate = session.memo::<Memo>(file).lock().fate(subject, node)?;
    let (keeps_text, writes_edits, reason) = match fate {
        Fate::Unproved => return None,
        Fate::Duplicated => {
            (true, false, "The editor's save finds no statement for this node, and writes a second one.")
        }
        Fate::Respelt(_) => (false, false, "The editor's save rewrites this call, which names its class by an alias."),
        Fate::Unwritten(_) => {
            (true, false, "Kept: the editor's save writes no edits to a node that is built this way.")
        }
        Fate::Unreached(_) => (true, false, "Kept: the editor's save does not look this deep, so edits are lost."),
        Fate::Written(_) => of_value(Slot::all(subject, fate, node).find(|slot| slot.value.name == property)?)?,
    };
    Some(Saving { keeps_text, writes_edits, reason: reason.into() })
}

fn of_value(slot: Slot) -> Option<(bool, bool, &'static str)> {
    if emit::engine_computed(slot.subject.scene, slot.index, &slot.value.name).is_some() {
        return Some((true, false, "Kept: the engine works this value out, so the editor does not save it."));
    }
    Some(match (slot.hazard(&mut Vec::new()), slot.treatment()) {
        (Some(Kind::NoSourceForm), _) => (true, false, "Kept: the editor cannot write this value as source."),
        (Some(Kind::Inlined), _) => (false, true, "The editor's save replaces this expression with its value."),
        (Some(Kind::AbsolutePath), _) => (false, true, "The editor's save replaces this with an absolute path."),
        (Some(Kind::OwnValue), _) => (false, false, "The editor's save passes this to the class, which then raises."),
        _ if slot.value.assigned.is_some() => {
            (!slot.is_baked(), false, "The editor saves this as an argument, which the assignment then overrides.")
        }
        (Some(Kind::Clamped), _) => (false, true, "The editor's save replaces this with the clamped value."),
        (Some(_), _) => (false, true, "The editor's save keeps this value, but spells it its own way."),
        (None, Some(Treatment::Same)) => (true, true, "The editor's save keeps this, and writes edits here."),
        (None, Some(Treatment::Kept)) if is_opaque_shape(slot)? => (
            true,
            false,
            "Kept, cannot be checked: the editor does not read this shape's sizes, and loses edits to it.",
        ),
        (None, Some(Treatment::Kept)) => {
            (true, false, "Kept: the editor's save never overwrites an expression like this, so edits are lost.")
        }
        _ => return None,
    })
}

fn is_opaque_shape(slot: Slot) -> Option<bool> {
    let (document, value) = (slot.subject.document, &slot.value.value);
    let text = document.slice(document.absolute(slot.call?.0, slot.argument()?.value.span));
    Some(matches!(value, Value::Record(class, _) if is_shape(class)) && emit::expression_is_opaque(&text, value))
}
