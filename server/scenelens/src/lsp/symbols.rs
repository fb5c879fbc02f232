//! The scene outline as document symbols.

use ide::Symbol;
use model::Session;
use tower_lsp_server::ls_types::*;

use super::capabilities::Abilities;
use super::positions::Positions;
use super::state::{Target, View};

pub fn symbols(view: &View, target: &Target, abilities: Abilities) -> Option<DocumentSymbolResponse> {
    let document = view.files.document(target.file).ok()?;
    let positions = target.positions(&document, abilities.encoding);
    let outline = ide::outline(&Session::new(&view.cache, &view.files), target.file, &document);
    Some(if abilities.nests_symbols {
        DocumentSymbolResponse::Nested(nested(outline, positions))
    } else {
        let mut all = Vec::new();
        flatten(&outline, None, &target.uri, positions, &mut all);
        DocumentSymbolResponse::Flat(all)
    })
}

#[expect(deprecated, reason = "the `deprecated` field cannot be left out")]
fn nested(symbols: Vec<Symbol>, positions: Positions) -> Vec<DocumentSymbol> {
    let convert = |symbol: Symbol| DocumentSymbol {
        name: symbol.name,
        detail: symbol.detail,
        kind: kind(symbol.kind),
        tags: None,
        deprecated: None,
        range: positions.range(symbol.span),
        selection_range: positions.range(symbol.selection),
        children: Some(nested(symbol.children, positions)),
    };
    symbols.into_iter().map(convert).collect()
}

#[expect(deprecated, reason = "the `deprecated` field cannot be left out")]
fn flatten(
    symbols: &[Symbol],
    parent: Option<&str>,
    uri: &Uri,
    positions: Positions,
    all: &mut Vec<SymbolInformation>,
) {
    for symbol in symbols {
        all.push(SymbolInformation {
            name: symbol.name.clone(),
            kind: kind(symbol.kind),
            tags: None,
            deprecated: None,
            location: Location::new(uri.clone(), positions.range(symbol.selection)),
            container_name: parent.map(Into::into),
        });
        flatten(&symbol.children, Some(&symbol.name), uri, positions, all);
    }
}

fn kind(kind: ide::SymbolKind) -> SymbolKind {
    match kind {
        ide::SymbolKind::Scene => SymbolKind::CLASS,
        ide::SymbolKind::Node => SymbolKind::OBJECT,
    }
}
