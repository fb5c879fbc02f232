use live::State;

use super::{DRAGGED, level, report};
use crate::diagnostic::Severity;
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "unsavable-value",
    summary: "A live scene has a value that cannot be written into its source",
    severity: Severity::Warning,
    explanation: "
The source gives the value as an expression, or in code that serves other nodes too; or a container decides it; or it
has no source form; or other code works out something from it. The message says which. Make the change by hand, or
discard it.
",
    fix: None,
    example: Example { bad: &[level!("Vec2(3 / 3, 2.0)"), DRAGGED], good: &[level!("Vec2(15 / 3, 2.0)")] },
    check: |context, findings| {
        report(context, findings, |it| {
            matches!(it.state, State::KeptExpression | State::EngineComputed | State::NoSourceForm)
        })
    },
};
