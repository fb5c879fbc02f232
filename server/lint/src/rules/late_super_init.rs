use model::FaultKind;
use syntax::ast::StatementKind;
use syntax::{Span, Traits};

use crate::arguments::is_super_init;
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::methods::{Method, enclosing_function, mentions};
use crate::rule::{Example, Rule};
use edit::{above_comments, delete, insert, line_at, own_lines};

pub static RULE: Rule = Rule {
    code: "late-super-init",
    summary: "A node is used before its `super().__init__` call",
    severity: Severity::Error,
    explanation: "
A node has no children, groups or name until `Node.__init__` has run, so `add_child` and the like raise `AttributeError`
before the `super().__init__` call. Only the first such use in a constructor is reported.

Setting a plain attribute first is fine. So is leaving the call out, because the engine then makes it first.
",
    fix: Some(
        "
Moves the call above the first use, unless the statements in between touch its arguments. That is safe, unless they set
an attribute that a base of the author's own might read.
",
    ),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, Timer


class Player(Node2D):
    def __init__(self, **kwargs):
        self.add_child(Timer(duration=6.0))
        super().__init__(**kwargs)
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, Timer


class Player(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Timer(duration=6.0))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    let mut reported = None;
    for fault in &context.faults {
        let FaultKind::UsedBeforeInit { member } = &fault.kind else { continue };
        let function = enclosing_function(context.document, fault.source.statement);
        if reported.replace(function) == Some(function) {
            continue;
        }
        findings.report(context.span(fault.source), || {
            let method = context.methods.iter().find(|method| Some(method.row) == function && method.is_constructor());
            Finding::new(format!(
                "`{member}` is used before `super().__init__` has run, so this raises AttributeError."
            ))
            .with_fixes(method.and_then(|method| move_call(context, method, fault.source.statement)))
        });
    }
}

fn move_call(context: &Context, method: &Method, first_use: u32) -> Option<Fix> {
    use StatementKind::{Elif, Else, Except, Expression, Finally};
    let (document, rows) = (context.document, context.document.statements());
    let [call_row] = method.rows_with(context, Traits::CALLS_SUPER_INIT).collect::<Vec<_>>()[..] else { return None };
    let Expression(expr) = context.kind(call_row) else { return None };
    let call =
        expr.as_call().filter(|call| is_super_init(call) && rows[call_row as usize].parent == Some(method.row))?;
    let starts_statement = |row: &u32| !matches!(context.kind(*row), Elif(_) | Else | Except { .. } | Finally);
    let target =
        document.children(Some(method.row)).take_while(|row| *row <= first_use).filter(starts_statement).last()?;

    let mut needed = Vec::new();
    call.arguments.iter().for_each(|argument| argument.value.walk(&mut |expr| needed.extend(expr.as_name())));
    needed.retain(|name| context.analysis.module().global(name).is_none());
    let crossed = target..call_row;
    if crossed.is_empty() || crossed.clone().any(|row| needed.iter().any(|name| mentions(context, row, name))) {
        return None;
    }
    let lines = own_lines(document, call_row)?;
    let text = document.slice(Span::new(lines.start, line_at(document, rows[call_row as usize].span.end).end));
    let moved = insert(above_comments(document, target)?, format!("{text}{}", document.line_ending()));
    let is_safe = method.class.ancestors().iter().all(|base| base.is_engine())
        || !crossed.clone().any(|row| rows[row as usize].traits.contains(Traits::STORES_ATTRIBUTE));
    Some(Fix::new("Call `super().__init__` first", Safety::when(is_safe), [moved, delete(lines)]))
}
