use stage::Role;

use super::{File, shown, suggesting};
use crate::diagnostic::Severity;
use crate::findings::Findings;
use crate::rule::{Example, Rule};
use crate::rules::config::not_python;

pub static RULE: Rule = Rule {
    code: "stage-unknown-texture",
    summary: "A sprite of a stage document names a texture that is not declared",
    severity: Severity::Error,
    explanation: "
Each texture of an `svg_sprite` must be a key of `assets.textures`. The runtime throws as it swaps to any other in
`asset_sets`. It is only a warning if no clip makes that swap, or for a wrong `asset_id`, which draws a white rectangle.
",
    fix: Some(
        "Changes it to the nearest texture. That is safe when one slip explains it, and no digit or lone letter changes.",
    ),
    example: Example {
        bad: &[(
            "scene.json",
            r#"
{
  "scene": {"name": "root", "children": [{"name": "lamp", "visual": {"kind": "svg_sprite", "asset_id": "lamp.of"}}]},
  "assets": {"textures": {"lamp.off": {"src": "props/lamp/off.svg"}}},
  "timeline": {"duration": 1}
}
"#,
        )],
        good: &[(
            "scene.json",
            r#"
{
  "scene": {"name": "root", "children": [{"name": "lamp", "visual": {"kind": "svg_sprite", "asset_id": "lamp.off"}}]},
  "assets": {"textures": {"lamp.off": {"src": "props/lamp/off.svg"}}},
  "timeline": {"duration": 1}
}
"#,
        )],
    },
    check: not_python,
};

pub(super) fn check(file: &File, findings: &mut Findings) {
    let swapped = file.played_keys();
    let mistakes = file.dangling().filter_map(|mention| match mention.role {
        Role::Swap(key) if swapped.contains(&key) => Some((&mention.word, true, "throws as it swaps to it")),
        Role::Swap(_) => Some((&mention.word, false, "will throw once a clip swaps to it")),
        Role::Sprite => Some((&mention.word, false, "draws a white rectangle")),
        _ => None,
    });
    file.report_all(findings, mistakes, |word, outcome| {
        let message = format!("`assets.textures` has no key {}, so the runtime {outcome}.", shown(&word.text));
        suggesting(message, word, file.guess(&word.text, file.stage.textures.keys().map(|id| &**id)))
    });
}
