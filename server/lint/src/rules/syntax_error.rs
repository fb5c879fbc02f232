use syntax::ast::StatementKind;

use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::spelling::sentence;

pub static RULE: Rule = Rule {
    code: "syntax-error",
    summary: "A file that uses the engine does not parse",
    severity: Severity::Error,
    explanation: "
Python refuses the whole file, so none of its scenes load. Only the first error is reported. The statements that do
parse are still checked, and files that do not use the engine are left to other tools.
",
    fix: None,
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, Timer


class Level(Node2D):
    def on_ready(self):
        self.add_child(Timer(duration=2.0)
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, Timer


class Level(Node2D):
    def on_ready(self):
        self.add_child(Timer(duration=2.0))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    let Some(error) = context.document.first_error().filter(|error| !error.over_limit) else { return };
    let breaks_engine_import = || {
        let kind = context.document.statement_at(error.span.start).map(|row| context.kind(row));
        matches!(kind, Some(StatementKind::Broken(row)) if row.words.get(1).is_some_and(|word| word == "simvx"))
    };
    if context.analysis.uses_engine() || breaks_engine_import() {
        findings
            .report(error.span, || Finding::new(format!("Python cannot load this file. {}", sentence(&error.message))));
    }
}
