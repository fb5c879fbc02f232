//! Which statements serve this scene alone, and run once for it.

use std::cell::OnceCell;

use files::FileId;
use model::{Source, Value};
use rustc_hash::FxHashMap;
use syntax::Document;
use syntax::ast::{Expr, ExprKind, StatementKind};

use super::patch::encloses;
use super::{Refusal, Result, State, refusal};
use crate::names;

/// Deeper chains of helpers count as shared, which also ends a recursive one.
const MAX_CALL_DEPTH: usize = 32;

pub(super) struct Ownership<'a> {
    state: &'a State,
    /// For each function's name, the places that mention it.
    mentions: OnceCell<FxHashMap<&'a str, Vec<Source>>>,
}

/// What else a statement serves.
#[derive(Clone, Copy)]
pub(super) enum Shared {
    File(FileId),
    /// With the row of the `class` or `def`.
    Definition(u32),
    Module,
    Loop,
}

impl<'a> Ownership<'a> {
    pub fn new(state: &'a State) -> Ownership<'a> {
        Ownership { state, mentions: OnceCell::new() }
    }

    /// Refuses unless the code runs once, and only for this scene. `what` completes "… is decided".
    pub fn require(&self, source: Source, what: impl FnOnce() -> String) -> Result<()> {
        self.sharing(source, 0).map_or(Ok(()), |shared| Err(self.explain(shared, &what())))
    }

    pub fn owns(&self, source: Source) -> bool {
        self.sharing(source, 0).is_none()
    }

    /// Whether the code is the scene's alone, even if it is in a loop.
    pub fn owns_function(&self, source: Source) -> bool {
        self.function_sharing(source, 0).is_none()
    }

    pub fn explain(&self, shared: Shared, what: &str) -> Refusal {
        let state = self.state;
        match shared {
            Shared::File(file) => {
                let path = state.files.path(file);
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                refusal!("{what} in `{name}`, which other scenes may share. Edit it there.")
            }
            Shared::Definition(row) => match state.kind(row) {
                StatementKind::Class(class) => {
                    refusal!("{what} in the class `{}`, which other nodes may share. Edit it there.", class.name.name)
                }
                _ => refusal!("{what} in a helper (line {}) that serves other nodes too.", state.line(row)),
            },
            Shared::Module => refusal!("{what} outside the scene's class."),
            Shared::Loop => refusal!("{what} in a loop, by a statement that serves several nodes."),
        }
    }

    fn sharing(&self, source: Source, depth: usize) -> Option<Shared> {
        let repeated = || is_repeated(self.state.document(), source).then_some(Shared::Loop);
        self.function_sharing(source, depth).or_else(repeated)
    }

    fn function_sharing(&self, source: Source, depth: usize) -> Option<Shared> {
        let (state, document) = (self.state, self.state.document());
        if source.file != state.file {
            return Some(Shared::File(source.file));
        }
        let Some(function) = names::scope_of(document, source.statement) else { return Some(Shared::Module) };
        let StatementKind::Function(header) = state.kind(function) else { return Some(Shared::Module) };
        let (name, around) = (header.name.name.as_str(), names::scope_of(document, function));
        match around.map(|row| (row, state.kind(row))) {
            Some((class, StatementKind::Class(_))) if class != state.class_row() => {
                return Some(Shared::Definition(class));
            }
            Some((_, StatementKind::Class(_))) if self.is_called_by_engine(name) => return None,
            _ => {}
        }
        match self.mentions().get(name).map_or(&[][..], Vec::as_slice) {
            // A base class calls it.
            [] => None,
            [only] if depth < MAX_CALL_DEPTH && self.sharing(*only, depth + 1).is_none() => None,
            _ => Some(Shared::Definition(function)),
        }
    }

    fn is_called_by_engine(&self, method: &str) -> bool {
        let member = self.state.scene.nodes[0].class.as_ref().and_then(|class| class.own_member(method));
        matches!(method, "__init__" | "on_enter_tree" | "on_ready")
            || member.is_some_and(|member| matches!(&member.value, Value::Function(it) if it.hook.is_some()))
    }

    fn mentions(&self) -> &FxHashMap<&'a str, Vec<Source>> {
        self.mentions.get_or_init(|| {
            let (state, rows) = (self.state, self.state.document().statements());
            let mut mentions = FxHashMap::<&str, Vec<Source>>::default();
            let mut defined_in = FxHashMap::<&str, Vec<Option<u32>>>::default();
            for row in rows {
                if let StatementKind::Function(function) = &*row.kind {
                    defined_in.entry(&function.name.name).or_default().push(row.parent);
                }
            }
            for (row, statement) in rows.iter().zip(0..) {
                row.kind.walk(&mut |expr: &'a Expr| {
                    let Some((name, homes)) = expr.last_name().and_then(|it| defined_in.get_key_value(it.as_str()))
                    else {
                        return;
                    };
                    // Another class of the file may call its own method of the same name.
                    let is_on_self =
                        expr.as_attribute().and_then(|it| it.value.as_name()).is_some_and(|it| it == "self");
                    let class = top_row(state.document(), statement);
                    if !(is_on_self && class != state.class_row() && homes.contains(&Some(class))) {
                        mentions.entry(name).or_default().push(Source { file: state.file, statement, span: expr.span });
                    }
                });
            }
            self.add_importers(&mut mentions);
            mentions
        })
    }

    /// A function at the top level may be imported by another file.
    fn add_importers(&self, mentions: &mut FxHashMap<&'a str, Vec<Source>>) {
        let (state, files) = (self.state, &self.state.files);
        let is_function = |name: &&str| matches!(state.module.global(name), Some(Value::Function(_)));
        let functions: Vec<&str> = mentions.keys().copied().filter(is_function).collect();
        let path = files.path(state.file);
        let Some(stem) = path.file_stem().and_then(|stem| stem.to_str()).filter(|_| !functions.is_empty()) else {
            return;
        };
        for &file in files.python_files(&files.project(state.file)).iter().filter(|file| **file != state.file) {
            let Ok(text) = files.text(file) else { continue };
            let is_imported = text.lines().any(|line| line.contains("import") && names::has_word(line, stem));
            for name in functions.iter().filter(|name| is_imported && names::has_word(&text, name)) {
                mentions.entry(name).or_default().push(Source { file, statement: 0, span: Default::default() });
            }
        }
    }
}

/// Whether a place is in a loop, a comprehension or a lambda of its function.
pub fn is_repeated(document: &Document, source: Source) -> bool {
    use StatementKind::*;
    let rows = document.statements();
    let around = std::iter::successors(rows[source.statement as usize].parent, |row| rows[*row as usize].parent);
    let mut blocks = around.map(|row| &*rows[row as usize].kind).take_while(|kind| !matches!(kind, Function(_)));
    let mut repeated = blocks.any(|kind| matches!(kind, For { .. } | While(_)));
    rows[source.statement as usize].kind.walk(&mut |expr| {
        repeated |= matches!(expr.kind, ExprKind::Comprehension(_) | ExprKind::Lambda(_))
            && expr.span != source.span
            && encloses(expr.span, source.span);
    });
    repeated
}

/// Whether a place in the scene's file is in the scene's class.
pub(super) fn is_in_class(state: &State, source: Source) -> bool {
    let class = state.class_row();
    (class..state.document().statements()[class as usize].block_end).contains(&source.statement)
}

fn top_row(document: &Document, row: u32) -> u32 {
    std::iter::successors(Some(row), |row| document.statements()[*row as usize].parent).last().unwrap_or(row)
}
