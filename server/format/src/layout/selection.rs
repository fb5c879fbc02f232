//! Which statements build scenes.

use std::cell::OnceCell;

use files::FileId;
use model::{Session, Value};
use rustc_hash::FxHashSet;
use syntax::ast::{Call, StatementKind};
use syntax::{Document, Statement, Traits};

use crate::canonical::resolve;

pub struct SceneRows<'a> {
    session: &'a Session<'a>,
    file: FileId,
    document: &'a Document,
    /// The rows that build a node of one of the file's trees or set one of its properties.
    in_trees: OnceCell<FxHashSet<u32>>,
}

impl<'a> SceneRows<'a> {
    pub fn new(session: &'a Session<'a>, file: FileId, document: &'a Document) -> SceneRows<'a> {
        SceneRows { session, file, document, in_trees: OnceCell::new() }
    }

    /// For a row that [`may_build`].
    pub fn contains(&self, row: u32) -> bool {
        let statement = &self.document.statements()[row as usize];
        if statement.traits.contains(Traits::IMPORTS) {
            return true;
        }
        let Some(module) = self.session.module(self.file) else { return false };
        let builds = |call: &Call| {
            matches!(resolve(self.session, &module, &call.function), Some(Value::Class(class))
                if class.is_node() || class.shape_dimension().is_some())
        };
        if has_call(statement, builds) {
            return true;
        }
        let Ok(analysis) = self.session.analysis(self.file) else { return false };
        let is_in_node_class = || {
            let class =
                edit::names::scope_of(self.document, row).and_then(|init| edit::names::scope_of(self.document, init));
            analysis.classes().iter().any(|it| it.is_node() && it.source.map(|source| source.statement) == class)
        };
        let in_trees = || {
            let nodes = analysis.scenes().iter().flat_map(|scene| &scene.nodes);
            let sites = nodes
                .flat_map(|node| node.values.iter().filter_map(|value| value.assigned.as_deref()).chain([&node.built]));
            sites.filter(|site| site.source.file == self.file).map(|site| site.source.statement).collect()
        };
        analysis.uses_engine() && has_call(statement, adds_child)
            || statement.traits.contains(Traits::CALLS_SUPER_INIT) && is_in_node_class()
            || self.in_trees.get_or_init(in_trees).contains(&row)
    }
}

/// Whether its own text lets a row be an import of the engine or a statement that builds a scene.
pub fn may_build(statement: &Statement) -> bool {
    let is_engine = |module: &str| module.split('.').next() == Some("simvx");
    let may_be_class = |call: &Call| {
        call.function.last_name().is_some_and(|name| !name.trim_start_matches('_').starts_with(char::is_lowercase))
    };
    match &*statement.kind {
        StatementKind::Import(names) => names.iter().all(|alias| is_engine(&alias.name.name)),
        StatementKind::ImportFrom(import) => import.level == 0 && import.module.iter().all(|it| is_engine(&it.name)),
        StatementKind::Expression(_) | StatementKind::Assign { .. } | StatementKind::Return(_) => {
            statement.traits.intersects(Traits::STORES_ATTRIBUTE | Traits::CALLS_SUPER_INIT)
                || has_call(statement, |call| adds_child(call) || may_be_class(call))
        }
        _ => false,
    }
}

fn adds_child(call: &Call) -> bool {
    call.function.as_attribute().is_some_and(|method| method.name.name == "add_child")
}

fn has_call(statement: &Statement, test: impl Fn(&Call) -> bool) -> bool {
    let mut found = false;
    statement.kind.walk(&mut |expr| found = found || expr.as_call().is_some_and(&test));
    found
}
