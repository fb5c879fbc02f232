use syntax::Span;

use super::editor::constructor::construction;
use super::editor::{Fate, Kind};
use super::report::{Hazard, report};
use crate::context::Context;
use crate::diagnostic::Severity;
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "rewritten-on-save",
    summary: "The editor's save changes this statement's text, though not the scene",
    severity: Severity::Hint,
    explanation: "
A save with no edits still respells some statements. It renames a local after its node, turns a tuple into a `Vec2`,
drops a position or scale that is the default, replaces a clamped number with the stored one, and adds keywords for
values that a class sets itself. The scene stays the same, but the next commit has a change that nobody made.
`scenelens format --canonical` makes such changes ahead of time.

The project's scenes get a hint for each statement, and any other file one in all.
",
    fix: None,
    example: Example {
        bad: &[
            (
                "main.py",
                r#"
from simvx.core import Node2D


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        hero = Node2D(name="Player", position=(1, 2))
        self.add_child(hero)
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
from simvx.core import Node2D, Vec2


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        player = Node2D(name="Player", position=Vec2(1.0, 2.0))
        self.add_child(player)
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    // Elsewhere `range-clamped` says enough about a clamped number.
    report(
        context,
        findings,
        Kind::Clamped,
        |hazard| place(hazard).filter(|_| context.session.is_scene_file(context.file)),
        describe,
    );
    report(context, findings, Kind::Rewritten, place, describe);
}

fn describe(hazard: &Hazard) -> Finding {
    let change = match (hazard.slot(), hazard.plan.renames.get(&hazard.index)) {
        (Some(slot), _) => {
            let (name, value) = (hazard.name, &slot.value.value);
            let is_dropped = emit::is_default(slot.class, name, value) == Some(true);
            match (emit::emit_value(value, &mut emit::UsedTypes::new()), slot.argument()) {
                (_, Some(_)) if is_dropped => format!("drops `{name}`, which is at its default"),
                (Ok(text), Some(_)) => format!("writes this as `{text}`"),
                (Ok(text), None) => format!("adds `{name}={text}`"),
                (Err(emit::NoSource::Unknown(_)), _) => format!("may rewrite `{name}`"),
                (Err(_), _) => format!("rewrites `{name}`"),
            }
        }
        (None, _) if !hazard.name.is_empty() => {
            format!("may add or drop `{}`, which the constructor decides", hazard.name)
        }
        (None, name) => format!("renames this local to `{}`", name.map_or("", |name| name)),
    };
    Finding::new(format!("Even with no edits, the editor's save {change}."))
}

fn place(hazard: &Hazard) -> Option<Span> {
    let Some(slot) = hazard.slot() else {
        if let (Fate::Written(row), false) = (hazard.plan.fates[hazard.index], hazard.name.is_empty()) {
            return Some(hazard.span(row?, construction(hazard.subject.kind(row?))?.1.function.span));
        }
        let row = hazard.plan.locals[hazard.index]?;
        let syntax::ast::StatementKind::Assign { targets, .. } = hazard.subject.kind(row) else { return None };
        return Some(hazard.span(row, targets[0].span));
    };
    let row = slot.call?.0;
    hazard.argument_span().or_else(|| Some(hazard.span(row, construction(hazard.subject.kind(row))?.1.function.span)))
}
