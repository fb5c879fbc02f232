//! Where a lookup is shown, and how its nodes are spoken of.

use model::uses::{Absence, Lookup, Place, Uses};
use model::{SceneNode, Source};
use rustc_hash::FxHashSet;
use syntax::{Edit, Span};

use crate::arguments::{expression_at, string_contents};
use crate::context::Context;
use edit::{indentation, insert, next_line};

pub(super) fn node<'a>(context: &Context<'a>, place: Place) -> &'a SceneNode {
    &context.analysis.scenes()[place.scene].nodes[place.node]
}

/// The node's name, or else its class, as code.
pub(super) fn title(context: &Context, place: Place) -> String {
    let node = node(context, place);
    node.name.as_deref().or(node.class_name()).map_or("the node".into(), |name| format!("`{name}`"))
}

/// The string, if this file has it, or else the call that builds the prefab which runs the lookup.
pub(super) fn site(context: &Context, lookup: &Lookup) -> Option<Source> {
    let written = lookup.text.written;
    let builders = lookup.receiver.into_iter().flat_map(|Place { scene, node }| {
        let scene = &context.analysis.scenes()[scene];
        scene.lineage(node).map(|node| scene.nodes[node].built.source)
    });
    [written.origin, written.at].into_iter().chain(builders).find(|source| source.file == context.file)
}

/// The proved misses of one kind, one for each place and string, each with its absolute span.
pub(super) fn misses<'u>(context: &Context, uses: &'u Uses, kind: Absence) -> Vec<(Span, &'u Lookup)> {
    let (mut prover, mut seen) = (context.analysis.prover(context.session), FxHashSet::default());
    let lookups = uses.misses.iter().map(|index| &uses.lookups[*index]);
    let proved = lookups.filter(|lookup| kind == Absence::Always || lookup.missed_then).filter_map(|lookup| {
        let key = (site(context, lookup)?, &lookup.text.value);
        let is_new = !seen.contains(&key) && prover.absence(lookup) == Some(kind) && seen.insert(key);
        is_new.then(|| (context.span(key.0), lookup))
    });
    proved.collect()
}

/// Between the quotes of the literal that a lookup's string comes from, if this file has it plainly written.
pub(super) fn literal(context: &Context, lookup: &Lookup) -> Option<Span> {
    let source = context.session.literal(&lookup.text).filter(|source| source.file == context.file)?;
    string_contents(context, source.statement, expression_at(context, source)?)
}

/// Whether the text can go between any quotes as it is.
pub(super) fn needs_no_escape(text: &str) -> bool {
    !text.contains(|letter: char| matches!(letter, '"' | '\'' | '\\') || letter.is_control())
}

/// Puts a statement on the line after a row and its block, at the row's depth.
pub(super) fn insert_after_row(context: &Context, row: u32, statement: &str) -> Option<Edit> {
    let document = context.document;
    let indent = indentation(document, document.statements()[row as usize].span.start)?;
    let (end, newline) = (next_line(document, document.block_span(row).end), document.line_ending());
    let is_ended = document.slice(Span::new(document.block_span(row).end, end)).ends_with(['\n', '\r']);
    Some(insert(end, format!("{}{indent}{statement}{newline}", if is_ended { "" } else { newline })))
}
