use super::{File, overlay_collision};
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::rules::config::not_python;

pub static RULE: Rule = Rule {
    code: "stage-node-named-root",
    summary: "A node of a stage document takes the camera's path, `root`",
    severity: Severity::Warning,
    explanation: "
Camera moves are channels whose target is `root`. A node with that path silently takes the camera's place, so the moves
go to it instead. The compiler accepts an entity with this id: rename it in `scene.md`. A deeper node, such as
`lamp/root`, is harmless.
",
    fix: None,
    example: Example {
        bad: &[(
            "scene.json",
            r#"
{
  "scene": {"name": "root", "children": [{"name": "root"}]},
  "timeline": {"duration": 1}
}
"#,
        )],
        good: &[(
            "scene.json",
            r#"
{
  "scene": {"name": "root", "children": [{"name": "tree_root"}]},
  "timeline": {"duration": 1}
}
"#,
        )],
    },
    check: not_python,
};

pub(super) fn check(file: &File, findings: &mut Findings) {
    let nodes = file.stage.tree.walk_document().iter();
    for node in nodes.filter(|node| node.displaces == Some(0) && !overlay_collision::collides(node)) {
        findings.report(node.name.span, || {
            Finding::new("`root` is the camera's path, so camera moves will move this node instead. Rename it.")
        });
    }
}
