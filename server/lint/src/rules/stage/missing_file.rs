use stage::TextureFile;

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
`assets`. The compiler only warns when it finds no such file, and the document then fails to load.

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
    for source in file.stage.textures.values().filter_map(|texture| texture.source.as_ref()) {
        let found = stage::texture_file(file.files, file.id, &source.text);
        let Some(TextureFile { relative, staged: None, original }) = found else { continue };
        findings.report(source.span, || {
            let advice = if original.is_some() { "It is in `assets`: compile again" } else { "Nor is it in `assets`" };
            let path = shown(relative);
            Finding::new(format!("There is no {path} beside this document, so the runtime fails to load. {advice}."))
        });
    }
}
