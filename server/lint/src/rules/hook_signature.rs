use model::{FunctionKind, Hook};
use syntax::Span;
use syntax::ast::ParameterKind;

use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::methods::Method;
use crate::rule::{Example, Rule};
use edit::{insert, lists};

pub static RULE: Rule = Rule {
    code: "hook-signature",
    summary: "A hook's parameters do not match what the engine passes",
    severity: Severity::Error,
    explanation: "
The engine passes a hook its arguments by position, and a mismatch raises `TypeError` on the first call. That holds for
a method with a hook's name, for one with a hook's decorator, and for an override of either.

| Hook | Gets |
|---|---|
| `on_ready`, `on_enter_tree`, `on_exit_tree` | nothing |
| `on_update`, `on_fixed_update` | `dt` |
| `on_draw` | `canvas` |
| `on_draw_3d` | `gizmos` |
| `on_input`, `on_gui_input`, `on_picked` | `event` |

Parameters may have any name, and extra ones may have defaults. Godot's `_enter_tree(self)` fails in the same way,
because it replaces a method to which the engine passes the tree.
",
    fix: Some(
        "
Adds the missing parameter, which is safe unless the method already uses that name or the project calls the method
itself. Removing an unused parameter and renaming `_enter_tree` are unsafe.
",
    ),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node2D


class Player(Node2D):
    def on_update(self):
        self.rotation += 0.01
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node2D


class Player(Node2D):
    def on_update(self, dt):
        self.rotation += 0.01
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for method in context.methods.iter().filter(|method| method.is_plain()) {
        let name = method.name();
        if let Some(hook) = method.hooks().find(|hook| !method.fits(*hook)) {
            // Only a pickable node gets this call, and the name is a natural one for a signal's handler.
            if name != Hook::Picked.method() || !method.is_used(context) {
                findings.report(method.name_span(context), || describe(context, method, hook));
            }
        } else if name == "_enter_tree"
            && matches!(method.function.kind, FunctionKind::Plain)
            && !method.function.accepts_positional(2)
        {
            findings.report(method.name_span(context), || {
                let edits = method.rename_to(context, Hook::EnterTree);
                Finding::new(
                    "This replaces the engine's own `_enter_tree(self, tree)`, so entering the tree raises TypeError. \
                     The hook is `on_enter_tree(self)`.",
                )
                .with_fixes(edits.map(|edits| Fix::new("Rename to `on_enter_tree`", Safety::Unsafe, edits)))
            });
        }
    }
}

fn describe(context: &Context, method: &Method, hook: Hook) -> Finding {
    let name = method.name();
    let passed = hook.argument().map_or("no arguments".into(), |argument| format!("one argument, `{argument}`"));
    let role = if name == hook.method() { String::new() } else { format!(" as an `{}` hook,", hook.method()) };
    let receiver = match method.function.kind {
        FunctionKind::Static => None,
        FunctionKind::Class => Some("cls"),
        _ => Some("self"),
    };
    let wanted: Vec<&str> = receiver.into_iter().chain(hook.argument()).collect();
    let message = format!(
        "The engine calls `{name}`{role} with {passed}, so this raises TypeError. Declare it as `{name}({})`.",
        wanted.join(", ")
    );
    let is_reparable = method.header.parameters.iter().all(|parameter| parameter.kind == ParameterKind::Ordinary)
        && method.hooks().all(|other| method.receives(other) == wanted.len());
    Finding::new(message).with_fixes(is_reparable.then(|| repair(context, method, &wanted)).flatten())
}

fn repair(context: &Context, method: &Method, wanted: &[&str]) -> Option<Fix> {
    let (document, parameters) = (context.document, &method.header.parameters);
    let spans: Vec<Span> = parameters.iter().map(|parameter| document.absolute(method.row, parameter.span)).collect();
    let is_mentioned = |name: &str| method.mentions(context, &[name]);
    if let Some(surplus) = parameters.get(wanted.len()) {
        let name = &surplus.name.name;
        let is_removable = parameters.len() == wanted.len() + 1 && !is_mentioned(name);
        let edit = lists::remove(document, &spans, wanted.len()).filter(|_| is_removable)?;
        return Some(Fix::new(format!("Remove `{name}`"), Safety::Unsafe, [edit]));
    }
    let missing: Vec<&str> = match parameters.first() {
        // `def on_update(dt)` lacks the first, not the last.
        Some(only) if wanted.last() == Some(&only.name.name.as_str()) => vec![wanted[0]],
        Some(only) if only.default.is_some() => return None,
        _ => wanted[parameters.len()..].to_vec(),
    };
    let text = missing.join(", ");
    let edit = match spans.first() {
        Some(only) if missing[0] == wanted[0] => lists::insert_before(document, *only, &text),
        Some(only) => lists::insert_after(document, *only, &text),
        None => insert(document.absolute(method.row, method.header.parameters_span).start + 1, text.as_str()),
    };
    // A name that the body reads and nothing binds is the missing parameter.
    let is_taken = |name: &&str| context.analysis.module().global(name).is_some() && is_mentioned(name);
    let is_receiver_named = parameters.first().is_none_or(|only| wanted.contains(&only.name.name.as_str()));
    let safety = Safety::when(is_receiver_named && !missing.iter().any(is_taken) && !method.is_used(context));
    Some(Fix::new(format!("Add `{text}`"), safety, [edit]))
}
