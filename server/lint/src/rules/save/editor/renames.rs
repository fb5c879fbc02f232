//! The locals that a save renames after their nodes, and the names that this captures.

use emit::var_name_base;
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::ast::{Expr, ExprKind, Name, StatementKind};

use super::constructor::{assigned_name, construction};
use super::{Kind, Plan, Subject};

/// A row in which a name occurs, and whether the row binds it.
type Mention = (u32, bool);

pub fn plan_renames(subject: Subject, plan: &mut Plan) {
    let nodes = &subject.scene.nodes;
    let (mut taken, mut freed) = (FxHashSet::<Name>::default(), FxHashSet::<&Name>::default());
    let mut renames = Vec::new();
    for parent in nodes {
        let misnamed = |child: &usize| misnamed_local(subject, plan, *child).is_some();
        if !parent.children.iter().any(misnamed) {
            continue;
        }
        let mut seen = FxHashMap::<String, usize>::default();
        for &child in &parent.children {
            let Some(base) = nodes[child].name.as_deref().map(var_name_base) else { continue };
            let count = *seen.entry(base.clone()).and_modify(|count| *count += 1).or_default();
            let Some((row, local)) = misnamed_local(subject, plan, child) else { continue };
            let wanted = Name::from(if count == 0 { base } else { format!("{base}_{count}") });
            let is_assigned = plan.constructor.locals.contains_key(&wanted) && !freed.contains(&wanted);
            if !is_assigned && taken.insert(wanted.clone()) {
                freed.insert(local);
                renames.push((child, row, local, wanted));
            }
        }
    }
    let Some(function) = plan.constructor.function.filter(|_| !renames.is_empty()) else { return };
    // A local that has been renamed away no longer holds its name.
    taken.retain(|name| !freed.contains(name));
    let others = mentions(subject, function, &taken);
    let at_risk = renames.iter().filter(|(.., wanted)| others.contains_key(wanted));
    let at_risk: FxHashSet<Name> = at_risk.map(|(_, _, local, _)| (*local).clone()).collect();
    let own = if at_risk.is_empty() { FxHashMap::default() } else { mentions(subject, function, &at_risk) };
    for (node, row, local, wanted) in renames {
        let last_use = own.get(local).and_then(|mentions| mentions.last()).map_or(row, |(last, _)| *last);
        if others.get(&wanted).is_some_and(|others| collides(others, row, last_use)) {
            plan.add(Kind::RenameCollision, node, &wanted);
        } else {
            plan.renames.insert(node, wanted);
        }
    }
    plan.watched = taken.into_iter().chain(at_risk).collect();
}

/// The row and name of a node's local, unless the editor could have chosen that name.
pub fn misnamed_local<'a>(subject: Subject<'a>, plan: &Plan, node: usize) -> Option<(u32, &'a Name)> {
    let (row, name) = (plan.locals[node]?, subject.scene.nodes[node].name.as_ref()?);
    let local = assigned_name(subject.kind(row))?;
    let is_usual = emit::is_named_after(local, name);
    (!is_usual && construction(subject.kind(row))?.1.function.as_name().is_some()).then_some((row, local))
}

/// Whether the other uses of a name are spoilt by, or spoil, a local of that name that lives from `first` to `last`.
fn collides(others: &[Mention], first: u32, last: u32) -> bool {
    let is_global = others.iter().all(|(_, binds)| !binds);
    is_global || others.iter().find(|(row, _)| *row > first).is_some_and(|(row, binds)| !binds || *row <= last)
}

/// Where each of the names occurs in a function, in order, leaving out inner scopes that have a variable of that name.
fn mentions(subject: Subject, function: u32, names: &FxHashSet<Name>) -> FxHashMap<Name, Vec<Mention>> {
    let rows = subject.document.statements();
    let mut found = FxHashMap::<Name, Vec<Mention>>::default();
    let mut note = |name: &str, mention: Mention| {
        names.get(name).into_iter().for_each(|name| found.entry(name.clone()).or_default().push(mention));
    };
    let (mut hidden, mut hidden_until) = (Vec::<&str>::new(), 0);
    for row in function..rows[function as usize].block_end {
        let kind = subject.kind(row);
        if row >= hidden_until {
            hidden.clear();
        }
        let mut bound = Vec::new();
        kind.bound_names(&mut |name| bound.push(name));
        let outer = hidden.len();
        if !matches!(kind, StatementKind::AugmentedAssign { .. }) {
            kind.targets(&mut |target| hidden.extend(target.as_name().map(Name::as_str)));
        }
        if let StatementKind::Assign { value, .. } = kind {
            free_names(value, &mut hidden[..outer].to_vec(), &mut |name| note(name, (row, false)));
        }
        kind.children(&mut |expr| {
            if !matches!(kind, StatementKind::Assign { value, .. } if std::ptr::eq(value, expr)) && row != function {
                free_names(expr, &mut hidden, &mut |name| note(name, (row, false)));
            }
        });
        hidden.truncate(outer);
        if let StatementKind::Function(header) = kind {
            let parameters = header.parameters.iter().map(|parameter| parameter.name.name.as_str());
            if row == function {
                parameters.for_each(|name| note(name, (row, true)));
                continue;
            }
            bound.drain(..).filter(|name| !hidden.contains(name)).for_each(|name| note(name, (row, true)));
            hidden_until = hidden_until.max(rows[row as usize].block_end);
            hidden.extend(parameters);
            (row + 1..hidden_until).for_each(|inner| subject.kind(inner).bound_names(&mut |name| hidden.push(name)));
        }
        bound.into_iter().filter(|name| !hidden.contains(name)).for_each(|name| note(name, (row, true)));
    }
    found
}

/// Visits the names that an expression reads from outside itself.
pub fn free_names<'a>(expr: &'a Expr, hidden: &mut Vec<&'a str>, visit: &mut impl FnMut(&'a str)) {
    let outer = hidden.len();
    match &expr.kind {
        ExprKind::Name(name) if !hidden.contains(&name.as_str()) => visit(name),
        ExprKind::Lambda(lambda) => hidden.extend(lambda.parameters.iter().map(|it| it.name.name.as_str())),
        ExprKind::Comprehension(comprehension) => {
            for clause in &comprehension.clauses {
                clause.target.walk(&mut |target| hidden.extend(target.as_name().map(Name::as_str)));
            }
        }
        _ => {}
    }
    expr.children(&mut |child| free_names(child, hidden, visit));
    hidden.truncate(outer);
}
