use stage::{Layer, Node};

use super::{File, shown};
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::rules::config::not_python;

pub static RULE: Rule = Rule {
    code: "stage-overlay-collision",
    summary: "An entity of a stage document's overlay has a path that is taken",
    severity: Severity::Error,
    explanation: "
The scene and the overlay share one index of paths. The runtime throws as it loads an overlay entity whose name is the
path of a node of the scene, of an earlier node of the overlay, or of the camera, `root`.
",
    fix: None,
    example: Example {
        bad: &[(
            "scene.json",
            r#"
{
  "scene": {"name": "root", "children": [{"name": "lamp"}]},
  "overlay": {"name": "overlay", "children": [{"name": "lamp"}]},
  "timeline": {"duration": 1}
}
"#,
        )],
        good: &[(
            "scene.json",
            r#"
{
  "scene": {"name": "root", "children": [{"name": "lamp"}]},
  "overlay": {"name": "overlay", "children": [{"name": "caption"}]},
  "timeline": {"duration": 1}
}
"#,
        )],
    },
    check: not_python,
};

pub(super) fn check(file: &File, findings: &mut Findings) {
    let tree = &file.stage.tree;
    for node in tree.walk_children(Layer::Overlay).iter().filter(|node| collides(node)) {
        let Some(earlier) = node.displaces.map(|earlier| &tree.nodes[earlier]) else { continue };
        let holder = match (earlier.parent, earlier.layer) {
            (None, _) => "the camera",
            (_, Layer::Scene) => "a node of the scene",
            (_, Layer::Overlay) => "an earlier node of the overlay",
        };
        findings.report(node.name.span, || {
            let path = shown(&node.path);
            Finding::new(format!(
                "{path} is already the path of {holder}, so the runtime throws as it loads the overlay."
            ))
            .with_related([(earlier.name.span, "The path is taken here".to_owned())])
        });
    }
}

pub(super) fn collides(node: &Node) -> bool {
    node.layer == Layer::Overlay && node.parent == Some(0) && node.displaces.is_some()
}
