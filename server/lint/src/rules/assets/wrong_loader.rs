use assets::freebody::Loader;

use super::{FREEBODY_PROJECT, PICTURE, in_code};
use crate::diagnostic::Severity;
use crate::findings::Finding;
use crate::rule::{Example, Rule};
use crate::spelling::alternatives;

pub static RULE: Rule = Rule {
    code: "wrong-loader",
    summary: "A FreeBodyEngine loader is given a file that it does not take",
    severity: Severity::Warning,
    explanation: "
With a file type, `load_file` tries only that loader, and returns an empty string if it does not take the extension. So
it does for a type that is no constant's value, and for several files of any kind but images. The same rule reports a
sprite, sheet or animation that names the wrong kind of file.
",
    fix: None,
    example: Example {
        bad: &[
            FREEBODY_PROJECT,
            (
                "main.py",
                r#"
from FreeBodyEngine.core.files import SPRITE_FILE, load_file

frog = load_file("frog.png", SPRITE_FILE)
"#,
            ),
            ("assets/frog.png", PICTURE),
        ],
        good: &[(
            "main.py",
            r#"
from FreeBodyEngine.core.files import TEXTURE_FILE, load_file

frog = load_file("frog.png", TEXTURE_FILE)
"#,
        )],
    },
    check: |context, findings| in_code(context, findings, &RULE),
};

pub(super) fn describe(path: &str, given: &Loader, fitting: &Loader) -> Finding {
    let needed = alternatives(given.extensions.iter().map(|extension| format!("`.{extension}`")));
    let count = if fitting.takes_several { "a single" } else { "a" };
    Finding::new(format!(
        "`{path}` is for the `{}` loader, but `{}` is used here, which needs {count} {needed} file.",
        fitting.constant, given.constant
    ))
}

pub(super) fn describe_text(given: &str, fitting: &Loader) -> Finding {
    Finding::new(format!(
        "`{given}` is no file type, so `load_file` silently gives an empty string. Pass the constant `{}`.",
        fitting.constant
    ))
}

pub(super) fn describe_several(path: &str, loader: &Loader) -> Finding {
    Finding::new(format!(
        "`{}` takes one file at a time, so loading `{path}` among others silently gives an empty string.",
        loader.constant
    ))
}
