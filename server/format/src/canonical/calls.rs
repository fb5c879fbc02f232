//! The arguments of a node's call: their spelling, their order, and those that only repeat a default.

use std::hash::BuildHasher;
use std::sync::Arc;

use edit::CallSite;
use emit::UsedTypes;
use model::{Class, Module, NodeValue, SceneNode, Session, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use syntax::ast::{Argument, ArgumentKind, Expr, ExprKind, Name, ParameterKind};
use syntax::layout::{Style, statement};
use syntax::{Edit, Span};

use super::imports::Names;
use super::{EmitDiff, Part, PartKind, resolve};
use crate::literals::{is_literal, is_shape, is_stored_whole};

/// The calls found to be canonical, by a hash of their text, their class and which of their values are known.
#[derive(Default)]
pub struct Canonical {
    calls: FxHashSet<u64>,
    /// Held so that no other class takes an address that went into a hash.
    classes: FxHashMap<usize, Arc<Class>>,
}

pub struct Calls<'a> {
    session: &'a Session<'a>,
    module: &'a Module,
    text: &'a str,
    canonical: &'a mut Canonical,
    names: Names<'a>,
    /// By the address of a class, and whether its own `__init__` is passed over.
    forwarding: FxHashMap<(usize, bool), Option<Vec<Name>>>,
}

/// A difference, before it is known to be safe.
enum Difference {
    Default(usize),
    Value(usize, String, UsedTypes),
    /// For each argument's place, the argument that belongs there.
    Order(Vec<usize>),
    Unchecked(usize),
}

impl<'a> Calls<'a> {
    pub fn new(session: &'a Session<'a>, module: &'a Module, text: &'a str, canonical: &'a mut Canonical) -> Calls<'a> {
        if canonical.calls.len() + canonical.classes.len() > 4 * module.document.statements().len() + 1024 {
            *canonical = Canonical::default();
        }
        Calls {
            session,
            module,
            text,
            canonical,
            names: Names::new(session, module, text),
            forwarding: FxHashMap::default(),
        }
    }

    pub fn compare(&mut self, site: CallSite, node: &SceneNode, diff: &mut EmitDiff) {
        let Some(class) = &node.class else { return };
        let (address, is_root) = (Arc::as_ptr(class).addr(), node.parent.is_none());
        let known = site.call.arguments.iter().fold(0_u64, |known, argument| {
            known.rotate_left(1)
                ^ u64::from(stored(site, node, argument).is_some_and(|(_, value)| value.unknown().is_none()))
        });
        let key = FxBuildHasher.hash_one((address, is_root, known, self.source(site, site.span)));
        if self.canonical.calls.contains(&key) {
            return;
        }
        let mut differences = self.differences(site, node, class);
        if differences.is_empty() {
            self.canonical.calls.insert(key);
            self.canonical.classes.entry(address).or_insert_with(|| class.clone());
            return;
        }
        differences.retain(|difference| {
            let Difference::Unchecked(index) = difference else { return true };
            diff.kept.push(site.document.absolute(site.row, site.call.arguments[*index].value.span));
            false
        });
        let callee = resolve(self.session, self.module, &site.call.function);
        if !is_root && !matches!(callee, Some(Value::Class(named)) if named.is(class)) {
            return;
        }
        let session = self.session;
        let taken =
            self.forwarding.entry((address, is_root)).or_insert_with(|| own_parameters(session, class, is_root));
        let Some(taken) = taken.clone() else { return };
        let is_taken = |index: &usize| match &site.call.arguments[*index].kind {
            ArgumentKind::Keyword(keyword) => taken.contains(keyword),
            _ => !taken.is_empty(),
        };
        differences
            .retain(|it| !matches!(it, Difference::Default(index) | Difference::Value(index, ..) if is_taken(index)));
        diff.parts.extend(differences.into_iter().filter_map(|difference| self.part(site, difference)));
    }

    fn differences(&self, site: CallSite, node: &SceneNode, class: &Arc<Class>) -> Vec<Difference> {
        let mut differences = Vec::from_iter(order(site, class));
        for (index, argument) in site.call.arguments.iter().enumerate() {
            let Some((name, value)) = stored(site, node, argument) else { continue };
            let (expr, text) = (&argument.value, self.source(site, argument.value.span));
            if !is_literal(expr) || value.unknown().is_some() || !is_stored_whole(expr, value) {
                let is_unchecked = is_shape(value) && emit::expression_is_opaque(text, value);
                differences.extend(is_unchecked.then_some(Difference::Unchecked(index)));
                continue;
            }
            // A subclass of the root may have another default.
            let may_go =
                node.parent.is_some() && argument.kind != ArgumentKind::Positional && !runs_users_hook(class, name);
            let mut used = UsedTypes::new();
            if may_go && emit::can_leave_off(class, name, value) && !is_given_twice(site, name) {
                differences.push(Difference::Default(index));
            } else if expr.as_str().is_none()
                && let Ok(spelling) = emit::emit_value(value, &mut used)
                && spelling != text
                && !(is_shape(value) && emit::expression_describes(text, value))
                && flat(text) != flat(&spelling)
            {
                differences.push(Difference::Value(index, spelling, used));
            }
        }
        differences
    }

    fn part(&mut self, site: CallSite, difference: Difference) -> Option<Part> {
        let (document, arguments) = (site.document, &site.call.arguments);
        let absolute = |span: Span| document.absolute(site.row, span);
        let has_comment = |span: Span| {
            self.text[span.range()].contains('#')
                && document.comments(site.row).iter().any(|it| span.contains(it.start))
        };
        let label = |index: usize| match &arguments[index].kind {
            ArgumentKind::Keyword(keyword) => format!("`{keyword}`"),
            _ => format!("argument {}", index + 1),
        };
        let (kind, span, title, edits) = match difference {
            Difference::Default(index) if self.names.calls_only_helpers(&arguments[index].value) => {
                let title = format!("Leave off {}, which is the default", label(index));
                (PartKind::Default, arguments[index].span, title, site.remove(&[index]))
            }
            Difference::Value(index, spelling, used) => {
                let value = &arguments[index].value;
                if has_comment(absolute(value.span)) || !self.names.calls_only_helpers(value) {
                    return None;
                }
                let title = format!("Write {} as `{spelling}`", label(index));
                let mut edits = self.names.imports(&used, site.row)?;
                edits.push(edit::replace(absolute(value.span), spelling));
                (PartKind::Value, arguments[index].span, title, edits)
            }
            // A comment would be left beside another keyword.
            Difference::Order(order) if !has_comment(absolute(site.span)) && self.keeps_meaning(site, &order) => {
                let moved = order.iter().enumerate().filter(|(place, index)| place != *index);
                let edits: Vec<Edit> = moved
                    .map(|(place, index)| {
                        edit::replace(absolute(arguments[place].span), self.source(site, arguments[*index].span))
                    })
                    .collect();
                (PartKind::Order, site.span, "Put the keywords in the emitter's order".to_owned(), edits)
            }
            _ => return None,
        };
        Some(Part { kind, span: absolute(span), title, edits })
    }

    /// Whether no argument that may have an effect changes places with one that could see it.
    fn keeps_meaning(&self, site: CallSite, order: &[usize]) -> bool {
        let value = |index: &usize| &site.call.arguments[*index].value;
        let is_inert = |expr: &Expr| {
            let mut is_inert = self.names.calls_only_helpers(expr);
            expr.walk(&mut |it| {
                is_inert &= !matches!(it.kind, ExprKind::Walrus(_) | ExprKind::Other(_) | ExprKind::Comprehension(_))
            });
            is_inert
        };
        let variable = order.iter().filter(|index| !(is_literal(value(index)) && is_inert(value(index))));
        variable.clone().is_sorted() || variable.map(value).all(is_inert)
    }

    fn source(&self, site: CallSite, span: Span) -> &'a str {
        &self.text[site.document.absolute(site.row, span).range()]
    }
}

/// The property that an argument sets, if it sets just one, with the value that the constructor stores.
fn stored<'a>(site: CallSite, node: &'a SceneNode, argument: &Argument) -> Option<(&'a Name, &'a Value)> {
    let from_argument = |stored: &'a NodeValue| {
        let (value, written) = stored.overrides.as_ref().map_or((&stored.value, stored.written), |it| (&it.0, it.1));
        let place = (written.at.file, written.at.statement, written.at.span);
        (place == (node.built.source.file, site.row, argument.value.span)).then_some((&stored.name, value))
    };
    let mut found = node.values.iter().filter_map(from_argument);
    let (name, value) = found.next().filter(|_| found.next().is_none())?;
    let is_its_own = matches!(&argument.kind, ArgumentKind::Keyword(keyword) if keyword == name);
    (is_its_own || argument.kind == ArgumentKind::Positional).then_some((name, value))
}

/// Whether another argument may set the property too, as `size` does `size_x`, and would win without this one.
fn is_given_twice(site: CallSite, property: &str) -> bool {
    site.call.arguments.iter().any(|argument| match &argument.kind {
        ArgumentKind::Keyword(keyword) => matches!(property.strip_prefix(keyword.as_str()), Some("_x" | "_y")),
        kind => *kind == ArgumentKind::DoubleStar && (property.ends_with("_x") || property.ends_with("_y")),
    })
}

/// Only a run of keywords that the emitter all knows is sorted: another may set the same property as one of them.
fn order(site: CallSite, class: &Arc<Class>) -> Option<Difference> {
    let arguments = &site.call.arguments;
    let is_keyword = |argument: &Argument| matches!(argument.kind, ArgumentKind::Keyword(_));
    let run = arguments.iter().position(is_keyword)?..=arguments.iter().rposition(is_keyword)?;
    let rank = |argument: &Argument| match &argument.kind {
        ArgumentKind::Keyword(keyword) if !runs_users_hook(class, keyword) => emit::keyword_rank(class, keyword),
        _ => None,
    };
    let ranks: Vec<usize> = arguments[run.clone()].iter().map(rank).collect::<Option<_>>()?;
    let mut order: Vec<usize> = (0..arguments.len()).collect();
    order[run.clone()].sort_by_key(|index| ranks[index - run.start()]);
    (!order.is_sorted()).then_some(Difference::Order(order))
}

/// Such a hook can tell whether the keyword was given, and when.
fn runs_users_hook(class: &Arc<Class>, keyword: &str) -> bool {
    let hook = class.property(keyword).and_then(|property| class.member(property.on_change.as_ref()?));
    hook.is_some_and(|(owner, _)| !owner.is_engine())
}

/// The parameters of the user's `__init__` methods, which see their arguments as written. `None` if one of them may do
/// more with its other keywords than hand them on.
fn own_parameters(session: &Session, class: &Arc<Class>, skips_own: bool) -> Option<Vec<Name>> {
    let mut names = Vec::new();
    for owner in class.mro().skip(skips_own.into()).filter(|owner| !owner.is_engine()) {
        let Some(member) = owner.own_member("__init__") else { continue };
        let Value::Function(init) = &member.value else { return None };
        let source = init.body.as_ref().filter(|_| !init.is_wrapped)?.source;
        names.extend(init.parameters.iter().map(|parameter| parameter.name.clone()));
        let Some(extra) = init.parameters.iter().find(|it| it.kind == ParameterKind::ExtraKeywords) else { continue };
        let document = session.files().document(source.file).ok()?;
        let rows = document.statements();
        let (mut uses, mut forwards) = (0, 0);
        let is_extra = |expr: &Expr| expr.as_name() == Some(&extra.name);
        for row in &rows[source.statement as usize..rows[source.statement as usize].block_end as usize] {
            row.kind.walk(&mut |expr| {
                uses += usize::from(is_extra(expr));
                if let Some(call) =
                    expr.as_call().filter(|call| call.function.last_name().is_some_and(|it| it == "__init__"))
                {
                    forwards += call
                        .arguments
                        .iter()
                        .filter(|it| it.kind == ArgumentKind::DoubleStar && is_extra(&it.value))
                        .count();
                }
            });
        }
        if uses != forwards {
            return None;
        }
    }
    (!class.is_opaque).then_some(names)
}

/// An expression without what layout decides: quotes, line breaks and trailing commas.
fn flat(expression: &str) -> Option<String> {
    let style = Style { width: u16::MAX, magic_trailing_comma: false, ..Style::default() };
    statement(&format!("_({expression})"), "", style)
}
