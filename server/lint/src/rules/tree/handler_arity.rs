use model::uses::{Handler, Mismatch};
use rustc_hash::FxHashSet;
use syntax::Edit;
use syntax::ast::{ExprKind, ParameterKind, StatementKind};

use crate::arguments::expression_at;
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::spelling::counted;
use edit::insert;

pub static RULE: Rule = Rule {
    code: "handler-arity",
    summary: "A handler cannot take the arguments that its signal sends",
    severity: Severity::Error,
    explanation: "
`connect` takes any function, and the signal raises `TypeError` when it fires with more or fewer arguments than the handler
takes. The types in `Signal(...)` are not enforced, so the number comes from the `emit` calls: the engine's own, those in
the signal's class and its bases, and those in the file that connects. A signal with no such call is not checked.
",
    fix: Some(
        "
Gives a handler in the same file `*_args`, when it takes too few. Unsafe, because it may need what it then ignores.
",
    ),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Control, Slider


class Options(Control):
    def on_ready(self):
        volume = self.add_child(Slider())
        volume.value_changed.connect(self.save)

    def save(self):
        print("saved")
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Control, Slider


class Options(Control):
    def on_ready(self):
        volume = self.add_child(Slider())
        volume.value_changed.connect(self.save)

    def save(self, value):
        print("saved", value)
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    let uses = context.analysis.uses();
    let mut seen = FxHashSet::default();
    for Mismatch { signal, handler, sent, is_constant } in context.session.mismatches(context.file, uses) {
        let source = Some(handler.written.origin).filter(|it| it.file == context.file).unwrap_or(handler.written.at);
        if !seen.insert(source) {
            continue;
        }
        findings.report(context.span(source), || {
            let positional = handler.function.parameters.iter().filter(|parameter| parameter.is_positional());
            let own = |count: usize| count.saturating_sub(usize::from(handler.is_bound));
            let (most, least) =
                (own(positional.clone().count()), own(positional.filter(|it| it.default.is_none()).count()));
            let takes = match sent {
                _ if sent < least => format!("needs {least}"),
                _ if sent > most => format!("takes {}", if most == 0 { "none".into() } else { format!("only {most}") }),
                _ => "needs a keyword".into(),
            };
            let sends = if is_constant { "sends" } else { "may send" };
            let fix = widen(context, handler).filter(|_| sent > most);
            Finding::new(format!(
                "`{}` {sends} {} and the handler {takes}, so the signal raises TypeError when it fires.",
                signal.name,
                counted(sent, "argument")
            ))
            .with_fixes(fix.map(|edit| Fix::new("Ignore the other arguments", Safety::Unsafe, [edit])))
        });
    }
}

fn widen(context: &Context, handler: &Handler) -> Option<Edit> {
    let source = handler.function.body.as_ref()?.source;
    (source.file == context.file).then_some(())?;
    let (parameters, empty) = match (context.kind(source.statement), expression_at(context, source).map(|it| &it.kind))
    {
        (_, Some(ExprKind::Lambda(lambda))) => {
            (&lambda.parameters, (source.span.start + "lambda".len() as u32, " *_args"))
        }
        (StatementKind::Function(header), _) => (&header.parameters, (header.parameters_span.start + 1, "*_args")),
        _ => return None,
    };
    parameters.iter().all(|it| it.kind == ParameterKind::Ordinary && it.name.name != "_args").then_some(())?;
    let (offset, text) = parameters.last().map_or(empty, |last| (last.span.end, ", *_args"));
    Some(insert(context.document.statements()[source.statement as usize].span.start + offset, text))
}
