use assets::{Reason, Trouble};
use files::EntryKind;

use super::{Advisor, PICTURE, in_code};
use crate::diagnostic::{Safety, Severity};
use crate::findings::Finding;
use crate::rule::{Example, Rule};
use crate::spelling::question;

pub static RULE: Rule = Rule {
    code: "missing-file",
    summary: "A texture, sound or other asset is not where the game looks for it",
    severity: Severity::Error,
    explanation: "
SimVX builds the node all the same, and raises `FileNotFoundError` once the texture is drawn or the sound is played. It
reads a relative path from the working directory, which is taken to be the project's folder. FreeBodyEngine reads it from
the asset folder: in development a missing file is empty, and in a release it is `None`.

Nothing is reported for a path that the code tests for, writes, or loads inside a `try` that catches the failure, nor
for `user://`. See [Assets](../assets.md) for the calls that are read.
",
    fix: Some("
Changes the path to a file of that name in another folder, or to one with a similar name or another extension. These are
unsafe. In the editor, the first fix follows a rename that the server saw. Removing `res://` or a leading slash, and
turning backslashes into slashes, are safe unless the text comes from a variable.
"),
    example: Example {
        bad: &[("main.py", r#"
from simvx.core import Sprite2D

frog = Sprite2D(texture="art/frog.jpg")
"#), ("art/frog.png", PICTURE)],
        good: &[("main.py", r#"
from simvx.core import Sprite2D

frog = Sprite2D(texture="art/frog.png")
"#)],
    },
    check: |context, findings| in_code(context, findings, &RULE),
};

pub(super) fn describe(advisor: &mut Advisor, trouble: &Trouble, path: &str) -> Finding {
    let guesses = advisor.guesser.guesses(trouble);
    let renamed = trouble.location.as_ref().and_then(|location| advisor.guesser.renamed(location));
    let followed =
        renamed.as_ref().and_then(|new| advisor.redirect(trouble, new, "Follow the move to", Safety::Unsafe));
    let shown: Vec<String> = guesses.iter().map(|guess| format!("`{}`", advisor.locator.shown(&guess.path))).collect();
    let others = guesses.iter().filter(|guess| Some(&guess.path) != renamed.as_ref()).filter_map(|guess| {
        // A path with a folder too many at its start never led anywhere.
        let is_moved = guess.reason == Reason::Moved
            && !(trouble.reference.is_virtual() && path.ends_with(&advisor.locator.shown(&guess.path)));
        let verb = if is_moved { "Follow the move to" } else { "Change to" };
        advisor.redirect(trouble, &guess.path, verb, Safety::when(guess.reason == Reason::Respelt))
    });
    Finding::new(format!("`{path}` does not exist.{}", question(shown))).with_fixes(followed).with_fixes(others)
}

pub(super) fn describe_kind(path: &str, found: EntryKind) -> Finding {
    Finding::new(match found {
        EntryKind::Folder => format!("`{path}` is a folder, and a file is needed here."),
        EntryKind::File => format!("`{path}` is a file, and a folder is needed here."),
    })
}
