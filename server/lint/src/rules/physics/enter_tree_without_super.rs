use edit::{indentation, insert};
use syntax::ast::StatementKind;

use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "enter-tree-without-super",
    summary: "A physics node overrides `on_enter_tree` and never calls the engine's",
    severity: Severity::Warning,
    explanation: "
A body, area, joint or physics root sets itself up in `on_enter_tree`. An override that does not call
`super().on_enter_tree()` leaves it out of the simulation, with no message.
",
    fix: Some("Adds the call at the start of the method. Unsafe, since the node then starts to collide."),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import PhysicsBody3D


class Ball(PhysicsBody3D):
    def on_enter_tree(self):
        self.add_to_group("balls")
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import PhysicsBody3D


class Ball(PhysicsBody3D):
    def on_enter_tree(self):
        super().on_enter_tree()
        self.add_to_group("balls")
"#,
        )],
    },
    check,
};

const BASES: [&str; 5] = ["PhysicsObject2D", "PhysicsObject3D", "Joint2D", "Joint3D", "PhysicsRoot"];

fn check(context: &Context, findings: &mut Findings) {
    for method in context.methods.iter().filter(|method| method.name() == "on_enter_tree") {
        let mut bases =
            method.class.mro().filter(|base| base.is_engine() && base.own_member("on_enter_tree").is_some());
        let Some(base) = bases.find(|base| BASES.iter().any(|name| base.extends(name))) else { continue };
        let (document, mut body) = (context.document, method.body(context));
        let text = body.clone().map(|row| document.slice(document.statements()[row as usize].span));
        if method.class.is_opaque
            || text.into_iter().any(|text| text.contains(".on_enter_tree") || text.contains("create_body"))
        {
            continue;
        }
        findings.report(method.name_span(context), || {
            let first =
                body.find(|row| !matches!(context.kind(*row), StatementKind::Expression(it) if it.as_str().is_some()));
            let edit = first.map(|row| document.statements()[row as usize].span.start).and_then(|start| {
                Some(insert(
                    start,
                    format!("super().on_enter_tree(){}{}", document.line_ending(), indentation(document, start)?),
                ))
            });
            Finding::new(format!(
                "`{}.on_enter_tree` is never called, so this node takes no part in the simulation.",
                base.name
            ))
            .with_fixes(edit.map(|edit| Fix::new("Call `super().on_enter_tree()`", Safety::Unsafe, [edit])))
        });
    }
}
