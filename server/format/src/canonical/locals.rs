//! Naming a local after its node, as the emitter does.

use std::collections::BTreeMap;

use edit::CallSite;
use edit::names::Locals;
use model::SceneNode;
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::ast::{ArgumentKind, Expr, Name, StatementKind};
use syntax::{Document, Span};

use super::{Part, PartKind, is_init};

/// By the row of an `__init__`, then the row directly in it that binds the local.
#[derive(Default)]
pub struct Renames(BTreeMap<u32, BTreeMap<u32, Rename>>);

struct Rename {
    local: Name,
    span: Span,
    base: String,
}

impl Renames {
    pub fn consider(&mut self, site: CallSite, node: &SceneNode) {
        let statement = &site.document.statements()[site.row as usize];
        if let StatementKind::Assign { targets, value, .. } = &*statement.kind
            && let [target] = &targets[..]
            && let (Some(local), Some(name), Some(init)) = (target.as_name(), &node.name, statement.parent)
            && value.span == site.span
            && is_init(site.document, init)
            && !emit::is_named_after(local, name)
            && has_fixed_name(site, node)
        {
            let base = emit::var_name_base(name);
            let rename = Rename { local: local.clone(), span: site.document.absolute(site.row, target.span), base };
            self.0.entry(init).or_default().entry(site.row).or_insert(rename);
        }
    }

    /// Each takes the first of `base`, `base_1`, `base_2` that is free, since the engine's editor keeps them all.
    pub fn parts(self, document: &Document) -> Vec<Part> {
        let mut parts = Vec::new();
        for (init, renames) in self.0 {
            let locals = Locals::of(document, init);
            let mut bindings = FxHashMap::<&str, usize>::default();
            for row in &document.statements()[init as usize..document.statements()[init as usize].block_end as usize] {
                row.kind.bound_names(&mut |name| *bindings.entry(name).or_default() += 1);
            }
            let (mut counts, mut given) = (FxHashMap::<String, usize>::default(), FxHashSet::default());
            for Rename { local, span, base } in renames.into_values() {
                if bindings.get(local.as_str()) != Some(&1)
                    || !locals.can_rename(&local)
                    || !edit::names::is_identifier(&base)
                    || base == "__debug__"
                {
                    continue;
                }
                let count = counts.entry(base.clone()).or_default();
                let name = loop {
                    let name = if *count == 0 { base.clone() } else { format!("{base}_{count}") };
                    *count += 1;
                    if locals.is_free(&name) && given.insert(name.clone()) {
                        break name;
                    }
                };
                if let Some(edits) = locals.rename(&[(&local, &name)]) {
                    parts.push(Part {
                        kind: PartKind::Local,
                        span,
                        title: format!("Rename `{local}` to `{name}`"),
                        edits,
                    });
                }
            }
        }
        parts
    }
}

/// Whether every run of the call gives its node the same name.
fn has_fixed_name(site: CallSite, node: &SceneNode) -> bool {
    let is_the_name = |expr: &Expr| expr.as_str().is_some() && expr.as_str() == node.name.as_ref();
    let mut arguments = site.call.arguments.iter();
    match node.value("name") {
        Some(name) => name.assigned.is_none() && arguments.any(|argument| is_the_name(&argument.value)),
        None => {
            site.call.function.last_name().map(Name::as_str) == node.class_name()
                && arguments.all(|argument| argument.kind != ArgumentKind::DoubleStar)
        }
    }
}
