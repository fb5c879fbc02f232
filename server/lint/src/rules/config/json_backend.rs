use config::Value;
use config::backends::{Lack, NAMES, lack};
use syntax::Span;

use super::{File, Reporter, not_python};
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::Finding;
use crate::rule::{Example, Rule};
use crate::spelling::{Guesses, alternatives};

pub static RULE: Rule = Rule {
    code: "json-backend",
    summary: "`physics_backend` in `.simvx/config.json` names no installed backend",
    severity: Severity::Error,
    explanation: "
The engine raises `PhysicsBackendUnavailable` when the first body enters the tree. There is no fallback. `builtin` and
`auto` always work; `pymunk` and `jolt` work when they are installed.

Those two are reported as missing only when the project's environment is found and lacks them. No name is reported if the
project's code or another installed package may register a backend.
",
    fix: Some("Changes it to the nearest name, which is safe after one slip, or to `auto`, which is unsafe."),
    example: Example {
        bad: &[(".simvx/config.json", r#"{"general": {"physics_backend": "built-in"}}"#)],
        good: &[(".simvx/config.json", r#"{"general": {"physics_backend": "builtin"}}"#)],
    },
    check: not_python,
};

pub(super) fn check(file: &File, reporter: &mut Reporter) {
    let Some(item) = file.parsed.at(&["general", "physics_backend"]) else { return };
    let Some(name) = item.text() else {
        // The engine takes whatever Python counts as false for no choice.
        let is_set = match &item.value {
            Value::List(items) => !items.is_empty(),
            _ => item.number().is_some_and(|number| number != 0.0) || !item.entries().is_empty(),
        };
        if is_set {
            reporter
                .report(item.span, || Finding::new(format!("A physics backend is named by a string: {}.", names())));
        }
        return;
    };
    let Some(lack) = lack(file.session, file.parsed.file, name) else { return };
    reporter.report(item.span, || refusal(name, lack, Some(item.span)));
}

/// `literal` is the string that holds the name, in JSON or Python.
pub fn refusal(name: &str, lack: Lack, literal: Option<Span>) -> Finding {
    let choose = |name: &str, safety| literal.map(|span| Fix::replace(span, &format!("\"{name}\""), safety));
    let guesses = match lack {
        Lack::NotInstalled(distribution) => {
            return Finding::new(format!("The backend `{name}` is not installed. Install `{distribution}`."))
                .with_fixes(choose("auto", Safety::Unsafe));
        }
        _ if name.eq_ignore_ascii_case("chipmunk") => Guesses { words: vec!["pymunk"], is_clear: false },
        _ => Guesses::loosely(name, &NAMES),
    };
    let advice = if guesses.words.is_empty() { format!(" Name {}.", names()) } else { guesses.question() };
    let fallback = choose("auto", Safety::Unsafe).filter(|_| !guesses.words.contains(&"auto"));
    Finding::new(format!("No physics backend is called `{name}`.{advice}"))
        .with_fixes(guesses.words.iter().filter_map(|name| choose(name, guesses.safety())).chain(fallback))
}

fn names() -> String {
    alternatives(NAMES.map(|name| format!("`{name}`")))
}
