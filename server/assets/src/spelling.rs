//! The literals that spell a reference, and what they must become for it to lead elsewhere.

use std::ops::Range;
use std::path::{Path, PathBuf, is_separator};

use config::toml::quoted;
use edit::strings::{Literal, Place, Tracer};
use files::FileId;
use model::uses::assets::Access;
use syntax::ast::{Expr, ExprKind};
use syntax::{Edit, Span};

use crate::finder::{normalised, relative};
use crate::locate::{Location, Locator};
use crate::reference::Reference;

pub struct Spelling {
    /// From left to right.
    pub parts: Vec<Part>,
    /// The engine resolves `.` and `..` in it wherever the game runs.
    may_climb: bool,
}

/// A literal, or several with nothing but a `/` or a comma between them.
pub struct Part {
    /// In the reference's path.
    pub range: Range<usize>,
    /// Inside the outermost quotes.
    pub place: Place,
    style: Style,
    /// It is a plain word that the code may also use for something else, such as a node's name.
    is_borrowed: bool,
}

enum Style {
    /// `glue` is what stands between two literals, quotes included, if each holds one name.
    Python { literal: Literal, glue: Option<String> },
    /// With the span of the whole value.
    Toml(Span),
}

impl Spelling {
    /// `file` is the one that the reference was gathered from.
    pub fn of(tracer: &mut Tracer, file: FileId, reference: &Reference) -> Spelling {
        let (mut parts, path) = (Vec::<Part>::new(), reference.path());
        match reference {
            Reference::Code(asset) => {
                for (range, literal) in tracer.trace_path(asset.written, asset.argument, path) {
                    let site = Place::of(tracer.session.files(), asset.written.origin);
                    let is_borrowed = !path[range.clone()].contains(['.', '/']) && is_borrowed(&literal, site);
                    let place = literal.place.clone();
                    let part = Part { range, place, style: Style::Python { literal, glue: None }, is_borrowed };
                    if !parts.last_mut().is_some_and(|last| last.absorb(&part, path)) {
                        parts.push(part);
                    }
                }
            }
            Reference::Data(data) => parts.extend(Place::start_of(tracer.session.files(), file).map(|start| Part {
                range: 0..path.len(),
                place: start.at(data.inside.unwrap_or(data.span)),
                style: Style::Toml(data.span),
                is_borrowed: false,
            })),
        }
        Spelling { parts, may_climb: !reference.is_virtual() && !matches!(reference.access(), Access::Packaged(_)) }
    }

    /// The edits that make it lead to another path, while all else stays where it is. A folder on the way is respelt
    /// only if it is not there.
    pub fn redirected(&self, locator: &Locator, location: &Location, new: &Path) -> Option<Vec<(&Part, Edit)>> {
        let old = location.target();
        let moved = |path: &Path| {
            let twin = (path == old || !locator.exists(path)).then(|| twin(path, &old, new)).flatten();
            twin.unwrap_or_else(|| path.to_owned())
        };
        let texts = self.follow(locator, location, (&location.base, self.lead(location)), &moved)?;
        let changed = self.parts.iter().zip(texts).filter(|(part, text)| location.text[part.range.clone()] != *text);
        changed.map(|(part, text)| Some((part, part.edit(&text)?))).collect()
    }

    /// The new text of each part, once every path has become what `moved` makes of it. `anchor` is the file whose
    /// `__file__` the path starts from.
    pub fn respelt(
        &self,
        locator: &Locator,
        location: &Location,
        anchor: Option<&Path>,
        moved: &dyn Fn(&Path) -> PathBuf,
    ) -> Option<Vec<String>> {
        let lead = self.lead(location);
        let lead = anchor
            .map_or_else(|| Some(lead.to_owned()), |anchor| moved_lead(lead, anchor, &locator.project.root, moved))?;
        self.follow(locator, location, (&moved(&location.base), &lead), moved)
    }

    /// `base` is the folder that the path is then read from, and `lead` what then comes before the first part.
    fn follow(
        &self,
        locator: &Locator,
        location: &Location,
        (base, lead): (&Path, &str),
        moved: &dyn Fn(&Path) -> PathBuf,
    ) -> Option<Vec<String>> {
        let Location { text, start, .. } = location;
        let resolve = |base: &Path, text: &str| normalised(&base.join(text.get(*start..).unwrap_or_default()));
        let (mut built, mut texts) = (lead.to_owned(), Vec::new());
        let mut copied = self.parts.first().map_or(text.len(), |first| first.range.start);
        for part in &self.parts {
            built += text.get(copied..part.range.start)?;
            let mut own = text[part.range.clone()].to_owned();
            if let Some(names) = part.whole_names(text, *start) {
                let before = format!("{built}{}", &text[part.range.start..names.start]);
                let (from, wanted) = (resolve(base, &before), moved(&resolve(&location.base, &text[..names.end])));
                if resolve(base, &format!("{before}{}", &text[names.clone()])) != wanted {
                    let mut after = &text[names.end..part.range.end];
                    let mut way = match names.start == 0 && location.is_absolute() {
                        true => wanted.to_str()?.to_owned(),
                        false => relative(&from, &wanted),
                    };
                    match way.as_str() {
                        "" if !after.is_empty() => after = after.trim_start_matches(is_separator),
                        "" => way.push('.'),
                        _ => {}
                    }
                    // A way back out of a folder needs that folder to be there, and to be no link.
                    let files = locator.session.files();
                    let is_linked = || *files.path(files.file_id(&from)) != *from;
                    let is_stranded = way.starts_with("..") && (from != base && moved(&from) != from || is_linked());
                    if is_stranded || !self.may_climb && way.split('/').any(|name| name == "." || name == "..") {
                        return None;
                    }
                    own = format!("{}{way}{after}", &text[part.range.start..names.start]);
                }
            }
            built += &own;
            texts.push(own);
            copied = part.range.end;
        }
        (resolve(base, &(built + &text[copied..])) == moved(&location.target())).then_some(texts)
    }

    /// What comes before the first part.
    fn lead<'a>(&self, location: &'a Location) -> &'a str {
        &location.text[..self.parts.first().map_or(location.text.len(), |first| first.range.start)]
    }
}

impl Part {
    /// Makes it read `text`. A raw string cannot hold every text.
    pub fn edit(&self, text: &str) -> Option<Edit> {
        let span = self.place.span;
        match &self.style {
            _ if text.contains(char::is_control) => None,
            // What is given one name, such as `with_name`, may take no more.
            Style::Python { literal, .. }
                if literal.is_indirect && text.contains('/') && !self.place.text().contains('/') =>
            {
                None
            }
            Style::Python { literal, glue: Some(glue) } => {
                let names: Vec<String> = text.split('/').map(|name| literal.respell(name)).collect::<Option<_>>()?;
                Some(Edit { span, text: names.join(glue) })
            }
            Style::Python { literal, .. } => Some(Edit { span, text: literal.respell(text)? }),
            Style::Toml(whole) if *whole == span || text.contains(['"', '\'', '\\']) => {
                Some(Edit { span: *whole, text: quoted(text) })
            }
            Style::Toml(_) => Some(Edit { span, text: text.into() }),
        }
    }

    /// The constants, variables and parameters that lead to it.
    pub fn through(&self) -> &[Place] {
        match &self.style {
            Style::Python { literal, .. } => &literal.through,
            Style::Toml(_) => &[],
        }
    }

    /// The part of it that begins and ends with a whole name.
    fn whole_names(&self, text: &str, start: usize) -> Option<Range<usize>> {
        let Range { start: mut from, end: mut to } = self.range;
        from = from.max(start);
        if from > start && !text[..from].ends_with(is_separator) {
            from += text.get(from..to)?.find(is_separator)? + 1;
        }
        if to < text.len() && !text[to..].starts_with(is_separator) {
            to = from + text.get(from..to)?.rfind(is_separator)?;
        }
        let names = text.get(from..to)?.trim_end_matches(is_separator);
        (!names.is_empty() && !self.is_borrowed).then(|| from..from + names.len())
    }

    /// Takes in the next part, if that is the next operand of the same `/` or call.
    fn absorb(&mut self, next: &Part, path: &str) -> bool {
        let gap = Span::new(self.place.span.end, next.place.span.start);
        let is_near = self.place.file == next.place.file && gap.start < gap.end && gap.len() < 8;
        if !is_near || self.range.end + 1 != next.range.start || self.is_borrowed || next.is_borrowed {
            return false;
        }
        let between = self.place.at(gap).text();
        let is_operator = |quote: char| {
            let inner = between.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote));
            inner.is_some_and(|inner| matches!(inner.trim_matches(' '), "/" | ","))
        };
        let Style::Python { glue, .. } = &mut self.style else { return false };
        if !is_operator('"') && !is_operator('\'') {
            return false;
        }
        let is_one_name = |part: &Range<usize>| !path[part.clone()].contains(is_separator);
        *glue = ((glue.is_some() || is_one_name(&self.range)) && is_one_name(&next.range)).then_some(between);
        (self.range.end, self.place.span.end) = (next.range.end, next.place.span.end);
        true
    }
}

/// The folder that lies as far above `new` as `path` does above `old`.
fn twin(path: &Path, old: &Path, new: &Path) -> Option<PathBuf> {
    new.ancestors().nth(old.ancestors().position(|above| above == path)?).map(Path::to_owned)
}

/// What a text that starts with a folder above `anchor` becomes. `None` if the literals after it cannot make up for that.
fn moved_lead(lead: &str, anchor: &Path, root: &Path, moved: &dyn Fn(&Path) -> PathBuf) -> Option<String> {
    let Some(old) = anchor.ancestors().find(|folder| Path::new(lead).starts_with(folder)) else {
        return Some(lead.into());
    };
    let (new, rest) = (twin(old, anchor, &moved(anchor))?, lead.get(old.as_os_str().len()..)?);
    // Names that were not traced may be edited for another path, and a way in from above needs the project's own name.
    let is_sound = new == moved(old) || rest.chars().all(is_separator) && new.starts_with(root);
    is_sound.then(|| Some(format!("{}{rest}", new.to_str()?)))?
}

fn is_borrowed(literal: &Literal, site: Option<Place>) -> bool {
    let Literal { place, through, .. } = literal;
    let is_variable = |name: &Place| name.text().contains(char::is_lowercase);
    let is_constant = !through.is_empty() && !through.iter().any(is_variable);
    !is_constant && !site.is_some_and(|site| site.holds(place)) && !is_joined(place)
}

/// Whether a name, or the text of a string, is directly an operand of something that builds a path.
pub fn is_joined(place: &Place) -> bool {
    let (Some(row), mut holder) = (place.row(), None::<&Expr>) else { return false };
    place.document.statements()[row as usize].kind.walk(&mut |expr| {
        let around = place.in_row(row, expr.span);
        if expr.as_str().is_none() && around.holds(place) && around != *place {
            holder = Some(expr);
        }
    });
    holder.is_some_and(|holder| match &holder.kind {
        ExprKind::Call(call) => edit::strings::path_parts(call).is_some(),
        kind => matches!(kind, ExprKind::Binary(..) | ExprKind::FString(_)),
    })
}
