use files::ReadError;
use syntax::Span;

use crate::context::Context;
use crate::diagnostic::{Diagnostic, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::spelling::sentence;

pub static RULE: Rule = Rule {
    code: "unreadable-file",
    summary: "A file cannot be read, or is past a limit",
    severity: Severity::Error,
    explanation: "
A file is not checked if it is missing, cannot be opened, is not UTF-8 or is larger than 16 MiB. A statement is not
checked if it is nested too deeply: more than 200 brackets, 100 blocks or 256 expressions. The message names the cause,
and the other files and statements are still checked.
",
    fix: None,
    example: Example {
        bad: &[(
            "scene.py",
            r#"
TILES = [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[
    [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[
    [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[
    ]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]
    ]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]
    ]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]
"#,
        )],
        good: &[(
            "scene.py",
            r#"
TILES = [[]]
"#,
        )],
    },
    check,
};

/// For a file with no text to check.
pub(crate) fn diagnostic(error: &ReadError, severity: Severity) -> Diagnostic {
    Diagnostic {
        code: RULE.code,
        severity,
        message: sentence(&error.to_string()),
        span: Span::default(),
        fixes: Vec::new(),
        related: Vec::new(),
    }
}

fn check(context: &Context, findings: &mut Findings) {
    if let Some(error) = context.document.first_error().filter(|error| error.over_limit) {
        findings.report(error.span, || {
            Finding::new(format!("This statement cannot be checked. {}", sentence(&error.message)))
        });
    }
}
