use super::{FREEBODY_PROJECT, in_code};
use crate::diagnostic::Severity;
use crate::findings::Finding;
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "stale-pack",
    summary: "The built packs lack an asset, or hold other content for it",
    severity: Severity::Warning,
    explanation: "
The packs in `dist/assets` are what a release reads, and they were built before this asset was added or changed. Build
again before shipping. Content is compared, never times. A font, a model or an image that is only in the atlas is checked
for presence alone, since the build changes its bytes. A project with no packs is not reported.
",
    fix: None,
    example: Example {
        bad: &[FREEBODY_PROJECT, ("main.py", r#"
from FreeBodyEngine.core.files import load_file

frog = load_file("a.png")
"#), ("assets/a.png", "x"), ("dist/assets/images.pak", "FBAP\x01\0\0\0\0\0")],
        good: &[("dist/assets/images.pak", "FBAP\x01\0\x01\0\0\0\x05\0a.png\x1d\0\0\0\0\0\0\0\x01\0\0\0x")],
    },
    check: |context, findings| in_code(context, findings, &RULE),
};

pub(super) fn describe(path: &str, pack: Option<&str>) -> Finding {
    Finding::new(match pack {
        Some(pack) => format!("`{path}` has changed since `{pack}` was built. Build again before shipping."),
        None => format!("`{path}` is in none of the built packs. Build again before shipping."),
    })
}
