use super::editor::Kind;
use super::fixes::move_into_call;
use super::report::report;
use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "ready-value-baked",
    summary: "The editor's save writes a value that a hook changed into the constructor",
    severity: Severity::Warning,
    explanation: "
The editor runs `on_enter_tree` and `on_ready` when it opens a scene, and a save writes the values as they then stand
into `__init__`, with no message. The value that the author gave is lost. If the hook works from the old value, as
`timer.duration *= 0.5` does, the change is applied once more with every save. The rule also reports a node whose own
class changes a value in that way.

It is a warning in the project's scenes and a hint elsewhere: see [Saving in the editor](../saving.md).
",
    fix: Some(
        "
Moves the value or the operation into the node's call, if it reads no local. Unsafe: the value is set earlier.
",
    ),
    example: Example {
        bad: &[
            (
                "main.py",
                r#"
from simvx.core import Node2D, Timer

HARD_MODE = 0.5


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.wave = self.add_child(Timer(duration=8.0))

    def on_ready(self):
        self.wave.duration *= HARD_MODE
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
from simvx.core import Node2D, Timer

HARD_MODE = 0.5


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.wave = self.add_child(Timer(duration=8.0 * HARD_MODE))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    report(
        context,
        findings,
        Kind::ReadyValue,
        |hazard| hazard.assignment_span(),
        |hazard| {
            let outcome = match hazard.slot().is_some_and(|slot| slot.compounds()) {
                true => "so the change is applied once more with every save",
                false => "in place of the value that it starts with",
            };
            Finding::new(format!(
                "The editor's save writes the changed `{}` of {} into its constructor, {outcome}.",
                hazard.name,
                hazard.label()
            ))
            .with_fixes(move_into_call(hazard))
        },
    );
}
