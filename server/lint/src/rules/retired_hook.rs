use std::sync::Arc;

use model::{Class, FunctionKind, Hook, Member, Value};
use syntax::Span;

use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::methods::{Method, binding, expects_type_error};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "retired-hook",
    summary: "A node class defines a hook name that the engine refuses",
    severity: Severity::Error,
    explanation: "
The engine raises `TypeError` as soon as a node class defines one of these, even if the method is the author's own
helper.

| Refused | Use |
|---|---|
| `ready`, `draw`, `input` | `on_ready`, `on_draw`, `on_input`, or another name for a helper |
| `on_process` | `on_update` |
| `on_physics_process` | `on_fixed_update` |
| `on_unhandled_input` | `on_input` |
| `_on_gui_input` | `on_gui_input` |
| `input_actions` | `input_context` |

A value, signal or `property` called `ready`, `draw` or `input` is fine.
",
    fix: Some(
        "Renames it. That is safe when its parameters suit the hook and nothing in the project uses the old name.",
    ),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node2D


class Player(Node2D):
    def on_process(self, dt):
        self.rotation += dt
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node2D


class Player(Node2D):
    def on_update(self, dt):
        self.rotation += dt
"#,
        )],
    },
    check,
};

pub(super) const RETIRED: [(&str, Hook); 4] = [
    ("on_process", Hook::Update),
    ("on_physics_process", Hook::FixedUpdate),
    ("on_unhandled_input", Hook::Input),
    ("_on_gui_input", Hook::GuiInput),
];

/// These are as likely to be the author's own helpers.
const BARE: [(&str, Hook); 3] = [("ready", Hook::Ready), ("draw", Hook::Draw), ("input", Hook::Input)];

fn check(context: &Context, findings: &mut Findings) {
    for &class in &context.node_classes {
        let locate = |member| binding(context, member).filter(|(row, _)| !expects_type_error(context, *row));
        for (name, hook) in RETIRED.into_iter().chain(BARE) {
            let is_bare = BARE.contains(&(name, hook));
            let Some(member) = class.own_member(name).filter(|member| is_callable(&member.value, is_bare)) else {
                continue;
            };
            let Some((_, span)) = locate(member) else { continue };
            findings.report(span, || refused_method(context, class, member, hook, is_bare));
        }
        if let Some((_, span)) = class.own_member("input_actions").and_then(locate) {
            findings.report(span, || refused_actions(context, class, span));
        }
    }
}

fn is_callable(value: &Value, is_bare: bool) -> bool {
    match value {
        // An unknown decorator may turn `ready` into a value, as `cached_property` does.
        Value::Function(function) if function.is_wrapped && is_bare => false,
        Value::Function(function) => matches!(function.kind, FunctionKind::Plain | FunctionKind::Static),
        Value::Class(class) => !class.is_engine(),
        _ => false,
    }
}

fn refused_method(context: &Context, class: &Arc<Class>, member: &Member, hook: Hook, is_bare: bool) -> Finding {
    let (old, new) = (&member.name, hook.method());
    let fix = Method::of(context, class, class, member).and_then(|method| {
        let is_hook = method.fits(hook) && method.function.hook.is_none_or(|stamped| stamped == hook);
        let edits = method.rename_to(context, hook).filter(|_| is_hook || !is_bare)?;
        Some(Fix::new(format!("Rename to `{new}`"), Safety::when(is_hook && !method.is_used(context)), edits))
    });
    let advice = if is_bare {
        format!("The hook is `{new}`; a helper needs another name")
    } else {
        format!("It is now `{new}`")
    };
    Finding::new(format!(
        "The engine refuses `{old}` on a node, so defining `{}` raises TypeError. {advice}.",
        class.name
    ))
    .with_fixes(fix)
}

fn refused_actions(context: &Context, class: &Class, span: Span) -> Finding {
    let is_dict = class.own_member("input_actions").is_some_and(|member| matches!(member.value, Value::Dict(_)));
    let fix = (is_dict && class.own_member("input_context").is_none()).then(|| {
        let is_used = context.session.is_used_as_attribute(context.file, "input_actions");
        Fix::replace(span, "input_context", Safety::when(!is_used))
    });
    let class = &class.name;
    Finding::new(format!(
        "The engine refuses `input_actions`, so defining `{class}` raises TypeError. It is now `input_context`."
    ))
    .with_fixes(fix)
}
