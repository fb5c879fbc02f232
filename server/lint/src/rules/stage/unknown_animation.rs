use stage::{Mention, Role};

use super::{File, shown, suggesting};
use crate::diagnostic::Severity;
use crate::findings::Findings;
use crate::rule::{Example, Rule};
use crate::rules::config::not_python;

pub static RULE: Rule = Rule {
    code: "stage-unknown-animation",
    summary: "A clip of a stage document plays an animation that does not exist",
    severity: Severity::Warning,
    explanation: "
A clip's `animation_id` must be a key of `animations`, whatever that animation's `name` is. The runtime silently skips
any other clip.
",
    fix: Some(
        "Changes it to the nearest key. That is safe when one slip explains it, and no digit or lone letter changes.",
    ),
    example: Example {
        bad: &[(
            "scene.json",
            r#"
{
  "scene": {"name": "root", "children": [{"name": "lamp"}]},
  "animations": {"fade": {"channels": []}},
  "timeline": {"tracks": [{"clips": [{"animation_id": "fdae"}]}]}
}
"#,
        )],
        good: &[(
            "scene.json",
            r#"
{
  "scene": {"name": "root", "children": [{"name": "lamp"}]},
  "animations": {"fade": {"channels": []}},
  "timeline": {"tracks": [{"clips": [{"animation_id": "fade"}]}]}
}
"#,
        )],
    },
    check: not_python,
};

pub(super) fn check(file: &File, findings: &mut Findings) {
    for Mention { word, .. } in file.dangling().filter(|mention| mention.role == Role::Clip) {
        findings.report(word.span, || {
            let message = format!("`animations` has no key {}, so the runtime skips this clip.", shown(&word.text));
            suggesting(message, word, file.guess(&word.text, file.stage.animations.keys().map(|id| &**id)))
        });
    }
}
