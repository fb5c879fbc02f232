//! The emit diff: how a scene's statements differ from the emitter's spelling of them.
//!
//! Only literals are respelt, and only in calls whose class is fixed, so a statement that runs for many nodes gives each
//! of them what it gave before.

mod calls;
mod imports;
mod locals;

use std::collections::BTreeMap;
use std::ops::Range;

use edit::CallSite;
use files::FileId;
use model::{Module, ModuleName, SceneNode, Session, Value};
use rustc_hash::FxHashSet;
use syntax::ast::{Expr, StatementKind};
use syntax::{Document, Edit, Span, Traits};

use crate::suppression::Suppressed;
pub use imports::orphaned_imports;

#[derive(Debug, Default)]
pub struct EmitDiff {
    /// By position.
    pub parts: Vec<Part>,
    /// The shape arguments that are kept because they cannot be checked.
    pub kept: Vec<Span>,
}

/// One difference. Its edits stand alone, imports included.
#[derive(Debug, Clone)]
pub struct Part {
    pub kind: PartKind,
    pub span: Span,
    pub title: String,
    pub edits: Vec<Edit>,
}

/// Of two parts that overlap, the earlier kind is applied first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PartKind {
    Default,
    Value,
    Local,
    Order,
    Imports,
}

/// The part of the diff that starts in these rows. A file that does not parse has none.
pub fn emit_diff(session: &Session, file: FileId, rows: Range<u32>) -> EmitDiff {
    let mut diff = EmitDiff::default();
    let (Ok(analysis), Ok(text)) = (session.analysis(file), session.files().text(file)) else { return diff };
    let document = analysis.document();
    if document.first_error().is_some() || analysis.scenes().is_empty() {
        return diff;
    }
    let memo = session.memo(file);
    let mut memo = memo.lock();
    let mut calls = calls::Calls::new(session, analysis.module(), &text, &mut memo);
    let mut locals = locals::Renames::default();
    let mut seen = FxHashSet::default();
    for node in analysis.scenes().iter().flat_map(|scene| &scene.nodes) {
        let source = node.built.source;
        if source.file == file
            && (node.parent.is_none() || rows.contains(&source.statement))
            && let Some(site) = construction(document, node).filter(|site| rows.contains(&site.row))
        {
            locals.consider(site, node);
            if node.class.is_some() && seen.insert((site.row, site.span)) {
                calls.compare(site, node, &mut diff);
            }
        }
    }
    diff.parts.extend(locals.parts(document));
    diff.parts.extend(imports::parts(document, rows));

    if !diff.parts.is_empty() {
        let suppressed = Suppressed::of(document, &text);
        let is_allowed = |edit: &Edit| !crate::rows_touching(document, edit.span).any(|row| suppressed.contains(row));
        diff.parts.retain(|part| part.edits.iter().all(is_allowed));
    }
    diff.parts.sort_by_key(|part| (part.span, part.kind));
    diff.kept.sort();
    diff
}

/// The edits of as many parts as can be applied together. An import that several need is added once.
pub fn compatible_edits(mut parts: Vec<Part>) -> Vec<Edit> {
    parts.sort_by_key(|part| part.kind);
    let mut chosen: BTreeMap<Span, String> = BTreeMap::new();
    for part in parts {
        let fits = |edit: &Edit| match chosen.range(..=Span::new(edit.span.end, u32::MAX)).next_back() {
            Some((span, text)) => span.end < edit.span.start || (span, text) == (&edit.span, &edit.text),
            None => true,
        };
        if part.edits.iter().all(fits) {
            chosen.extend(part.edits.into_iter().map(|edit| (edit.span, edit.text)));
        }
    }
    chosen.into_iter().map(|(span, text)| Edit { span, text }).collect()
}

/// The call that gives a node its arguments. For a root, that is `super().__init__(...)` in its class.
fn construction<'a>(document: &'a Document, node: &SceneNode) -> Option<CallSite<'a>> {
    let (source, rows) = (node.built.source, document.statements());
    if node.parent.is_some() {
        return CallSite::at(document, source.statement, source.span);
    }
    let init = document.children(Some(source.statement)).find(|row| is_init(document, *row))?;
    let row =
        document.children(Some(init)).find(|row| rows[*row as usize].traits.contains(Traits::CALLS_SUPER_INIT))?;
    CallSite::find(document, row, |site| site.call.function.last_name().is_some_and(|name| name == "__init__"))
}

/// What a name or dotted name means at the top level of a module.
pub fn resolve(session: &Session, module: &Module, expr: &Expr) -> Option<Value> {
    let Some(attribute) = expr.as_attribute() else { return module.global(expr.as_name()?).cloned() };
    match resolve(session, module, &attribute.value)? {
        Value::Module(ModuleName::Engine(owner)) => session.engine(module.file).export(&owner, &attribute.name.name),
        Value::Module(ModuleName::File(owner)) => session.module(owner)?.global(&attribute.name.name).cloned(),
        _ => None,
    }
}

fn is_init(document: &Document, row: u32) -> bool {
    matches!(&*document.statements()[row as usize].kind, StatementKind::Function(header) if header.name.name == "__init__")
}
