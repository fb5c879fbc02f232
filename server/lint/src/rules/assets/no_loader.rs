use super::{FREEBODY_PROJECT, in_code};
use crate::diagnostic::Severity;
use crate::findings::Finding;
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "no-loader",
    summary: "FreeBodyEngine's `load_file` has no loader for the extension",
    severity: Severity::Warning,
    explanation: "
It returns an empty string, with no message. Among the formats with no loader are `.wav`, `.ogg`, `.json`, `.txt`, `.ttf`
and shaders. `get_file` reads any file. [Assets](../assets.md#loaders) lists the loaders.
",
    fix: None,
    example: Example {
        bad: &[FREEBODY_PROJECT, ("main.py", r#"
from FreeBodyEngine.core.files import load_file

frog = load_file("frog.txt")
"#), ("assets/frog.txt", "Ribbit.\n")],
        good: &[("main.py", r#"
from FreeBodyEngine.core.files import get_file

frog = get_file("frog.txt").read()
"#)],
    },
    check: |context, findings| in_code(context, findings, &RULE),
};

pub(super) fn describe(path: &str, extension: Option<&str>) -> Finding {
    let cause = match extension {
        Some(extension) => format!("No loader takes `.{extension}` files"),
        None => "The path has no extension to choose a loader by".into(),
    };
    Finding::new(format!("{cause}, so loading `{path}` silently gives an empty string."))
}
