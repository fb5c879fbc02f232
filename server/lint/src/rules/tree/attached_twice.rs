use model::{FaultKind, Source};
use syntax::ast::StatementKind;
use syntax::{Edit, Span};

use crate::arguments::expression_at;
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::methods::{enclosing_function, mentions};
use crate::rule::{Example, Rule};
use edit::{delete, indentation, insert, line_at, own_lines};

pub static RULE: Rule = Rule {
    code: "attached-twice",
    summary: "One node is added where two were meant",
    severity: Severity::Warning,
    explanation: "
A node has one parent, and `add_child` takes it from any earlier one. Adding the same node again, or on each turn of a loop,
leaves one node in the last place.

The rule stays silent on a deliberate move: `reparent`, an `add_child` after `remove_child`, of a node that was looked up
or taken from `children`, under a condition that the first was not under, or in another object's method or a later handler.
",
    fix: Some(
        "
Builds a new node before the call, by repeating the assignment that built the first, or by moving it into the loop. Unsafe.
",
    ),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, Sprite2D


class Sky(Node2D):
    def on_ready(self):
        star = Sprite2D()
        for _ in range(20):
            self.add_child(star)
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, Sprite2D


class Sky(Node2D):
    def on_ready(self):
        for _ in range(20):
            star = Sprite2D()
            self.add_child(star)
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for fault in &context.faults {
        let FaultKind::AttachedTwice { class, earlier, has_moved } = &fault.kind else { continue };
        findings.report(context.span(fault.source), || {
            let (class, is_repeated) = (&class.name, *earlier == fault.source);
            let line = context.document.rope().byte_to_line(context.span(*earlier).start as usize) + 1;
            let message = match (is_repeated, has_moved) {
                (true, _) => format!("This adds the same `{class}` each time, so there is only one."),
                (_, true) => {
                    format!("This `{class}` was added on line {line}, so this moves it from there and adds no other.")
                }
                _ => format!("This `{class}` was already added on line {line}, so there is still only one."),
            };
            let edits = build_another(context, fault.source, is_repeated);
            Finding::new(message)
                .with_fixes(edits.map(|edits| Fix::new("Build a new node here", Safety::Unsafe, edits)))
        });
    }
}

fn build_another(context: &Context, call: Source, is_repeated: bool) -> Option<Vec<Edit>> {
    let (document, row) = (context.document, call.statement);
    let variable = expression_at(context, call)?.as_call()?.arguments.first()?.value.as_name()?;
    let binds = |row: &u32| {
        let mut found = false;
        context.kind(*row).bound_names(&mut |name| found |= name == variable);
        found
    };
    let binding = (enclosing_function(document, row)? + 1..row).rfind(binds)?;
    let StatementKind::Assign { targets, value, .. } = context.kind(binding) else { return None };
    value
        .as_call()
        .filter(|call| targets.len() == 1 && call.function.last_name().is_some_and(|name| name != "add_child"))?;
    let (rows, newline) = (document.statements(), document.line_ending());
    let (start, indent) = (rows[row as usize].span.start, indentation(document, rows[row as usize].span.start)?);
    let before = |text: &str| insert(line_at(document, start).start, format!("{indent}{}{newline}", text.trim()));
    if !is_repeated {
        return Some(vec![before(&document.slice(rows[binding as usize].span))]);
    }
    // It moves to the top of the loop, so nothing outside the loop may use it.
    let header = rows[row as usize].parent.filter(|header| binding < *header)?;
    let end = rows[enclosing_function(document, row)? as usize].block_end;
    let mut outside = (binding + 1..=header).chain(rows[header as usize].block_end..end);
    let is_loop = matches!(context.kind(header), StatementKind::For { .. } | StatementKind::While(_));
    let lines: Span =
        own_lines(document, binding).filter(|_| is_loop && !outside.any(|other| mentions(context, other, variable)))?;
    let top = line_at(document, rows[header as usize + 1].span.start).start;
    Some(vec![delete(lines), Edit { span: Span::new(top, top), ..before(&document.slice(lines)) }])
}
