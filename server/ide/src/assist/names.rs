//! Completing the names that a game gives to things: nodes, signals, actions and groups.

use std::collections::BTreeSet;
use std::sync::Arc;

use config::Declaration;
use files::FileId;
use model::uses::{ActionKind, LookupKind, Naming, naming_parameters};
use model::{Class, Value};
use rustc_hash::FxHashSet;
use syntax::Span;
use syntax::ast::{ExprKind, Name, StatementKind};
use syntax::cursor::{CallSite, Slot, Token};

use super::completion::Typing;
use super::elsewhere::from_other_files;
use super::scope::{Instance, Nodes, Scope};
use super::{Completion, CompletionKind};

/// Other files whose groups are offered.
const MAX_GROUP_FILES: usize = 200;

pub(super) fn in_string(typing: &Typing) -> Option<Vec<Completion>> {
    let Typing { scope, place, .. } = *typing;
    if let Slot::Index(owner) = &typing.cursor.slot {
        return path(typing, &scope.any_instance(place, owner)?);
    }
    let call = typing.call()?;
    let callee = call.callee.as_attribute();
    match naming(typing, call) {
        Some(Naming::Action(ActionKind::Declare)) => return None,
        Some(Naming::Action(_)) => return Some(actions(typing)),
        Some(Naming::Group) => return Some(groups(typing)),
        None => {}
    }
    let kind = LookupKind::of_method(&callee?.name.name).filter(|_| call.position == Some(0))?;
    let from = scope.any_instance(place, &callee?.value)?;
    if kind.is_path() {
        return path(typing, &from);
    }
    let Nodes { scene, indices } = scope.nodes(place, &from)?;
    if kind == LookupKind::Ancestor {
        return Some(nodes(typing, &scene, scene.lineage(indices[0]).skip(1), None));
    }
    // Nodes are listed depth first, so a node's descendants follow it.
    let is_below = |node: &usize| scene.nodes[*node].parent >= Some(indices[0]);
    Some(nodes(typing, &scene, (indices[0] + 1..scene.nodes.len()).take_while(is_below), None))
}

/// The next segment of a path that starts at this node.
pub(super) fn path(typing: &Typing, from: &Instance) -> Option<Vec<Completion>> {
    let (whole, Token::Text(_)) = (typing.cursor.span, &typing.cursor.token) else { return None };
    let text = typing.scope.document().slice(whole);
    let (before, after) = text.split_at((typing.offset - whole.start) as usize);
    let start = before.rfind('/').map_or(0, |slash| slash + 1);
    let span = Span::new(whole.start + start as u32, typing.offset + after.find('/').unwrap_or(after.len()) as u32);
    let Nodes { scene, indices } = typing.scope.nodes(typing.place, from)?.look_up(LookupKind::Path, &text[..start])?;
    let parent = &scene.nodes[indices[0]];
    let mut items = nodes(typing, &scene, parent.children.iter().copied(), Some(span));
    items.extend(parent.parent.and_then(|_| typing.text_item("..", CompletionKind::Node, span)));
    Some(items)
}

fn nodes(
    typing: &Typing,
    scene: &model::Scene,
    indices: impl Iterator<Item = usize>,
    segment: Option<Span>,
) -> Vec<Completion> {
    let mut seen = FxHashSet::default();
    let item = |index: usize| {
        let node = &scene.nodes[index];
        let name =
            node.name.as_ref().filter(|name| !(segment.is_some() && name.contains('/')) && seen.insert(*name))?;
        let item = typing.text_item(name, CompletionKind::Node, segment.unwrap_or(typing.cursor.span))?;
        Some(Completion { detail: node.class_name().map(Into::into), ..item })
    };
    indices.filter_map(item).collect()
}

/// The most derived class's first.
pub(super) fn signals(typing: &Typing, class: &Arc<Class>) -> Vec<Completion> {
    let (mut items, mut seen) = (Vec::new(), FxHashSet::default());
    for owner in class.mro() {
        let declared = owner.members.iter().filter(|member| matches!(member.value, Value::Signal(_)));
        for name in declared.map(|member| member.name.clone()).chain(assigned_signals(typing.scope, owner)) {
            if !name.starts_with('_') && seen.insert(name.clone()) {
                let item = Completion::new(name.as_str(), CompletionKind::Signal, typing.cursor.span);
                items.push(Completion { detail: Some(format!("signal of {}", owner.name)), ..item });
            }
        }
    }
    items
}

/// Each `self.name = Signal(...)` in a class of the user's.
fn assigned_signals(scope: &Scope, class: &Class) -> Vec<Name> {
    let Some((source, home)) = class.source.and_then(|it| Some((it, Scope::of(scope.session, it.file)?))) else {
        return Vec::new();
    };
    let signal = |(name, row): (Name, u32)| {
        let StatementKind::Assign { value, .. } = home.kind(row) else { return None };
        let ExprKind::Call(call) = &value.kind else { return None };
        let is_signal = call.function.last_name()? == "Signal"
            && matches!(home.value(home.place(row), &call.function)?, Value::Class(it) if it.extends("Signal"));
        is_signal.then_some(name)
    };
    home.bindings(source.statement).all().into_iter().filter_map(signal).collect()
}

fn naming(typing: &Typing, call: &CallSite) -> Option<Naming> {
    if matches!(typing.scope.value(typing.place, &call.callee), Some(Value::External(it)) if it.as_str() == "simvx.on_input")
    {
        return (call.position == Some(0)).then_some(Naming::Action(ActionKind::Handler));
    }
    let callee = call.callee.as_attribute().filter(|_| typing.scope.is_game())?;
    let (naming, parameters) = naming_parameters(callee.value.last_name().map_or("", |it| it), &callee.name.name)?;
    let is_named = call.keyword.as_ref().is_some_and(|keyword| parameters.contains(&keyword.as_str()));
    (is_named || call.position.is_some_and(|position| position < parameters.len())).then_some(naming)
}

/// The game's own first.
fn actions(typing: &Typing) -> Vec<Completion> {
    let actions = config::actions(typing.scope.session, typing.scope.file);
    let is_built_in = |declarations: &[Declaration]| declarations.iter().all(|it| matches!(it, Declaration::BuiltIn));
    let mut actions: Vec<(bool, &str)> = actions.iter().map(|(name, places)| (is_built_in(places), name)).collect();
    actions.sort();
    let item = |(is_built_in, name): (bool, &str)| {
        let item = typing.text_item(name, CompletionKind::Action, typing.cursor.span)?;
        Some(Completion { detail: is_built_in.then(|| "built in".into()), ..item })
    };
    actions.into_iter().filter_map(item).collect()
}

fn groups(typing: &Typing) -> Vec<Completion> {
    let Scope { session, file, .. } = *typing.scope;
    let named_in = |other: FileId| {
        let uses = session.uses(other);
        let groups = uses.iter().flat_map(|uses| &uses.groups);
        // What is being typed is no group yet, and other files' code is read from those files.
        let is_settled = |at: model::Source| at.file == other && (other != file || at.statement != typing.place.row);
        groups.filter(|group| is_settled(group.written.at)).filter_map(|group| group.value.clone()).collect::<Vec<_>>()
    };
    let elsewhere = from_other_files::<Name>(typing.scope, || {
        let others = session.files_mentioning(file, "add_to_group").into_iter().filter(|other| *other != file);
        others.take(MAX_GROUP_FILES).flat_map(named_in).collect()
    });
    let names: BTreeSet<Name> = named_in(file).into_iter().chain(elsewhere.iter().cloned()).collect();
    names.iter().filter_map(|name| typing.text_item(name, CompletionKind::Group, typing.cursor.span)).collect()
}
