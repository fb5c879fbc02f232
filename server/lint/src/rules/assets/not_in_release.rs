use assets::Trouble;
use assets::freebody::Unshipped;

use super::{Advisor, FREEBODY_PROJECT, PICTURE, in_code};
use crate::diagnostic::{Fix, Severity};
use crate::findings::Finding;
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "not-in-release",
    summary: "A FreeBodyEngine asset loads in development and will not be found in a release",
    severity: Severity::Warning,
    explanation: "
A release looks its packs up by the exact text of the path, so `./a.png`, `a//b.png` and `x/../a.png` miss. The builder
also leaves files out with no message:

- those outside the asset folder;
- those whose extension it does not pack, such as `.webp`, `.fbtiles` and a hand-placed `.fbfont`;
- those with an extension in capitals;
- those with two dots in their name, since it takes what stands between the first two for the extension.
",
    fix: Some(
        "
Writes the path as the pack holds it. Safe, unless the text comes from a variable. A file that the builder leaves out must be renamed or converted.
",
    ),
    example: Example {
        bad: &[
            FREEBODY_PROJECT,
            (
                "main.py",
                r#"
from FreeBodyEngine.core.files import load_file

frog = load_file("./frog.png")
"#,
            ),
            ("assets/frog.png", PICTURE),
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

pub(super) fn describe(advisor: &mut Advisor, trouble: &Trouble, reason: &Unshipped) -> Finding {
    let path = trouble.reference.path();
    let cause = match reason {
        Unshipped::Spelling(key) => format!("a pack is searched for the exact text, and holds it as `{key}`"),
        Unshipped::Outside => "only the asset folder is packed".into(),
        Unshipped::TwoDots(piece) => format!("the builder takes `.{piece}` for its extension, and leaves it out"),
        Unshipped::UpperCase(extension) => {
            format!("the builder packs `.{}`, not `.{extension}`", extension.to_lowercase())
        }
        Unshipped::Extension(extension) if extension.is_empty() => "the builder fails on a name with no dot".into(),
        Unshipped::Extension(extension) => format!("the builder packs no `.{extension}` files"),
    };
    let fix = match (reason, &advisor.spelling(trouble).parts[..]) {
        (Unshipped::Spelling(key), [part])
            if part.range.len() == path.len() && part.place.file == advisor.locator.file =>
        {
            part.edit(key).map(|edit| Fix::new(format!("Change to `{key}`"), advisor.safety(trouble, part), [edit]))
        }
        _ => None,
    };
    Finding::new(format!("`{path}` will not be found in a release: {cause}.")).with_fixes(fix)
}
