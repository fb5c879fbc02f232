use syntax::ast::{Expr, StatementKind};

use super::editor::Kind;
use super::report::{Hazard, report};
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "rename-collision",
    summary: "The editor's save renames a local to a name that is already in use",
    severity: Severity::Warning,
    explanation: "
A save renames each node's local after the node: the local of a node called `Time` becomes `time`. It checks only the
plain assignments in `__init__`, so the new name can hide a module, a function, a builtin, a parameter or a loop
variable, and the saved scene then raises or misbehaves. A rename to a free name is harmless.

It is a warning in the project's scenes and a hint elsewhere: see [Saving in the editor](../saving.md).
",
    fix: Some(
        "
Renames the local to one that the editor leaves alone, such as `time_1`. Safe.
",
    ),
    example: Example {
        bad: &[
            (
                "main.py",
                r#"
import time

from simvx.core import Control, Label


class Level(Control):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        clock = Label(name="Time")
        self.add_child(clock)
        self.started = time.monotonic()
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
import time

from simvx.core import Control, Label


class Level(Control):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        clock = Label(name="Clock")
        self.add_child(clock)
        self.started = time.monotonic()
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    let place = |hazard: &Hazard| local(hazard).map(|(row, local)| hazard.span(row, local.span));
    report(context, findings, Kind::RenameCollision, place, |hazard| {
        Finding::new(format!(
            "The editor's save renames this local to `{}`, after its node, although `__init__` uses that name for \
             something else.",
            hazard.name
        ))
        .with_fixes(rename(hazard))
    });
}

fn local<'a>(hazard: &Hazard<'a>) -> Option<(u32, &'a Expr)> {
    let row = hazard.plan.locals[hazard.index]?;
    if let StatementKind::Assign { targets, .. } = hazard.subject.kind(row) { Some((row, &targets[0])) } else { None }
}

fn rename(hazard: &Hazard) -> Option<Fix> {
    let (old, locals) = (local(hazard)?.1.as_name()?, hazard.locals()?);
    let base = emit::var_name_base(hazard.node.name.as_ref()?);
    let new = (1..100).map(|number| format!("{base}_{number}")).find(|name| locals.is_free(name))?;
    Some(Fix::new(format!("Rename to `{new}`"), Safety::Safe, locals.rename(&[(old, &new)])?))
}
