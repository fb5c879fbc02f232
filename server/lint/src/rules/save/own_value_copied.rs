use super::editor::Kind;
use super::editor::values::Refusal;
use super::report::{Hazard, report};
use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "own-value-copied",
    summary: "The editor's save passes a class a value that it sets itself, and the class then raises",
    severity: Severity::Warning,
    explanation: "
A save adds a keyword for each property of a node that is not at its default, including those that the node's own
class sets. If that class passes the same keyword to `super().__init__` beside `**kwargs`, or takes no such keyword,
the saved file raises `TypeError`.

Change the class: give it `**kwargs`, and make the value a parameter with a default or use `kwargs.setdefault`. The
rule is silent when the class accepts the keyword.

It is a warning in the project's scenes and a hint elsewhere: see [Saving in the editor](../saving.md).
",
    fix: None,
    example: Example {
        bad: &[
            (
                "main.py",
                r#"
from props import Crate
from simvx.core import Node2D


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Crate())
"#,
            ),
            (
                "props.py",
                r#"
from simvx.core import Node2D


class Crate(Node2D):
    def __init__(self, **kwargs):
        super().__init__(z_index=2, **kwargs)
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
from simvx.core import Node2D


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Node2D(name="Crate", z_index=2))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    let place = |hazard: &Hazard| Some(hazard.callee(hazard.subject.innermost(&hazard.node.built)));
    report(context, findings, Kind::OwnValue, place, |hazard| {
        let cause = match hazard.slot().and_then(|slot| slot.refusal()) {
            Some(Refusal::PassedTwice) => "already passes it to `super().__init__`",
            Some(Refusal::NotAParameter) | None => "takes no such keyword",
        };
        Finding::new(format!(
            "The editor's save adds `{}=` to this call, even if nothing was edited. `{}` {cause}, \
             so the saved file raises `TypeError`.",
            hazard.name,
            hazard.node.class_name().unwrap_or_default()
        ))
    });
}
