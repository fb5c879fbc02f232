use model::Value;
use syntax::Traits;
use syntax::ast::ParameterKind;

use crate::arguments::{append_argument, calls, is_super_init};
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::methods::{Method, enclosing_function};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "dropped-kwargs",
    summary: "`__init__` takes `**kwargs` and never passes them on",
    severity: Severity::Warning,
    explanation: "
A node whose `__init__` takes `**kwargs` and calls `super().__init__()` without them discards the name, position and
other properties that its caller or the editor gives it. Nothing is reported at run time.

The rule is silent if the body uses `kwargs` in any way, if its name starts with `_`, or if there is no
`super().__init__` call, because the engine then forwards the keywords itself.
",
    fix: Some(
        "Passes `**kwargs` on. Unsafe, because a keyword that was ignored now takes effect, or raises if it is unknown.",
    ),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node2D


class Player(Node2D):
    def __init__(self, health=3, **kwargs):
        super().__init__()
        self.health = health
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node2D


class Player(Node2D):
    def __init__(self, health=3, **kwargs):
        super().__init__(**kwargs)
        self.health = health
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for method in context.methods.iter().filter(|method| method.is_constructor() && method.calls_super_init()) {
        let Some(name) = method.extra_keywords().map(|parameter| &parameter.name.name) else { continue };
        if name.starts_with('_') || method.mentions(context, &[name, "locals", "vars"]) || !base_takes_keywords(method)
        {
            continue;
        }
        let is_own = |row: &u32| enclosing_function(context.document, *row) == Some(method.row);
        for row in method.rows_with(context, Traits::CALLS_SUPER_INIT).filter(is_own) {
            let Some((span, call)) = calls(context, row).into_iter().find(|(_, call)| is_super_init(call)) else {
                continue;
            };
            findings.report(context.document.absolute(row, span), || {
                let edit = append_argument(context, row, span, call, &format!("**{name}"));
                let class = &method.class.name;
                Finding::new(format!(
                    "`**{name}` is not passed on, so `{class}` silently discards the name and properties it is given."
                ))
                .with_fixes([Fix::new(format!("Pass `**{name}` on"), Safety::Unsafe, [edit])])
            });
        }
    }
}

fn base_takes_keywords(method: &Method) -> bool {
    let Some((base, member)) = method.class.member_after(method.class, "__init__") else { return false };
    let Value::Function(init) = &member.value else { return false };
    let is_forwarded_for = base.is_node() && init.body.as_ref().is_some_and(|body| !body.calls_super_init);
    !method.class.is_opaque && (is_forwarded_for || init.parameter(ParameterKind::ExtraKeywords).is_some())
}
