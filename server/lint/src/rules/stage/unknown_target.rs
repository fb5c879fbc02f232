use stage::Role;
use stage::properties::{Needs, built_in};

use super::{File, doubtful, guess, outcome, shown, suggesting};
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::rules::config::not_python;
use crate::spelling::Guesses;

pub static RULE: Rule = Rule {
    code: "stage-unknown-target",
    summary: "A channel of a stage document names a path that no node has",
    severity: Severity::Error,
    explanation: "
A channel's `target` must be a path in the scene or the overlay, or `root` for the camera. So must each value of a
`paint_after` channel, unless it is empty. The runtime throws at any other, and at a target that holds `::`.

It is only a warning if no clip plays the animation, unless the runtime looks the path up as it loads. A track's
`target_root` is a label, and is not checked.
",
    fix: Some(
        "Changes it to the nearest path, which is safe after one slip in a word, or to a path with the same last name, which \
         is unsafe. Respelling `set__front/wall` as `set/wall` is safe.",
    ),
    example: Example {
        bad: &[(
            "scene.json",
            r#"
{
  "scene": {"name": "root", "children": [{"name": "lamp"}]},
  "animations": {"fade": {"channels": [{"target": "lmap", "property": "alpha"}]}},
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

/// The runtime keys a pose by target and property with this between them, and splits the key at the first.
const SEPARATOR: &str = "::";
const MAX_NAMESAKES: usize = 3;

pub(super) fn check(file: &File, findings: &mut Findings) {
    let mistakes = file.stage.mentions.iter().filter_map(|mention| {
        let (word, is_missing) = (&mention.word, mention.declared.is_none());
        let throws = match mention.role {
            Role::Target(channel) if is_missing || word.text.contains(SEPARATOR) => {
                let channel = &file.stage.channels[channel];
                let is_plane = built_in(&channel.property.text).is_some_and(|it| it.needs == Needs::Plane);
                channel.is_played || is_missing && is_plane
            }
            Role::Host(_) if is_missing && !word.text.is_empty() => true,
            _ => return None,
        };
        Some((word, throws, (throws, is_missing)))
    });
    file.report_all(findings, mistakes, |word, (throws, is_missing)| {
        let (path, outcome) = (shown(&word.text), outcome(throws));
        if !is_missing {
            return Finding::new(format!("A target cannot hold `{SEPARATOR}`, {outcome}. Rename {path}."));
        }
        suggesting(format!("No node has the path {path}, {outcome}."), word, meant(file, &word.text))
    });
}

fn meant<'a>(file: &File<'a>, path: &str) -> Guesses<'a> {
    let tree = &file.stage.tree;
    if let Some(node) = tree.through_container(path) {
        return Guesses { words: vec![&tree.nodes[node].path], is_clear: true };
    }
    let mut paths = file.affordable(path, tree.nodes.iter().map(|node| &*node.path));
    paths.retain(|path| !path.contains(SEPARATOR));
    paths.sort_unstable();
    paths.dedup();
    let guesses = guess(path, &paths);
    let name = path.trim_end_matches('/').rsplit('/').next();
    paths.retain(|other| other.rsplit('/').next() == name);
    if guesses.is_clear || !(1..=MAX_NAMESAKES).contains(&paths.len()) { guesses } else { doubtful(paths) }
}
