use stage::Role;
use stage::properties::{self, Needs};

use super::{File, doubtful, outcome, shown, suggesting};
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::rules::config::not_python;

pub static RULE: Rule = Rule {
    code: "stage-unknown-property",
    summary: "A channel of a stage document animates a property that its target lacks",
    severity: Severity::Error,
    explanation: "
A channel's `property` must be built in, or be a swap set of the target's own visual. `trim_start` and `trim_end` need a
path with a stroke, and `dash_offset` a dashed one. `tint` exists only in `scene.md`. The runtime throws at any other.

It is only a warning if no clip plays the animation. A visual of a plug-in's kind is not checked.
",
    fix: Some(
        "Changes it to the nearest property. That is safe when one slip explains it, and no digit or lone letter changes.",
    ),
    example: Example {
        bad: &[(
            "scene.json",
            r#"
{
  "scene": {"name": "root", "children": [{"name": "lamp"}]},
  "animations": {"fade": {"channels": [{"target": "lamp", "property": "alhpa"}]}},
  "timeline": {"tracks": [{"clips": [{"animation_id": "fade"}]}]}
}
"#,
        )],
        good: &[(
            "scene.json",
            r#"
{
  "scene": {"name": "root", "children": [{"name": "lamp"}]},
  "animations": {"fade": {"channels": [{"target": "lamp", "property": "alpha"}]}},
  "timeline": {"tracks": [{"clips": [{"animation_id": "fade"}]}]}
}
"#,
        )],
    },
    check: not_python,
};

pub(super) fn check(file: &File, findings: &mut Findings) {
    let mistakes = file.dangling().filter_map(|mention| {
        let Role::Property(channel) = mention.role else { return None };
        let node = file.stage.animated(channel).filter(|node| properties::is_refused(node, &mention.word.text))?;
        let throws = file.stage.channels[channel].is_played;
        Some((&mention.word, throws, (node, throws)))
    });
    file.report_all(findings, mistakes, |word, (node, throws)| {
        let (name, path, outcome) = (shown(&word.text), shown(&node.path), outcome(throws));
        if let Some(property) = properties::built_in(&word.text) {
            let wanted = if property.needs == Needs::Dashes { "dashed" } else { "stroked" };
            return Finding::new(format!("{name} needs a {wanted} path, and {path} draws none, {outcome}."));
        }
        let message = format!("{path} has no property or swap set {name}, {outcome}.");
        match &*word.text {
            "tint" => Finding::new(message + " Animate `tint_r`, `tint_g` and `tint_b`."),
            "opacity" => suggesting(message, word, doubtful(vec!["alpha"])),
            name => suggesting(message, word, file.guess(name, properties::of(node))),
        }
    });
}
