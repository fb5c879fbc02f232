use stage::Role;

use super::{File, outcome, shown, suggesting};
use crate::diagnostic::Severity;
use crate::findings::Findings;
use crate::rule::{Example, Rule};
use crate::rules::config::not_python;
use crate::spelling::alternatives;

pub static RULE: Rule = Rule {
    code: "stage-unknown-key",
    summary: "A keyframe of a stage document names a key that its swap set lacks",
    severity: Severity::Error,
    explanation: "
The values of a channel that animates a swap set are keys of that set, compared as strings. The runtime throws at any
other. It is only a warning if no clip plays the animation.
",
    fix: Some(
        "Changes it to the nearest key. That is safe when one slip explains it, and no digit or lone letter changes.",
    ),
    example: Example {
        bad: &[(
            "scene.json",
            r#"
{
  "scene": {"name": "root", "children": [
    {"name": "lamp", "visual": {"kind": "svg_sprite", "asset_sets": {"light": {"bright": "lit"}}}}
  ]},
  "assets": {"textures": {"lit": {"src": "props/lamp/lit.svg"}}},
  "animations": {"fade": {"channels": [{"target": "lamp", "property": "light", "keyframes": [{"value": "brihgt"}]}]}},
  "timeline": {"tracks": [{"clips": [{"animation_id": "fade"}]}]}
}
"#,
        )],
        good: &[(
            "scene.json",
            r#"
{
  "scene": {"name": "root", "children": [
    {"name": "lamp", "visual": {"kind": "svg_sprite", "asset_sets": {"light": {"bright": "lit"}}}}
  ]},
  "assets": {"textures": {"lit": {"src": "props/lamp/lit.svg"}}},
  "animations": {"fade": {"channels": [{"target": "lamp", "property": "light", "keyframes": [{"value": "bright"}]}]}},
  "timeline": {"tracks": [{"clips": [{"animation_id": "fade"}]}]}
}
"#,
        )],
    },
    check: not_python,
};

pub(super) fn check(file: &File, findings: &mut Findings) {
    let mistakes = file.dangling().filter_map(|mention| {
        let Role::Key(channel) = mention.role else { return None };
        Some((&mention.word, file.stage.channels[channel].is_played, channel))
    });
    file.report_all(findings, mistakes, |word, number| {
        let channel = &file.stage.channels[number];
        let [set, path, key] = [&channel.property, &channel.target, word].map(|word| shown(&word.text));
        let mut message = format!("The swap set {set} of {path} has no key {key}, {}.", outcome(channel.is_played));
        let keys = file.stage.swapped(number).into_iter().flat_map(|set| set.keys.keys()).map(|key| &**key);
        let keys = file.affordable(&word.text, keys);
        let guesses = super::guess(&word.text, &keys);
        if guesses.words.is_empty() && !keys.is_empty() {
            message += &format!(" Name {}.", alternatives(keys.iter().map(|key| shown(key))));
        }
        suggesting(message, word, guesses)
    });
}
