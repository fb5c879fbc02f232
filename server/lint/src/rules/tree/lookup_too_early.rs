use model::uses::{Absence, End};
use model::{Early, FaultKind, Value};
use syntax::ast::{ExprKind, StatementKind};
use syntax::{Edit, Span};

use super::places::{insert_after_row, misses, title};
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use edit::{above_comments, delete, indentation, insert, own_lines};

pub static RULE: Rule = Rule {
    code: "lookup-too-early",
    summary: "A node is looked for before it can be there",
    severity: Severity::Error,
    explanation: "
A node gets its parent only after `__init__` has returned. Until then `..` raises `ValueError`, an absolute path starts
from the node itself, and `parent`, `tree`, `app` and `ancestor(...)` give `None`. The rule reports those paths, and such a
`None` that is used as an object or kept in an attribute that nothing else assigns.

It also reports a lookup that runs before the `add_child` of its target. A child's `on_ready` runs before its parent's, so
it cannot see the siblings that the parent adds there.
",
    fix: Some(
        "
Moves a statement of `__init__` to the start of `on_ready`, if it uses no local and the rest of `__init__` does not use
what it assigns. Unsafe, because it then runs later.
",
    ),
    example: Example {
        bad: &[(
            "turret.py",
            r#"
from simvx.core import Node2D


class Turret(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.target = self.node_at("../Player")
"#,
        )],
        good: &[(
            "turret.py",
            r#"
from simvx.core import Node2D


class Turret(Node2D):
    def on_ready(self):
        self.target = self.node_at("../Player")
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for fault in &context.faults {
        let FaultKind::TooEarly(early) = &fault.kind else { continue };
        findings.report(context.span(fault.source), || {
            let outcome = match early {
                Early::Above => "`..` raises ValueError".into(),
                Early::Absolute => "an absolute path starts from the node itself, and raises NodeNotFound".into(),
                Early::Used(member) => format!("`{member}` gives `None`, and using it raises"),
                Early::Kept(member) => format!("`{member}` gives `None`, which the attribute then keeps"),
            };
            let edits = move_to_ready(context, fault.source.statement);
            Finding::new(format!("The node is not in a tree yet, so {outcome}. Do this in `on_ready`."))
                .with_fixes(edits.map(|edits| Fix::new("Move to `on_ready`", Safety::Unsafe, edits)))
        });
    }
    let uses = context.analysis.uses();
    for (span, lookup) in misses(context, uses, Absence::SoFar) {
        let (End::Missing(parent), Some((_, name))) = (lookup.end, lookup.unreached()) else { continue };
        findings.report(span, || {
            Finding::new(format!(
                "{} gets `{name}` only after it is looked up, so this raises.",
                title(context, parent)
            ))
        });
    }
}

fn move_to_ready(context: &Context, row: u32) -> Option<Vec<Edit>> {
    let (document, rows) = (context.document, context.document.statements());
    let init = context
        .methods
        .iter()
        .find(|method| method.is_constructor() && rows[row as usize].parent == Some(method.row))?;
    let mut assigned = Vec::new();
    context.kind(row).targets(&mut |target| assigned.push(target.as_attribute().map(|attribute| &attribute.name.name)));
    let mut locals: Vec<&str> = init.header.parameters.iter().skip(1).map(|it| it.name.name.as_str()).collect();
    init.body(context).for_each(|other| context.kind(other).bound_names(&mut |name| locals.push(name)));
    let mut is_free = matches!(context.kind(row), StatementKind::Assign { .. } | StatementKind::Expression(_))
        && !assigned.contains(&None)
        && init.header.parameters.first()?.name.name == "self"
        && init.body(context).len() > 1;
    context.kind(row).walk(&mut |expr| is_free &= expr.as_name().is_none_or(|name| !locals.contains(&name.as_str())));
    for later in row + 1..init.body(context).end {
        context
            .kind(later)
            .walk(&mut |expr| is_free &= expr.last_name().is_none_or(|name| !assigned.contains(&Some(name))));
    }
    let lines = own_lines(document, row).filter(|_| is_free)?;
    let lines = Span::new(above_comments(document, row)?, lines.end);
    let (moved, newline) = (document.slice(lines), document.line_ending());
    let (moved, indent) = (moved.trim_end(), indentation(document, rows[row as usize].span.start)?);
    let (owner, member) = init.class.member("on_ready")?;
    let addition = match &member.value {
        Value::Function(function) if owner.is(init.class) => {
            let header = function.body.as_ref()?.source.statement;
            let is_docstring = |row: &u32| matches!(context.kind(*row), StatementKind::Expression(it) if matches!(it.kind, ExprKind::Str(_)));
            let first = document.children(Some(header)).find(|row| !is_docstring(row))?;
            (indentation(document, rows[first as usize].span.start)? == indent).then_some(())?;
            insert(above_comments(document, first)?, format!("{moved}{newline}"))
        }
        _ => {
            let inherited =
                if owner.name == "Node" { String::new() } else { format!("{indent}super().on_ready(){newline}") };
            let mut method =
                insert_after_row(context, init.row, &format!("def on_ready(self):{newline}{inherited}{moved}"))?;
            if method.span.start == lines.end {
                return Some(vec![Edit {
                    span: lines,
                    text: format!("{newline}{}", method.text.trim_start_matches(['\r', '\n'])),
                }]);
            }
            method.text.insert_str(0, newline);
            method
        }
    };
    Some(vec![delete(lines), addition])
}
