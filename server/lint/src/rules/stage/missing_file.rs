use rustc_hash::FxHashSet;
use stage::{Role, TextureFile};

use super::{File, shown};
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::rules::config::not_python;

pub static RULE: Rule = Rule {
    code: "stage-missing-file",
    summary: "The file of a stage document's texture is missing",
    severity: Severity::Error,
    explanation: "
The runtime loads each texture's `src` from beside the document, where the compiler copies it from the project's
`assets`. The compiler only warns when it finds no such file, and the runtime then throws. It is only a warning for an
SVG file that nothing draws.

Only a document in a folder called `runtime` is checked, as the compiler writes it. Inline data and addresses are not.
",
    fix: None,
    example: Example {
        bad: &[
            ("an.toml", ""),
            (
                ".an/preview/runtime/scene.json",
                r#"
{
  "scene": {"name": "root", "children": [{"name": "lamp", "visual": {"kind": "svg_sprite", "asset_id": "lamp.off"}}]},
  "assets": {"textures": {"lamp.off": {"src": "props/lamp/off.svg"}}},
  "timeline": {"duration": 1}
}
"#,
            ),
        ],
        good: &[(".an/preview/runtime/props/lamp/off.svg", "<svg/>")],
    },
    check: not_python,
};

pub(super) fn check(file: &File, findings: &mut Findings) {
    if !file.files.path(file.id).parent().is_some_and(|folder| folder.ends_with("runtime")) {
        return;
    }
    let swapped = file.played_keys();
    let is_drawn = |role: &Role| *role == Role::Sprite || matches!(role, Role::Swap(key) if swapped.contains(key));
    let drawn: FxHashSet<_> =
        file.stage.mentions.iter().filter(|it| is_drawn(&it.role)).filter_map(|it| it.declared).collect();
    let mistakes = file.stage.textures.values().filter_map(|texture| {
        let source = texture.source.as_ref()?;
        let found = stage::texture_file(file.files, file.id, &source.text).filter(|found| found.staged.is_none())?;
        // The loader of SVG alone lets a failed request pass.
        let throws = drawn.contains(&texture.declared) || !found.relative.to_lowercase().ends_with(".svg");
        Some((source, throws, (found, throws)))
    });
    file.report_all(findings, mistakes, |_, (TextureFile { relative, original, .. }, throws)| {
        let outcome = if throws { "throws" } else { "will throw once it is drawn" };
        let advice = if original.is_some() { "It is in `assets`: compile again" } else { "Nor is it in `assets`" };
        Finding::new(format!(
            "There is no {} beside this document, so the runtime {outcome}. {advice}.",
            shown(relative)
        ))
    });
}
