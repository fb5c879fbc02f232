use edit::{insert, replace};
use syntax::ast::{Expr, StatementKind};
use syntax::{Edit, Span};

use super::editor::constructor::{Addition, construction};
use super::editor::matching::Form;
use super::editor::{Fate, Kind};
use super::fixes::{build_in_place, line_break, overwrite};
use super::report::{Hazard, report};
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::spelling::counted;

pub static RULE: Rule = Rule {
    code: "edit-lost",
    summary: "The editor's save cannot write edits to a node that is built this way",
    severity: Severity::Warning,
    explanation: "
A save writes edits into two forms: `x = T(...)` followed by `parent.add_child(x)`, and `parent.add_child(T(...))`,
bare or assigned. `parent` is `self` or a local of the first form.

Edits to a node that is held in an attribute or an annotated name, built by a factory or a dotted name, or given `*`
or `**` arguments are dropped, with at most a line in the log. So are edits to the children of a node that has no
local, and to all grandchildren once a block or a method called from `__init__` adds children.

It is a warning in the project's scenes and a hint elsewhere: see [Saving in the editor](../saving.md).
",
    fix: Some(
        "
Builds the node inside `add_child`, gives it a plain local, or imports its class by name. Safe.
",
    ),
    example: Example {
        bad: &[
            (
                "main.py",
                r#"
from simvx.core import Node2D


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.windsock = Node2D(name="Windsock")
        self.add_child(self.windsock)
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
from simvx.core import Node2D


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.windsock = self.add_child(Node2D(name="Windsock"))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    report(context, findings, Kind::EditLost, place, |hazard| {
        let (label, nodes) = (hazard.label(), counted(hazard.count, "node"));
        let form = match hazard.plan.fates[hazard.index] {
            _ if hazard.index == 0 => {
                return Finding::new(format!(
                    "Because this adds children, the editor's save looks no deeper than the root's own: \
                     edits to the {nodes} below them are silently lost."
                ));
            }
            Fate::Unwritten(form) if hazard.name.is_empty() => form,
            _ => {
                return Finding::new(format!(
                    "{label} is not added through a local, so the editor's save does not look among its children: \
                     edits to the {nodes} below it are silently lost."
                ))
                .with_fixes(give_local(hazard));
            }
        };
        let in_place = || build_in_place(hazard).filter(|_| !has_written_children(hazard));
        let (cause, fix) = match form {
            Form::Held => ("is not held in a plain local", in_place().or_else(|| give_local(hazard))),
            Form::AssignedAddition => (
                "is added through a local by a call whose result is assigned",
                in_place().or_else(|| give_local(hazard)),
            ),
            Form::Reassigned => ("is not built by the first assignment to its local", None),
            Form::Keyword => ("is passed to `add_child` by keyword", None),
            Form::Dotted => ("is built through a dotted name", import_class(hazard)),
            Form::Factory => ("is built by a call that does not name its class", None),
            Form::Unpacked => ("is built with unpacked arguments", None),
        };
        Finding::new(format!("{label} {cause}, so the editor's save does not write edits to it.")).with_fixes(fix)
    });
}

fn place(hazard: &Hazard) -> Option<Span> {
    if hazard.index == 0 {
        return Some(hazard.context.document.statements()[hazard.plan.constructor.out_of_reach? as usize].span);
    }
    Some(hazard.callee(hazard.subject.outermost(&hazard.node.built)))
}

fn has_written_children(hazard: &Hazard) -> bool {
    let mut sites =
        hazard.node.children.iter().filter_map(|child| hazard.subject.scene.nodes[*child].attached.as_ref());
    sites.any(|site| hazard.subject.outermost(site) == site.source)
}

fn import_class(hazard: &Hazard) -> Option<Fix> {
    let (row, class) = (hazard.node.built.source.statement, hazard.node.class.as_ref().filter(|it| it.is_engine())?);
    let callee = &construction(hazard.subject.kind(row))?.1.function;
    let mut edits = hazard.context.engine_import(&class.name, hazard.subject.class)?;
    edits.push(overwrite(hazard.context.document, row, callee.span, class.name.as_str())?);
    Some(Fix::new(format!("Import `{}` by name", class.name), Safety::Safe, edits))
}

/// Writes the node as `x = T(...)` and `parent.add_child(x)`, and adds its children to `x`.
fn give_local(hazard: &Hazard) -> Option<Fix> {
    let (document, subject, node) = (hazard.context.document, hazard.subject, hazard.node);
    let own_row = |site: &model::Site| {
        let row = site.source.statement;
        (site.source.file == subject.file && hazard.plan.constructor.has(document, row)).then_some(row)
    };
    let (built, added) = (own_row(&node.built)?, own_row(node.attached.as_ref()?)?);
    let (addition, (call, _)) = (Addition::of(subject.kind(added))?, construction(subject.kind(built))?);
    let StatementKind::Assign { targets, value, .. } = subject.kind(built) else { return None };
    let ([target], true) = (&**targets, node.complete && (built == added || std::ptr::eq(value, call))) else {
        return None;
    };
    let name = target
        .last_name()
        .filter(|name| target.as_name().is_some() || hazard.locals().is_some_and(|it| it.is_free(name)))?;

    let (gap, start) = (line_break(document, built)?, Span::new(0, call.span.start));
    // What the statement used to assign, assigned from the local instead.
    let reassignment =
        |row: u32, value: &Expr| format!("{gap}{}{name}", hazard.text(row, Span::new(0, value.span.start)));
    let rest = |row: u32, from: u32| Span::new(from, document.statements()[row as usize].span.len());
    let is_plain = |row: u32, value: &Expr| {
        !hazard.text(row, Span::new(0, value.span.start)).contains(['(', '\n']) && rest(row, value.span.end).is_empty()
    };
    let attachment = format!("{}.add_child({name})", addition.parent.as_name()?);
    let kept = if target.as_name().is_some() { String::new() } else { reassignment(built, value) };
    let mut edits: Vec<Edit> =
        vec![overwrite(document, built, start, format!("{name} = ")).filter(|_| is_plain(built, value))?];
    if built == added {
        edits.push(overwrite(document, built, rest(built, call.span.end), format!("{gap}{attachment}{kept}"))?);
    } else {
        edits.push(insert(edit::line_at(document, hazard.span(built, call.span).end).end, kept));
        line_break(document, added)
            .filter(|_| edit::own_lines(document, built).is_some() && is_plain(added, addition.whole))?;
        let after = if addition.is_assigned { reassignment(added, addition.whole) } else { String::new() };
        edits.push(overwrite(document, added, rest(added, 0), format!("{attachment}{after}"))?);
    }
    for child in &node.children {
        let site = subject.scene.nodes[*child].attached.as_ref()?;
        let row = own_row(site).filter(|row| *row != built)?;
        let parent = Addition::of(subject.kind(row))?.parent;
        let is_simple = parent.as_name().or_else(|| parent.as_attribute()?.value.as_name()).is_some();
        edits.push(replace(hazard.span(row, Some(parent.span).filter(|_| is_simple)?), name.as_str()));
    }
    edits.retain(|edit| document.slice(edit.span) != edit.text);
    (!edits.is_empty()).then(|| Fix::new(format!("Add the node through a local, `{name}`"), Safety::Safe, edits))
}
