use config::schema::VERSION;

use super::{Reporter, not_python};
use crate::diagnostic::{Diagnostic, Severity};
use crate::findings::Finding;
use crate::rule::{Example, Rule};
use crate::spelling::counted;

pub static RULE: Rule = Rule {
    code: "unchecked-settings",
    summary: "A project file is for a version of the engine whose settings we do not know",
    severity: Severity::Info,
    explanation: "
The settings, choices and controls that the other rules know are those of one version of the engine. When another is
installed, or none is and `[engine] version` names a later one, they prove nothing. What those rules would report in a file
then becomes this one message. The file's syntax and its `main` are still checked.
",
    fix: None,
    example: Example {
        bad: &[("simvx.toml", "[engine]\nversion = \"2.0\"\n\n[display]\nhdr = true\nborderless = true\n")],
        good: &[("simvx.toml", "[engine]\nversion = \"2.0\"\n\n[display]\nvsync = true\n")],
    },
    check: not_python,
};

pub(super) fn check(version: &str, unproved: &[Diagnostic], reporter: &mut Reporter) {
    let Some(first) = unproved.iter().min_by_key(|diagnostic| diagnostic.span) else { return };
    reporter.report(first.span, || {
        Finding::new(format!(
            "This project uses SimVX {version}, and only the settings of {VERSION} are known. By those the file has {}. \
             The first: {}",
            counted(unproved.len(), "fault"),
            first.message
        ))
    });
}
