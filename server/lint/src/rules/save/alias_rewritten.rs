use edit::names::rows_with_word;
use edit::{delete, replace};
use model::Value;
use syntax::Span;
use syntax::ast::{Expr, StatementKind};

use super::editor::constructor::construction;
use super::editor::{Fate, Kind};
use super::report::{Hazard, MAX_ROWS_FOR_NAMES, report};
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "alias-rewritten",
    summary: "The editor's save respells a node class that is imported under another name",
    severity: Severity::Warning,
    explanation: "
A save expects a node's statement to call the class by its real name. Given an alias, it writes the real name, and
either imports nothing or imports from a private module name that exists only in that session, so the saved file may
fail to load. Where it cannot rewrite the statement, it drops edits to the node. There is one finding for each alias.

It is a warning in the project's scenes and a hint elsewhere: see [Saving in the editor](../saving.md).
",
    fix: Some(
        "
Uses the real name throughout the file, and drops the `as` from the import. Safe.
",
    ),
    example: Example {
        bad: &[
            (
                "main.py",
                r#"
from simvx.core import Node2D
from simvx.core import Timer as Clock


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Clock(name="Night"))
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
from simvx.core import Node2D, Timer


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Timer(name="Night"))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    let place = |hazard: &Hazard| callee(hazard).map(|(row, callee)| hazard.span(row, callee.span));
    report(context, findings, Kind::Alias, place, |hazard| {
        let class = hazard.node.class_name().unwrap_or_default();
        Finding::new(format!(
            "The editor's save does not take this for `{class}`. It respells the call, with an import that may not \
             work, or else drops edits to the node."
        ))
        .with_fixes(use_real_name(hazard))
    });
}

fn callee<'a>(hazard: &Hazard<'a>) -> Option<(u32, &'a Expr)> {
    let Fate::Respelt(row) = hazard.plan.fates[hazard.index] else { return None };
    Some((row, &construction(hazard.subject.kind(row))?.1.function))
}

fn use_real_name(hazard: &Hazard) -> Option<Fix> {
    let (document, class, alias) = (hazard.context.document, hazard.node.class.as_ref()?, callee(hazard)?.1.as_name()?);
    let text = (document.statements().len() <= MAX_ROWS_FOR_NAMES as usize).then(|| document.text())?;
    let is_bound = matches!(hazard.subject.module.global(&class.name), Some(Value::Class(it)) if it.is(class));
    let (mut edits, mut imports) = (Vec::new(), Vec::new());
    for row in rows_with_word(document, &text, alias) {
        let kind = hazard.subject.kind(row);
        let mut binds = false;
        kind.bound_names(&mut |name| binds |= name == alias);
        match kind {
            StatementKind::ImportFrom(import) if binds && !is_bound => {
                let entry = import.names.iter().find(|it| it.bound_name() == alias && it.name.name == class.name)?;
                edits.push(delete(hazard.span(row, Span::new(entry.name.span.end, entry.alias.as_ref()?.span.end))));
                imports.push(row);
            }
            _ if binds && is_bound && document.statements()[row as usize].parent.is_none() => {}
            // An annotation or a parameter would keep the old name.
            StatementKind::Function(_) | StatementKind::Declare(_) | StatementKind::Assign { annotated: true, .. }
                if !is_bound =>
            {
                return None;
            }
            _ if binds => return None,
            _ => kind.walk(&mut |expr| {
                let is_use = expr.as_name() == Some(alias);
                edits.extend(is_use.then(|| replace(hazard.span(row, expr.span), class.name.as_str())));
            }),
        }
    }
    let is_taken = |row: u32| {
        let mut found = false;
        hazard.subject.kind(row).bound_names(&mut |name| found |= name == class.name);
        hazard.subject.kind(row).walk(&mut |expr| found |= expr.as_name() == Some(&class.name));
        found
    };
    let is_free = is_bound || imports.len() == 1 && !rows_with_word(document, &text, &class.name).any(is_taken);
    is_free.then(|| Fix::new(format!("Call the class `{}`", class.name), Safety::Safe, edits))
}
