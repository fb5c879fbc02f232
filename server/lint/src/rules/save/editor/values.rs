//! What a save does to each value of a node that it writes.

use std::sync::Arc;

use emit::NoSource;
use model::{Class, Function, NodeValue, Phase, SceneNode, Site, Value};
use syntax::ast::{Argument, ArgumentKind, Call, Expr, ParameterKind, StatementKind};

use super::arguments::{Treatment, has_names, holds_absolute_path, is_literal, is_shape, treatment};
use super::constructor::construction;
use super::{Fate, Kind, Plan, Subject};
use crate::arguments::{is_super_init, keyword_of};

/// Why a class cannot be given a keyword for a value that it sets itself.
#[derive(Clone, Copy)]
pub enum Refusal {
    NotAParameter,
    PassedTwice,
}

/// One value of a node whose call the save edits.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub subject: Subject<'a>,
    pub index: usize,
    pub node: &'a SceneNode,
    pub class: &'a Arc<Class>,
    pub value: &'a NodeValue,
    /// The call and its row. A root may have none.
    pub call: Option<(u32, &'a Call)>,
}

pub fn plan_values(subject: Subject, plan: &mut Plan, index: usize) {
    let mut rewritten = plan.renames.contains_key(&index).then_some("");
    for slot in Slot::all(subject, plan.fates[index], index) {
        match slot.hazard(&mut plan.written_shapes) {
            Some(Kind::Rewritten) => _ = rewritten.get_or_insert(&slot.value.name),
            Some(kind) => plan.add(kind, index, &slot.value.name),
            None => {}
        }
    }
    let rewritten = rewritten.or_else(|| worked_out(subject, plan.fates[index], index));
    rewritten.into_iter().for_each(|property| plan.add(Kind::Rewritten, index, property));
}

/// A property that the save may add to the call or drop from it, because the engine's constructor decides it.
fn worked_out(subject: Subject<'_>, fate: Fate, index: usize) -> Option<&str> {
    let node = &subject.scene.nodes[index];
    let (Some(class), Fate::Written(Some(row))) = (&node.class, fate) else { return None };
    let is_added = |name: &str, value: &Value| match value {
        Value::Unknown(model::Unknown::Computed) => !matches!(name, "name" | "size_x" | "size_y"),
        _ => name != "name" && emit::is_default(class, name, value) == Some(false),
    };
    let added = node.implied.iter().filter(|(name, value)| is_added(name, value)).map(|(name, _)| name.as_str());
    let arguments = construction(subject.kind(row))?.1.arguments.iter();
    let literals = arguments.filter(|argument| class.is_engine() && is_literal(&argument.value)).filter_map(keyword_of);
    let ignored = literals.filter(|name| node.value(name).is_none() && class.property(name).is_some());
    added
        .chain(ignored.map(|name| name.as_str()))
        .find(|name| emit::engine_computed(subject.scene, index, name).is_none())
}

/// Whether the engine makes something else, such as a `Vec3`, of a literal tuple.
fn is_converted(argument: &Expr, value: &Value) -> bool {
    matches!((&argument.kind, value), (syntax::ast::ExprKind::Tuple(_), Value::Unknown(model::Unknown::Computed)))
}

impl<'a> Slot<'a> {
    pub fn all(subject: Subject<'a>, fate: Fate, index: usize) -> impl Iterator<Item = Slot<'a>> {
        let node = &subject.scene.nodes[index];
        let row = if let Fate::Written(row) = fate { Some(row) } else { None };
        let call = row.flatten().and_then(|row| Some((row, construction(subject.kind(row))?.1)));
        let class = node.class.as_ref().filter(|_| row.is_some());
        node.values.iter().filter_map(move |value| Some(Slot { subject, index, node, class: class?, value, call }))
    }

    /// The argument that the editor takes for this property.
    pub fn argument(&self) -> Option<&'a Argument> {
        let (arguments, name) = (&self.call?.1.arguments, &self.value.name);
        arguments.iter().find(|argument| keyword_of(argument) == Some(name)).or_else(|| {
            let is_parameter = |function: &Function| function.parameters.iter().any(|it| it.name == *name);
            let source = self.source().filter(|argument| argument.kind == ArgumentKind::Positional && self.index != 0);
            source.filter(|_| self.initialiser().is_none_or(is_parameter))
        })
    }

    /// The argument that the value came from, under whatever name.
    pub fn source(&self) -> Option<&'a Argument> {
        let (row, call) = self.call?;
        let origin = self.value.overrides.as_deref().map_or(self.value.written, |(_, written)| *written).origin;
        let is_here = origin.file == self.subject.file && origin.statement == row;
        call.arguments.iter().find(|argument| is_here && argument.value.span == origin.span)
    }

    pub fn treatment(&self) -> Option<Treatment> {
        Some(treatment(&self.argument()?.value, self.class, &self.value.name, &self.value.value))
    }

    /// `written_shapes` remembers the shape classes that have a source form.
    pub fn hazard(&self, written_shapes: &mut Vec<Arc<Class>>) -> Option<Kind> {
        let NodeValue { name, value, assigned, .. } = self.value;
        if self.has_no_source_form(written_shapes) {
            let is_own = assigned.as_ref().map_or(self.argument().is_some(), |site| self.is_by_root(site));
            let is_early = assigned.as_ref().map_or(self.node.built.phase, |site| site.phase) == Phase::Construction;
            return (is_own && is_early).then_some(Kind::NoSourceForm);
        }
        let kind = match (assigned, self.argument()) {
            (Some(_), _) if matches!(value, Value::Unknown(model::Unknown::Branch | model::Unknown::Broken)) => None,
            (Some(site), _) if self.is_by_root(site) => self.assignment_hazard(site),
            (Some(_), _) if self.compounds() => Some(Kind::ReadyValue),
            (Some(_), Some(_)) => Some(Kind::LaterAssignment),
            (None, Some(argument)) => match treatment(&argument.value, self.class, name, value) {
                Treatment::Inlined if holds_absolute_path(value) => Some(Kind::AbsolutePath),
                Treatment::Inlined => Some(Kind::Inlined),
                Treatment::Respelt if value.as_number().is_some() => Some(Kind::Clamped),
                Treatment::Respelt => Some(Kind::Rewritten),
                Treatment::Same if is_converted(&argument.value, value) => Some(Kind::Rewritten),
                Treatment::Same | Treatment::Kept | Treatment::Unproved => None,
            },
            (_, None) if !self.is_added() => None,
            (_, None) if self.refusal().is_some() => Some(Kind::OwnValue),
            (None, None) if self.view().is_some_and(|view| has_names(&view.value)) => Some(Kind::Inlined),
            (_, None) => Some(Kind::Rewritten),
        };
        kind.filter(|_| emit::engine_computed(self.subject.scene, self.index, name).is_none())
    }

    /// A keyword such as `size`, which sets several properties. The save adds one for each, and those win.
    pub fn view(&self) -> Option<&'a Argument> {
        let is_part = |keyword: &str| matches!(self.value.name.strip_prefix(keyword), Some("_x" | "_y"));
        self.source().filter(|argument| keyword_of(argument).is_some_and(|keyword| is_part(keyword)))
    }

    /// Whether the assignment reads what it assigns, and the save overwrites the value that it starts from.
    pub fn compounds(&self) -> bool {
        let Some(site) = &self.value.assigned else { return false };
        let Ok(document) = self.subject.session.files().document(site.source.file) else { return false };
        let row = site.source.statement;
        let reads_itself = match &*document.statements()[row as usize].kind {
            StatementKind::AugmentedAssign { .. } => true,
            StatementKind::Assign { targets, value, .. } => {
                let text = |expr: &Expr| document.slice(document.absolute(row, expr.span));
                let mut found = false;
                value.walk(&mut |inner| {
                    found |= inner.last_name() == Some(&self.value.name) && text(inner) == text(&targets[0]);
                });
                found
            }
            _ => false,
        };
        reads_itself && self.is_baked()
    }

    /// Whether the save writes the assigned value into the call.
    pub fn is_baked(&self) -> bool {
        match self.treatment() {
            Some(Treatment::Kept | Treatment::Unproved) => false,
            Some(_) => self.value.overrides.as_deref().is_none_or(|(first, _)| !first.same(&self.value.value)),
            None => emit::is_default(self.class, &self.value.name, &self.value.value) != Some(true),
        }
    }

    /// Why the file would raise once the save has added this value to the call.
    pub fn refusal(&self) -> Option<Refusal> {
        let function = self.initialiser().filter(|function| self.index != 0 && !function.is_wrapped)?;
        if function.parameters.iter().any(|parameter| parameter.name == self.value.name && parameter.is_keyword()) {
            return None;
        }
        let body = function.body.as_ref().filter(|body| body.calls_super_init)?;
        let Some(extra) = function.parameter(ParameterKind::ExtraKeywords) else { return Some(Refusal::NotAParameter) };
        let document = self.subject.session.files().document(body.source.file).ok()?;
        let rows = document.statements();
        let (mut uses, mut passes_both) = (0, false);
        for row in &rows[body.source.statement as usize + 1..rows[body.source.statement as usize].block_end as usize] {
            row.kind.walk(&mut |expr| {
                uses += usize::from(expr.as_name() == Some(&extra.name));
                let Some(call) = expr.as_call().filter(|call| is_super_init(call)) else { return };
                passes_both |= crate::arguments::passes_keyword(call, &self.value.name)
                    && call.arguments.iter().any(|argument| argument.value.as_name() == Some(&extra.name));
            });
        }
        (passes_both && uses == 1).then_some(Refusal::PassedTwice)
    }

    pub fn is_by_root(&self, site: &Site) -> bool {
        site.receiver.and_then(|object| self.subject.scene.node_of(object)) == Some(0)
    }

    fn assignment_hazard(&self, site: &Site) -> Option<Kind> {
        if site.phase == Phase::Construction {
            return Some(Kind::LaterAssignment);
        }
        // A hook is where the engine's manual puts the values that have no source form.
        let holds_objects = self.class.property(&self.value.name).is_some_and(|it| matches!(it.default, Value::None));
        if holds_objects && self.value.value.unknown().is_some() {
            return None;
        }
        Some(if self.is_baked() { Kind::ReadyValue } else { Kind::LaterAssignment })
    }

    /// Whether the save adds a keyword for a value that the call does not name.
    fn is_added(&self) -> bool {
        match self.value.name.as_str() {
            "name" => self.value.value.as_str().is_some_and(|name| *name != self.class.name),
            name => emit::is_default(self.class, name, &self.value.value) == Some(false),
        }
    }

    fn has_no_source_form(&self, written_shapes: &mut Vec<Arc<Class>>) -> bool {
        use Value::{Bool, Float, Int, Quat, Record, Str, Unknown, Vector};
        let value = &self.value.value;
        let shape = match value {
            Unknown(_) | Bool(_) | Int(_) | Float(_) | Str(_) | Vector(_) | Quat(_) => return false,
            Value::Object(object) if self.subject.scene.node_of(*object).is_some() => return true,
            Record(class, _) if is_shape(class) => Some(class),
            _ => None,
        };
        if shape.is_some_and(|shape| written_shapes.iter().any(|known| Arc::ptr_eq(known, shape))) {
            return false;
        }
        let spelling = emit::emit_value(value, &mut emit::UsedTypes::new());
        written_shapes.extend(shape.filter(|_| spelling.is_ok()).cloned());
        matches!(spelling, Err(NoSource::Unemittable))
            && emit::is_default(self.class, &self.value.name, value) != Some(true)
    }

    /// The class's `__init__`, if the project wrote it.
    fn initialiser(&self) -> Option<&'a Function> {
        let (_, member) = self.class.member("__init__").filter(|(owner, _)| !owner.is_engine())?;
        if let Value::Function(function) = &member.value { Some(function) } else { None }
    }
}
