//! The strings that lead to a file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use assets::{Found, Locator, Reference};
use edit::strings::Place;
use files::{EntryKind, FileId};
use model::Session;
use syntax::Span;
use syntax::ast::{Expr, ExprKind};

pub struct Link {
    /// A plain string without its quotes, or any other with them.
    pub span: Span,
    /// Sorted, and never empty. A string that runs many times may lead to many.
    pub files: Vec<PathBuf>,
}

/// By position.
pub fn links(session: &Session, file: FileId) -> Vec<Link> {
    Place::start_of(session.files(), file).map_or_else(Vec::new, |start| links_in(session, &start, None))
}

pub fn link_at(session: &Session, file: FileId, offset: u32) -> Option<Link> {
    let cursor = Place::start_of(session.files(), file)?.at(Span::new(offset, offset));
    let row = cursor.row();
    // Anywhere but in a string, nothing need be evaluated.
    let mut is_in_string = cursor.document.statements().is_empty();
    if let Some(row) = row {
        let holds = |expr: &Expr| is_string(expr) && cursor.in_row(row, expr.span).holds(&cursor);
        cursor.document.statements()[row as usize].kind.walk(&mut |expr| is_in_string |= holds(expr));
    }
    let links = is_in_string.then(|| links_in(session, &cursor, row))?;
    links.into_iter().find(|link| link.span.start <= offset && offset <= link.span.end)
}

/// In one row, or in all.
fn links_in(session: &Session, file: &Place, only: Option<u32>) -> Vec<Link> {
    let (locator, document) = (Locator::new(session, file.file), &file.document);
    if !super::is_game(&locator) {
        return Vec::new();
    }
    let mut sites: BTreeMap<Span, Vec<PathBuf>> = BTreeMap::new();
    for reference in assets::references(session, file.file) {
        let site = match &reference {
            Reference::Code(_) => reference.span(file.file, document),
            Reference::Data(data) => data.inside.or(Some(data.span)),
        };
        let Some(site) = site.filter(|site| only.is_none() || document.statement_at(site.start) == only) else {
            continue;
        };
        session.files().stop_if_cancelled();
        let found = sites.entry(site).or_default();
        if let Some(Found::Exact(path, EntryKind::File)) = locator.locate(&reference).map(|location| location.found) {
            found.push(path);
        }
    }
    let mut strings: BTreeMap<Span, Vec<PathBuf>> = BTreeMap::new();
    if document.statements().is_empty() {
        strings.append(&mut sites);
    }
    for row in only.map_or(0..document.statements().len() as u32, |row| row..row + 1) {
        session.files().stop_if_cancelled();
        document.statements()[row as usize].kind.walk(&mut |expr| {
            let span = document.absolute(row, expr.span);
            // A site is met before the strings in it.
            if let Some(found) = sites.remove(&span) {
                strings.extend(claims(file, row, expr, found));
            }

            let is_unclaimed =
                || strings.range(Span::new(span.start, span.start)..Span::new(span.end, span.end)).next().is_none();
            if let Some(path) = expr.as_str().filter(|_| is_unclaimed()).and_then(|text| locator.suppose(text)) {
                strings.insert(inside(file, row, expr), vec![path]);
            }
        });
    }
    let link = |(span, mut files): (Span, Vec<PathBuf>)| {
        files.sort();
        files.dedup();
        (!files.is_empty()).then_some(Link { span, files })
    };
    strings.into_iter().filter_map(link).collect()
}

/// Each string of a site, with the files that it names. The last string takes those that none ends.
fn claims(file: &Place, row: u32, site: &Expr, mut found: Vec<PathBuf>) -> Vec<(Span, Vec<PathBuf>)> {
    let mut strings: Vec<&Expr> = Vec::new();
    site.walk(&mut |expr| strings.extend(is_string(expr).then_some(expr)));
    let mut claims: Vec<(Span, Vec<PathBuf>)> = Vec::new();
    for string in strings {
        let ends =
            |path: &mut PathBuf| string.as_str().is_some_and(|text| !text.is_empty() && path.ends_with(text.as_str()));
        claims.push((inside(file, row, string), found.extract_if(.., ends).collect()));
    }
    claims.last_mut().into_iter().for_each(|(_, last)| last.append(&mut found));
    claims
}

fn is_string(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Str(_) | ExprKind::FString(_))
}

fn inside(file: &Place, row: u32, string: &Expr) -> Span {
    let span = file.document.absolute(row, string.span);
    // Only a text between two plain quotes is two bytes shorter than its source.
    let is_plain = string.as_str().is_some_and(|text| text.len() + 2 == span.len() as usize);
    if is_plain { Span::new(span.start + 1, span.end - 1) } else { span }
}
