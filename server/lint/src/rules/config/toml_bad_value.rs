use config::schema::{Shape, effective};
use config::toml::quoted;
use config::{Entry, Item, Value};

use super::{File, Reporter, not_python, value_span};
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::Finding;
use crate::rule::{Example, Rule};
use crate::spelling::Guesses;
use edit::insert;

pub static RULE: Rule = Rule {
    code: "toml-bad-value",
    summary: "A setting in `simvx.toml` has the wrong type or is out of range",
    severity: Severity::Error,
    explanation: "
The engine raises `ValidationError`, and the game does not start. It converts nothing: `\"1280\"` and `1280.0` are not
whole numbers, and `1` is not `true`. A volume runs from 0 to 1.
",
    fix: Some(
        "Writes the same value in the right type, or corrects a choice that is one slip away. These are safe. It is unsafe \
         to take a volume as a percentage, to move a number into range, or to guess further.",
    ),
    example: Example {
        bad: &[("simvx.toml", "[audio]\nmaster_volume = 80\n")],
        good: &[("simvx.toml", "[audio]\nmaster_volume = 0.8\n")],
    },
    check: not_python,
};

pub(super) fn check(file: &File, reporter: &mut Reporter) {
    let Ok(root) = &file.parsed.root else { return };
    let mut check = |entry: &Entry, shape: Shape| {
        if !shape.accepts(&entry.item) {
            reporter.report(value_span(entry), || finding(file, entry, shape));
        }
    };
    if let Some(legacy) = root.entry("project") {
        check(legacy, Shape::Open(&[]));
    }
    for key in ["name", "main"].into_iter().filter(|key| root.get(key).is_none()) {
        effective(root, key).into_iter().for_each(|entry| check(entry, Shape::Text));
    }
    for table in file.tables() {
        for setting in table.shape.settings() {
            table.item.entry(setting.key).into_iter().for_each(|entry| check(entry, setting.shape));
        }
    }
}

fn finding(file: &File, Entry { key, item, .. }: &Entry, shape: Shape) -> Finding {
    let wanted = format!("`{key}` must be {}", shape.description());
    if let (Shape::Choice(choices), Some(text)) = (shape, item.text()) {
        let guesses = Guesses::loosely(text, choices);
        let span = item.part(0..text.len());
        let fixes = guesses.words.iter().filter_map(|choice| Some(Fix::replace(span?, choice, guesses.safety())));
        return Finding::new(format!("{wanted}.{}", guesses.question())).with_fixes(fixes);
    }
    let has_right_type = matches!(
        (shape, &item.value),
        (Shape::IntegerFrom(_), Value::Integer(_))
            | (Shape::NotNegative | Shape::Fraction, Value::Integer(_) | Value::Float(_))
            | (Shape::NonEmptyText, Value::Text { .. })
            | (Shape::TextList, Value::List(_))
    );
    let message = if has_right_type { format!("{wanted}.") } else { format!("{wanted}, not {}.", item.kind()) };
    Finding::new(message).with_fixes(fix(file, item, shape))
}

fn fix(file: &File, item: &Item, shape: Shape) -> Option<Fix> {
    let replace = |text: &str, safety| Some(Fix::replace(item.span, text, safety));
    let written = item.text().unwrap_or(file.written(item.span));
    let number = match item.value {
        Value::Integer(number) | Value::Float(number) => Some(number),
        _ => item.text().and_then(|text| text.trim().parse().ok()),
    };
    let number = number.filter(|number: &f64| number.abs() < 1e9);
    let moved = |to: f64| replace(&to.to_string(), Safety::when(Some(to) == number));
    match shape {
        Shape::Integer => moved(number?.round()),
        Shape::IntegerFrom(least) => moved(number?.round().max(least.into())),
        Shape::Number => moved(number?),
        Shape::NotNegative => moved(number?.max(0.0)),
        Shape::Fraction if (2.0..=100.0).contains(&number?) => moved((number? * 100.0).round() / 10_000.0),
        Shape::Fraction => moved(number?.clamp(0.0, 1.0)),
        Shape::Flag => match written.to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => replace("true", Safety::Safe),
            "false" | "no" | "off" | "0" => replace("false", Safety::Safe),
            _ => None,
        },
        Shape::Text if number.is_some() => replace(&quoted(written), Safety::Safe),
        Shape::List | Shape::TextList if item.text().is_some() => {
            let edits = [insert(item.span.start, "["), insert(item.span.end, "]")];
            Some(Fix::new("Put it in a list", Safety::when(!written.is_empty() && !written.contains(',')), edits))
        }
        _ => None,
    }
}
