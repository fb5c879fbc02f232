//! What an editor's inspector shows of a scene and does to it, with or without a live link.

mod properties;
mod unsaved;

use edit::Editor;
use files::FileId;
use live::{Comparison, Data};
use model::{Session, Stage};
use syntax::ast::{Name, StatementKind};
use syntax::{Edit, Span};

pub use properties::PropertyRow;
pub use unsaved::{LiveAction, live_actions, live_hints, write_all};

/// One scene class of a file. Each error is a sentence for the user.
pub struct Inspector<'a> {
    session: &'a Session<'a>,
    file: FileId,
    editor: Editor<'a>,
    pub class: Name,
    comparison: Option<Comparison>,
}

pub struct NodeRow {
    pub name: Option<Name>,
    pub class: Option<Name>,
    pub parent: Option<usize>,
    pub certain: bool,
    pub complete: bool,
    /// The call that builds it, if that is in this file.
    pub span: Option<Span>,
    /// The other places in this file that attach it or set its values.
    pub spans: Vec<Span>,
    /// From the root, as `node_at` takes it.
    pub path: Option<String>,
    /// What the live scene has changed in it, as sentences.
    pub changes: Vec<String>,
}

impl<'a> Inspector<'a> {
    /// With no class named, it is the one that the engine's editor would open, or else the file's last.
    pub fn open(session: &'a Session<'a>, file: FileId, class: Option<&str>) -> Result<Inspector<'a>, String> {
        let usual = || {
            let document = session.files().document(file).ok()?;
            match session.editable_class(file).map(|row| &*document.statements()[row as usize].kind) {
                Some(StatementKind::Class(header)) => Some(header.name.name.clone()),
                _ => Some(session.module(file)?.node_classes().last()?.name.clone()),
            }
        };
        let class = class.map(Name::from).or_else(usual).ok_or("The file defines no node class.")?;
        let editor = Editor::open(session.cache(), session.files(), file, &class, Stage::Ready).map_err(|it| it.0)?;
        let link = live::links(session, file).into_iter().rfind(|link| link.class(session).as_ref() == Ok(&class));
        Ok(Inspector { session, file, editor, class, comparison: link.and_then(|link| link.compare(session).ok()) })
    }

    pub fn is_linked(&self) -> bool {
        self.comparison.is_some()
    }

    /// Each node class of the file, with its whole block.
    pub fn classes(&self) -> Vec<(Name, Span)> {
        let (module, document) = (self.session.module(self.file), self.editor.document());
        let block = |row: u32| Span::new(document.statements()[row as usize].span.start, document.block_span(row).end);
        let classes = module.iter().flat_map(|module| module.node_classes());
        classes.filter_map(|class| Some((class.name.clone(), block(class.source?.statement)))).collect()
    }

    /// Depth first. The other methods take an index of this list.
    pub fn tree(&self) -> Vec<NodeRow> {
        let row = |node: &model::SceneNode| NodeRow {
            name: node.name.clone(),
            class: node.class_name().map(Name::from),
            parent: node.parent,
            certain: node.certain,
            complete: node.complete,
            span: self.span(node.built.source),
            spans: (node.attached.iter().chain(node.values.iter().filter_map(|it| it.assigned.as_deref())))
                .filter_map(|site| self.span(site.source))
                .collect(),
            path: None,
            changes: Vec::new(),
        };
        let mut rows: Vec<NodeRow> = self.editor.scene().nodes.iter().map(row).collect();
        for index in 0..rows.len() {
            let name = rows[index].name.as_ref();
            rows[index].path = match rows[index].parent {
                None => Some(".".into()),
                Some(0) => name.map(Name::to_string),
                Some(parent) => rows[parent].path.as_ref().zip(name).map(|(above, name)| format!("{above}/{name}")),
            };
        }
        for change in self.comparison.iter().flat_map(|comparison| &comparison.changes) {
            rows[change.node.unwrap_or(0)].changes.push(change.to_string());
        }
        rows
    }

    pub fn set(mut self, node: usize, property: &str, value: &Data) -> Result<Vec<Edit>, String> {
        let value = value
            .value(&self.session.engine(self.file))
            .map_err(|why| format!("The value cannot be written: {why}."))?;
        let value = match self.node(node)?.class.as_ref().and_then(|class| class.property(property)) {
            Some(declared) => properties::as_declared(declared, value),
            None => value,
        };
        let id = self.editor.id(node);
        match value.as_str().filter(|_| property == "name") {
            Some(name) => self.editor.rename(id, name),
            None => self.editor.set_value(id, property, &value),
        }
        .map_err(|refusal| refusal.0)?;
        Ok(self.editor.edits())
    }

    fn node(&self, index: usize) -> Result<&model::SceneNode, String> {
        self.editor.scene().nodes.get(index).ok_or_else(|| format!("The scene has no node {index}."))
    }

    fn span(&self, source: model::Source) -> Option<Span> {
        (source.file == self.file).then(|| self.editor.document().absolute(source.statement, source.span))
    }
}
