use assets::freebody::{DataFile, Flaw};
use syntax::Span;

use super::{FREEBODY_PROJECT, PICTURE};
use crate::diagnostic::Severity;
use crate::findings::Finding;
use crate::rule::{Example, Rule};
use crate::rules::config::{Reporter, not_python};
use crate::spelling::sentence;

pub static RULE: Rule = Rule {
    code: "bad-asset-file",
    summary: "A FreeBodyEngine project file or asset is not TOML, or lacks a path that it needs",
    severity: Severity::Error,
    explanation: "
The engine raises as it reads the file. `fbproject.toml` needs `name`, `assets`, `code` and `main_file`, and a sprite
needs `image` and `material`. Only the first fault of syntax is reported, and while there is one the file's paths are
not checked.
",
    fix: None,
    example: Example {
        bad: &[
            FREEBODY_PROJECT,
            ("main.py", "pass\n"),
            ("assets/frog.png", PICTURE),
            (
                "assets/plain.fbmat",
                r#"
filter = "nearest"
"#,
            ),
            (
                "assets/frog.fbspr",
                r#"
image = "frog.png"
"#,
            ),
        ],
        good: &[(
            "assets/frog.fbspr",
            r#"
image = "frog.png"
material = "plain.fbmat"
"#,
        )],
    },
    check: not_python,
};

pub(super) fn check(data: &DataFile, reporter: &mut Reporter) {
    for flaw in &data.flaws {
        let (span, message) = match flaw {
            Flaw::Syntax(fault) => (fault.span, format!("This is not valid TOML. {}", sentence(&fault.message))),
            Flaw::Absent(key) => (Span::default(), format!("The engine needs `{key}` in this file.")),
            Flaw::NoPath { key, kind, span } => (*span, format!("`{key}` must be a path in quotes, not {kind}.")),
        };
        reporter.report(span, || Finding::new(message));
    }
}
