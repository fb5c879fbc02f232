//! Code that sets one value from another in a way that the evaluator, and so the editor's own check, cannot follow.

use files::FileId;
use model::{Scene, Source};
use rustc_hash::FxHashMap;
use syntax::ast::{Expr, StatementKind};
use syntax::{Document, Encoding};

const TRANSFORM: [&str; 3] = ["position", "rotation", "scale"];
const BUILDERS: [&str; 3] = ["__init__", "on_enter_tree", "on_ready"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reach<'a> {
    Property(&'a str),
    AnyProperty,
    /// Those of the node's ancestors.
    TransformsAbove,
}

/// The first row that would give another result if a node's value were written.
pub(crate) struct Dependents<'a> {
    document: &'a Document,
    rows: FxHashMap<(usize, Reach<'a>), u32>,
}

impl<'a> Dependents<'a> {
    /// A node is known by the variable that the statement which builds it assigns.
    pub fn of(scene: &Scene, document: &'a Document, file: FileId) -> Dependents<'a> {
        let statements = document.statements();
        let spelling = |row: u32, expr: &Expr| document.slice(document.absolute(row, expr.span));
        let mut found = FxHashMap::<_, FxHashMap<Reach, u32>>::default();
        let mut note = |row: u32, handle: &Expr, reach| {
            found.entry(spelling(row, handle)).or_default().entry(reach).or_insert(row);
        };
        for method in document.children(Some(scene.nodes[0].built.source.statement)) {
            let header = &statements[method as usize];
            if !matches!(&*header.kind, StatementKind::Function(it) if BUILDERS.contains(&it.name.name.as_str())) {
                continue;
            }
            for row in method + 1..header.block_end {
                let kind = &statements[row as usize].kind;
                kind.targets(&mut |target| {
                    if let Some(set) = target.as_attribute().filter(|it| it.name.name.starts_with("world_")) {
                        note(row, &set.value, Reach::TransformsAbove);
                    }
                });
                kind.walk(&mut |expr| {
                    let Some(call) = expr.as_call() else { return };
                    if let Some(method) = call.function.as_attribute().filter(|it| it.name.name == "look_at") {
                        note(row, &method.value, Reach::Property("position"));
                        note(row, &method.value, Reach::TransformsAbove);
                    }
                    let is_setattr = call.function.as_name().is_some_and(|name| name == "setattr");
                    match &call.arguments[..] {
                        [node, name, _] if is_setattr && name.value.as_str().is_none() => {
                            note(row, &node.value, Reach::AnyProperty)
                        }
                        _ => {}
                    }
                });
            }
        }
        let unknown = scene.nodes.iter().flat_map(|node| &node.values).filter(|it| it.value.unknown().is_some());
        for source in unknown.map(|it| it.written.origin).filter(|it| it.file == file) {
            let Source { statement: row, span, .. } = source;
            statements[row as usize].kind.walk(&mut |expr| {
                let Some(read) = expr.as_attribute().filter(|_| span.contains(expr.span.start)) else { return };
                let local = read.name.name.strip_prefix("world_");
                note(row, &read.value, Reach::Property(local.unwrap_or(&read.name.name)));
                if local.is_some() {
                    note(row, &read.value, Reach::TransformsAbove);
                }
            });
        }

        let mut rows = FxHashMap::default();
        for (index, node) in scene.nodes.iter().enumerate().filter(|_| !found.is_empty()) {
            let (Source { statement: row, file: home, .. }, mut handles) = (node.built.source, Vec::new());
            if index == 0 {
                handles.push("self".into());
            } else if home == file {
                statements[row as usize].kind.targets(&mut |target| handles.push(spelling(row, target)));
            }
            for (&reach, &row) in handles.iter().filter_map(|handle| found.get(handle)).flatten() {
                let mut block = |node, reach| {
                    let first = rows.entry((node, reach)).or_insert(row);
                    *first = row.min(*first);
                };
                if reach != Reach::TransformsAbove {
                    block(index, reach);
                    continue;
                }
                for above in scene.lineage(index).skip(1) {
                    TRANSFORM.into_iter().for_each(|property| block(above, Reach::Property(property)));
                }
            }
        }
        Dependents { document, rows }
    }

    /// A sentence, if writing the value might not give the live scene.
    pub fn obstacle(&self, node: usize, property: &str) -> Option<String> {
        let line = |row: &u32| {
            self.document.position(self.document.statements()[*row as usize].span.start, Encoding::Utf8).line + 1
        };
        let overwritten = self.rows.get(&(node, Reach::AnyProperty));
        overwritten.map(|row| format!("The `setattr` on line {} may overwrite it.", line(row))).or_else(|| {
            let row = self.rows.get(&(node, Reach::Property(property)))?;
            Some(format!("Line {} works out another value from it, which would change too.", line(row)))
        })
    }
}
