use config::schema::Shape;
use config::{Subject, is_mentioned};

use super::{File, Reporter, not_python};
use crate::diagnostic::{Safety, Severity};
use crate::findings::Finding;
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "toml-ignored",
    summary: "A table or setting in `simvx.toml` has no effect",
    severity: Severity::Warning,
    explanation: "
The engine keeps a table that it does not know and never reads it, so a misspelt one leaves every default in force. A game
may have tables of its own: one is reported only if its name is close to one of the engine's and it holds that table's
settings.

`gravity` in `[physics]` is checked and then reaches no physics world. It is not reported at 9.8, which the engine's tools
write, or if the project's code may read the file itself.
",
    fix: Some("Corrects the name, unless the file has that name already. Unsafe, because ignored settings take effect."),
    example: Example {
        bad: &[("simvx.toml", "[dispaly]\nwidth = 640\n")],
        good: &[("simvx.toml", "[display]\nwidth = 640\n")],
    },
    check: not_python,
};

/// What the tools write, and what the worlds use anyway.
const USUAL_GRAVITY: [f64; 2] = [9.8, 9.81];

pub(super) fn check(file: &File, reporter: &mut Reporter) {
    for table in file.tables().iter().filter(|table| matches!(table.shape, Shape::Open(_))) {
        for entry in table.item.entries() {
            let Some(meant) = table.shape.meant(entry) else { continue };
            reporter.report(entry.key_span, || {
                Finding::new(format!("The engine never reads `{}`. Did you mean `{}`?", entry.key, meant.key))
                    .with_fixes(file.rename(table, entry, meant.key, Safety::Unsafe))
            });
        }
    }
    if let Some(gravity) = file.parsed.at(&["physics"]).and_then(|physics| physics.entry("gravity"))
        && gravity.item.number().is_some_and(|number| !USUAL_GRAVITY.contains(&number))
        && !is_mentioned(file.session, file.parsed.file, Subject::Settings)
    {
        reporter.report(gravity.key_span, || {
            Finding::new("The engine never applies this. Give `gravity=` to a `PhysicsRoot` or `PhysicsRoot2D`.")
        });
    }
}
