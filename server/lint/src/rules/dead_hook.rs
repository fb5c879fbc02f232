use model::{FunctionKind, Hook};
use syntax::ast::StatementKind;

use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::methods::Method;
use crate::rule::{Example, Rule};
use crate::rules::retired_hook::RETIRED;

pub static RULE: Rule = Rule {
    code: "dead-hook",
    summary: "A method is named like a hook, and nothing calls it",
    severity: Severity::Warning,
    explanation: "
The engine's hooks start with `on_`. It accepts a method with a Godot-style or older name and never calls it.

| Never called | Use |
|---|---|
| `_ready` | `on_ready` |
| `_process`, `process` | `on_update` |
| `_physics_process`, `physics_process` | `on_fixed_update` |
| `enter_tree`, `exit_tree` | `on_enter_tree`, `on_exit_tree` |
| `_input`, `_unhandled_input`, `_unhandled_key_input`, `unhandled_input` | `on_input` |
| `_gui_input`, `gui_input` | `on_gui_input` |
| `_draw` | `on_draw` |

The rule is silent if the method has a decorator, if a base cannot be read, or if the name stands as an attribute or a
string anywhere in the project. `process` counts only when its one parameter is named like a time step.

Godot's `_exit_tree` is the name of one of the engine's own methods. An override that does not call the original keeps
the node from leaving the tree, and is reported too.
",
    fix: Some("Renames the method to the hook. Unsafe, because code that never ran starts to run."),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node2D


class Player(Node2D):
    def _ready(self):
        self.add_to_group("players")
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node2D


class Player(Node2D):
    def on_ready(self):
        self.add_to_group("players")
"#,
        )],
    },
    check,
};

const NEVER_CALLED: [(&str, Hook); 14] = [
    ("_ready", Hook::Ready),
    ("_process", Hook::Update),
    ("process", Hook::Update),
    ("_physics_process", Hook::FixedUpdate),
    ("physics_process", Hook::FixedUpdate),
    ("enter_tree", Hook::EnterTree),
    ("exit_tree", Hook::ExitTree),
    ("_input", Hook::Input),
    ("_unhandled_input", Hook::Input),
    ("_unhandled_key_input", Hook::Input),
    ("unhandled_input", Hook::Input),
    ("_gui_input", Hook::GuiInput),
    ("gui_input", Hook::GuiInput),
    ("_draw", Hook::Draw),
];

fn check(context: &Context, findings: &mut Findings) {
    for method in &context.methods {
        let name = method.name();
        // The engine refuses a retired name only in a node class's own body.
        let mut names = NEVER_CALLED.iter().chain(RETIRED.iter().filter(|_| method.is_inherited()));
        if let Some(&(_, hook)) = names.find(|(dead, _)| *dead == name).filter(|_| is_dead(context, method)) {
            findings.report(method.name_span(context), || {
                let problem = format!("The engine never calls `{name}`, and nothing else does");
                describe(context, method, hook, &problem)
            });
        } else if name == "_exit_tree"
            && method.is_plain()
            && method.fits(Hook::ExitTree)
            && !calls_original(context, method)
        {
            findings.report(method.name_span(context), || {
                let problem = "This replaces the engine's own `_exit_tree`, so the node never leaves the tree";
                describe(context, method, Hook::ExitTree, problem)
            });
        }
    }
}

fn is_dead(context: &Context, method: &Method) -> bool {
    let name = method.name();
    method.is_plain()
        && matches!(method.function.kind, FunctionKind::Plain)
        && !method.class.is_opaque
        && method.hooks().next().is_none()
        && (name != "process" || takes_time_step(method))
        && !method.class.ancestors().iter().any(|base| base.is_engine() && base.own_member(name).is_some())
        && !method.is_used(context)
}

fn takes_time_step(method: &Method) -> bool {
    let [_, step] = &method.header.parameters[..] else { return false };
    let step = step.name.name.trim_start_matches('_');
    matches!(step, "" | "dt" | "elapsed") || step.starts_with("delta") || step.ends_with("time") || step.ends_with("dt")
}

fn calls_original(context: &Context, method: &Method) -> bool {
    method.body(context).any(|row| {
        let mut found = matches!(context.kind(row), StatementKind::Broken(_));
        context
            .kind(row)
            .walk(&mut |expr| found |= expr.last_name().is_some_and(|name| name.starts_with("_exit_tree")));
        found
    })
}

fn describe(context: &Context, method: &Method, hook: Hook, problem: &str) -> Finding {
    let name = hook.method();
    let argument = hook.argument().map(|argument| format!(", {argument}")).unwrap_or_default();
    let fix =
        method.rename_to(context, hook).map(|edits| Fix::new(format!("Rename to `{name}`"), Safety::Unsafe, edits));
    Finding::new(format!("{problem}. The hook is `{name}(self{argument})`.")).with_fixes(fix)
}
