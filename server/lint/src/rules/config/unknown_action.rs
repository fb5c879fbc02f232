use config::{actions, is_undeclared};
use model::uses::{ActionKind, ActionUse};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::spelling::Guesses;

pub static RULE: Rule = Rule {
    code: "unknown-action",
    summary: "An input action is used and never declared",
    severity: Severity::Error,
    explanation: "
Polling an action that nothing declares raises `KeyError`, and a `Button` with such an `action` raises `ValueError`.
Among an action's bindings in Python a string names another
action, so `[\"space\"]` raises too: the key is `Key.SPACE`. An `@on_input` handler for such an action is never called, which
is only a warning unless the settings give the rule a level.

An action counts as declared if it is one of the engine's, a key of `[input]` in `simvx.toml`, a key of any `input_context`
in the project, or given to `InputMap.add_action`. Nothing is reported while one of these cannot be read, such as a
computed key or a broken `simvx.toml`.
",
    fix: Some(
        "Changes the name to the nearest declared one. It is safe when the two differ by one slip, but not for a handler, \
         because code that never ran starts to run.",
    ),
    example: Example {
        bad: &[(
            "cannon.py",
            r#"
from simvx.core import Key, Node2D, on_input


class Cannon(Node2D):
    input_context = {"shoot": [Key.SPACE]}

    @on_input("fire")
    def launch(self, event):
        print("boom")
"#,
        )],
        good: &[(
            "cannon.py",
            r#"
from simvx.core import Key, Node2D, on_input


class Cannon(Node2D):
    input_context = {"shoot": [Key.SPACE]}

    @on_input("shoot")
    def launch(self, event):
        print("boom")
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    let Context { session, file, .. } = *context;
    let Some(uses) = session.uses(file) else { return };
    let of_kind = |kind| uses.actions.iter().filter(move |it| it.kind == kind);
    // What the file shows by itself spares a look at the project.
    if of_kind(ActionKind::Declare).any(|it| it.text.value.is_none()) {
        return;
    }
    // Code that asks whether an action exists is ready for it not to.
    let known = of_kind(ActionKind::Declare).chain(of_kind(ActionKind::Query));
    let mut is_unknown: FxHashMap<_, _> = known.filter_map(|it| Some((it.text.value.as_ref()?, false))).collect();
    let mut reported = FxHashSet::default();
    let raising = uses.actions.iter().filter(|it| it.kind != ActionKind::Handler);
    for usage in raising.chain(of_kind(ActionKind::Handler)).filter(|it| !it.is_guarded) {
        let (Some(name), source) = (&usage.text.value, usage.text.written.origin) else { continue };
        if source.file == file
            && *is_unknown.entry(name).or_insert_with(|| is_undeclared(session, file, name))
            && reported.insert((source, name))
        {
            if usage.kind == ActionKind::Handler {
                findings.soften(Severity::Warning, &session.files().project(file).settings);
            }
            findings.report(context.span(source), || finding(context, usage, name));
        }
    }
}

fn finding(context: &Context, usage: &ActionUse, name: &str) -> Finding {
    let unknown = format!("No action called `{name}` is declared");
    if usage.kind == ActionKind::Source && config::controls::read(name).is_ok() {
        return Finding::new(format!(
            "{unknown}. In Python a string among bindings names an action: a key is written like `Key.SPACE`."
        ));
    }
    let outcome = match usage.kind {
        ActionKind::Handler => "this handler is never called",
        ActionKind::Button => "the button raises `ValueError` once it is in the tree",
        _ => "this raises `KeyError`",
    };
    let declared = actions(context.session, context.file);
    let guesses = Guesses::of(name, &declared.iter().map(|(name, _)| name).collect::<Vec<_>>());
    // `slot_1` is no slip for `slot_2`.
    let digits = |name: &str| name.matches(char::is_numeric).collect::<String>();
    let is_slip = guesses.is_clear && digits(guesses.words[0]) == digits(name);
    let safety = Safety::when(is_slip && usage.kind != ActionKind::Handler);

    let span = context.span(usage.text.written.origin);
    let written = context.document.slice(span);
    let quote = ['"', '\''].into_iter().find(|quote| written == format!("{quote}{name}{quote}"));
    let is_plain = |word: &&&str| !word.contains(['"', '\'', '\\']) && !word.contains(char::is_control);
    let fix = |word: &&str| quote.map(|quote| Fix::replace(span, &format!("{quote}{word}{quote}"), safety));
    Finding::new(format!("{unknown}, so {outcome}.{}", guesses.question()))
        .with_fixes(guesses.words.iter().filter(is_plain).filter_map(fix))
}
