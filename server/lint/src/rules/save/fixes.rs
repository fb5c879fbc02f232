//! Edits that several save rules offer.

use edit::{CallSite, indentation, insert, own_lines, replace};
use syntax::ast::{BinaryOperator, Expr, ExprKind, Name, StatementKind};
use syntax::{Document, Edit, Span};

use super::editor::constructor::{Addition, construction};
use super::editor::renames::free_names;
use super::report::{Hazard, MAX_ROWS_FOR_NAMES};
use crate::diagnostic::{Fix, Safety};

/// A line end and the indentation of a row that starts its line.
pub(super) fn line_break(document: &Document, row: u32) -> Option<String> {
    let indent = indentation(document, document.statements()[row as usize].span.start)?;
    Some(format!("{}{indent}", document.line_ending()))
}

/// Replaces a span of a row, unless a comment would go with it.
pub(super) fn overwrite(document: &Document, row: u32, relative: Span, text: impl Into<String>) -> Option<Edit> {
    let span = document.absolute(row, relative);
    document.comments(row).iter().all(|comment| !span.contains(comment.start)).then(|| replace(span, text))
}

/// Removes a row that has its lines to itself and no comment.
pub(super) fn remove_plain_row(document: &Document, row: u32) -> Option<Edit> {
    own_lines(document, row).filter(|_| document.comments(row).is_empty()).map(|_| edit::remove_row(document, row))
}

/// Gives an argument a name of its own, on the line before. A save never overwrites a name.
pub(super) fn name_the_argument(hazard: &Hazard) -> Option<Fix> {
    let (slot, document) = (hazard.slot()?, hazard.context.document);
    let (row, value) = (slot.call?.0, &slot.argument()?.value);
    let owner = hazard.node.name.as_deref().filter(|_| hazard.index != 0).unwrap_or("initial");
    let name = format!("{}_{}", emit::var_name_base(owner), hazard.name);
    let assignment = format!("{name} = {}{}", hazard.text(row, value.span), line_break(document, row)?);
    let edits = [
        insert(document.statements()[row as usize].span.start, assignment),
        replace(hazard.span(row, value.span), &name),
    ];
    // The value is now worked out ahead of all that stood before it.
    let mut overtakes = false;
    hazard.subject.kind(row).walk(&mut |expr| {
        let is_class = |name: &Name| name.starts_with(char::is_uppercase) || name == "super";
        let has_effect = matches!(expr.kind, ExprKind::Walrus(_))
            || expr.as_call().is_some_and(|call| !call.function.last_name().is_some_and(is_class));
        overtakes |= has_effect && expr.span.end <= value.span.start;
    });
    let is_usable = edit::names::is_identifier(&name) && hazard.locals()?.is_free(&name);
    is_usable.then(|| Fix::new(format!("Move the value to a variable, `{name}`"), Safety::when(!overtakes), edits))
}

/// Turns `x = T()` and the `parent.add_child(x)` right after it into `x = parent.add_child(T())`.
pub(super) fn build_in_place(hazard: &Hazard) -> Option<Fix> {
    let (document, subject) = (hazard.context.document, hazard.subject);
    let row = subject.outermost(hazard.node.attached.as_ref()?).statement;
    let (addition, built) = (Addition::of(subject.kind(row))?, row.checked_sub(1)?);
    let StatementKind::Assign { targets, value, .. } = subject.kind(built) else { return None };
    let holder = hazard.text(row, addition.child.span);
    if !hazard.plan.constructor.has(document, built)
        || !subject.passes_through(&hazard.node.built, built)
        || value.as_call().is_none()
        || !targets.iter().any(|target| hazard.text(built, target.span) == holder)
    {
        return None;
    }
    let (parent, span) = (addition.parent.as_name()?, hazard.span(built, value.span));
    let last = match addition.is_assigned {
        true => overwrite(document, row, addition.whole.span, holder)?,
        false => remove_plain_row(document, row)?,
    };
    let edits = [insert(span.start, format!("{parent}.add_child(")), insert(span.end, ")"), last];
    Some(Fix::new("Build the node inside `add_child`", Safety::Safe, edits))
}

/// Moves the value of `node.property = value`, or the operation of `node.property *= value`, into the node's call.
pub(super) fn move_into_call(hazard: &Hazard) -> Option<Fix> {
    let (slot, document, subject) = (hazard.slot()?, hazard.context.document, hazard.subject);
    let (site, (call_row, _)) = (slot.value.assigned.as_ref()?, slot.call?);
    let row = site.source.statement;
    let is_run_once = subject.outermost(site) == site.source && subject.top_statement(row) == row;
    if !is_run_once || !slot.is_by_root(site) || slot.refusal().is_some() || is_assigned_elsewhere(hazard, row) {
        return None;
    }
    let (value, text) = match subject.kind(row) {
        StatementKind::Assign { targets, value, .. } if matches!(&**targets, [only] if only.last_name() == Some(hazard.name)) =>
        {
            let is_bare = matches!(&value.kind, ExprKind::Tuple(items) if !is_parenthesised(value, items));
            let text = hazard.text(row, value.span);
            (value, if is_bare { format!("({text})") } else { text })
        }
        StatementKind::AugmentedAssign { operator, value, .. } => {
            let sign = match operator {
                BinaryOperator::Add => "+",
                BinaryOperator::Subtract => "-",
                BinaryOperator::Multiply => "*",
                BinaryOperator::Divide => "/",
                _ => return None,
            };
            // A tuple, which the engine would turn into a vector, means something else to an operator.
            let first = Some(&slot.argument()?.value)
                .filter(|first| first.as_call().is_some() || slot.value.value.as_number().is_some())?;
            (value, format!("{} {sign} {}", operand(hazard, call_row, first), operand(hazard, row, value)))
        }
        _ => return None,
    };
    let mut is_movable = true;
    let mut locals = Vec::new();
    for function in [Some(subject.member(row)), hazard.plan.constructor.function].into_iter().flatten() {
        locals.extend(own_names(document, function)?);
    }
    free_names(value, &mut Vec::new(), &mut |name| is_movable &= !locals.contains(&name));
    let (whole, call) = construction(subject.kind(call_row))?;
    let placed = match slot.argument() {
        Some(argument) => overwrite(document, call_row, argument.value.span, text)?,
        None => CallSite { document, row: call_row, span: whole.span, call }.add_keyword(hazard.name, &text),
    };
    // Only a position, rotation or scale is known to mean the same in the constructor.
    let is_same = row == call_row + 1
        && hazard.index != 0
        && slot.class.is_engine()
        && !slot.class.extends("Camera3D")
        && ["position", "rotation", "scale"].contains(&hazard.name.as_str());
    let edits = [placed, remove_plain_row(document, row).filter(|_| is_movable)?];
    Some(Fix::new(format!("Set `{}` in the constructor", hazard.name), Safety::when(is_same), edits))
}

/// The parameters and variables of a function that is short enough to read on a keystroke.
pub(super) fn own_names(document: &Document, function: u32) -> Option<Vec<&str>> {
    let rows = document.statements();
    let StatementKind::Function(header) = &*rows[function as usize].kind else { return None };
    let mut names: Vec<&str> = header.parameters.iter().map(|parameter| parameter.name.name.as_str()).collect();
    let body = &rows[function as usize + 1..rows[function as usize].block_end as usize];
    if body.len() > MAX_ROWS_FOR_NAMES as usize {
        return None;
    }
    body.iter().for_each(|row| row.kind.bound_names(&mut |name| names.push(name)));
    Some(names)
}

/// Whether the class assigns the same target in another row too, which would then decide the value.
fn is_assigned_elsewhere(hazard: &Hazard, row: u32) -> bool {
    let (subject, rows) = (hazard.subject, hazard.context.document.statements());
    let targets = |row: u32| {
        let mut texts = Vec::new();
        subject.kind(row).targets(&mut |target| {
            texts.extend((target.last_name() == Some(hazard.name)).then(|| hazard.text(row, target.span)));
        });
        texts
    };
    let (own, functions) = (targets(row), [Some(subject.member(row)), hazard.plan.constructor.function]);
    let mut bodies = functions.into_iter().flatten().map(|function| function + 1..rows[function as usize].block_end);
    bodies.any(|mut body| {
        body.len() > MAX_ROWS_FOR_NAMES as usize || body.any(|other| other != row && targets(other) == own)
    })
}

fn is_parenthesised(tuple: &Expr, items: &[Expr]) -> bool {
    items
        .first()
        .zip(items.last())
        .is_none_or(|(first, last)| tuple.span.start < first.span.start && last.span.end < tuple.span.end)
}

fn operand(hazard: &Hazard, row: u32, expr: &Expr) -> String {
    let is_atom =
        expr.last_name().is_some() || matches!(expr.kind, ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Call(_));
    if is_atom { hazard.text(row, expr.span) } else { format!("({})", hazard.text(row, expr.span)) }
}
