use std::sync::Arc;

use model::Class;
use syntax::ast::{ArgumentKind, Call, Expr, StatementKind};
use syntax::{Edit, Span, Traits};

use crate::arguments::{Passed, calls, initialised};
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::methods::Method;
use crate::rule::{Example, Rule};
use edit::lists;

pub static RULE: Rule = Rule {
    code: "explicit-base-init",
    summary: "`Base.__init__(self)` initialises a node twice",
    severity: Severity::Warning,
    explanation: "
When the text of a node's `__init__` has no `super().__init__(...)` call, the engine makes that call first, with the
caller's name and properties. A call through the base's name does not count, so it initialises the node a second time.
That resets `name` and `visible`, and drops any children.

Calling the `__init__` of a mixin that is not a node is fine, and so is a class with `__auto_init__ = False`.
",
    fix: Some(
        "
Calls `super().__init__` instead, and passes `**kwargs` on. That is safe when the call comes first and already passes
`**kwargs` and nothing else.
",
    ),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node2D


class Player(Node2D):
    def __init__(self, **kwargs):
        Node2D.__init__(self, **kwargs)
        self.health = 3
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node2D


class Player(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.health = 3
"#,
        )],
    },
    check,
};

/// `Base.__init__(self, ...)`
struct BaseCall<'a> {
    row: u32,
    call: &'a Call,
    receiver: &'a Expr,
    base: &'a Arc<Class>,
}

fn check(context: &Context, findings: &mut Findings) {
    for method in context.methods.iter().filter(|method| method.is_constructor() && !method.calls_super_init()) {
        // A row that does not parse may hold the `super()` call.
        let rows: Vec<u32> = method.rows_with(context, Traits::CALLS_BASE_INIT | Traits::BROKEN).collect();
        let is_broken = rows.iter().any(|row| matches!(context.kind(*row), StatementKind::Broken(_)));
        if is_broken || method.class.own_member("__auto_init__").is_some() {
            continue;
        }
        let found: Vec<BaseCall> = rows.into_iter().flat_map(|row| base_calls(context, method, row)).collect();
        for call in &found {
            findings.report(context.document.absolute(call.row, call.call.function.span), || {
                Finding::new(format!(
                    "The engine has already initialised this node, so `{}.__init__` does it again and resets its name \
                     and `visible`. Call `super().__init__` instead.",
                    call.base.name
                ))
                .with_fixes((found.len() == 1).then(|| call_super(context, method, call)).flatten())
            });
        }
    }
}

fn base_calls<'a>(context: &Context<'a>, method: &Method<'a>, row: u32) -> Vec<BaseCall<'a>> {
    let own_name = method.header.parameters.first().map(|parameter| &parameter.name.name);
    let base_call = |(_, call): (Span, &'a Call)| {
        let receiver = initialised(call)?;
        call.arguments.first()?.value.as_name().filter(|name| Some(*name) == own_name)?;
        let base =
            method.class.ancestors().iter().find(|base| base.is_node() && context.names_class(receiver, base))?;
        Some(BaseCall { row, call, receiver, base })
    };
    calls(context, row).into_iter().filter_map(base_call).collect()
}

fn call_super(context: &Context, method: &Method, &BaseCall { row, call, receiver, base }: &BaseCall) -> Option<Fix> {
    let document = context.document;
    let (next, _) = method.class.member_after(method.class, "__init__")?;
    if !next.is(base.member("__init__")?.0) || document.statements()[row as usize].parent != Some(method.row) {
        return None;
    }
    let mut edits = vec![Edit { span: document.absolute(row, receiver.span), text: "super()".into() }];
    let last = call.arguments.last()?;
    let forwards = last.kind == ArgumentKind::DoubleStar;
    let unpacked = match method.extra_keywords() {
        Some(parameter) => format!("**{}", parameter.name.name),
        None if forwards => String::new(),
        // The engine no longer forwards the caller's keywords once it sees the `super()` call.
        None => {
            let parameters = document.slice(document.absolute(method.row, method.header.parameters_span));
            if parameters.contains("kwargs") || parameters.contains('/') || method.mentions(context, &["kwargs"]) {
                return None;
            }
            edits.push(lists::insert_after(
                document,
                document.absolute(method.row, method.header.parameters.last()?.span),
                "**kwargs",
            ));
            "**kwargs".into()
        }
    };
    let last_span = document.absolute(row, last.span);
    if call.arguments.len() == 1 {
        edits.push(Edit { span: last_span, text: unpacked });
    } else {
        edits.push(Passed { row, call, index: 0 }.remove(context)?);
        edits.extend((!forwards).then(|| lists::insert_after(document, last_span, &unpacked)));
    }
    let is_docstring =
        |row: u32| matches!(context.kind(row), StatementKind::Expression(text) if text.as_str().is_some());
    let takes_a_keyword = |name: &str| name == "name" || method.class.property(name).is_some();
    let is_safe = (method.row + 1..row).all(is_docstring)
        && call.arguments.len() == 2
        && forwards
        && !method.header.parameters.iter().any(|parameter| takes_a_keyword(&parameter.name.name));
    Some(Fix::new("Call `super().__init__`", Safety::when(is_safe), edits))
}
