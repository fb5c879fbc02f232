use edit::{above_comments, delete, indentation, insert, next_line, own_lines};
use syntax::Span;
use syntax::ast::{Expr, StatementKind};

use super::editor::Kind;
use super::editor::constructor::{Addition, value_of};
use super::editor::renames::free_names;
use super::fixes::own_names;
use super::report::{Hazard, report};
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "ready-child-duplicated",
    summary: "A child added in `on_ready` is also written into `__init__` by the editor's save",
    severity: Severity::Warning,
    explanation: "
The editor runs `on_enter_tree` and `on_ready` when it opens a scene. A save finds no statement in `__init__` for the
children that they add, writes one, and reports nothing. The reopened scene has each child twice.

There is one finding for each hook. Children added by `on_update` or a signal handler are safe, since the editor runs
neither.

It is a warning in the project's scenes and a hint elsewhere: see [Saving in the editor](../saving.md).
",
    fix: Some(
        "
Moves the statements that open the hook to the end of `__init__`, as far as they only build and add nodes. Unsafe: the
nodes are then built before the scene enters the tree.
",
    ),
    example: Example {
        bad: &[
            (
                "main.py",
                r#"
from simvx.core import Camera2D, Node2D


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.score = 0

    def on_ready(self):
        self.add_child(Camera2D(name="View"))
"#,
            ),
            (
                "simvx.toml",
                r#"
main = "main.py"
"#,
            ),
        ],
        good: &[(
            "main.py",
            r#"
from simvx.core import Camera2D, Node2D


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.score = 0
        self.add_child(Camera2D(name="View"))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    let place = |hazard: &Hazard| Some(hazard.callee(hazard.subject.outermost(hazard.node.attached.as_ref()?)));
    report(context, findings, Kind::ReadyChild, place, |hazard| {
        if hazard.plan.constructor.function.is_none() {
            let nodes = hazard.labels();
            return Finding::new(format!("The editor's save fails: it has no `__init__` to write {nodes} into."));
        }
        Finding::new(format!(
            "The editor's save writes {} into `__init__` as well, so the reopened scene builds {} twice.",
            hazard.labels(),
            if hazard.count == 1 { "it" } else { "them" },
        ))
        .with_fixes(move_to_constructor(hazard))
    });
}

fn move_to_constructor(hazard: &Hazard) -> Option<Fix> {
    let (document, subject) = (hazard.context.document, hazard.subject);
    let (rows, function) = (document.statements(), hazard.plan.constructor.function?);
    let site = hazard.node.attached.as_ref().filter(|site| subject.outermost(site) == site.source)?;
    let hook = subject.member(site.source.statement);
    let (names, locals) = (own_names(document, hook)?, hazard.locals()?);
    let outer = own_names(document, function)?;

    let body: Vec<u32> = document.children(Some(hook)).collect();
    let mut bound = Vec::new();
    let mut is_movable = |row: &u32| {
        let (kind, mut is_closed) = (subject.kind(*row), true);
        let Some(value) = value_of(kind).filter(|_| own_lines(document, *row).is_some()) else { return false };
        let addition = Addition::of(kind).filter(|addition| addition.parent.as_name().is_some());
        free_names(addition.as_ref().map_or(value, |addition| addition.child), &mut Vec::new(), &mut |name| {
            is_closed &= bound.contains(&name) || !names.contains(&name) && !outer.contains(&name);
        });
        let is_known = |parent: &Expr| parent.as_name().is_some_and(|it| it == "self" || bound.contains(&it.as_str()));
        is_closed &= match addition {
            Some(addition) => is_known(addition.parent),
            None => matches!(kind, StatementKind::Assign { .. }) && builds_node(hazard, value),
        };
        kind.bound_names(&mut |name| {
            is_closed &= locals.is_free(name);
            bound.push(name);
        });
        is_closed
    };
    let count = body.iter().take_while(|row| is_movable(row)).count();
    let count = body[..count].iter().rposition(|row| Addition::of(subject.kind(*row)).is_some())? + 1;
    let (first, last) = (body[0], body[count - 1]);

    let (mut moved, mut is_needed) = (Vec::new(), false);
    (first..=last).for_each(|row| subject.kind(row).bound_names(&mut |name| moved.push(name)));
    for row in last + 1..rows[hook as usize].block_end {
        subject.kind(row).walk(&mut |expr| is_needed |= expr.as_name().is_some_and(|it| moved.contains(&it.as_str())));
    }
    let indent = |row: u32| indentation(document, rows[row as usize].span.start);
    let returns = |row: u32| matches!(subject.kind(row), StatementKind::Return(_));
    if is_needed
        || last < site.source.statement
        || indent(first)? != indent(function + 1)?
        || (function..rows[function as usize].block_end).any(returns)
    {
        return None;
    }

    let lines = Span::new(above_comments(document, first)?, own_lines(document, last)?.end);
    let mut removed = lines;
    if count == body.len() {
        // The hook goes too, with the blank lines before it.
        removed.start = next_line(document, rows[hook as usize - 1].span.end);
        let header = document.slice(Span::new(removed.start, lines.start));
        if header.contains('#') || matches!(subject.kind(hook - 1), StatementKind::Decorator(_)) {
            return None;
        }
    }
    let end = edit::line_at(document, document.block_span(function).end).end;
    let text = format!("{}{}", document.line_ending(), document.slice(lines).trim_end_matches(['\r', '\n']));
    Some(Fix::new("Move the nodes to `__init__`", Safety::Unsafe, [insert(end, text), delete(removed)]))
}

fn builds_node(hazard: &Hazard, value: &Expr) -> bool {
    let callee = value.as_call().and_then(|call| hazard.context.resolve(&call.function));
    matches!(callee, Some(model::Value::Class(class)) if class.is_node())
}
