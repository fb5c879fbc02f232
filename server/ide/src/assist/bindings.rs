//! Where names are assigned.

use rustc_hash::FxHashMap;
use syntax::ast::{Name, StatementKind};
use syntax::{Document, Traits};

/// The rows that bind each local of a function, or each attribute of a class's `self`.
#[derive(Default)]
pub(super) struct Bindings {
    latest: FxHashMap<Name, usize>,
    /// Each with the position of the same name's previous binding.
    rows: Vec<(u32, Option<usize>)>,
}

impl Bindings {
    pub fn under(document: &Document, header: u32) -> Bindings {
        let (rows, mut bindings) = (document.statements(), Bindings::default());
        let is_class = rows[header as usize].traits.contains(Traits::DEFINES_CLASS);
        let mut row = header + 1;
        while row < rows[header as usize].block_end {
            let statement = &rows[row as usize];
            let mut bind = |name: Name| {
                let previous = bindings.latest.insert(name, bindings.rows.len());
                bindings.rows.push((row, previous));
            };
            match &*statement.kind {
                _ if is_class && !statement.traits.contains(Traits::STORES_ATTRIBUTE) => {}
                kind if is_class => kind.targets(&mut |target| {
                    let own = target.as_attribute().filter(|it| it.value.as_name().is_some_and(|name| name == "self"));
                    own.into_iter().for_each(|attribute| bind(attribute.name.name.clone()));
                }),
                StatementKind::Expression(_) | StatementKind::Broken(_) => {}
                kind @ StatementKind::Assign { .. } => {
                    kind.targets(&mut |target| target.as_name().cloned().into_iter().for_each(&mut bind))
                }
                kind => kind.bound_names(&mut |name| bind(name.into())),
            }
            let skipped =
                if is_class { Traits::DEFINES_CLASS } else { Traits::DEFINES_CLASS | Traits::DEFINES_FUNCTION };
            row = if statement.traits.intersects(skipped) { statement.block_end } else { row + 1 };
        }
        bindings
    }

    /// Last first.
    pub fn of(&self, name: &str) -> impl Iterator<Item = u32> + use<'_> {
        std::iter::successors(self.latest.get(name).copied(), |at| self.rows[*at].1).map(|at| self.rows[at].0)
    }

    /// Each name with its last row, in order.
    pub fn all(&self) -> Vec<(Name, u32)> {
        let mut all: Vec<_> = self.latest.iter().map(|(name, at)| (name.clone(), self.rows[*at].0)).collect();
        all.sort_by_key(|(_, row)| *row);
        all
    }
}
