use syntax::ast::Name;

use super::editor::Kind;
use super::editor::constructor::{Addition, assigned_name};
use super::fixes::overwrite;
use super::report::{Hazard, report};
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "procedural-child-duplicated",
    summary: "A child added by a loop, a branch or a helper is written again by the editor's save",
    severity: Severity::Warning,
    explanation: "
A save matches the live nodes to the plain `parent.add_child(...)` statements directly in `__init__`, where `parent`
is `self` or the local that the parent was added by. It writes a new statement for any other child, and the reopened
scene has that child twice. The editor asks first if the child comes from a block or a method of the class, and
otherwise says nothing.

Write such children out one by one, or give them a node class of their own and build that inside `add_child`, where
the save does not look. The rule also reports a local that is reused for a second node.

It is a warning in the project's scenes and a hint elsewhere: see [Saving in the editor](../saving.md).
",
    fix: Some(
        "
Where the parent is reached through an attribute or another name, uses its local instead. Safe.
",
    ),
    example: Example {
        bad: &[
            (
                "main.py",
                r#"
from simvx.core import Node2D, Timer


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        for name in ("Dawn", "Dusk"):
            self.add_child(Timer(name=name))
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
        self.add_child(Timer(name="Dawn"))
        self.add_child(Timer(name="Dusk"))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    let place = |hazard: &Hazard| Some(hazard.callee(hazard.subject.outermost(hazard.node.attached.as_ref()?)));
    report(context, findings, Kind::ProceduralChild, place, |hazard| {
        let addition = addition(hazard);
        let local = parent_local(hazard);
        let cause = match (&addition, local) {
            (Some((_, addition)), Some(local)) if addition.parent.as_name() != Some(local) => {
                format!("looks for this node's children only on `{local}`")
            }
            (Some((_, addition)), _) if addition.local().is_some() => "takes a local for only one node".into(),
            _ => "reads only the plain `add_child` statements directly in `__init__`".into(),
        };
        let fix = addition.zip(local).and_then(|((row, addition), local)| {
            let is_bound = local == "self" || hazard.plan.constructor.locals.get(local)?.assigned < row;
            let edit = overwrite(context.document, row, addition.parent.span, local.as_str())?;
            (is_bound && addition.parent.as_name() != Some(local))
                .then(|| Fix::new(format!("Add the child to `{local}`"), Safety::Safe, [edit]))
        });
        Finding::new(format!(
            "The editor's save {cause}, so it writes {} again and the reopened scene builds {} twice.",
            hazard.labels(),
            if hazard.count == 1 { "it" } else { "them" },
        ))
        .with_fixes(fix)
    });
}

/// The statement that adds the node, if it is directly in `__init__`.
fn addition<'a>(hazard: &Hazard<'a>) -> Option<(u32, Addition<'a>)> {
    let source = hazard.node.attached.as_ref()?.source;
    let is_read =
        source.file == hazard.subject.file && hazard.plan.constructor.has(hazard.subject.document, source.statement);
    let addition = Addition::of(hazard.subject.kind(is_read.then_some(source.statement)?))?;
    let callee = addition.whole.as_call()?.function.span;
    [addition.whole.span, callee].contains(&source.span).then_some((source.statement, addition))
}

fn parent_local<'a>(hazard: &Hazard<'a>) -> Option<&'a Name> {
    match hazard.node.parent? {
        0 => Some(&super::editor::matching::SELF),
        parent => assigned_name(hazard.subject.kind(hazard.plan.locals[parent]?)),
    }
}
