//! Python names: where they are used, and renaming locals.

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::ast::{ExprKind, FStringPart, Name, StatementKind};
use syntax::{Document, Edit, Span};

use crate::replace;

const KEYWORDS: [&str; 35] = [
    "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue", "def", "del",
    "elif", "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is", "lambda", "nonlocal",
    "not", "or", "pass", "raise", "return", "try", "while", "with", "yield",
];

/// Whether the text is read by Python as exactly one name.
pub fn is_identifier(text: &str) -> bool {
    if text.is_ascii() {
        let starts_well = text.starts_with(|first: char| !first.is_ascii_digit());
        return starts_well && text.chars().all(is_word_character) && !KEYWORDS.contains(&text);
    }
    let document = Document::new(text);
    let first = document.statements().first().map(|row| &*row.kind);
    matches!(first, Some(StatementKind::Expression(expr)) if expr.as_name().is_some_and(|name| name == text))
}

/// The rows, in order, whose text has the word, in code or in a string. `text` is the document's.
pub fn rows_with_word<'a>(document: &'a Document, text: &'a str, word: &'a str) -> impl Iterator<Item = u32> {
    let mut last = None;
    find_word(text, word)
        .filter_map(|at| document.statement_at(at as u32))
        .filter(move |row| last.replace(*row) != Some(*row))
}

pub(crate) fn has_word(text: &str, word: &str) -> bool {
    find_word(text, word).next().is_some()
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|next| !is_word_character(next)).filter(|word| !word.is_empty())
}

fn find_word<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> {
    memchr::memmem::find_iter(text.as_bytes(), word).filter(move |at| {
        !word.is_empty()
            && !text[..*at].ends_with(is_word_character)
            && !text[at + word.len()..].starts_with(is_word_character)
    })
}

/// Whether anything but an import may use the name. `text` is the document's.
pub fn is_used(document: &Document, text: &str, name: &str) -> bool {
    rows_with_word(document, text, name).any(|row| {
        let kind = &*document.statements()[row as usize].kind;
        let mut found = hides_names(kind);
        kind.walk(&mut |expr| found |= expr.as_name().is_some_and(|used| used == name || used == "__all__"));
        found
    })
}

/// The names in one function, nested functions included.
pub struct Locals<'a> {
    document: &'a Document,
    uses: FxHashMap<Name, Vec<Span>>,
    /// Assigned in the function itself.
    assigned: FxHashSet<Name>,
    /// Written somewhere that a rename would miss or spoil: as a parameter, in an import or annotation, and so on.
    fixed: FxHashSet<Name>,
    /// It has a broken row, or reads its variables by name.
    is_opaque: bool,
}

impl<'a> Locals<'a> {
    /// `function` is the row of a `def`. Takes time in proportion to the function.
    pub fn of(document: &'a Document, function: u32) -> Locals<'a> {
        let rows = document.statements();
        let (uses, assigned, fixed) = Default::default();
        let mut locals = Locals { document, uses, assigned, fixed, is_opaque: false };
        for row in function..rows[function as usize].block_end {
            locals.read(row, scope_of(document, row) == Some(function));
        }
        locals.is_opaque |= ["locals", "vars", "eval", "exec"].iter().any(|name| locals.uses.contains_key(*name));
        locals
    }

    /// Whether a new variable could take the name without changing what anything means.
    pub fn is_free(&self, name: &str) -> bool {
        is_identifier(name) && !self.uses.contains_key(name) && !self.fixed.contains(name)
    }

    /// Whether it is a variable of the function whose every use is known.
    pub fn can_rename(&self, name: &str) -> bool {
        !self.is_opaque && self.assigned.contains(name) && !self.fixed.contains(name)
    }

    /// Renames variables all at once, so that they may swap names. `None` unless every one of them is safe.
    pub fn rename(&self, renames: &[(&str, &str)]) -> Option<Vec<Edit>> {
        let old: FxHashSet<&str> = renames.iter().map(|(old, _)| *old).collect();
        let new: FxHashSet<&str> = renames.iter().map(|(_, new)| *new).collect();
        let is_safe = old.len() == renames.len()
            && new.len() == renames.len()
            && old.iter().all(|name| self.can_rename(name))
            && new.iter().all(|name| old.contains(name) || self.is_free(name));
        let changed = renames.iter().filter(|(old, new)| old != new);
        let edits = changed.flat_map(|(old, new)| self.uses[*old].iter().map(|span| replace(*span, *new)));
        is_safe.then(|| edits.collect())
    }

    fn read(&mut self, row: u32, is_own: bool) {
        let document = self.document;
        let statement = &document.statements()[row as usize];
        let kind = &*statement.kind;
        self.is_opaque |= matches!(kind, StatementKind::Broken(_));
        let mut targets = Vec::new();
        kind.targets(&mut |target| targets.extend(target.as_name()));
        kind.bound_names(&mut |name| {
            let is_plain = is_own && targets.iter().any(|target| *target == name);
            if is_plain { &mut self.assigned } else { &mut self.fixed }.insert(name.into());
        });
        let unread = match kind {
            StatementKind::Assign { targets, value, annotated: true } => {
                document.absolute(row, Span::new(targets[0].span.end, value.span.start))
            }
            _ if hides_names(kind) => statement.span,
            _ => Span::default(),
        };
        let unread = document.slice(unread);
        self.fixed.extend(words(&unread).map(Name::from));
        kind.walk(&mut |expr| match &expr.kind {
            ExprKind::Name(name) => self.uses.entry(name.clone()).or_default().push(document.absolute(row, expr.span)),
            ExprKind::Lambda(lambda) => {
                self.fixed.extend(lambda.parameters.iter().map(|parameter| parameter.name.name.clone()))
            }
            ExprKind::Walrus(walrus) => self.fixed.extend([walrus.0.name.clone()]),
            // `f"{x=}"` prints the name.
            ExprKind::FString(parts) if parts.iter().any(ends_with_equals) => {
                expr.walk(&mut |inner| self.fixed.extend(inner.as_name().cloned()))
            }
            _ => {}
        });
    }
}

/// The row of the innermost `def` or `class` around a row.
pub fn scope_of(document: &Document, row: u32) -> Option<u32> {
    let rows = document.statements();
    let mut around = std::iter::successors(rows[row as usize].parent, |row| rows[*row as usize].parent);
    around.find(|row| is_definition(document, *row))
}

pub(crate) fn is_definition(document: &Document, row: u32) -> bool {
    matches!(*document.statements()[row as usize].kind, StatementKind::Function(_) | StatementKind::Class(_))
}

/// Whether the row may use a name that is in none of its expressions, as in an annotation or a pattern.
fn hides_names(kind: &StatementKind) -> bool {
    use StatementKind::*;
    matches!(kind, Function(_) | Class(_) | Declare(_) | TypeAlias(_) | Case(_) | Global(_) | Nonlocal(_) | Broken(_))
        || matches!(kind, Assign { annotated: true, .. })
}

fn ends_with_equals(part: &FStringPart) -> bool {
    matches!(part, FStringPart::Text(text) if text.trim_end().ends_with('='))
}

fn is_word_character(character: char) -> bool {
    character == '_' || character.is_alphanumeric()
}
