use config::bindings::Fault;

use super::{File, Reporter, not_python};
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::Finding;
use crate::rule::{Example, Rule};
use crate::spelling::Guesses;

pub static RULE: Rule = Rule {
    code: "toml-bad-binding",
    summary: "A binding in `[input]` of `simvx.toml` is not one that the engine can read",
    severity: Severity::Error,
    explanation: "
The engine raises, and the game does not start. Each action is a list of bindings, and a binding is one of these:

| Form | Example |
|---|---|
| A key, or keys joined by `+`, in lower case | `\"space\"`, `\"ctrl+s\"` |
| A device's control | `\"mouse:left\"`, `\"controller:left_x.positive\"` |
| Either with options | `{ key = \"f\", held = [\"ctrl\"] }`, `{ control = \"mouse:wheel\", scale = 2 }` |
| An axis or a stick made of controls | `{ low = \"a\", high = \"d\" }`, `{ up = \"w\", down = \"s\", left = \"a\", right = \"d\" }` |
| Another action of `[input]` | `{ name = \"jump\" }` |

The engine also refuses actions that name each other in a loop, and an action that mixes a stick with a binding that has
no direction.
",
    fix: Some(
        "Corrects a name that is one slip away or is a common other name for the key, puts a lone binding in a list, and \
         turns an action's name into `{ name = … }`. These are safe. A further guess is unsafe.",
    ),
    example: Example {
        bad: &[("simvx.toml", "[input]\njump = [\"spacebar\", \"controller:a\"]\n")],
        good: &[("simvx.toml", "[input]\njump = [\"space\", \"controller:a\"]\n")],
    },
    check: not_python,
};

/// What other engines and toolkits call things.
const SYNONYMS: [(&str, &str); 16] = [
    ("spacebar", "space"),
    ("return", "enter"),
    ("esc", "escape"),
    ("del", "delete"),
    ("control", "ctrl"),
    ("cmd", "meta"),
    ("command", "meta"),
    ("option", "alt"),
    ("left_ctrl", "left_control"),
    ("right_ctrl", "right_control"),
    ("arrow_up", "up"),
    ("arrow_down", "down"),
    ("arrow_left", "left"),
    ("arrow_right", "right"),
    ("gamepad", "controller"),
    ("joypad", "controller"),
];

pub(super) fn check(file: &File, reporter: &mut Reporter) {
    for Fault { span, message, candidates, repair } in &file.parsed.bindings.faults {
        reporter.report(*span, || {
            let written = file.written(*span);
            let candidates: Vec<&str> = candidates.iter().map(String::as_str).collect();
            let synonym =
                SYNONYMS.iter().find(|(other, ours)| other.eq_ignore_ascii_case(written) && candidates.contains(ours));
            let guesses = match synonym {
                Some((_, ours)) => Guesses { words: vec![ours], is_clear: true },
                // One letter is one slip away from every other key.
                None if written.chars().count() < 3 && candidates.len() > 1 => Guesses::default(),
                None => Guesses::loosely(written, &candidates),
            };
            let needs_no_escape = |word: &&&str| !word.contains(['"', '\'', '\\']) && !word.contains(char::is_control);
            let guessed =
                guesses.words.iter().filter(needs_no_escape).map(|word| Fix::replace(*span, word, guesses.safety()));
            let repair = repair.iter().map(|(title, edits)| Fix::new(title, Safety::Safe, edits.clone()));
            Finding::new(format!("{message}{}", guesses.question())).with_fixes(repair.chain(guessed))
        });
    }
}
