use model::{FaultKind, Source};
use syntax::ast::StatementKind;

use crate::arguments::calls;
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use edit::imports::import_name;

pub static RULE: Rule = Rule {
    code: "missing-import",
    summary: "An engine name is used without being imported",
    severity: Severity::Error,
    explanation: "
Python raises `NameError` when it reaches the name. The rule applies to a file that uses the engine, or that derives a
class from an engine name. Other undefined names are left to a general Python linter.
",
    fix: Some(
        "
Adds the name to an import of its module, or adds an import at the top of the file. That is safe for a name from
`simvx.core` or `simvx.core.ui`, unless it is in lower case and is not called, and so may be a variable of the author's.
",
    ),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node2D


class Level(Node2D):
    def on_ready(self):
        self.add_child(Timer(duration=2.0))
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, Timer


class Level(Node2D):
    def on_ready(self):
        self.add_child(Timer(duration=2.0))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    let engine = context.session.engine(context.file);
    let missing = context.faults.iter().filter_map(|fault| match &fault.kind {
        FaultKind::UndefinedName { name } => Some((fault.source, name, engine.home_of(name)?)),
        _ => None,
    });
    if !context.analysis.uses_engine() && !missing.clone().any(|(source, ..)| is_base(context, source)) {
        return;
    }
    for (source, name, home) in missing {
        findings.report(context.span(source), || {
            let is_everyday = matches!(home, "simvx.core" | "simvx.core.ui");
            let safety =
                Safety::when(is_everyday && (name.starts_with(char::is_uppercase) || is_called(context, source)));
            let import = import_name(context.document, home, name, source.statement);
            Finding::new(format!("`{name}` is not imported, so this raises NameError. It is in `{home}`."))
                .with_fixes([Fix::new(format!("Import `{name}` from `{home}`"), safety, [import])])
        });
    }
}

fn is_base(context: &Context, source: Source) -> bool {
    let StatementKind::Class(header) = context.kind(source.statement) else { return false };
    header.arguments.iter().any(|base| base.value.span == source.span)
}

fn is_called(context: &Context, source: Source) -> bool {
    matches!(context.kind(source.statement), StatementKind::Decorator(_))
        || calls(context, source.statement).iter().any(|(_, call)| call.function.span == source.span)
}
