use model::FaultKind;
use syntax::ast::StatementKind;

use super::report::swap_rows;
use crate::arguments::calls;
use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::methods::enclosing_function;
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "early-velocity",
    summary: "A body is set moving before it is in the tree",
    severity: Severity::Warning,
    explanation: "
A `PhysicsBody2D` or `PhysicsBody3D` exists in the simulation only once it has entered the tree. Until then `velocity`,
`spin`, `push`, `spin_up`, `add_force` and `add_torque` do nothing, with no message. A character's `velocity` is a plain
attribute, and may be set at any time.
",
    fix: Some("Exchanges the statement with the `add_child` just after it, outside `__init__`. Unsafe."),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node3D, PhysicsBody3D, SphereShape3D


class Level(Node3D):
    def on_ready(self):
        ball = PhysicsBody3D(shape=SphereShape3D())
        ball.push((4, 0, 0))
        self.add_child(ball)
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node3D, PhysicsBody3D, SphereShape3D


class Level(Node3D):
    def on_ready(self):
        ball = PhysicsBody3D(shape=SphereShape3D())
        self.add_child(ball)
        ball.push((4, 0, 0))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for fault in &context.faults {
        let FaultKind::EarlyMotion { member } = &fault.kind else { continue };
        findings.report(context.span(fault.source), || {
            let (document, row) = (context.document, fault.source.statement);
            let is_constructor = |row| matches!(context.kind(row), StatementKind::Function(it) if it.name.name == "__init__");
            let written = document.slice(context.span(fault.source));
            let adds_it = || calls(context, row + 1).into_iter().any(|(_, call)| {
                let child = call.arguments.first().map(|first| document.slice(document.absolute(row + 1, first.value.span)));
                call.function.last_name().is_some_and(|name| name == "add_child")
                    && child.is_some_and(|child| written.starts_with(&format!("{child}.")))
            });
            let fix = swap_rows(context, row, row + 1, "Add the body first")
                .filter(|_| !enclosing_function(document, row).is_some_and(is_constructor) && adds_it());
            Finding::new(format!("`{member}` does nothing here, as the body is not in the tree yet. Use it after the body is added to a running scene, or in `on_ready`.")).with_fixes(fix)
        });
    }
}
