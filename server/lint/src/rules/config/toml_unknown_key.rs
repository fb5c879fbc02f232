use config::schema::{RETIRED_TABLES, Shape};

use super::{File, Reporter, home_of, not_python};
use crate::diagnostic::Severity;
use crate::findings::Finding;
use crate::rule::{Example, Rule};
use crate::spelling::{Guesses, alternatives};

pub static RULE: Rule = Rule {
    code: "toml-unknown-key",
    summary: "`simvx.toml` has a key that the engine refuses",
    severity: Severity::Error,
    explanation: "
The engine raises `ValidationError`, and the game does not start, for an unknown key in `[display]`, `[physics]`,
`[audio]`, `[rendering]`, `[editor]` or a table of `[export]`. It refuses `[autoloads]` and `[singletons]` too. Other
keys and tables at the top level are the game's own.
",
    fix: Some("Changes the key to the nearest one that the table lacks. It is safe when the two differ by one slip."),
    example: Example {
        bad: &[("simvx.toml", "[display]\nfull_screen = true\n")],
        good: &[("simvx.toml", "[display]\nfullscreen = true\n")],
    },
    check: not_python,
};

pub(super) fn check(file: &File, reporter: &mut Reporter) {
    for entry in RETIRED_TABLES.iter().filter_map(|key| file.parsed.root.as_ref().ok()?.entry(key)) {
        reporter.report(entry.key_span, || {
            Finding::new(format!(
                "The engine refuses `[{}]`. Call `tree.add_singleton(name, node)` instead.",
                entry.key
            ))
        });
    }
    for table in file.tables().iter().filter(|table| matches!(table.shape, Shape::Closed(_))) {
        let keys: Vec<&str> = table.shape.settings().iter().map(|setting| setting.key).collect();
        for entry in table.item.entries().iter().filter(|entry| table.shape.get(&entry.key).is_none()) {
            reporter.report(entry.key_span, || {
                let unknown = format!("{} has no setting `{}`.", table.name(), entry.key);
                let home = match file.schema.get(&entry.key) {
                    Some(_) => Some("the top level, above every table".into()),
                    None if entry.key == "backend" && table.path == ["physics"] => {
                        Some("`.simvx/config.json`, as `general.physics_backend`".into())
                    }
                    None => home_of(file.schema, &entry.key, &table.path).map(|path| format!("`[{}]`", path.join("."))),
                };
                let guesses = Guesses::loosely(&entry.key, &keys);
                let advice = match home.filter(|_| !guesses.is_clear) {
                    Some(home) => return Finding::new(format!("{unknown} It belongs in {home}.")),
                    None if guesses.words.is_empty() => {
                        format!(" It takes {}.", alternatives(keys.iter().map(|key| format!("`{key}`"))))
                    }
                    None => guesses.question(),
                };
                let fixes = guesses.words.iter().filter_map(|key| file.rename(table, entry, key, guesses.safety()));
                Finding::new(unknown + &advice).with_fixes(fixes)
            });
        }
    }
}
