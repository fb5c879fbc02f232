//! Adding a node.

use std::sync::Arc;

use files::FileId;
use model::{Class, Parameter, Session, Stage, Value};
use syntax::ast::{Name, ParameterKind};

use super::expected::{Change, Expected};
use super::patch::Patch;
use super::reading::Reading;
use super::{Editor, NodeId, Result, State, blocks, refusal};
use crate::{lists, names};

#[derive(Debug, Clone, Default)]
pub struct NewNode {
    /// A node class that the file has, or else one of the engine's, or else one of the project's.
    pub class: Name,
    /// Its properties, and `name`.
    pub values: Vec<(Name, Value)>,
}

impl Editor<'_> {
    /// Adds a child after those that the scene's own code gives the parent.
    pub fn add_child(&mut self, parent: NodeId, child: &NewNode) -> Result<NodeId> {
        self.add_child_from(parent, child, None)
    }

    /// As `add_child`, for a class that `home` is known to define.
    pub fn add_child_from(&mut self, parent: NodeId, child: &NewNode, home: Option<FileId>) -> Result<NodeId> {
        let (state, mut needs) = (self.state.clone(), Patch::default());
        let (class, callee) = state.node_class(&self.session(), &child.class, home, &mut needs)?;
        let is_missing = |it: &&Parameter| {
            it.default.is_none()
                && !matches!(it.kind, ParameterKind::ExtraPositional | ParameterKind::ExtraKeywords)
                && child.values.iter().all(|(name, _)| *name != it.name)
        };
        if let Some(missing) = class.parameters().unwrap_or_default().iter().find(is_missing) {
            return Err(refusal!("`{}` needs the argument `{}`, which is not known.", class.name, missing.name));
        }
        let failing = (!class.is_engine() && !needs.imports.is_empty()).then(|| state.failing_imports(&self.session()));
        self.atomically(|editor| {
            let added = editor.add_call(parent, child, (class, callee), needs)?;
            if failing.is_some_and(|before| editor.state.failing_imports(&editor.session()) > before) {
                return Err(refusal!("An import of `{}` would fail when the scene is loaded.", child.class));
            }
            Ok(added)
        })
    }

    fn add_call(
        &mut self,
        parent: NodeId,
        child: &NewNode,
        (class, callee): (Arc<Class>, String),
        mut needs: Patch,
    ) -> Result<NodeId> {
        let (index, state) = (self.present(parent)?, self.state.clone());
        let stored = |(name, value): &(Name, Value)| Ok((name.clone(), state.stored(&class, name, value)?));
        let mut values = child.values.iter().map(stored).collect::<Result<Vec<_>>>()?;
        values.sort_by_key(|(name, _)| emit::keyword_rank(&class, name).unwrap_or(usize::MAX));
        let keyword = |(name, value): &(Name, Value)| Ok(format!("{name}={}", state.spell_value(value, &mut needs)?));
        let call = format!("{callee}({})", values.iter().map(keyword).collect::<Result<Vec<_>>>()?.join(", "));
        let name = values.iter().find(|(key, _)| key == "name").and_then(|(_, name)| name.as_str());
        let name = name.unwrap_or(&class.name).clone();
        let expected = Expected::new(&state.scene, Change::Added { parent: index, class: class.name.clone(), values });
        let (stage, first_new) = (self.stage, NodeId(state.next_id));
        let add = |editor: &mut Self| {
            let state = editor.state.clone();
            let reading = Reading::of(&state);
            if index != 0 {
                reading.own_calls(index)?;
            }
            let edits = reading.additions(index, &name, &call, stage).into_iter();
            editor.attempt(&expected, edits.map(|edit| Ok(Patch { edits: vec![edit], ..needs.clone() })))
        };
        add(self).or_else(|reason| {
            self.atomically(|editor| {
                editor.give_handle(parent)?;
                if Arc::ptr_eq(editor.document(), state.draft.document()) { Err(reason) } else { add(editor) }
            })
        })?;
        Ok(first_new)
    }
}

impl State {
    fn node_class(
        &self,
        session: &Session,
        name: &str,
        home: Option<FileId>,
        patch: &mut Patch,
    ) -> Result<(Arc<Class>, String)> {
        let unknown = || refusal!("`{name}` is no node class of this project or of the engine.");
        if !names::is_identifier(name) {
            return Err(unknown());
        }
        if let Some(Value::Class(class)) = self.module.global(name)
            && home.is_none_or(|home| class.source.is_some_and(|source| source.file == home))
        {
            return if class.is_node() { Ok((class.clone(), name.to_owned())) } else { Err(unknown()) };
        }
        if let Some(module) = self.engine.home_of(name).filter(|_| home.is_none())
            && let Some(Value::Class(class)) = self.engine.export(module, name)
            && class.is_node()
        {
            return Ok((class, self.spell_name(module, name, patch)?));
        }
        let class = self.project_class(session, name, home)?.ok_or_else(unknown)?;
        self.import_class(&class, patch)?;
        Ok((class, name.to_owned()))
    }

    /// A new last method of the scene's class.
    pub(super) fn new_method(&self, header: &str, body: &[String]) -> Option<syntax::Edit> {
        crate::methods::append(self.document(), self.class_row(), header, &|indent| {
            body.iter().map(|statement| self.laid_out(statement, indent)).collect()
        })
    }
}

impl Reading<'_> {
    fn additions(&self, parent: usize, name: &str, call: &str, stage: Stage) -> Vec<syntax::Edit> {
        let (state, document) = (self.state, self.state.document());
        let last = state.scene.nodes[parent].children.iter().rev().find(|it| self.places[**it].attached.is_some());
        let mut edits = Vec::new();
        if let Some((list, argument, items, at)) = last.and_then(|last| self.list_of(*last)) {
            let spans = blocks::item_spans(document, list.row, list.call.arguments[argument].value.span, items);
            edits.push(lists::insert_after(document, spans[at], call));
        }
        // The new node is written as its neighbour is: built and attached in one statement, or in two.
        let neighbour = &self.places[*last.unwrap_or(&parent)];
        let rows =
            neighbour.built.zip(neighbour.attached).map(|(built, attached)| (built.statement, attached.statement));
        for (spot, handle) in self.spots_for_child(parent, None) {
            let is_in_two =
                rows.map_or(state.method("__init__") == Some(spot.function), |(built, attached)| built != attached);
            let statements = if is_in_two {
                let local = self.free_local(spot.function, name);
                vec![format!("{local} = {call}"), format!("{handle}.add_child({local})")]
            } else {
                vec![format!("{handle}.add_child({call})")]
            };
            edits.push(spot.write(state, &statements));
        }
        if parent == 0 {
            let add = format!("self.add_child({call})");
            let inherited = state.scene.nodes[0].class.as_ref().and_then(|class| class.member("on_ready"));
            if stage == Stage::Ready && state.method("on_ready").is_none() {
                let first = inherited.filter(|(owner, _)| !owner.is_engine()).map(|_| "super().on_ready()".to_owned());
                edits.extend(
                    state.new_method("def on_ready(self):", &first.into_iter().chain([add]).collect::<Vec<_>>()),
                );
            } else if state.method("__init__").is_none() {
                edits.extend(
                    state.new_method("def __init__(self, **kwargs):", &["super().__init__(**kwargs)".into(), add]),
                );
            }
        }
        edits
    }
}
