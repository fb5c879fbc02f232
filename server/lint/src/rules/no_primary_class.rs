use std::sync::Arc;

use model::{Class, LaunchKind, PrimaryProblem, SceneClassTest, Value, is_scene_base};
use syntax::ast::StatementKind;
use syntax::{Edit, Span, Traits};

use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::launches::{class_name, is_named_after_file, primary_faults, proof};
use crate::rule::{Example, Rule};
use edit::imports::import_name;
use edit::{ends_line, indentation, insert, line_at};

pub static RULE: Rule = Rule {
    code: "no-primary-class",
    summary: "A scene has no class that the engine can start from",
    severity: Severity::Error,
    explanation: "
`load_scene` reads the file's text for a class that passes two tests, and raises `ValueError` if none does:

1. A direct base is spelt with one of 39 fixed names, such as `Node`, `Node2D`, `Node3D`, `Control` and `Panel`. The
   containers, `PhysicsBody2D`, `PhysicsBody3D`, aliases and your own classes are not among them.
2. Its own body has `def __init__`, or an unannotated `name = Property(...)`.

The class must be at the top level. A folder scene has it in `__init__.py`, or else in the file of the folder's own name.

`simvx run` has another rule: it raises `RuntimeError` if its `main` has no `__main__` block and defines no node class
with a public name. Both call the class with no arguments, so a required parameter raises `TypeError`.

The rule applies only to the `main` of `simvx.toml` and to known arguments of `load_scene`, and only if the file parses.
",
    fix: Some("
Adds the nearest recognised ancestor as a second base, which leaves the class as it was, and adds an `__init__` that
passes its keywords on. Unsafe, because the class is a guess.
"),
    example: Example {
        bad: &[("simvx.toml", "main = \"main.py\""),("main.py", r#"
from simvx.core import Node
from simvx.core.scene_io import load_scene


class Main(Node):
    def on_ready(self):
        self.add_child(load_scene("levels/options.py"))
"#),("levels/options.py", r#"
from simvx.core import VBoxContainer


class Options(VBoxContainer):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
"#),],
        good: &[("levels/options.py", r#"
from simvx.core import Control, VBoxContainer


class Options(Control):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(VBoxContainer())
"#),],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for fault in primary_faults(context) {
        let proof = proof(context, &fault.launch, true);
        match fault.problem {
            PrimaryProblem::Missing => {
                let likeliest = likeliest_class(context);
                let span = likeliest.map_or_else(|| first_row(context), |(_, row)| class_name(context, row));
                findings.report(span, || match fault.launch.kind {
                    LaunchKind::MainClass => Finding::new(format!(
                        "`simvx run` raises RuntimeError: the file has no `__main__` block, and defines no node class \
                         whose name does not start with `_`. {proof}"
                    )),
                    _ => missing_scene_class(context, likeliest, &proof),
                });
            }
            PrimaryProblem::Nested(name, row) => findings.report(class_name(context, row), || {
                Finding::new(format!(
                    "`load_scene` raises ValueError: it picks `{name}`, which is not at the top level. {proof}"
                ))
            }),
            PrimaryProblem::NeedsArgument { class, row, parameter } => findings.report(class_name(context, row), || {
                Finding::new(format!(
                    "The engine calls `{class}` with no arguments, which raises TypeError: give `{parameter}` a default. {proof}"
                ))
            }),
            PrimaryProblem::Ambiguous(_) => {}
        }
    }
}

fn missing_scene_class(context: &Context, likeliest: Option<(&Arc<Class>, u32)>, proof: &str) -> Finding {
    let Some((class, row)) = likeliest else {
        return Finding::new(format!(
            "`load_scene` raises ValueError: no scene class is defined here, and an imported one does not count. {proof}"
        ));
    };
    let (test, name) = (SceneClassTest::of(context.document, row), &class.name);
    let base = "a direct base that it knows by name, such as `Node2D`, `Node3D` or `Control`";
    let constructor = "an `__init__` of its own or an unannotated `Property`";
    let needs = match (test.has_scene_base, test.has_constructor) {
        (true, _) => constructor.to_owned(),
        (_, true) => base.to_owned(),
        _ => format!("{base}, and {constructor}"),
    };
    Finding::new(format!("`load_scene` raises ValueError: to take `{name}` as the scene, it needs {needs}. {proof}"))
        .with_fixes(qualify(context, class, row, test))
}

/// The top-level node class that is called after the file, or else the last.
fn likeliest_class<'a>(context: &Context<'a>) -> Option<(&'a Arc<Class>, u32)> {
    let classes = context.node_classes.iter().filter_map(|class| Some((*class, class.source?.statement)));
    classes
        .filter(|(_, row)| context.document.statements()[*row as usize].parent.is_none())
        .max_by_key(|(class, row)| (is_named_after_file(context, &class.name), !class.name.starts_with('_'), *row))
}

fn first_row(context: &Context) -> Span {
    let rows = context.document.statements();
    let class = rows.iter().find(|row| row.traits.contains(Traits::DEFINES_CLASS));
    class.or(rows.first()).map(|row| row.span).unwrap_or_default()
}

fn qualify(context: &Context, class: &Arc<Class>, row: u32, test: SceneClassTest) -> Option<Fix> {
    let (mut changes, mut edits) = (Vec::new(), Vec::new());
    if !test.has_scene_base {
        let (name, base_edits) = add_base(context, class, row)?;
        changes.push(format!("`{name}` as a second base"));
        edits.extend(base_edits);
    }
    if !test.has_constructor {
        changes.push("an `__init__`".to_owned());
        edits.push(add_constructor(context, row)?);
    }
    Some(Fix::new(format!("Add {}", changes.join(" and ")), Safety::Unsafe, edits))
}

/// After a single base, one of that base's ancestors changes nothing in the method resolution order.
fn add_base<'a>(context: &Context, class: &'a Arc<Class>, row: u32) -> Option<(&'a str, Vec<Edit>)> {
    let StatementKind::Class(header) = context.kind(row) else { return None };
    let ([written], [base]) = (&*header.arguments, &*class.bases) else { return None };
    let engine = context.session.engine(context.file);
    let is_it = |value: &Value, class: &Class| matches!(value, Value::Class(found) if found.is(class));
    let ancestor = base.ancestors().iter().find(|ancestor| {
        is_scene_base(&ancestor.name)
            && engine.export("simvx.core", &ancestor.name).is_some_and(|it| is_it(&it, ancestor))
    })?;
    let name = ancestor.name.as_str();
    let mut edits = vec![insert(context.document.absolute(row, written.span).end, format!(", {name}"))];
    match context.analysis.module().global(name) {
        None => edits.push(import_name(context.document, "simvx.core", name, row)),
        Some(value) if is_it(value, ancestor) => {}
        Some(_) => return None,
    }
    Some((name, edits))
}

/// Before the first method, or else at the end of the class.
fn add_constructor(context: &Context, class: u32) -> Option<Edit> {
    let document = context.document;
    let start = |row: u32| document.statements()[row as usize].span.start;
    let indent = indentation(document, start(class + 1))?;
    let newline = document.line_ending();
    let method = format!("{indent}def __init__(self, **kwargs):{newline}{indent}{indent}super().__init__(**kwargs)");
    let is_method = |row: &u32| matches!(context.kind(*row), StatementKind::Function(_) | StatementKind::Decorator(_));
    let Some(before) = document.children(Some(class)).take_while(|row| !is_method(row)).last() else {
        let after_header = line_at(document, document.statements()[class as usize].span.end).end;
        return Some(insert(after_header, format!("{newline}{method}{newline}")));
    };
    let end = document.block_span(before).end;
    ends_line(document, end).then(|| insert(line_at(document, end).end, format!("{newline}{newline}{method}")))
}
