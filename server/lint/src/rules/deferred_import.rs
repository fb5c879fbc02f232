use model::ImportCause;
use syntax::ast::StatementKind;

use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::launches::proof;
use crate::rule::{Example, Rule};
use edit::imports::add_statement;
use edit::{indentation, own_lines, remove_row};

pub static RULE: Rule = Rule {
    code: "deferred-import",
    summary: "A scene's neighbour is imported after the scene has loaded",
    severity: Severity::Error,
    explanation: "
`load_scene` lets a file import the modules beside it only while its top-level code runs. In `__init__`, a hook or any
other function that runs later, the import raises `ModuleNotFoundError`, even if the top level imports the module too.

The rule applies to known arguments of `load_scene` and to the neighbours that they import. It is silent when top-level
code may call the function, when the error is caught, and when anything else may provide the name: the main file's
folder, a standard, installed or declared package, or code that uses `sys.path` or `sys.modules`.
",
    fix: Some(
        "
Moves the import to the top of the file, unless that would close an import cycle or take a name that is in use. Unsafe,
because the module then runs earlier.
",
    ),
    example: Example {
        bad: &[
            ("simvx.toml", "main = \"main.py\""),
            (
                "main.py",
                r#"
from simvx.core import Node
from simvx.core.scene_io import load_scene


class Main(Node):
    def on_ready(self):
        self.add_child(load_scene("levels/siege.py"))
"#,
            ),
            ("levels/waves.py", "BREAK_SECONDS = 12.0"),
            (
                "levels/siege.py",
                r#"
from simvx.core import Node2D


class Siege(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        from waves import BREAK_SECONDS

        self.pause = BREAK_SECONDS
"#,
            ),
        ],
        good: &[(
            "levels/siege.py",
            r#"
from simvx.core import Node2D
from waves import BREAK_SECONDS


class Siege(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.pause = BREAK_SECONDS
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for failure in context.session.import_failures(context.file) {
        let ImportCause::TooLate { is_circular } = failure.cause else { continue };
        findings.report(context.document.absolute(failure.statement, failure.span), || {
            Finding::new(format!(
                "This raises ModuleNotFoundError: `{}` is beside the scene, and can be imported only while top-level code \
                 runs. {}",
                failure.name,
                proof(context, &failure.launch, failure.is_target),
            ))
            .with_fixes(hoist(context, failure.statement).filter(|_| !is_circular))
        });
    }
}

fn hoist(context: &Context, row: u32) -> Option<Fix> {
    let document = context.document;
    let text_of = |row: u32| document.slice(document.statements()[row as usize].span);
    let removal = remove_row(document, row);
    let is_import = |row: &u32| matches!(context.kind(*row), StatementKind::Import(_) | StatementKind::ImportFrom(_));
    if document.children(None).filter(is_import).any(|other| text_of(other) == text_of(row)) {
        return Some(Fix::new("Remove the import, which the top level already has", Safety::Unsafe, [removal]));
    }
    let mut is_taken = false;
    context.kind(row).bound_names(&mut |name| is_taken |= context.analysis.module().global(name).is_some());
    if is_taken {
        return None;
    }
    let lines = document.slice(own_lines(document, row)?);
    let indent = indentation(document, document.statements()[row as usize].span.start)?;
    let moved: String =
        lines.split_inclusive(['\n', '\r']).map(|line| line.strip_prefix(&indent).unwrap_or(line)).collect();
    let import = add_statement(document, moved.trim_end(), row);
    Some(Fix::new("Move the import to the top of the file", Safety::Unsafe, [import, removal]))
}
