use super::{File, overlay_collision, shown};
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::rules::config::not_python;

pub static RULE: Rule = Rule {
    code: "stage-duplicate-path",
    summary: "Two nodes of a stage document have the same path",
    severity: Severity::Warning,
    explanation: "
The later node silently takes the path. Both are drawn, but nothing can animate the earlier one. A `scope`, or a slash
in a name, can give the same path to nodes that are not siblings. Where two parents clash, their children are not
reported as well.
",
    fix: None,
    example: Example {
        bad: &[(
            "scene.json",
            r#"
{
  "scene": {"name": "root", "children": [{"name": "lamp"}, {"name": "lamp"}]},
  "timeline": {"duration": 1}
}
"#,
        )],
        good: &[(
            "scene.json",
            r#"
{
  "scene": {"name": "root", "children": [{"name": "lamp"}, {"name": "torch"}]},
  "timeline": {"duration": 1}
}
"#,
        )],
    },
    check: not_python,
};

pub(super) fn check(file: &File, findings: &mut Findings) {
    let nodes = &file.stage.tree.nodes;
    for node in nodes.iter().filter(|node| !overlay_collision::collides(node)) {
        // The camera's path has a rule of its own.
        let Some(earlier) = node.displaces.filter(|earlier| *earlier > 0).map(|it| &nodes[it]) else { continue };
        if node.parent.and_then(|parent| nodes[parent].displaces).is_some_and(|it| it > 0 && Some(it) == earlier.parent)
        {
            continue;
        }
        findings.report(node.name.span, || {
            let path = shown(&node.path);
            Finding::new(format!("An earlier node also has the path {path}, and can no longer be animated."))
                .with_related([(earlier.name.span, "The earlier node".to_owned())])
        });
    }
}
