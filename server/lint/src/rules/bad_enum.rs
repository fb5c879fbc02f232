use model::{FaultKind, Rejection, Source, Value};
use syntax::Edit;

use crate::arguments::{expression_at, graded, string_contents};
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::spelling::{Guesses, alternatives, question, shown};

pub static RULE: Rule = Rule {
    code: "bad-enum",
    summary: "A property is given a value that is not one of its choices",
    severity: Severity::Error,
    explanation: "
A `Property` with an `enum=` list, or with an `Enum` member as its default, raises `ValueError` on any other value, in
a constructor or an assignment. An `Enum` property takes a member or a member's value, but not a member's name.
",
    fix: Some(
        "
Respells a string literal. That is safe when it is one slip, its case or an American spelling away from exactly one
choice.
",
    ),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Label, Node2D


class Level(Node2D):
    def on_ready(self):
        self.add_child(Label("Paused", alignment="center"))
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Label, Node2D


class Level(Node2D):
    def on_ready(self):
        self.add_child(Label("Paused", alignment="centre"))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for fault in &context.faults {
        let FaultKind::RejectedValue { class, property, value, rejection: Rejection::NotAmong(choices) } = &fault.kind
        else {
            continue;
        };
        findings.report(context.span(fault.source), || {
            let words: Vec<&str> = choices.iter().filter_map(word).collect();
            let guesses = value.as_str().map(|given| Guesses::loosely(given, &words)).unwrap_or_default();
            let is_meant = |choice: &&Value| word(choice).is_some_and(|word| guesses.words.contains(&word));
            let meant: Vec<&Value> = choices.iter().filter(is_meant).collect();
            let advice = match &meant[..] {
                [] if choices.is_empty() => String::new(),
                [] => format!(" It takes {}.", alternatives(choices.iter().map(spelt))),
                meant => question(meant.iter().copied().map(spelt)),
            };
            let fixes = meant.iter().filter_map(|choice| respell(context, fault.source, choice, guesses.safety()));
            let owner = &class.name;
            Finding::new(format!("`{owner}.{property}` raises ValueError on {}.{advice}", shown(value)))
                .with_fixes(fixes.map(|fix| graded(context, fault.source, fix)))
        });
    }
}

/// The string that the engine takes for a choice.
fn as_string(choice: &Value) -> Option<&str> {
    let held =
        if let Value::Enum(enumeration, index) = choice { &enumeration.members[*index as usize].1 } else { choice };
    held.as_str().map(|text| text.as_str())
}

/// What someone who wrote a string had in mind: the choice's string, or else its name.
fn word(choice: &Value) -> Option<&str> {
    as_string(choice).or(match choice {
        Value::Enum(enumeration, index) => Some(&enumeration.members[*index as usize].0),
        _ => None,
    })
}

fn spelt(choice: &Value) -> String {
    as_string(choice).map_or_else(|| shown(choice), |text| shown(&Value::Str(text.into())))
}

fn respell(context: &Context, source: Source, choice: &Value, safety: Safety) -> Option<Fix> {
    let contents = string_contents(context, source.statement, expression_at(context, source)?)?;
    if let Some(text) = as_string(choice) {
        let needs_escapes = text.contains(|letter: char| letter.is_control() || matches!(letter, '"' | '\'' | '\\'));
        return (!needs_escapes).then(|| Fix::replace(contents, text, safety));
    }
    let Value::Enum(enumeration, _) = choice else { return None };
    enumeration.module.as_ref()?;
    let text = format!("{}.{}", enumeration.name, word(choice)?);
    let mut fix =
        Fix::new(format!("Change to `{text}`"), safety, context.engine_import(&enumeration.name, source.statement)?);
    fix.edits.push(Edit { span: context.span(source), text });
    Some(fix)
}
