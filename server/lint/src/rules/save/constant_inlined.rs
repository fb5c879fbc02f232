use model::PropertyKind;
use syntax::Span;
use syntax::ast::{ArgumentKind, Expr, ExprKind};

use super::editor::Kind;
use super::fixes::{name_the_argument, overwrite};
use super::report::{Hazard, report};
use crate::arguments::keyword_of;
use crate::context::Context;
use crate::diagnostic::{Fix, Safety, Severity};
use crate::findings::{Finding, Findings};
use crate::rule::{Example, Rule};

pub static RULE: Rule = Rule {
    code: "constant-inlined",
    summary: "The editor's save replaces the names in an argument with their values",
    severity: Severity::Warning,
    explanation: "
A save overwrites any argument that calls the class it would write itself: `Vec2`, `Vec3`, `Quat`, `Path`, `Texture`,
`AudioClip`, `Resource` or `PhysicsMaterial`. It does so with no edit and no message, so `Vec2(TILE * 4, TILE)`
becomes `Vec2(128.0, 32.0)`. Beside `size=(WIDTH, HEIGHT)` it adds literal `size_x` and `size_y`, which win.

A bare name, arithmetic, a tuple that holds names, any other call and a shape with named sizes are all kept.

It is a warning in the project's scenes and a hint elsewhere: see [Saving in the editor](../saving.md).
",
    fix: Some(
        "
Makes a position or scale a tuple, splits `size` into its two properties, or moves the value to a variable. Safe.
",
    ),
    example: Example {
        bad: &[
            (
                "main.py",
                r#"
from simvx.core import Node2D, Vec2

TILE = 32.0


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Node2D(name="Chest", position=Vec2(TILE * 4, TILE)))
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
from simvx.core import Node2D

TILE = 32.0


class Level(Node2D):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add_child(Node2D(name="Chest", position=(TILE * 4, TILE)))
"#,
        )],
    },
    check,
};

fn check(context: &Context, findings: &mut Findings) {
    report(
        context,
        findings,
        Kind::Inlined,
        |hazard| hazard.argument_span(),
        |hazard| {
            let slot = hazard.slot();
            if let Some(view) = slot.and_then(|slot| keyword_of(slot.view()?)) {
                return Finding::new(format!(
                    "The editor's save adds `{view}_x` and `{view}_y` as numbers, which then override this expression."
                ))
                .with_fixes(split(hazard));
            }
            let spelling = slot.and_then(|slot| emit::emit_value(&slot.value.value, &mut emit::UsedTypes::new()).ok());
            let spelling =
                spelling.map_or("the value that it has when the scene is opened".into(), |it| format!("`{it}`"));
            Finding::new(format!(
                "The editor's save replaces this expression with {spelling}, even if nothing was edited."
            ))
            .with_fixes(as_tuple(hazard).into_iter().chain(name_the_argument(hazard)))
        },
    );
}

fn as_tuple(hazard: &Hazard) -> Option<Fix> {
    let slot = hazard.slot()?;
    let (value, PropertyKind::Spatial(dimension)) = (&slot.argument()?.value, slot.class.property(hazard.name)?.kind)
    else {
        return None;
    };
    // A class of the project's may use the argument as a vector before the engine has made it one.
    let is_forwarded = hazard.index == 0 || slot.class.member("__init__")?.0.is_engine();
    let callee = value.as_call()?.function.span;
    let is_bare = hazard.text(slot.call?.0, Span::new(value.span.start, callee.end + 1)).ends_with('(');
    let edit = edit::delete(hazard.span(slot.call?.0, callee));
    (is_forwarded && is_bare && components(value)?.len() == usize::from(dimension))
        .then(|| Fix::new("Write a tuple, which the editor keeps", Safety::Safe, [edit]))
}

fn split(hazard: &Hazard) -> Option<Fix> {
    let slot = hazard.slot()?;
    let (row, argument) = (slot.call?.0, slot.view()?);
    let ([x, y], view) = (<[&Expr; 2]>::try_from(components(&argument.value)?).ok()?, keyword_of(argument)?);
    let text = format!("{view}_x={}, {view}_y={}", hazard.text(row, x.span), hazard.text(row, y.span));
    let edit = overwrite(hazard.context.document, row, argument.span, text)?;
    let is_forwarded = hazard.index == 0 || slot.class.member("__init__")?.0.is_engine();
    is_forwarded.then(|| Fix::new(format!("Pass `{view}_x` and `{view}_y`"), Safety::Safe, [edit]))
}

fn components(value: &Expr) -> Option<Vec<&Expr>> {
    let parts: Vec<&Expr> = match &value.kind {
        ExprKind::Tuple(items) | ExprKind::List(items) => items.iter().collect(),
        ExprKind::Call(call) if call.function.as_name().is_some_and(|name| name == "Vec2" || name == "Vec3") => {
            let positional = call.arguments.iter().map(|it| (it.kind == ArgumentKind::Positional).then_some(&it.value));
            positional.collect::<Option<_>>()?
        }
        _ => return None,
    };
    parts.iter().all(|part| !matches!(part.kind, ExprKind::Starred(_) | ExprKind::Walrus(_))).then_some(parts)
}
