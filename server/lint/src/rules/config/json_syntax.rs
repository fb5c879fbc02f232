use super::{File, Reporter, not_python};
use crate::diagnostic::Severity;
use crate::findings::Finding;
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "json-syntax",
    summary: "`.simvx/config.json` is not JSON that the engine can read",
    severity: Severity::Warning,
    explanation: "
The engine logs a warning and ignores the whole file. It takes no comments, trailing commas, single quotes or byte order
mark. Only the first such fault is reported.

The file and each of its sections must also be an object. If a section is not, the engine raises as it reads it.
",
    fix: Some(
        "Respells Python's `True`, `False` and `None`, puts double quotes around a key or string, and removes a trailing \
         comma. All are safe.",
    ),
    example: Example {
        bad: &[(".simvx/config.json", r#"{"editor": {"show_grid": False}}"#)],
        good: &[(".simvx/config.json", r#"{"editor": {"show_grid": false}}"#)],
    },
    check: not_python,
};

pub(super) fn check(file: &File, reporter: &mut Reporter) {
    file.report_syntax(reporter, "JSON", "the engine ignores the whole file");
    let Ok(root) = &file.parsed.root else { return };
    if !root.is_table() {
        reporter.report(root.span, || Finding::new("The file must hold one object, with sections such as `general`."));
    }
    for section in file.schema.settings() {
        if let Some(item) = root.get(section.key).filter(|item| !item.is_table()) {
            reporter.report(item.span, || {
                Finding::new(format!("`{}` must be an object. The engine raises as it reads this file.", section.key))
            });
        }
    }
}
