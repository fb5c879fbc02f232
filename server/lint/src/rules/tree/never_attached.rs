use model::uses::Orphan;
use model::{FaultKind, Rejection};
use syntax::Edit;
use syntax::ast::StatementKind;

use super::places::insert_after_row;
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::methods::enclosing_function;
use crate::rule::{Example, Rule};
use edit::insert;

pub static RULE: Rule = Rule {
    code: "never-attached",
    summary: "A node is built and never added to the tree",
    severity: Severity::Warning,
    explanation: "
A node does nothing until it has a parent: it is not drawn, updated or simulated. The rule reports a node, built by another
node's code, that is dropped at once, or that is kept in a local or an attribute of `self` and only ever set up.

It stays silent when the node is passed anywhere, returned to unknown code, put in a container, or has a value read from
it or one of your own methods called on it. At most 256 unattached nodes of a file are examined.
",
    fix: Some("Adds it to `self` once it is set up. Unsafe, because another parent may have been meant."),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node3D, PointLight3D


class Cellar(Node3D):
    def on_ready(self):
        lamp = PointLight3D(name="Lamp")
        lamp.intensity = 3.0
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node3D, PointLight3D


class Cellar(Node3D):
    def on_ready(self):
        lamp = PointLight3D(name="Lamp")
        lamp.intensity = 3.0
        self.add_child(lamp)
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for orphan in context.analysis.orphans(context.session) {
        // A call that raises builds nothing.
        let faults =
            &context.faults[context.faults.partition_point(|fault| fault.source.statement < orphan.call.statement)..];
        let mut own = faults.iter().take_while(|fault| fault.source.statement == orphan.call.statement);
        if own.any(|fault| !matches!(fault.kind, FaultKind::RejectedValue { rejection: Rejection::Clamped(_), .. })) {
            continue;
        }
        findings.report(context.span(orphan.call), || {
            Finding::new(format!(
                "This `{}` is never given to `add_child`, so the scene runs without it.",
                orphan.class
            ))
            .with_fixes(attach(context, &orphan).map(|edits| Fix::new("Add it to `self`", Safety::Unsafe, edits)))
        });
    }
}

fn attach(context: &Context, orphan: &Orphan) -> Option<Vec<Edit>> {
    let (document, row) = (context.document, orphan.call.statement);
    let (rows, function) = (document.statements(), enclosing_function(document, row)?);
    context
        .methods
        .iter()
        .find(|method| method.row == function)?
        .header
        .parameters
        .first()
        .filter(|it| it.name.name == "self")?;
    let wrapped = || {
        let call = context.span(orphan.call);
        vec![insert(call.start, "self.add_child("), insert(call.end, ")")]
    };
    let StatementKind::Assign { targets, .. } = context.kind(row) else { return Some(wrapped()) };
    let holder = document.slice(document.absolute(row, targets[0].span));
    // A block may have further clauses, so only a simple row is followed.
    let is_simple = rows[orphan.last_row as usize].block_end == orphan.last_row + 1;
    let after =
        Some(orphan.last_row).filter(|last| is_simple && rows[*last as usize].parent == rows[row as usize].parent);
    let added = after.and_then(|last| insert_after_row(context, last, &format!("self.add_child({holder})")));
    Some(added.map_or_else(wrapped, |edit| vec![edit]))
}
