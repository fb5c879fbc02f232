//! What a running editor or game holds that the text does not. `docs/live.md` describes the link.

mod bad_snapshot;
mod conflicting_value;
mod unsavable_value;
mod unsaved_node;
mod unsaved_value;

use live::Change;

use crate::context::Context;
use crate::findings::{Finding, Findings};
use crate::rule::Rule;

pub(super) static RULES: &[&Rule] =
    &[&bad_snapshot::RULE, &conflicting_value::RULE, &unsavable_value::RULE, &unsaved_node::RULE, &unsaved_value::RULE];

/// What the file's snapshots say.
#[derive(Default)]
pub(crate) struct Linked {
    changes: Vec<Change>,
    /// A sentence for each snapshot that cannot be used.
    faults: Vec<String>,
}

fn linked<'a>(context: &'a Context) -> &'a Linked {
    context.live.get_or_init(|| {
        let (mut linked, links) = (Linked::default(), live::links(context.session, context.file));
        // While a statement is half typed, the nodes that it builds seem to be missing.
        for link in links.iter().filter(|_| context.document.first_error().is_none()) {
            let changes = link.class(context.session).and_then(|_| {
                if link.has_changes() { Ok(link.compare(context.session)?.changes) } else { Ok(Vec::new()) }
            });
            match changes {
                Ok(changes) => linked.changes.extend(changes),
                Err(fault) => linked.faults.push(fault),
            }
        }
        linked
    })
}

fn report(context: &Context, findings: &mut Findings, is_wanted: fn(&Change) -> bool) {
    for change in linked(context).changes.iter().filter(|change| is_wanted(change)) {
        findings.report(change.span, || Finding::new(change.to_string()));
    }
}

/// An example's scene, with this as the tower's position.
macro_rules! level {
    ($position:literal $(, $statement:literal)?) => {
        (
            "level.py",
            concat!(
                "from simvx.core import Node2D, Vec2\n\n\nclass Level(Node2D):\n    def __init__(self, **kwargs):\n",
                "        super().__init__(**kwargs)\n",
                "        self.add_child(Node2D(name=\"Tower\", position=", $position, "))\n",
                $("        ", $statement, "\n",)?
            ),
        )
    };
}
use level;

const SNAPSHOT: &str = ".simvx/live/level.py.json";
/// The tower has been dragged from (1, 2) to (5, 2).
const DRAGGED: (&str, &str) = (
    SNAPSHOT,
    r#"
{"version": 1, "scene": "level.py", "nodes": [
  {"id": 1, "class": "Level", "name": "Level", "children": [2]},
  {"id": 2, "class": "Node2D", "name": "Tower", "parent": 1, "values": {"position": {"vec": [1.0, 2.0]}},
   "current": {"values": {"position": {"vec": [5.0, 2.0]}}}}
]}
"#,
);
