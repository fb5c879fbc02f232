//! What the editor reads in the text of a scene class: the simple statements directly in `__init__`, and no others.

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::ast::{ArgumentKind, Call, Expr, ExprKind, Name, StatementKind};
use syntax::{Document, Traits};

#[derive(Clone, Default)]
pub struct Constructor {
    pub class: u32,
    /// The row of `def __init__`.
    pub function: Option<u32>,
    pub super_call: Option<u32>,
    pub locals: FxHashMap<Name, Local>,
    /// The first block or method call that adds children. With one, a save looks no deeper than the root's children.
    pub out_of_reach: Option<u32>,
}

/// A name that is the first target of an unannotated assignment.
#[derive(Clone, Copy)]
pub struct Local {
    /// The first such assignment, which the editor takes for the construction.
    pub assigned: u32,
    /// The last bare `parent.add_child(name)`, which is the only one that counts.
    pub added: Option<u32>,
}

/// A statement whose whole value is `parent.add_child(child)`.
pub struct Addition<'a> {
    pub whole: &'a Expr,
    pub parent: &'a Expr,
    pub child: &'a Expr,
    pub by_keyword: bool,
    pub is_assigned: bool,
}

impl Constructor {
    pub fn read(document: &Document, class: u32) -> Constructor {
        let rows = document.statements();
        let function = method(document, class, "__init__");
        let mut constructor = Constructor { class, function, ..Constructor::default() };
        let Some(function) = function else { return constructor };
        constructor.locals.reserve((rows[function as usize].block_end - function) as usize / 2);
        let mut searched = FxHashSet::default();
        let is_method = |row: &u32| rows[*row as usize].traits.contains(Traits::DEFINES_FUNCTION);
        let has_helpers = document.children(Some(class)).filter(is_method).nth(1).is_some();
        for row in document.children(Some(function)) {
            let statement = &rows[row as usize];
            if statement.traits.contains(Traits::CALLS_SUPER_INIT) && statement.block_end == row + 1 {
                constructor.super_call.get_or_insert(row);
            }
            if let Some(name) = assigned_name(&statement.kind) {
                constructor.locals.entry(name.clone()).or_insert(Local { assigned: row, added: None });
            } else if let Some(name) = Addition::of(&statement.kind).and_then(|addition| addition.local()) {
                constructor.locals.get_mut(name).into_iter().for_each(|local| local.added = Some(row));
                continue;
            }
            let may_add = has_helpers || statement.block_end > row + 1;
            if may_add && constructor.out_of_reach.is_none() && adds_out_of_reach(document, class, row, &mut searched) {
                constructor.out_of_reach = Some(row);
            }
        }
        constructor
    }

    /// Whether the row is directly in `__init__`.
    pub fn has(&self, document: &Document, row: u32) -> bool {
        self.function.is_some() && document.statements()[row as usize].parent == self.function
    }
}

impl<'a> Addition<'a> {
    pub fn of(kind: &'a StatementKind) -> Option<Addition<'a>> {
        let whole = value_of(kind)?;
        let call = whole.as_call()?;
        let callee = call.function.as_attribute().filter(|callee| callee.name.name == "add_child")?;
        let [argument] = &*call.arguments else { return None };
        Some(Addition {
            whole,
            parent: &callee.value,
            child: &argument.value,
            by_keyword: argument.kind != ArgumentKind::Positional,
            is_assigned: matches!(kind, StatementKind::Assign { .. }),
        })
    }

    /// The `x` of a bare `parent.add_child(x)`.
    pub fn local(&self) -> Option<&'a Name> {
        self.child.as_name().filter(|_| !self.is_assigned && !self.by_keyword && self.parent.as_name().is_some())
    }
}

/// The call that a row builds its node with: its value, or the argument of its `add_child`.
pub fn construction(kind: &StatementKind) -> Option<(&Expr, &Call)> {
    let expr = Addition::of(kind).map(|addition| addition.child).or_else(|| value_of(kind))?;
    Some((expr, expr.as_call()?))
}

pub fn value_of(kind: &StatementKind) -> Option<&Expr> {
    if let StatementKind::Expression(value) | StatementKind::Assign { value, .. } = kind { Some(value) } else { None }
}

pub fn assigned_name(kind: &StatementKind) -> Option<&Name> {
    if let StatementKind::Assign { targets, annotated: false, .. } = kind { targets[0].as_name() } else { None }
}

/// All of a row that decides how nodes are matched, and any `watched` name in it. Editing a value leaves it the same.
pub fn skeleton(kind: &StatementKind, watched: &FxHashSet<Name>) -> Vec<Name> {
    fn add(expr: &Expr, watched: &FxHashSet<Name>, words: &mut Vec<Name>) {
        let Some(call) = expr.as_call() else {
            words.extend(expr.last_name().cloned());
            words.extend((expr.as_name().is_none()).then(|| Name::new_static(".")));
            return expr.children(&mut |child| add(child, watched, words));
        };
        words.push(Name::new_static("("));
        add(&call.function, watched, words);
        for argument in &call.arguments {
            match argument.kind {
                ArgumentKind::Keyword(_) => argument.value.walk(&mut |inner| {
                    let matters = |name: &&Name| *name == "self" || *name == "add_child" || watched.contains(*name);
                    words.extend(inner.last_name().filter(matters).cloned());
                }),
                ArgumentKind::Positional => add(&argument.value, watched, words),
                ArgumentKind::Star | ArgumentKind::DoubleStar => {
                    words.push(Name::new_static("*"));
                    add(&argument.value, watched, words);
                }
            }
        }
    }
    let mut words = Vec::from_iter(assigned_name(kind).cloned());
    kind.children(&mut |expr| add(expr, watched, &mut words));
    words
}

fn method(document: &Document, class: u32, name: &str) -> Option<u32> {
    let is_it = |row: &u32| matches!(&*document.statements()[*row as usize].kind, StatementKind::Function(header) if header.name.name == name);
    document.children(Some(class)).filter(is_it).last()
}

/// Whether a row of `__init__` is a block with an `add_child` in it, or leads through `self.method()` calls to one.
fn adds_out_of_reach(document: &Document, class: u32, row: u32, searched: &mut FxHashSet<Name>) -> bool {
    let rows = document.statements();
    let (mut next, mut pending) = (Some(row), Vec::new());
    while let Some(header) = next {
        let block = &rows[header as usize..rows[header as usize].block_end as usize];
        let mut adds = false;
        for statement in block {
            statement.kind.walk(&mut |expr| {
                let ExprKind::Call(call) = &expr.kind else { return };
                let Some(callee) = call.function.as_attribute() else { return };
                let Some(receiver) = callee.value.as_name() else { return };
                adds |= callee.name.name == "add_child" && !call.arguments.is_empty();
                if receiver == "self" && searched.insert(callee.name.name.clone()) {
                    pending.extend(method(document, class, &callee.name.name));
                }
            });
        }
        if adds && block.len() > 1 {
            return true;
        }
        next = pending.pop();
    }
    false
}
