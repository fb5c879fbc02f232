//! What a class's text says of its instances: the attributes that they are given, and how their signals are emitted.

use std::collections::{BTreeMap, BTreeSet};

use files::FileId;
use serde::{Deserialize, Serialize};
use syntax::Statement;
use syntax::ast::{ArgumentKind, Expr, Name};

use crate::Session;
use crate::class::{Class, Member};
use crate::value::Value;

/// Of one class, without its bases.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Usage {
    /// The public names that its methods assign on `self`, and for a class that is no node, those of its members.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub attributes: BTreeSet<Name>,
    /// The numbers of arguments in each signal's `self.signal.emit(...)` calls that pass only positional ones.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub emits: Emits,
}

type Emits = BTreeMap<Name, BTreeSet<usize>>;

impl Usage {
    pub fn read(class: &Class, session: &Session) -> Usage {
        let mut usage = Usage::default();
        let Some(source) = class.source else { return usage };
        let Ok(document) = session.files().document(source.file) else { return usage };
        let rows = document.statements();
        for statement in &rows[source.statement as usize..rows[source.statement as usize].block_end as usize] {
            statement.kind.targets(&mut |target| usage.attributes.extend(own_attribute(target).cloned()));
            gather_emits(statement, true, &mut usage.emits);
        }
        usage.attributes.retain(|name| class.own_member(name).is_none());
        usage.attributes.extend(class.members.iter().filter(|_| !class.is_node()).map(|member| member.name.clone()));
        usage.attributes.retain(|name| !name.starts_with('_'));
        usage
    }

    /// How these files emit the signals of objects other than `self`, by the signal's name.
    pub fn foreign_emits(files: impl Iterator<Item = FileId>, session: &Session) -> Emits {
        let mut emits = Emits::new();
        for document in files.filter_map(|file| session.files().document(file).ok()) {
            document.statements().iter().for_each(|statement| gather_emits(statement, false, &mut emits));
        }
        emits
    }

    /// Fills in the signals that the class declares and leaves to other code, as an area does to the physics world.
    pub fn with_foreign_emits(mut self, class: &Class, foreign: &Emits) -> Usage {
        for (name, counts) in foreign {
            let is_signal = |member: &Member| matches!(member.value, Value::Signal(_));
            if class.own_member(name).is_some_and(is_signal) || self.attributes.contains(name) {
                self.emits.entry(name.clone()).or_insert_with(|| counts.clone());
            }
        }
        self
    }

    /// Whether the catalogue keeps it: for what nodes are made of, the namespaces of controls, and `Input`.
    pub fn is_kept(class: &std::sync::Arc<Class>, is_of_nodes: bool) -> bool {
        is_of_nodes || class.extends("DeviceControls") || class.name == "_Input"
    }
}

fn gather_emits(statement: &Statement, on_self: bool, emits: &mut Emits) {
    statement.kind.walk(&mut |expr| {
        if let Some(call) = expr.as_call()
            && let Some(callee) = call.function.as_attribute().filter(|callee| callee.name.name == "emit")
            && let Some(signal) = callee.value.as_attribute()
            && own_attribute(&callee.value).is_some() == on_self
            && call.arguments.iter().all(|argument| argument.kind == ArgumentKind::Positional)
        {
            emits.entry(signal.name.name.clone()).or_default().insert(call.arguments.len());
        }
    });
}

fn own_attribute(expr: &Expr) -> Option<&Name> {
    let attribute = expr.as_attribute()?;
    (attribute.value.as_name()? == "self").then_some(&attribute.name.name)
}
