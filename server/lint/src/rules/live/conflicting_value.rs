use live::State;

use super::{DRAGGED, level, report};
use crate::diagnostic::Severity;
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "conflicting-value",
    summary: "A live scene and its source have both changed, and disagree",
    severity: Severity::Warning,
    explanation: "
The source has a value that the live node has never held, or no statement is known to build the node that was changed.
Or a removal would delete what has been typed. `scenelens sync` refuses it. For a value or a removal, the editor has an
action that writes it all the same.
",
    fix: None,
    example: Example { bad: &[level!("Vec2(9.0, 2.0)"), DRAGGED], good: &[level!("Vec2(5.0, 2.0)")] },
    check: |context, findings| report(context, findings, |it| it.state == State::Conflicting),
};
