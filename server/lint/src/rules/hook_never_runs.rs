use model::Hook;

use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "hook-never-runs",
    summary: "A hook is `async` or a generator, so its body never runs",
    severity: Severity::Warning,
    explanation: "
The engine calls a hook and drops the result. Calling an `async def`, or a function that holds `yield`, only makes an
object, so none of the body runs. An input hook raises `TypeError` instead, because that object is not `True`, `False`
or `None`.

To wait inside a hook, move the steps to a generator and pass it to `self.start_coroutine`.
",
    fix: None,
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, wait


class Player(Node2D):
    def on_ready(self):
        yield from wait(1.0)
        self.visible = False
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, wait


class Player(Node2D):
    def on_ready(self):
        self.start_coroutine(self.vanish())

    def vanish(self):
        yield from wait(1.0)
        self.visible = False
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for method in context.methods.iter().filter(|method| method.is_plain()) {
        let Some(body) = method.function.body.as_ref().filter(|body| body.is_async || body.is_generator) else {
            continue;
        };
        let Some(hook) = method.hooks().next() else { continue };
        findings.report(method.name_span(context), || {
            let cause = if body.is_async { "is `async`" } else { "holds `yield`" };
            let result = match hook {
                Hook::Input | Hook::GuiInput | Hook::Picked => "and the engine raises TypeError on its result",
                _ => "when the engine calls it",
            };
            Finding::new(format!(
                "`{}` {cause}, so its body never runs {result}. Pass a generator to `self.start_coroutine` instead.",
                method.name()
            ))
        });
    }
}
