use std::sync::Arc;

use model::{Class, FaultKind, Source};
use syntax::ast::{ArgumentKind, ExprKind};

use crate::arguments::{Passed, is_super_init, passes_keyword};
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use crate::spelling::counted;
use edit::insert;

pub static RULE: Rule = Rule {
    code: "wrong-arguments",
    summary: "A constructor is given too many arguments, or too few",
    severity: Severity::Error,
    explanation: r#"
Most nodes take keywords only, so `Node2D("Player")` raises `TypeError`. So does a call that leaves out a parameter
with no default.
"#,
    fix: Some(
        "
Passes a surplus string as `name=`. That is safe for an engine class that takes no positional argument and has no text,
texture or stream that the string could be meant for.
",
    ),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node2D


class Level(Node2D):
    def on_ready(self):
        self.add_child(Node2D("Enemies"))
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node2D


class Level(Node2D):
    def on_ready(self):
        self.add_child(Node2D(name="Enemies"))
"#,
        )],
    },
    check,
};

/// The keywords, besides `name`, for which a string is often meant.
const TEXT_KEYWORDS: [&str; 3] = ["text", "texture", "stream"];

fn check(context: &Context, findings: &mut Findings) {
    for fault in &context.faults {
        match &fault.kind {
            FaultKind::TooManyArguments { class, allowed } => findings.report(context.span(fault.source), || {
                let limit = if *allowed == 0 { "" } else { "at most " };
                let arguments = counted(*allowed, "positional argument");
                Finding::new(format!("`{}` takes {limit}{arguments}, so the call raises TypeError.", class.name))
                    .with_fixes(add_keyword(context, fault.source, class, *allowed).unwrap_or_default())
            }),
            FaultKind::MissingArgument { class, parameter } => findings.report(context.span(fault.source), || {
                Finding::new(format!("`{}` needs a value for `{parameter}`, so the call raises TypeError.", class.name))
            }),
            _ => {}
        }
    }
}

fn add_keyword(context: &Context, source: Source, class: &Arc<Class>, allowed: usize) -> Option<Vec<Fix>> {
    let passed = Passed::at(context, source)?;
    let (argument, later) = (passed.argument(), &passed.call.arguments[passed.index + 1..]);
    let is_last_string = argument.kind == ArgumentKind::Positional
        && matches!(argument.value.kind, ExprKind::Str(_) | ExprKind::FString(_))
        && later.iter().all(|later| matches!(later.kind, ArgumentKind::Keyword(_) | ArgumentKind::DoubleStar));
    let is_direct = context.names_class(&passed.call.function, class);
    if !is_last_string || !(is_direct || is_super_init(passed.call)) {
        return None;
    }
    let accepted = class.keywords(context.session).names;
    let mut keywords: Vec<&str> = TEXT_KEYWORDS.into_iter().filter(|_| allowed == 0).chain(["name"]).collect();
    keywords.retain(|keyword| accepted.iter().any(|name| name == keyword) && !passes_keyword(passed.call, keyword));
    let is_unpacked = later.iter().any(|later| later.kind == ArgumentKind::DoubleStar);
    let safety = Safety::when(keywords == ["name"] && allowed == 0 && class.is_engine() && !is_unpacked);
    let start = context.document.absolute(passed.row, argument.span).start;
    let fix = |keyword| Fix::new(format!("Pass it as `{keyword}`"), safety, [insert(start, format!("{keyword}="))]);
    Some(keywords.into_iter().map(fix).collect())
}
