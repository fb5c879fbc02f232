use std::path::Path;

use assets::Trouble;

use super::{Advisor, PICTURE, in_code};
use crate::diagnostic::{Safety, Severity};
use crate::findings::Finding;
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "scene-relative-path",
    summary: "A relative path is written from the scene's folder, and is read from the working directory",
    severity: Severity::Error,
    explanation: "
SimVX opens a relative path from the working directory, wherever the file that names it lies, and raises
`FileNotFoundError`. Write the path from the project's folder, or start it with `Path(__file__).parent`.

With no `simvx.toml` there is no telling where the game is started, and a path that is found from any folder above the
file is accepted.
",
    fix: Some(
        "
Writes the path from the project's folder. Safe, unless the text comes from a variable.
",
    ),
    example: Example {
        bad: &[
            ("simvx.toml", "[display]\nvsync = true\n"),
            (
                "pond/frog.py",
                r#"
from simvx.core import Sprite2D

frog = Sprite2D(texture="frog.png")
"#,
            ),
            ("pond/frog.png", PICTURE),
        ],
        good: &[(
            "pond/frog.py",
            r#"
from simvx.core import Sprite2D

frog = Sprite2D(texture="pond/frog.png")
"#,
        )],
    },
    check: |context, findings| in_code(context, findings, &RULE),
};

pub(super) fn describe(advisor: &mut Advisor, trouble: &Trouble, real: &Path) -> Finding {
    Finding::new(format!(
        "`{}` is read from the working directory, not from this file's folder. From the project's folder it is `{}`.",
        trouble.reference.path(),
        advisor.locator.shown(real)
    ))
    .with_fixes(advisor.redirect(trouble, real, "Change to", Safety::Safe))
}
