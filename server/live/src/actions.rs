//! Buttons for an input action that nothing declares. The engine raises when one is given such an action, yet keeps it.

use files::FileId;
use model::Session;
use rustc_hash::FxHashMap;
use syntax::ast::Name;

use crate::Data;
use crate::change::{Change, State};
use crate::compare::Comparison;
use crate::snapshot::Snapshot;

/// The second is what the engine sets along with the first.
const PROPERTIES: [&str; 2] = ["action", "focus_mode"];

/// By node of the snapshot, each new `action` that the project is proved not to declare.
pub(crate) fn undeclared(session: &Session, file: FileId, snapshot: &Snapshot) -> FxHashMap<usize, Name> {
    let action = |index: &usize| {
        let live = &snapshot.nodes[*index];
        let Data::Str(name) = live.value_now("action")? else { return None };
        let is_new = live.added || live.values.get("action") != live.value_now("action");
        (is_new && !name.is_empty() && config::is_undeclared(session, file, name)).then(|| (*index, name.clone()))
    };
    snapshot.present.iter().filter_map(action).collect()
}

impl Comparison {
    pub(crate) fn refuse_undeclared_actions(&self, changes: &mut [Change]) {
        for change in changes {
            if let Some((action, node)) = self.undeclared_actions.get(&change.live).zip(change.node)
                && change.kind.name().is_some_and(|name| PROPERTIES.contains(&name.as_str()))
                && self.scene.nodes[node].class.as_ref().is_some_and(|class| class.extends("Button"))
            {
                change.reason = format!("No action called {action:?} is declared, so the scene would fail to load.");
                (change.state, change.may_force) = (State::NoSourceForm, false);
            }
        }
    }
}
