use super::{File, Reporter, not_python};
use crate::diagnostic::Severity;
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "toml-syntax",
    summary: "`simvx.toml` is not TOML that the engine can read",
    severity: Severity::Error,
    explanation: "
The engine raises as it loads the project, and the game does not start. Python 3.14 reads TOML 1.0, so it also refuses
an inline table that spans lines or ends with a comma, and a file that starts with a byte order mark.

Only the first fault is reported. While the file does not parse, no other rule reads it and no action counts as unknown.
",
    fix: Some(
        "Writes Python's `True` and `False` in lower case, and removes an inline table's last comma. Both are safe.",
    ),
    example: Example {
        bad: &[("simvx.toml", "[display]\nvsync = True\n")],
        good: &[("simvx.toml", "[display]\nvsync = true\n")],
    },
    check: not_python,
};

pub(super) fn check(file: &File, reporter: &mut Reporter) {
    file.report_syntax(reporter, "TOML", "the game does not start");
}
