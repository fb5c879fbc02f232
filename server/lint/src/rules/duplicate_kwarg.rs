use model::{FaultKind, Source};
use syntax::Encoding;
use syntax::ast::ArgumentKind;

use crate::arguments::{Passed, is_super_init};
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};
use edit::{indentation, insert, own_lines};

pub static RULE: Rule = Rule {
    code: "duplicate-kwarg",
    summary: "A constructor gets one argument twice",
    severity: Severity::Error,
    explanation: "
Python raises `TypeError` when a parameter gets two values. The usual cause is a subclass that passes its own value to
`super().__init__` beside `**kwargs`, so that no caller can pass that keyword. An argument given both by position and by
keyword fails in the same way.
",
    fix: Some(
        "
When the `super().__init__` call is in the same file, turns its value into a default with `kwargs.setdefault`. Unsafe,
because the subclass may need its own value to win.
",
    ),
    example: Example {
        bad: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, Vec2


class Beacon(Node2D):
    def __init__(self, **kwargs):
        super().__init__(position=Vec2(8, 8), **kwargs)


class Coast(Node2D):
    def on_ready(self):
        self.add_child(Beacon(position=Vec2(300, 20)))
"#,
        )],
        good: &[(
            "scene.py",
            r#"
from simvx.core import Node2D, Vec2


class Beacon(Node2D):
    def __init__(self, **kwargs):
        kwargs.setdefault("position", Vec2(8, 8))
        super().__init__(**kwargs)


class Coast(Node2D):
    def on_ready(self):
        self.add_child(Beacon(position=Vec2(300, 20)))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    for fault in &context.faults {
        let FaultKind::DuplicateKeyword { class, keyword, other } = &fault.kind else { continue };
        findings.report(context.span(fault.source), || {
            let cause = match other.and_then(|other| place(context, other, fault.source)) {
                Some(place) => format!(" The other is {place}."),
                None if other.is_none() => " The engine's own constructor passes the other.".into(),
                None => String::new(),
            };
            let fix = other.iter().chain([&fault.source]).find_map(|source| make_default(context, *source, keyword));
            Finding::new(format!(
                "`{}` gets two values for `{keyword}`, so the call raises TypeError.{cause}",
                class.name
            ))
            .at(Passed::at(context, fault.source).and_then(|argument| argument.keyword_span(context, keyword)))
            .with_fixes(fix)
        });
    }
}

/// In words, unless it is in the same statement.
fn place(context: &Context, other: Source, own: Source) -> Option<String> {
    let files = context.session.files();
    let document = files.document(other.file).ok()?;
    let line = document.position(document.absolute(other.statement, other.span).start, Encoding::Utf8).line + 1;
    if other.file == own.file {
        return (other.statement != own.statement).then(|| format!("on line {line}"));
    }
    Some(format!("on line {line} of {}", files.path(other.file).file_name()?.display()))
}

fn make_default(context: &Context, source: Source, keyword: &str) -> Option<Fix> {
    let document = context.document;
    let argument = Passed::at(context, source).filter(|argument| is_super_init(argument.call))?;
    argument.keyword_span(context, keyword)?;
    let unpacked =
        argument.call.arguments.iter().find(|other| other.kind == ArgumentKind::DoubleStar)?.value.as_name()?;
    let lines = own_lines(document, argument.row)?;
    let indent = indentation(document, document.statements()[argument.row as usize].span.start)?;
    let (value, newline) = (argument.value_text(context)?, document.line_ending());
    let default = insert(lines.start, format!("{indent}{unpacked}.setdefault(\"{keyword}\", {value}){newline}"));
    Some(Fix::new(format!("Make `{keyword}` a default"), Safety::Unsafe, [default, argument.remove(context)?]))
}
