//! The next name of a path. What a string is for comes from evaluating it, so it may go through any helper.

use std::sync::Arc;

use assets::freebody::DataFile;
use assets::{Access, Found, Locator, Reference};
use edit::strings::Tracer;
use files::{EntryKind, FileId};
use model::{Cache, Session};
use syntax::cursor::Cursor;
use syntax::{Document, Span, Traits};

use crate::assist::{Completion, CompletionKind, Completions, narrowed};

/// What may be needed, after its quote, to finish a statement whose string is still open.
const ENDINGS: [&str; 7] = ["", ")", "))", ")))", ",", "])", "]))"];

/// In one of FreeBodyEngine's own files.
pub fn completions(session: &Session, file: FileId, offset: u32) -> Completions {
    let files = session.files();
    let offer = || {
        let (document, text, path) = (files.document(file).ok()?, files.text(file).ok()?, files.path(file));
        let (before, after) = text.split_at_checked(offset as usize)?;
        let (data, inside) = ["", "\"", "'"].into_iter().find_map(|quote| {
            let uses = DataFile::parse(path.extension()?.to_str()?, &format!("{before}{quote}{after}")).uses;
            let holds = |inside: &Span| inside.start <= offset && offset <= inside.end;
            uses.into_iter().find_map(|data| data.inside.filter(holds).map(|inside| (data, inside)))
        })?;
        let typed =
            Typed { document: &document, inside, offset, quote: before[..inside.start as usize].chars().last()? };
        Some(narrowed(typed.entries(&Locator::new(session, file), &Reference::Data(data), "")?, &document, offset))
    };
    offer().unwrap_or_default()
}

/// In Python.
pub(crate) fn in_string(
    session: &Session,
    file: FileId,
    cursor: &Cursor,
    quote: char,
    offset: u32,
) -> Option<Vec<Completion>> {
    let document = session.files().document(file).ok()?;
    let typed = Typed { document: &document, inside: cursor.span, offset, quote };
    let is_whole = |document: &Document| {
        document.statements().get(cursor.row as usize).is_some_and(|row| !row.traits.contains(Traits::BROKEN))
    };
    if is_whole(&document) {
        return typed.in_code(session, file);
    }
    let end = Span::new(cursor.span.end, cursor.span.end);
    let finished = ENDINGS.iter().find_map(|ending| {
        let mut finished = Document::clone(&document);
        finished.edit(end, &format!("{quote}{ending}"));
        is_whole(&finished).then_some(finished)
    })?;
    // The shared cache would lose what it keeps for the real text.
    typed.in_code(&Session::new(&Cache::default(), &session.files().with_document(file, Arc::new(finished))), file)
}

struct Typed<'a> {
    document: &'a Document,
    /// The string, without its quotes.
    inside: Span,
    offset: u32,
    quote: char,
}

impl Typed<'_> {
    fn in_code(&self, session: &Session, file: FileId) -> Option<Vec<Completion>> {
        let (locator, mut tracer) = (Locator::new(session, file), Tracer::new(session));
        let analysis = session.analysis(file).ok().filter(|it| it.names_assets() && super::is_game(&locator))?;
        let row = self.document.statement_at(self.inside.start)?;
        // A use does not say where a global was written, so for one of those the text decides what is worth tracing.
        let global =
            self.document.statements()[row as usize].parent.is_none().then(|| self.document.slice(self.inside));
        analysis.assets().flat_map(|(_, uses)| uses).filter(|asset| asset.access != Access::Write).find_map(|asset| {
            let mut sources = asset.argument.into_iter().chain([asset.written.origin, asset.written.at]);
            let is_here = sources.any(|source| (source.file, source.statement) == (file, row));
            (is_here || global.as_ref().is_some_and(|text| asset.path.contains(&**text))).then_some(())?;
            let literals = tracer.trace_path(asset.written, asset.argument, &asset.path);
            let (range, _) = literals.iter().find(|(_, it)| (it.place.file, it.place.span) == (file, self.inside))?;
            let (lead, rest) = (&asset.path[..range.start], &asset.path[range.end..]);
            let mut items = self.entries(&locator, &Reference::Code(asset.clone()), lead)?;
            items.retain_mut(|item| fit(item, rest));
            Some(items)
        })
    }

    /// `lead` is the part of the path that comes before the string.
    fn entries(&self, locator: &Locator, reference: &Reference, lead: &str) -> Option<Vec<Completion>> {
        let text = self.document.slice(self.inside);
        let (before, after) = text.split_at_checked((self.offset - self.inside.start) as usize)?;
        let start = before.rfind('/').map_or(0, |slash| slash + 1);
        let end = self.offset + after.find('/').map_or(after.len(), |slash| slash + 1) as u32;
        let span = Span::new(self.inside.start + start as u32, end);
        let location = locator.locate_as(reference, &format!("{lead}{}", &before[..start]))?;
        let Found::Exact(folder, EntryKind::Folder) = &location.found else { return None };
        let item = |(name, kind): (&str, EntryKind)| match kind {
            _ if name.starts_with('.') || name == "__pycache__" => None,
            _ if name.contains(|letter: char| letter == self.quote || letter == '\\' || letter.is_control()) => None,
            EntryKind::Folder => Some(Completion::new(format!("{name}/"), CompletionKind::Folder, span)),
            EntryKind::File => {
                assets::suits(reference.access(), name).then(|| Completion::new(name, CompletionKind::File, span))
            }
        };
        Some(locator.session.files().listing(folder).entries().filter_map(item).collect())
    }
}

/// Leaves out of an item what the code adds after the string, and says whether it can stand there at all.
fn fit(item: &mut Completion, rest: &str) -> bool {
    let kept = match item.kind {
        CompletionKind::Folder if rest.starts_with('/') => item.text.strip_suffix('/'),
        CompletionKind::Folder => return true,
        _ => item.text.strip_suffix(rest),
    };
    kept.map(str::len).map(|length| item.text.truncate(length)).is_some()
}
