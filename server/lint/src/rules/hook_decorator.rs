use model::{Class, Hook, Value};
use syntax::ast::{Expr, StatementKind};

use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::methods::{decorators, expects_type_error};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "hook-decorator",
    summary: "A hook decorator is used where it cannot work",
    severity: Severity::Error,
    explanation: "
Three uses of a hook decorator fail when the class is defined:

- `@on_update` below `def on_update`, and likewise for the other hooks. There the name means the method.
- Two different hook decorators on one method.
- `@on_gui_input` or `@on_picked` on the method of the same name.
",
    fix: None,
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, on_update


class Player(Node2D):
    def on_update(self, dt):
        self.rotation += dt

    @on_update
    def drift(self, dt):
        self.position += (dt, 0)
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, on_update


class Player(Node2D):
    @on_update
    def drift(self, dt):
        self.position += (dt, 0)

    def on_update(self, dt):
        self.rotation += dt
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for &class in &context.node_classes {
        // The row of a definition, and the hook that an earlier decorator gave it.
        let mut stamped: Option<(u32, Hook)> = None;
        for (row, callee) in decorators(context, class) {
            let span = context.document.absolute(row, callee.span);
            let mut report = |message: &dyn Fn() -> String| {
                if !expects_type_error(context, row) {
                    findings.report(span, || Finding::new(message()));
                }
            };
            if let Some(name) = hidden_hook(context, class, row, callee).map(Hook::method) {
                report(&|| {
                    format!(
                        "Here `{name}` is the method above, not the decorator, so this calls it while the class \
                         is defined. Move this handler above it."
                    )
                });
                continue;
            }
            let Some(hook) = decorator_hook(context, callee) else { continue };
            let mut later = row..context.document.statements().len() as u32;
            let Some(definition) = later.find(|row| !matches!(context.kind(*row), StatementKind::Decorator(_))) else {
                continue;
            };
            let StatementKind::Function(header) = context.kind(definition) else { continue };
            let (name, own) = (&header.name.name, hook.method());
            match stamped.replace((definition, hook)) {
                Some((same, other)) if same == definition && other != hook => report(&|| {
                    format!(
                        "`{name}` cannot be both an `{}` and an `{own}` hook, so this raises TypeError. \
                         Write a method for each.",
                        other.method()
                    )
                }),
                _ if name == own && matches!(hook, Hook::GuiInput | Hook::Picked) => report(&|| {
                    format!(
                        "The engine refuses `@{own}` on `{own}` itself, and raises TypeError. \
                         Rename the method, or remove the decorator."
                    )
                }),
                _ => {}
            }
        }
    }
}

/// The hook whose override, earlier in the class body, has taken the decorator's name.
fn hidden_hook(context: &Context, class: &Class, row: u32, callee: &Expr) -> Option<Hook> {
    let hook = Hook::named(callee.as_name()?)?;
    let bound = class.own_member(hook.method())?.source.filter(|source| source.file == context.file)?.statement;
    (bound < row && matches!(context.kind(bound), StatementKind::Function(_))).then_some(hook)
}

fn decorator_hook(context: &Context, callee: &Expr) -> Option<Hook> {
    let Value::External(name) = context.resolve(callee)? else { return None };
    Hook::named(name.strip_prefix("simvx.")?)
}
