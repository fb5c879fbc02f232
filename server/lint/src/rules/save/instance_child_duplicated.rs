use super::editor::{Fate, Kind};
use super::fixes::build_in_place;
use super::report::{Hazard, report};
use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "instance-child-duplicated",
    summary: "A node's own children are copied into this file by the editor's save",
    severity: Severity::Warning,
    explanation: "
When a node is assigned to a local and then added, a save looks among its children and writes a statement for each one
that `__init__` does not add. That includes the children that the node's class, its factory or its `children=`
argument gives it, and those of engine classes such as `FileDialog`. The reopened node has them twice. The save does
not look inside a node that is built within `add_child(...)`.

It is a warning in the project's scenes and a hint elsewhere: see [Saving in the editor](../saving.md).
",
    fix: Some(
        "
Builds the node inside the `add_child` call that follows it. Safe. Not offered when `__init__` gives the node children
too, since edits to those would then be lost.
",
    ),
    example: Example {
        bad: &[
            (
                "main.py",
                r#"
from party import Mage
from simvx.core import Node2D


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        merlin = Mage(name="Merlin")
        self.add_child(merlin)
"#,
            ),
            (
                "party.py",
                r#"
from simvx.core import Node2D, Timer


class Mage(Node2D):
    def on_ready(self):
        self.add_child(Timer(name="Cooldown"))
"#,
            ),
            (
                "simvx.toml",
                r#"
main = "main.py"
"#,
            ),
        ],
        good: &[(
            "main.py",
            r#"
from party import Mage
from simvx.core import Node2D


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Mage(name="Merlin"))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    let place = |hazard: &Hazard| Some(hazard.callee(hazard.subject.outermost(&hazard.node.built)));
    report(context, findings, Kind::InstanceChild, place, |hazard| {
        let is_only_instance = hazard.node.children.iter().all(|child| hazard.plan.fates[*child] == Fate::Duplicated);
        Finding::new(format!(
            "{} is added through a local, so the editor's save copies the children that it comes with into this file, \
             and the reopened scene builds them twice.",
            hazard.label()
        ))
        .with_fixes(build_in_place(hazard).filter(|_| is_only_instance))
    });
}
