use live::State;

use super::{DRAGGED, level, report};
use crate::diagnostic::Severity;
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "unsaved-value",
    summary: "A live scene has a value that its source does not describe",
    severity: Severity::Warning,
    explanation: "
The visual editor or a running game has changed the value, and the source would not build it. What is typed into the
source, and what the scene does to itself before it is linked, get no finding.

The editor's actions write the value or discard it, and so does `scenelens sync`. `--fix` leaves it alone.
",
    fix: None,
    example: Example { bad: &[level!("Vec2(1.0, 2.0)"), DRAGGED], good: &[level!("Vec2(5.0, 2.0)")] },
    check: |context, findings| report(context, findings, |it| it.state == State::Unsaved && it.kind.name().is_some()),
};
