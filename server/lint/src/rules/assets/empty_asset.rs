use super::{FREEBODY_PROJECT, PICTURE, in_code};
use crate::diagnostic::Severity;
use crate::findings::Finding;
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "empty-asset",
    summary: "A FreeBodyEngine asset has no content",
    severity: Severity::Info,
    explanation: "
In development, some versions of the engine make an empty file wherever the game asks for one that is missing. After one
run, a misspelt path so leads to a file, and is no longer a [missing-file](missing-file.md).
",
    fix: None,
    example: Example {
        bad: &[
            FREEBODY_PROJECT,
            (
                "main.py",
                r#"
from FreeBodyEngine.core.files import load_file

frog = load_file("frgo.png")
"#,
            ),
            ("assets/frog.png", PICTURE),
            ("assets/frgo.png", ""),
        ],
        good: &[(
            "main.py",
            r#"
from FreeBodyEngine.core.files import load_file

frog = load_file("frog.png")
"#,
        )],
    },
    check: |context, findings| in_code(context, findings, &RULE),
};

pub(super) fn describe(path: &str) -> Finding {
    Finding::new(format!("`{path}` is empty. The engine makes an empty file when it misses one, so check the path."))
}
