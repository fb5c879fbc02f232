//! Inlay hints: what a clamped value becomes, and radians as degrees.

use std::f64::consts::{PI, TAU};

use files::FileId;
use model::{FaultKind, Rejection, Session, Value};
use syntax::Span;
use syntax::ast::{BinaryOperator, Expr, ExprKind, Name, UnaryOperator};

use super::keywords::{rounded, shown};
use super::scope::{Holder, Place, Scope, given_values};

/// The engine's properties that are in radians, after their class. Its other angles are in degrees.
const ANGLES: [(&str, &[&str]); 4] = [
    ("Node2D", &["rotation"]),
    ("CanvasLayer", &["rotation"]),
    ("OrbitCamera3D", &["yaw", "pitch", "min_pitch", "max_pitch"]),
    ("PathFollow3D", &["tilt"]),
];

/// Shown straight after a value.
pub struct Hint {
    pub offset: u32,
    pub label: String,
}

/// In order.
pub fn hints(session: &Session, file: FileId, range: Span) -> Vec<Hint> {
    let (Some(scope), Ok(analysis)) = (Scope::of(session, file), session.analysis(file)) else { return Vec::new() };
    let (document, mut hints) = (scope.document(), Vec::new());
    for fault in analysis.faults().into_iter().filter(|fault| fault.rests_on.is_none()) {
        if let FaultKind::RejectedValue { rejection: Rejection::Clamped(stored), .. } = &fault.kind {
            let offset = document.absolute(fault.source.statement, fault.source.span).end;
            hints.push(Hint { offset, label: format!("→ {}", shown(stored)) });
        }
    }
    let rows = document.statements();
    let first = rows.partition_point(|row| row.span.end < range.start) as u32;
    for row in first..rows.partition_point(|row| row.span.start <= range.end) as u32 {
        let place = scope.place(row);
        let mut show = |angle: &Expr| {
            let degrees = number(&scope, place, angle).map(f64::to_degrees).filter(|it| *it != 0.0 && it.abs() < 1e9);
            let offset = document.absolute(row, angle.span).end;
            hints.extend(degrees.map(|degrees| Hint { offset, label: format!("{}°", rounded(degrees, 1)) }));
        };
        given_values(scope.kind(row), &mut |holder, name, value| {
            if is_angle(&scope, place, holder, name) {
                show(value);
            }
        });
        scope
            .kind(row)
            .walk(&mut |expr| angle_arguments(&scope, place, expr).into_iter().flatten().for_each(&mut show));
    }
    hints.retain(|hint| range.start <= hint.offset && hint.offset <= range.end);
    // The degrees of a value that is clamped are not the ones that the engine uses.
    hints.sort_by_key(|hint| hint.offset);
    hints.dedup_by_key(|hint| hint.offset);
    hints
}

fn is_angle(scope: &Scope, place: Place, holder: Holder, name: &Name) -> bool {
    let mut owners = ANGLES.iter().filter(|(_, names)| names.contains(&name.as_str()));
    owners.any(|(owner, _)| scope.holder(place, holder).is_some_and(|node| node.class.extends(owner)))
}

fn angle_arguments<'e>(scope: &Scope, place: Place, expr: &'e Expr) -> Option<impl Iterator<Item = &'e Expr>> {
    let call = expr.as_call()?;
    let callee = call.function.as_attribute()?;
    let is_quat = || matches!(scope.value(place, &callee.value), Some(Value::Class(class)) if class.extends("Quat"));
    let is_engines = |method: &str| {
        let node = scope.instance(place, &callee.value);
        node.is_some_and(|node| node.class.member(method).is_some_and(|(owner, _)| owner.is_engine()))
    };
    // An axis is not a number, so it gets no hint wherever it stands.
    let takes_radians = match callee.name.name.as_str() {
        "from_euler" | "from_axis_angle" => is_quat(),
        method @ ("rotate" | "rotate_x" | "rotate_y" | "rotate_z") => is_engines(method),
        _ => false,
    };
    takes_radians.then(|| call.arguments.iter().map(|argument| &argument.value))
}

/// Arithmetic on constants. `math.radians(30)` is left out, as it shows its degrees already.
fn number(scope: &Scope, place: Place, expr: &Expr) -> Option<f64> {
    match &expr.kind {
        ExprKind::Unary(UnaryOperator::Minus, operand) => Some(-number(scope, place, operand)?),
        ExprKind::Binary(operator, pair) => {
            let (left, right) = (number(scope, place, &pair[0])?, number(scope, place, &pair[1])?);
            match operator {
                BinaryOperator::Add => Some(left + right),
                BinaryOperator::Subtract => Some(left - right),
                BinaryOperator::Multiply => Some(left * right),
                BinaryOperator::Divide => Some(left / right),
                _ => None,
            }
        }
        // A local may be changed by a later turn of a loop.
        ExprKind::Name(name) if scope.module.global(name).is_none() => None,
        _ => match scope.value(place, expr)? {
            Value::External(name) if matches!(name.as_str(), "math.pi" | "numpy.pi") => Some(PI),
            Value::External(name) if name.as_str() == "math.tau" => Some(TAU),
            value => value.as_number(),
        },
    }
}
