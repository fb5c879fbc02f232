use std::path::Path;

use assets::Trouble;

use super::{Advisor, PICTURE, in_code};
use crate::diagnostic::{Safety, Severity};
use crate::findings::Finding;
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "wrong-case",
    summary: "A path differs from the file's in the case of its letters",
    severity: Severity::Error,
    explanation: "
Windows and macOS usually find the file, and Linux does not. Nor does a FreeBodyEngine release, on any system. So names
are compared exactly, wherever scenelens runs.
",
    fix: Some(
        "
Writes the path as it is on disk. Safe, unless a bare name in a variable changes.
",
    ),
    example: Example {
        bad: &[
            (
                "main.py",
                r#"
from simvx.core import Sprite2D

frog = Sprite2D(texture="art/Frog.png")
"#,
            ),
            ("art/frog.png", PICTURE),
        ],
        good: &[(
            "main.py",
            r#"
from simvx.core import Sprite2D

frog = Sprite2D(texture="art/frog.png")
"#,
        )],
    },
    check: |context, findings| in_code(context, findings, &RULE),
};

pub(super) fn describe(advisor: &mut Advisor, trouble: &Trouble, path: &str, real: &Path) -> Finding {
    let place = if trouble.reference.is_virtual() { "on Linux or in a release" } else { "on Linux" };
    Finding::new(format!("`{path}` is `{}` on disk, so it is not found {place}.", advisor.locator.shown(real)))
        .with_fixes(advisor.redirect(trouble, real, "Change to", Safety::Safe))
}
