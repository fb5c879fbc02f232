use config::SyntaxFault;

use super::File;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::rules::config::not_python;
use crate::spelling::sentence;

pub static RULE: Rule = Rule {
    code: "stage-malformed",
    summary: "A stage document is not JSON, or a part of it has the wrong shape",
    severity: Severity::Error,
    explanation: "
The runtime cannot load a document that is not JSON. Only the first such fault is reported, and only if the file is in
an `an` project, outside `ir`, or has the keys of a stage document. A document past one of the
[limits](../stage.md#limits) is refused in the same way.

In sound JSON, each node needs a `name`, each channel a `target` and a `property`, and each clip an `animation_id`. What
holds them must be an array or an object, as the compiler writes it.
",
    fix: Some(
        "Removes a trailing comma, puts double quotes around a key or string, and respells Python's constants. All are safe.",
    ),
    example: Example {
        bad: &[(
            "scene.json",
            r#"
{
  "scene": {"name": "root", "children": [{"name": 7}]},
  "timeline": {"duration": 1}
}
"#,
        )],
        good: &[(
            "scene.json",
            r#"
{
  "scene": {"name": "root", "children": [{"name": "7"}]},
  "timeline": {"duration": 1}
}
"#,
        )],
    },
    check: not_python,
};

pub(super) fn check(file: &File, findings: &mut Findings) {
    for (span, message) in &file.stage.misshapen {
        findings.report(*span, || Finding::new(message));
    }
}

pub(super) fn report_broken(SyntaxFault { span, message, repair }: &SyntaxFault, findings: &mut Findings) {
    let fix = repair.as_ref().map(|edit| match edit.text.as_str() {
        "" => Fix::new("Remove it", Safety::Safe, [edit.clone()]),
        text => Fix::replace(edit.span, text, Safety::Safe),
    });
    findings.report(*span, || {
        Finding::new(format!("This cannot be read as the JSON of a stage document. {}", sentence(message)))
            .with_fixes(fix)
    });
}
