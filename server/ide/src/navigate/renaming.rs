//! What the three renames share: gathering edits by file, and saying what was left alone.

use std::sync::Arc;

use edit::strings::Literal;
use files::{FileId, FileKind, Snapshot};
use syntax::ast::{Expr, Name, StatementKind};
use syntax::{Document, Edit};

use super::workspace::{Texts, rows_with};
use super::{Place, Workspace};

const MAX_LISTED: usize = 20;

/// A sentence for the user.
#[derive(Debug)]
pub struct Refusal(pub String);

#[derive(Default)]
pub struct Rename {
    /// By path.
    pub files: Vec<FileEdits>,
    /// Lists the places that may also mean the old name, but were not proved to.
    pub warning: Option<String>,
}

pub struct FileEdits {
    pub file: FileId,
    pub document: Arc<Document>,
    /// In order.
    pub edits: Vec<Edit>,
}

#[derive(Default)]
pub(super) struct Draft {
    pub changes: Vec<(Place, String)>,
    pub unproved: Vec<Place>,
}

impl Draft {
    /// Changes literals. If one is a constant's, whatever else reads that constant is unproved.
    pub fn respell(
        &mut self,
        workspace: Workspace,
        texts: &Texts,
        literals: &[&Literal],
        new: &str,
    ) -> Result<(), Refusal> {
        for literal in literals {
            let label = || literal.place.label(workspace.files);
            let refusal = || Refusal(format!("The raw string at {} cannot hold `{new}`.", label()));
            self.changes.push((literal.place.clone(), literal.respell(new).ok_or_else(refusal)?));
        }
        let mut explained: Vec<&Place> = literals.iter().flat_map(|literal| &literal.through).collect();
        explained.sort();
        let names = explained.iter().filter_map(|place| place.expression()?.1.last_name());
        let mut constants: Vec<&Name> = names.filter(|name| !name.contains(char::is_lowercase)).collect();
        constants.sort();
        constants.dedup();
        for constant in constants {
            let homes: Vec<FileId> = literals.iter().map(|literal| literal.place.file).collect();
            let importers = texts.with_importers(&homes);
            for file in texts.mentioning(constant).into_iter().filter(|file| importers.contains(file)) {
                let reads = reads(workspace.files, file, constant);
                self.unproved.extend(reads.into_iter().filter(|read| explained.binary_search(&read).is_err()));
            }
        }
        Ok(())
    }

    pub fn finish(mut self, files: &Snapshot, old: &str) -> Result<Rename, Refusal> {
        self.changes.sort();
        self.changes.dedup();
        self.unproved.retain(|place| self.changes.binary_search_by(|(changed, _)| changed.cmp(place)).is_err());
        let mut rename = Rename::default();
        for changes in self.changes.chunk_by(|a, b| a.0.file == b.0.file) {
            let first = &changes[0].0;
            if let Some(error) = first.document.first_error().filter(|_| files.kind(first.file) == FileKind::Python) {
                return Err(Refusal(format!("Fix the syntax error at {} first.", first.at(error.span).label(files))));
            }
            let edits = changes.iter().map(|(place, text)| Edit { span: place.span, text: text.clone() }).collect();
            rename.files.push(FileEdits { file: first.file, document: first.document.clone(), edits });
        }
        rename.files.sort_by_cached_key(|edited| files.path(edited.file));
        rename.warning = (!self.unproved.is_empty()).then(|| {
            let places = listed(files, self.unproved);
            format!("These places could not be proved to mean `{old}` and were not edited, so check them: {places}.")
        });
        Ok(rename)
    }
}

impl Rename {
    /// The files as they would be.
    pub(super) fn applied(&self, files: &Snapshot) -> Snapshot {
        self.files.iter().fold(files.clone(), |files, edited| {
            let mut document = Document::clone(&edited.document);
            edited.edits.iter().rev().for_each(|edit| document.edit(edit.span, &edit.text));
            files.with_document(edited.file, Arc::new(document))
        })
    }
}

/// `a.py:3, b.py:12 and 4 more`
pub(super) fn listed(files: &Snapshot, mut places: Vec<Place>) -> String {
    places.sort_by_cached_key(|place| (files.path(place.file), place.span));
    let mut labels: Vec<String> = places.iter().map(|place| place.label(files)).collect();
    labels.dedup();
    let more = labels.split_off(labels.len().min(MAX_LISTED)).len();
    labels.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}

/// For a name that lives in strings.
pub(super) fn require_printable(new: &str) -> Result<(), Refusal> {
    if new.trim().is_empty() {
        return Err(Refusal("A name cannot be empty.".into()));
    }
    if new.contains(char::is_control) {
        return Err(Refusal("A name cannot hold a line break or another control character.".into()));
    }
    Ok(())
}

/// Where a file has the name in a row that does not parse, or in a string that passes the test. The test is given the
/// string, and the expression that it is directly in.
pub(super) fn suspects(
    files: &Snapshot,
    file: FileId,
    name: &str,
    test: impl Fn(&Expr, Option<&Expr>) -> bool,
) -> Vec<Place> {
    let Some((file, rows)) = rows_with(files, file, name) else { return Vec::new() };
    let mut found = Vec::new();
    for row in rows {
        let statement = &file.document.statements()[row as usize];
        if matches!(*statement.kind, StatementKind::Broken(_)) {
            found.push(file.at(statement.span));
        }
        let mut consider = |expr: &Expr, outer: Option<&Expr>| {
            let words = Literal::words(&file, row, expr).into_iter();
            found.extend(words.filter(|(word, _)| word == name && test(expr, outer)).map(|(_, it)| it.place));
        };
        statement.kind.children(&mut |expr| consider(expr, None));
        statement.kind.walk(&mut |outer| outer.children(&mut |expr| consider(expr, Some(outer))));
    }
    found
}

pub(super) fn reads(files: &Snapshot, file: FileId, name: &Name) -> Vec<Place> {
    let Some((file, rows)) = rows_with(files, file, name) else { return Vec::new() };
    let mut found = Vec::new();
    for row in rows {
        let (kind, mut targets) = (&file.document.statements()[row as usize].kind, Vec::new());
        kind.targets(&mut |target| targets.push(target.span));
        kind.walk(&mut |expr| {
            if expr.last_name() == Some(name) && !targets.contains(&expr.span) {
                found.push(file.in_row(row, expr.span));
            }
        });
    }
    found
}
