//! The few rows of a file that the loader's rules start from, found in one pass over the table.

use std::sync::{Arc, Weak};

use files::FileId;
use parking_lot::RwLock;
use rustc_hash::FxHashMap;
use syntax::ast::{Comparison, Expr, ExprKind, FunctionHeader, Name, StatementKind};
use syntax::{Document, Span, Traits};

use super::modules::is_library;
use super::primary::Choice;
use crate::Session;

#[derive(Debug, Default)]
pub(super) struct Outline {
    /// Without those of the standard library and the engine.
    pub imports: Vec<Import>,
    /// The rows of all class statements, nested ones too.
    pub classes: Vec<u32>,
    pub choice: Choice,
    /// It has a top-level `if __name__ == "__main__":`.
    pub has_main_block: bool,
}

/// One module that a row imports.
#[derive(Debug)]
pub(super) struct Import {
    pub row: u32,
    /// Relative: the module's name in a plain `import`, otherwise the whole row.
    pub span: Span,
    pub request: Request,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Request {
    pub level: u32,
    /// Dotted. Empty in `from . import name`.
    pub module: Name,
    /// Empty in a plain `import`.
    pub names: Box<[Name]>,
    pub runs: Runs,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Runs {
    AtTop,
    InMainBlock,
    InFunction,
    /// At the top level, but under a condition or with its failure caught.
    Maybe,
    /// Only for type checkers, or guarded inside a function.
    Unproved,
}

#[derive(Default)]
pub(super) struct OutlineCache(RwLock<FxHashMap<FileId, (Version, Arc<Outline>)>>);

/// Tells one content from another without keeping a statement table alive.
enum Version {
    Disk(Arc<str>),
    Buffer(Weak<Document>),
}

impl Session<'_> {
    /// Empty for a file that cannot be read.
    pub(super) fn outline(&self, file: FileId) -> Arc<Outline> {
        let (files, cache) = (self.files(), &self.cache.index.outlines.0);
        let version = if files.is_open(file) {
            files.document(file).map(|document| Version::Buffer(Arc::downgrade(&document)))
        } else {
            files.text(file).map(Version::Disk)
        };
        let Ok(version) = version else { return Arc::default() };
        if let Some((_, outline)) = cache.read().get(&file).filter(|(known, _)| known.is(&version)) {
            return outline.clone();
        }
        let outline = files.document(file).map(|document| Arc::new(Outline::of(&document))).unwrap_or_default();
        cache.write().insert(file, (version, outline.clone()));
        outline
    }
}

impl Version {
    fn is(&self, other: &Version) -> bool {
        match (self, other) {
            (Version::Disk(one), Version::Disk(other)) => Arc::ptr_eq(one, other),
            (Version::Buffer(one), Version::Buffer(other)) => one.ptr_eq(other),
            _ => false,
        }
    }
}

impl Outline {
    fn of(document: &Document) -> Outline {
        let mut outline = Outline { has_main_block: main_blocks(document).next().is_some(), ..Outline::default() };
        for (statement, row) in document.statements().iter().zip(0..) {
            if statement.traits.contains(Traits::DEFINES_CLASS) {
                outline.classes.push(row);
            } else if statement.traits.contains(Traits::IMPORTS) {
                outline.add_imports(document, row);
            }
        }
        outline.choice = Choice::of(document, &outline.classes);
        outline
    }

    /// Whether both launch and import the same, wherever their rows now are.
    pub fn imports_as(&self, other: &Outline) -> bool {
        self.has_main_block == other.has_main_block
            && self.choice.looks_further() == other.choice.looks_further()
            && self.imports.iter().map(|it| &it.request).eq(other.imports.iter().map(|it| &it.request))
    }

    fn add_imports(&mut self, document: &Document, row: u32) {
        let mut add = |span, level, module: &Name, names| {
            if level > 0 || !is_library(first_part(module)) {
                let request = Request { level, module: module.clone(), names, runs: Runs::of(document, row) };
                self.imports.push(Import { row, span, request });
            }
        };
        match kind(document, row) {
            StatementKind::Import(aliases) => {
                aliases.iter().for_each(|alias| add(alias.name.span, 0, &alias.name.name, Box::default()));
            }
            StatementKind::ImportFrom(import) => add(
                Span::new(0, document.statements()[row as usize].span.len()),
                import.level,
                &import.module.as_ref().map(|module| module.name.clone()).unwrap_or_default(),
                import.names.iter().map(|alias| alias.name.name.clone()).collect(),
            ),
            _ => {}
        }
    }
}

impl Runs {
    fn of(document: &Document, row: u32) -> Runs {
        let headers: Vec<u32> = document.enclosing(row).collect();
        let (mut function, mut is_guarded, mut in_main_block) = (None, false, false);
        for &header in headers.iter().rev() {
            // Inside a function, a test of its arguments is taken to come out both ways.
            let varies = |test: &Expr| function.is_some_and(|function| mentions_parameter(test, function));
            is_guarded |= match kind(document, header) {
                StatementKind::Function(inner) => {
                    function = Some(&**inner);
                    in_main_block
                }
                StatementKind::If(_) if is_main_block(document, header) => {
                    in_main_block = true;
                    false
                }
                StatementKind::If(test) if test.last_name().is_some_and(|name| name == "TYPE_CHECKING") => {
                    return Runs::Unproved;
                }
                StatementKind::If(test) | StatementKind::Elif(test) | StatementKind::While(test) => !varies(test),
                StatementKind::Else => !matches!(
                    previous_sibling(document, header).map(|before| kind(document, before)),
                    Some(StatementKind::If(test) | StatementKind::Elif(test)) if varies(test)
                ),
                StatementKind::For { .. } | StatementKind::Match(_) | StatementKind::Case(_) => function.is_none(),
                StatementKind::With(items) => items.iter().any(|item| may_swallow_errors(&item.context)),
                StatementKind::Try => may_catch_import_error(document, header),
                StatementKind::Class(_) | StatementKind::Finally => false,
                _ => true,
            };
        }
        match (is_guarded, function.is_some(), in_main_block) {
            (true, false, _) => Runs::Maybe,
            (true, true, _) => Runs::Unproved,
            (false, true, _) => Runs::InFunction,
            (false, false, true) => Runs::InMainBlock,
            (false, false, false) => Runs::AtTop,
        }
    }
}

pub(super) fn kind(document: &Document, row: u32) -> &StatementKind {
    &document.statements()[row as usize].kind
}

pub(super) fn first_part(dotted: &str) -> &str {
    dotted.split_once('.').map_or(dotted, |(first, _)| first)
}

/// The headers of the functions and classes around a row, innermost first.
pub(super) fn enclosing_scopes(document: &Document, row: u32) -> impl Iterator<Item = u32> {
    document.enclosing(row).filter(|header| opens_scope(document, *header))
}

pub(super) fn block(document: &Document, header: u32) -> std::ops::Range<u32> {
    header + 1..document.statements()[header as usize].block_end
}

pub(super) fn is_decorated(document: &Document, row: u32) -> bool {
    row > 0 && matches!(kind(document, row - 1), StatementKind::Decorator(_))
}

pub(super) fn main_blocks(document: &Document) -> impl Iterator<Item = u32> {
    document.children(None).filter(|row| !block(document, *row).is_empty() && is_main_block(document, *row))
}

pub(super) fn is_main_block(document: &Document, row: u32) -> bool {
    let StatementKind::If(Expr { kind: ExprKind::Compare(left, rest), .. }) = kind(document, row) else { return false };
    let [(Comparison::Equal, right)] = &**rest else { return false };
    let is_test = |name: &Expr, text: &Expr| {
        name.as_name().is_some_and(|name| name == "__name__") && text.as_str().is_some_and(|text| text == "__main__")
    };
    document.statements()[row as usize].parent.is_none() && (is_test(left, right) || is_test(right, left))
}

/// The rows that may give the module this global, in order.
pub(super) fn binders<'a>(document: &'a Document, name: &'a str) -> impl Iterator<Item = u32> {
    let count = document.statements().len() as u32;
    let next = move |row: &u32| {
        Some(if opens_scope(document, *row) { block(document, *row).end } else { row + 1 }).filter(|row| *row < count)
    };
    std::iter::successors((count > 0).then_some(0), next).filter(move |row| {
        let statement = kind(document, *row);
        let mut binds =
            matches!(statement, StatementKind::ImportFrom(it) if it.names.iter().any(|it| it.name.name == "*"));
        statement.bound_names(&mut |bound| binds |= bound == name || bound == "__getattr__");
        binds
    })
}

fn opens_scope(document: &Document, row: u32) -> bool {
    document.statements()[row as usize].traits.intersects(Traits::DEFINES_CLASS | Traits::DEFINES_FUNCTION)
}

fn previous_sibling(document: &Document, row: u32) -> Option<u32> {
    let (above, parent) = (row.checked_sub(1)?, |row: u32| document.statements()[row as usize].parent);
    [above].into_iter().chain(document.enclosing(above)).find(|before| parent(*before) == parent(row))
}

fn mentions_parameter(test: &Expr, function: &FunctionHeader) -> bool {
    let mut found = false;
    test.walk(&mut |expr| found |= function.parameters.iter().any(|it| expr.as_name() == Some(&it.name.name)));
    found
}

fn may_swallow_errors(context: &Expr) -> bool {
    context.as_call().and_then(|call| call.function.last_name()).is_none_or(|name| name != "open")
}

fn may_catch_import_error(document: &Document, header: u32) -> bool {
    let may_match = |exception: &Expr| {
        exception.as_name().is_none_or(|name| {
            matches!(name.as_str(), "ImportError" | "ModuleNotFoundError" | "Exception" | "BaseException")
                || !ruff_python_stdlib::builtins::is_exception(name, super::modules::PYTHON_MINOR_VERSION)
        })
    };
    let next = |row: &u32| Some(block(document, *row).end).filter(|row| (*row as usize) < document.statements().len());
    let mut handlers = std::iter::successors(next(&header), next).map_while(|row| match kind(document, row) {
        StatementKind::Except { kind, .. } => Some(kind.as_ref().is_none_or(|caught| match &caught.kind {
            ExprKind::Tuple(exceptions) => exceptions.iter().any(may_match),
            _ => may_match(caught),
        })),
        StatementKind::Broken(_) => Some(true),
        _ => None,
    });
    handlers.any(|catches| catches)
}
