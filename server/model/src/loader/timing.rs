//! Which functions may run while top-level code does. It goes by names, and errs towards "may".

use std::ops::Range;
use std::sync::Arc;

use files::{FileId, Snapshot};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::Document;
use syntax::ast::{Expr, Name, StatementKind};

use super::outline::{block, enclosing_scopes, is_decorated, is_main_block, kind, main_blocks};

/// Only top-level code, and the functions that it names, are ever read.
#[derive(Default)]
pub(super) struct Timing {
    documents: Vec<Arc<Document>>,
    /// What a mention of each name leads to. Entries go as they are followed.
    leads: FxHashMap<Name, Vec<Lead>>,
    mentions: FxHashSet<Name>,
    /// Functions of the first file.
    at_top: FxHashSet<u32>,
    from_main_block: FxHashSet<u32>,
}

enum Lead {
    /// An index into `documents`, and a row.
    Function(usize, u32),
    Method(usize, u32),
    /// A base class, or what an alias stands for.
    Name(Name),
}

impl Timing {
    /// The answers are about the first file. The others are those whose top level may call it.
    pub fn of(files: &Snapshot, callers: &[FileId]) -> Timing {
        let documents: Vec<_> = callers.iter().filter_map(|file| files.document(*file).ok()).collect();
        let mut timing = Timing { documents: documents.clone(), ..Timing::default() };
        let mut named = vec![Name::new_static("__init_subclass__")];
        for (index, document) in documents.iter().enumerate() {
            timing.read_top_level(index, document, &mut named);
        }
        timing.at_top = timing.follow(named, true);

        let mut named = Vec::new();
        for document in documents.first().into_iter() {
            main_blocks(document).for_each(|header| mentions_in(document, block(document, header), &mut named));
        }
        let at_top = timing.mentions.clone();
        timing.from_main_block = timing.follow(named, false);
        Timing { mentions: at_top, ..timing }
    }

    pub fn mentions_at_top(&self, name: &str) -> bool {
        self.mentions.contains(name)
    }

    pub fn may_run_at_top(&self, row: u32) -> bool {
        self.is_within(row, &self.at_top)
    }

    /// Whether the row is in a plain function that the file's main block calls, and so may be meant for that alone.
    pub fn serves_main_block(&self, row: u32) -> bool {
        self.is_within(row, &self.from_main_block)
    }

    fn is_within(&self, row: u32, functions: &FxHashSet<u32>) -> bool {
        self.documents.first().is_some_and(|it| enclosing_scopes(it, row).any(|header| functions.contains(&header)))
    }

    fn read_top_level(&mut self, index: usize, document: &Document, named: &mut Vec<Name>) {
        let mut lead = |name: &Name, lead| self.leads.entry(name.clone()).or_default().push(lead);
        let mut row = 0;
        while (row as usize) < document.statements().len() {
            let mut next = row + 1;
            match kind(document, row) {
                StatementKind::Function(function) => {
                    let name = &function.name.name;
                    match enclosing_scopes(document, row).next().map(|class| kind(document, class)) {
                        // Building or using an instance may call any of its special methods.
                        Some(StatementKind::Class(class)) if name.starts_with("__") && name != "__init_subclass__" => {
                            lead(&class.name.name, Lead::Method(index, row));
                            if !name.ends_with("__") {
                                lead(name, Lead::Method(index, row));
                            }
                        }
                        Some(_) => lead(name, Lead::Method(index, row)),
                        None => {
                            lead(name, Lead::Function(index, row));
                            named.extend(is_decorated(document, row).then(|| name.clone()));
                        }
                    }
                    function.parameters.iter().flat_map(|it| &it.default).for_each(|it| names_in(it, named));
                    next = block(document, row).end;
                }
                StatementKind::Class(class) => {
                    for base in &class.arguments {
                        match base.value.last_name() {
                            Some(name) => lead(&class.name.name, Lead::Name(name.clone())),
                            None => names_in(&base.value, named),
                        }
                    }
                }
                StatementKind::ImportFrom(import) => {
                    for (alias, name) in import.names.iter().filter_map(|it| Some((it.alias.as_ref()?, &it.name))) {
                        lead(&alias.name, Lead::Name(name.name.clone()));
                    }
                }
                StatementKind::If(_) if is_main_block(document, row) => next = block(document, row).end,
                _ => mentions_in(document, row..next, named),
            }
            row = next;
        }
    }

    /// The functions of the first file that these names lead to.
    fn follow(&mut self, mut named: Vec<Name>, into_methods: bool) -> FxHashSet<u32> {
        let mut entered = FxHashSet::default();
        while let Some(name) = named.pop() {
            for lead in self.leads.remove(&name).unwrap_or_default() {
                match lead {
                    Lead::Name(name) => named.push(name),
                    Lead::Method(..) if !into_methods => {}
                    Lead::Function(index, row) | Lead::Method(index, row) => {
                        entered.extend((index == 0).then_some(row));
                        mentions_in(&self.documents[index], block(&self.documents[index], row), &mut named);
                    }
                }
            }
            self.mentions.insert(name);
        }
        entered
    }
}

fn mentions_in(document: &Document, rows: Range<u32>, named: &mut Vec<Name>) {
    for row in rows {
        match kind(document, row) {
            StatementKind::Broken(broken) => named.extend_from_slice(&broken.words),
            statement => statement.children(&mut |expr| names_in(expr, named)),
        }
    }
}

fn names_in(expr: &Expr, named: &mut Vec<Name>) {
    expr.walk(&mut |expr| named.extend(expr.last_name().cloned()));
}
