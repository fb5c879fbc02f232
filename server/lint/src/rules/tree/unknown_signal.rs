use std::sync::Arc;

use model::uses::SignalKind;
use model::{Class, FaultKind, Value};
use rustc_hash::FxHashMap;
use syntax::Span;

use crate::context::Context;
use crate::diagnostic::{Fix, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::spelling::{Guesses, alternatives};

pub static RULE: Rule = Rule {
    code: "unknown-signal",
    summary: "A node has no signal of this name",
    severity: Severity::Error,
    explanation: "
A signal is an attribute, so `node.name.connect(...)`, `.disconnect(...)` and `.emit(...)` raise `AttributeError` when the
node has none of that name.

The rule stays silent when any code in the project may assign the attribute or tests for it with `hasattr`, and when the
node may be of a subclass.
",
    fix: Some("Renames it to a signal that the class has. Safe when it is one slip away from exactly one."),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, Timer


class Fuse(Node2D):
    def on_ready(self):
        timer = self.add_child(Timer(autostart=True))
        timer.timed_out.connect(self.destroy)
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, Timer


class Fuse(Node2D):
    def on_ready(self):
        timer = self.add_child(Timer(autostart=True))
        timer.timeout.connect(self.destroy)
"#,
        )],
    },
    check,
};

/// What other toolkits call the engine's signals.
const SYNONYMS: [(&str, &str); 6] = [
    ("clicked", "pressed"),
    ("click", "pressed"),
    ("on_click", "pressed"),
    ("finished", "timeout"),
    ("changed", "value_changed"),
    ("changed", "text_changed"),
];

fn check(context: &Context, findings: &mut Findings) {
    let mut assignable = FxHashMap::default();
    for fault in &context.faults {
        let FaultKind::UnknownSignal { class, name } = &fault.kind else { continue };
        let may_assign = || context.session.may_assign(context.file, class, name);
        if !*assignable.entry((Arc::as_ptr(class), name)).or_insert_with(may_assign) {
            let span = context.span(fault.source);
            findings.report(span, || describe(context, span, class, name));
        }
    }
}

fn describe(context: &Context, span: Span, class: &Arc<Class>, name: &str) -> Finding {
    let uses = context.analysis.uses();
    let declared =
        uses.signals.iter().filter(|signal| matches!(signal.kind, SignalKind::Declare) && signal.class.is(class));
    let members =
        class.mro().flat_map(|class| &class.members).filter(|member| matches!(member.value, Value::Signal(_)));
    let mut signals: Vec<&str> = Vec::new();
    for signal in declared.map(|signal| &signal.name).chain(members.map(|member| &member.name)) {
        if !signals.contains(&signal.as_str()) {
            signals.push(signal);
        }
    }
    let synonym = SYNONYMS.iter().find(|(other, own)| *other == name && signals.contains(own));
    let guesses = synonym
        .map_or_else(|| Guesses::loosely(name, &signals), |(_, own)| Guesses { words: vec![own], is_clear: false });
    let advice = match guesses.question() {
        question if !question.is_empty() || signals.is_empty() => question,
        _ => format!(" Use {}.", alternatives(signals.iter().map(|signal| format!("`{signal}`")))),
    };
    Finding::new(format!("`{}` has no signal `{name}`, so this raises AttributeError.{advice}", class.name))
        .with_fixes(guesses.words.iter().map(|word| Fix::replace(span, word, guesses.safety())))
}
