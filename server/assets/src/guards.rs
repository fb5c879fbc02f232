//! Guards that the evaluator cannot decide, told from the code around a path.

use files::FileId;
use model::uses::assets::{Access, AssetUse, Medium};
use syntax::Document;
use syntax::ast::{Expr, ExprKind, StatementKind};

/// How many rows before or after a path are searched.
const REACH: usize = 16;
/// In a condition, they ask what is on the disk or which system this is.
const QUESTIONS: [&str; 8] = ["listdir", "scandir", "iterdir", "glob", "rglob", "platform", "system", "uname"];

/// Whether the path may never be opened where it is wrong.
pub(crate) fn is_guarded(document: &Document, file: FileId, asset: &AssetUse) -> bool {
    let (rows, row) = (document.statements(), asset.written.at.statement);
    if asset.written.at.file != file {
        return false;
    }
    // A clip that is given its samples has only a name.
    let mut next = rows[row as usize..].iter().take(REACH);
    if asset.access == Access::Load(Medium::Sound)
        && next.any(|row| any_in(&row.kind, |it| is_named(it, "backend_data")))
    {
        return true;
    }
    let is_literal = asset.written.origin.span.len() as usize == asset.path.len() + 2;
    let mut is_conditional = false;
    for header in document.enclosing(row) {
        match &*rows[header as usize].kind {
            StatementKind::Function(_) | StatementKind::Class(_) => break,
            // The condition may be there to skip this very item.
            StatementKind::For { .. } => {
                let mut before = rows[header as usize..row as usize].iter().rev().take(REACH);
                if !is_literal && (is_conditional || before.any(|row| matches!(*row.kind, StatementKind::Continue))) {
                    return true;
                }
            }
            _ => {
                for clause in clauses(document, header).map(|row| &*rows[row as usize].kind) {
                    is_conditional |= matches!(clause, StatementKind::If(_));
                    if matches!(clause, StatementKind::If(_) | StatementKind::Elif(_)) && any_in(clause, is_question) {
                        return true;
                    }
                }
            }
        }
    }
    false
}

/// A header, and the clauses of its `if` that come before it.
fn clauses(document: &Document, header: u32) -> impl Iterator<Item = u32> {
    let rows = document.statements();
    let earlier = move |row: &u32| {
        let own = &rows[*row as usize];
        let last = row.checked_sub(1).filter(|_| matches!(*own.kind, StatementKind::Elif(_) | StatementKind::Else));
        std::iter::successors(last, |row| rows[*row as usize].parent)
            .find(|row| rows[*row as usize].parent == own.parent)
    };
    std::iter::successors(Some(header), earlier).take(REACH)
}

fn is_question(expr: &Expr) -> bool {
    QUESTIONS.iter().any(|word| is_named(expr, word))
        || is_named(expr, "name") && expr.as_attribute().is_some_and(|it| is_named(&it.value, "os"))
}

/// Whether the result of `get_file` is written to, or tested.
pub(crate) fn is_handled(document: &Document, file: FileId, asset: &AssetUse) -> bool {
    let at = asset.written.at;
    let Some(rows) = document.statements().get(at.statement as usize..).filter(|_| at.file == file) else {
        return false;
    };
    let holder = match &*rows[0].kind {
        StatementKind::Assign { targets, .. } => targets[0].last_name(),
        _ => None,
    };
    rows.iter().take(REACH).enumerate().any(|(index, row)| {
        let is_it = |expr: &Expr| match expr.as_call() {
            Some(call) => index == 0 && call.arguments.first().is_some_and(|path| path.value.span == at.span),
            None => holder.is_some() && expr.last_name() == holder,
        };
        matches!(&*row.kind, StatementKind::If(test) | StatementKind::Elif(test) if is_it(test))
            || any_in(&row.kind, |expr| match &expr.kind {
                ExprKind::Attribute(it) => matches!(it.name.name.as_str(), "write" | "clear") && is_it(&it.value),
                ExprKind::Compare(subject, _) | ExprKind::Unary(_, subject) => is_it(subject),
                ExprKind::And(operands) | ExprKind::Or(operands) => operands.iter().any(is_it),
                ExprKind::Conditional(parts) => is_it(&parts[0]),
                ExprKind::Call(call) => {
                    is_named(&call.function, "bool") && call.arguments.iter().any(|it| is_it(&it.value))
                }
                _ => false,
            })
    })
}

fn is_named(expr: &Expr, name: &str) -> bool {
    expr.last_name().is_some_and(|own| own == name)
}

fn any_in(row: &StatementKind, test: impl Fn(&Expr) -> bool) -> bool {
    let mut is_found = false;
    row.walk(&mut |expr| is_found |= test(expr));
    is_found
}
