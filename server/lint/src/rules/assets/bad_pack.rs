use assets::freebody::{DataFile, Game, PROJECT_FILE, PackFault};
use assets::relative;
use files::{FileId, Snapshot};

use super::{FREEBODY_PROJECT, PICTURE};
use crate::diagnostic::Severity;
use crate::findings::Finding;
use crate::rule::{Example, Rule};
use crate::rules::config::{Reporter, not_python};

pub static RULE: Rule = Rule {
    code: "bad-pack",
    summary: "A built pack cannot be read",
    severity: Severity::Error,
    explanation: "
A release refuses a pack with the wrong magic number or version, and reads short from one that is cut off. This is
reported on `assets` in `fbproject.toml`, and until the pack is built again or deleted no asset counts as
[stale](stale-pack.md).
",
    fix: None,
    example: Example {
        bad: &[
            FREEBODY_PROJECT,
            ("main.py", "pass\n"),
            ("assets/frog.png", PICTURE),
            ("dist/assets/images.pak", "FBAP"),
        ],
        good: &[("dist/assets/images.pak", "FBAP\x01\0\0\0\0\0")],
    },
    check: not_python,
};

pub(super) fn check(files: &Snapshot, file: FileId, data: &DataFile, reporter: &mut Reporter) {
    let (path, project) = (files.path(file), files.project(file));
    let game = path.ends_with(PROJECT_FILE).then(|| Game::at(files, &project.root)?.ok()).flatten();
    // The asset folder is the first thing that a project file names.
    if let Some((Err(PackFault { pack, cause }), assets)) = game.map(|game| game.release(files)).zip(data.uses.first())
    {
        let pack = relative(&project.root, &pack);
        reporter.report(assets.span, || Finding::new(format!("A release cannot use `{pack}`: {cause}.")));
    }
}
