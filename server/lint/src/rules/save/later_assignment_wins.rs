use super::editor::Kind;
use super::fixes::move_into_call;
use super::report::report;
use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "later-assignment-wins",
    summary: "An assignment overrides whatever the editor saves for a property",
    severity: Severity::Warning,
    explanation: "
A save writes an edited value as an argument of the node's call, and leaves assignments alone. An assignment to the
same property in `__init__` or a hook runs later, so the edit is gone when the scene is reopened. Nothing is reported.
If the assignment works from the old value, as `+=` does, it is applied once more with every save.

It is a warning in the project's scenes and a hint elsewhere: see [Saving in the editor](../saving.md).
",
    fix: Some(
        "
Moves the value into the node's call, if it reads no local. Safe for a position, rotation or scale assigned on the
next line; otherwise unsafe, as the value is set earlier.
",
    ),
    example: Example {
        bad: &[
            (
                "main.py",
                r#"
from simvx.core import Node2D, Vec2


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        statue = Node2D(name="Statue")
        statue.position = Vec2(0.0, 2.0)
        self.add_child(statue)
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
from simvx.core import Node2D, Vec2


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        statue = Node2D(name="Statue", position=Vec2(0.0, 2.0))
        self.add_child(statue)
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    report(
        context,
        findings,
        Kind::LaterAssignment,
        |hazard| hazard.assignment_span(),
        |hazard| {
            let outcome = match hazard.slot() {
                Some(slot) if slot.call.is_none() => {
                    "and fails, as there is no `super().__init__(...)` call to put it in"
                }
                Some(slot) if slot.compounds() => "so this change is applied once more with every save",
                _ => "so this assignment undoes any edit to it when the scene is reopened",
            };
            Finding::new(format!(
                "The editor saves the `{}` of {} as an argument of its constructor, {outcome}.",
                hazard.name,
                hazard.label()
            ))
            .with_fixes(move_into_call(hazard))
        },
    );
}
