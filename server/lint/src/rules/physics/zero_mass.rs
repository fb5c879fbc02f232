use edit::{CallSite, replace};
use model::{Fault, FaultKind, Rejection};

use crate::arguments::is_number_literal;
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::spelling::shown;

pub static RULE: Rule = Rule {
code: "zero-mass",
summary: "A body is given a mass of zero or less",
severity: Severity::Warning,
explanation: "
The engine clamps the mass to 0.001 and the body stays dynamic, so it falls as before and the least touch throws it. For a
body that does not move, use `mode=\"static\"`. For one that floats or rises, use `gravity_scale`.
",
fix: Some("Replaces a literal `mass=0` with `mode=\"static\"`. Unsafe."),
example: Example {
bad: &[(
"scene.py",
r#"
from simvx.core import BoxShape3D, Node3D, PhysicsBody3D


class Level(Node3D):
    def on_ready(self):
        self.add_child(PhysicsBody3D(shape=BoxShape3D(), mass=0))
"#,
)],
good: &[(
"scene.py",
r#"
from simvx.core import BoxShape3D, Node3D, PhysicsBody3D


class Level(Node3D):
    def on_ready(self):
        self.add_child(PhysicsBody3D(shape=BoxShape3D(), mode="static"))
"#,
)],
},
check,
};

fn check(context: &Context, findings: &mut Findings) {
    for fault in context.faults.iter().filter(|fault| covers(context, fault)) {
        let FaultKind::RejectedValue { value, rejection: Rejection::Clamped(stored), .. } = &fault.kind else {
            continue;
        };
        findings.report(context.span(fault.source), || {
            let passed = CallSite::passing(context.document, fault.source.statement, fault.source.span);
            let edit = passed.filter(|(site, index)| site.keyword("mass") == Some(*index) && site.keyword("mode").is_none()).and_then(|(site, index)| {
                let argument = &site.call.arguments[index];
                let is_zero = is_number_literal(&argument.value) && value.as_number() == Some(0.0);
                is_zero.then(|| replace(context.document.absolute(site.row, argument.span), "mode=\"static\""))
            });
            Finding::new(format!("A mass of {} is silently stored as `{stored}`, and the body stays dynamic. Use `mode=\"static\"` to fix it in place, or `gravity_scale` to make it float.", shown(value)))
                .with_fixes(edit.map(|edit| Fix::new("Make it static", Safety::Unsafe, [edit])))
        });
    }
}

/// Whether this rule reports a clamped value, rather than `range-clamped`.
pub fn covers(context: &Context, fault: &Fault) -> bool {
    let FaultKind::RejectedValue { class, property, value, rejection: Rejection::Clamped(_) } = &fault.kind else {
        return false;
    };
    let is_said_not_to_move = || {
        let passed = CallSite::passing(context.document, fault.source.statement, fault.source.span);
        passed.and_then(|(site, _)| Some(&site.call.arguments[site.keyword("mode")?].value)).is_some_and(|mode| {
            let name = mode.as_str().or(mode.last_name());
            name.is_some_and(|name| ["static", "kinematic"].iter().any(|still| name.eq_ignore_ascii_case(still)))
        })
    };
    property == "mass"
        && value.as_number().is_some_and(|mass| mass <= 0.0)
        && (class.extends("PhysicsBody2D") || class.extends("PhysicsBody3D"))
        && !is_said_not_to_move()
}
