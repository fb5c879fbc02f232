//! From a string that the evaluator computed back to the literal that spells it.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;
use std::path::is_separator;
use std::rc::Rc;

use files::FileId;
use model::{ModuleName, Session, Source, Value, Written};
use rustc_hash::FxHashMap;
use syntax::ast::{BinaryOperator, Call, Expr, ExprKind, FStringPart, Name, StatementKind};

use super::Place;
use super::literals::{Literal, Piece, own_pieces};

/// How many names deep a string is followed, and how many expressions may be tried for it.
const MAX_DEPTH: u8 = 8;
const MAX_STEPS: u32 = 2_000;
const LATEST: usize = 8;

/// Each way in which an expression may be put together.
type Spellings = Vec<Vec<Piece>>;

/// Literals with their places in a text.
type Laid = Vec<(Range<usize>, Literal)>;

/// Where a name is given or asked for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spelt {
    /// The argument, or just the name if the argument spells it out.
    pub site: Place,
    /// Absent if the name is computed.
    pub literal: Option<Literal>,
}

impl Spelt {
    /// The text that decides the name.
    pub fn anchor(&self) -> &Place {
        self.literal.as_ref().map_or(&self.site, |literal| &literal.place)
    }

    pub fn places(&self) -> [Place; 2] {
        [self.site.clone(), self.anchor().clone()]
    }
}

/// Follows names by their text alone. What it finds counts only if it spells what the evaluator computed.
pub struct Tracer<'a> {
    pub session: &'a Session<'a>,
    steps: u32,
    bindings: FxHashMap<(FileId, Option<u32>, Name), Option<Vec<Place>>>,
    /// A loop gives one expression many values in a row.
    latest: VecDeque<(Source, Rc<Spellings>)>,
}

impl<'a> Tracer<'a> {
    pub fn new(session: &'a Session<'a>) -> Tracer<'a> {
        Tracer { session, steps: 0, bindings: FxHashMap::default(), latest: VecDeque::new() }
    }

    /// Where `text[part]` is written. The part is all of the text, or a segment of a path.
    pub fn trace(&mut self, written: Written, text: &str, part: Range<usize>) -> Option<Spelt> {
        let files = self.session.files();
        let literal = [written.origin, written.at].into_iter().find_map(|source| {
            let place = Place::of(files, source)?;
            let (row, expr) = place.expression()?;
            self.steps = 0;
            let spellings = self.spellings(&place, row, expr, 0);
            let mut found = spellings.iter().filter_map(|pieces| locate(pieces, text, &part));
            let first = found.next()?;
            found.all(|other| other.place == first.place).then_some(first)
        });
        let site = Place::of(files, written.origin)?;
        let inside = literal.as_ref().map(|literal| literal.place.clone()).filter(|place| site.holds(place));
        Some(Spelt { site: inside.unwrap_or(site), literal })
    }

    /// The literals that spell a path, each with its place in it, from left to right. `argument` may spell a part
    /// that the expression leaves to a parameter.
    pub fn trace_path(
        &mut self,
        written: Written,
        argument: Option<Source>,
        path: &str,
    ) -> Vec<(Range<usize>, Literal)> {
        let mut best: Option<(Laid, Range<usize>)> = None;
        for source in [written.origin, written.at] {
            if best.as_ref().is_none_or(|(laid, _)| laid.is_empty()) {
                let ways = self.spellings_at(source);
                best = ways.iter().filter_map(|pieces| lay(pieces, path)).min_by_key(|(_, gap)| gap.len());
            }
        }
        let (mut laid, gap) = best.unwrap_or((Vec::new(), 0..path.len()));
        // What a function makes of its argument is not followed, as in `art("hero")`.
        let inner = (!gap.is_empty()).then(|| first_argument(self.session, written.origin)).flatten();
        let mut fillers = Vec::new();
        // An empty string, as one that is being typed, fills no gap and is a part all the same.
        for source in argument.into_iter().chain(inner).filter(|it| !gap.is_empty() || it.span.len() == 2) {
            for pieces in self.spellings_at(source).iter() {
                let whole = pieces.iter().map(|piece| piece.text.as_deref()).collect::<Option<String>>();
                let within = match whole.filter(|_| pieces.len() == 1) {
                    Some(text) => path[gap.clone()].rfind(&text).map(|at| gap.start + at..gap.start + at + text.len()),
                    None => Some(gap.clone()),
                };
                fillers.extend(within.and_then(|within| Some((lay(pieces, &path[within.clone()])?.0, within.start))));
            }
        }
        let covered = |(found, _): &(Laid, usize)| found.iter().map(|(range, _)| range.len()).sum::<usize>();
        if let Some((found, start)) = fillers.into_iter().max_by_key(covered) {
            laid.extend(
                found.into_iter().map(|(range, literal)| (start + range.start..start + range.end, literal.indirect())),
            );
        }
        laid.sort_by_key(|(range, _)| (range.start, range.end));
        laid
    }

    /// The one file whose `__file__` an expression is made from.
    pub fn anchor(&mut self, source: Source) -> Option<FileId> {
        let (mut pending, mut anchors) = (vec![Place::of(self.session.files(), source)?], BTreeSet::new());
        let mut seen = BTreeSet::new();
        while let Some(place) = pending.pop().filter(|_| seen.len() < MAX_STEPS as usize) {
            let Some((row, expr)) = place.expression().filter(|_| seen.insert((place.file, place.span))) else {
                continue;
            };
            expr.walk(&mut |part| match part.as_name() {
                Some(name) if name == "__file__" => _ = anchors.insert(place.file),
                _ => pending.extend(self.values(&place, row, part)),
            });
        }
        anchors.pop_first().filter(|_| anchors.is_empty())
    }

    fn spellings_at(&mut self, source: Source) -> Rc<Spellings> {
        if let Some((_, known)) = self.latest.iter().find(|(known, _)| *known == source) {
            return known.clone();
        }
        self.steps = 0;
        let place = Place::of(self.session.files(), source);
        let found = place.as_ref().and_then(|place| Some((place, place.expression()?)));
        let spellings =
            Rc::new(found.map(|(place, (row, expr))| self.spellings(place, row, expr, 0)).unwrap_or_default());
        self.latest.truncate(LATEST);
        self.latest.push_front((source, spellings.clone()));
        spellings
    }

    fn spellings(&mut self, file: &Place, row: u32, expr: &Expr, depth: u8) -> Spellings {
        self.steps += 1;
        if depth > MAX_DEPTH || self.steps > MAX_STEPS {
            return unknown();
        }
        let mut inner = |expr: &Expr| self.spellings(file, row, expr, depth + 1);
        match &expr.kind {
            ExprKind::Str(_) => vec![own_pieces(file, row, expr)],
            ExprKind::FString(parts) => {
                let each = parts.iter().zip(own_pieces(file, row, expr)).map(|(part, piece)| match part {
                    FStringPart::Field { value, conversion: None, format } if format.is_empty() => inner(value),
                    _ => vec![vec![piece]],
                });
                each.fold(vec![Vec::new()], joined)
            }
            ExprKind::Binary(BinaryOperator::Add, pair) => joined(inner(&pair[0]), inner(&pair[1])),
            ExprKind::Binary(BinaryOperator::Divide, pair) => as_path(pair.iter().map(inner)),
            ExprKind::Call(call) if let Some(parts) = path_parts(call) => as_path(parts.into_iter().map(inner)),
            // Any item of a container may be the one that is picked or looped over.
            ExprKind::Tuple(items) | ExprKind::List(items) | ExprKind::Set(items) | ExprKind::Or(items) => {
                items.iter().flat_map(inner).collect()
            }
            ExprKind::Dict(items) => {
                items.iter().flat_map(|it| it.key.iter().chain([&it.value])).flat_map(inner).collect()
            }
            ExprKind::Comprehension(comprehension) => inner(&comprehension.element),
            ExprKind::Subscript(pair) => inner(&pair[0]),
            ExprKind::Conditional(parts) => parts[1..].iter().flat_map(inner).collect(),
            ExprKind::Name(_) | ExprKind::Attribute(_) | ExprKind::Call(_) => {
                let mut spellings = Vec::new();
                for value in self.values(file, row, expr).into_iter().take(MAX_STEPS as usize) {
                    spellings.extend(
                        value
                            .expression()
                            .into_iter()
                            .flat_map(|(row, expr)| self.spellings(&value, row, expr, depth + 1)),
                    );
                }
                let literals = spellings.iter_mut().flatten().filter_map(|piece| piece.literal.as_mut());
                literals.for_each(|literal| literal.through.push(file.in_row(row, expr.span)));
                if spellings.is_empty() { unknown() } else { spellings }
            }
            _ => unknown(),
        }
    }

    /// The expressions that a name, attribute or call may stand for.
    fn values(&mut self, file: &Place, row: u32, expr: &Expr) -> Vec<Place> {
        if let Some(call) = expr.as_call() {
            return self.results(file, row, call).unwrap_or_default();
        }
        let Some(attribute) = expr.as_attribute() else {
            let Some(name) = expr.as_name() else { return Vec::new() };
            let scopes = enclosing(file, row).map(Some).chain([None]);
            return scopes.into_iter().find_map(|scope| self.bound(file, scope, name)).unwrap_or_default();
        };
        let (files, module) = (self.session.files(), self.session.module(file.file));
        let holder = match attribute.value.as_name().map(Name::as_str) {
            Some("self" | "cls") => enclosing(file, row).find_map(|row| match kind(file, row) {
                StatementKind::Class(header) => Some(header.name.name.as_str()),
                _ => None,
            }),
            other => other,
        };
        let homes: Vec<(FileId, Option<u32>)> = match module.as_ref().zip(holder).and_then(|(it, name)| it.global(name))
        {
            Some(Value::Module(ModuleName::File(module))) => vec![(*module, None)],
            Some(Value::Class(class)) => {
                class.mro().filter_map(|class| class.source).map(|it| (it.file, Some(it.statement))).collect()
            }
            _ => Vec::new(),
        };
        let bound = |(home, scope)| self.bound(&Place::start_of(files, home)?, scope, &attribute.name.name);
        homes.into_iter().find_map(bound).unwrap_or_default()
    }

    /// What a global function returns, or the container that a call such as `.items()` or `enumerate` goes through.
    fn results(&self, file: &Place, row: u32, call: &Call) -> Option<Vec<Place>> {
        let container = match call.function.last_name()?.as_str() {
            "items" | "keys" | "values" => &call.function.as_attribute()?.value,
            "enumerate" | "sorted" | "reversed" | "list" | "tuple" | "dict" => &call.arguments.first()?.value,
            _ => {
                let module = self.session.module(file.file)?;
                let Value::Function(function) = module.global(call.function.as_name()?)? else { return None };
                let source = function.body.as_ref()?.source;
                let home = Place::of(self.session.files(), source)?;
                let body = source.statement..home.document.statements()[source.statement as usize].block_end;
                let returned = |row: u32| match kind(&home, row) {
                    StatementKind::Return(Some(value)) => Some(home.in_row(row, value.span)),
                    _ => None,
                };
                return Some(body.filter_map(returned).collect());
            }
        };
        Some(vec![file.in_row(row, container.span)])
    }

    /// The values that a function, class or module gives a name, if it binds it at all.
    fn bound(&mut self, file: &Place, scope: Option<u32>, name: &str) -> Option<Vec<Place>> {
        let key = (file.file, scope, Name::from(name));
        if let Some(known) = self.bindings.get(&key) {
            return known.clone();
        }
        // An import cycle comes back to this entry.
        self.bindings.insert(key.clone(), None);
        let values = self.scan(file, scope, name);
        self.bindings.insert(key, values.clone());
        values
    }

    fn scan(&mut self, file: &Place, scope: Option<u32>, name: &str) -> Option<Vec<Place>> {
        let rows = file.document.statements();
        let (mut values, mut is_bound) = (Vec::new(), false);
        if let Some((row, StatementKind::Function(header))) = scope.map(|row| (row, &*rows[row as usize].kind))
            && let Some(parameter) = header.parameters.iter().find(|parameter| parameter.name.name == name)
        {
            is_bound = true;
            values.extend(parameter.default.iter().map(|default| file.in_row(row, default.span)));
        }
        let (mut row, end) = scope.map_or((0, rows.len() as u32), |row| (row + 1, rows[row as usize].block_end));
        while row < end {
            let (kind, mut binds) = (&*rows[row as usize].kind, false);
            kind.bound_names(&mut |bound| binds |= bound == name);
            is_bound |= binds;
            match kind {
                StatementKind::Assign { value, .. } | StatementKind::For { iterable: value, .. } if binds => {
                    values.push(file.in_row(row, value.span))
                }
                StatementKind::ImportFrom(import) => {
                    let dotted = import.module.as_ref().map_or("", |module| &module.name);
                    let alias = import.names.iter().find(|alias| [name, "*"].contains(&alias.bound_name()));
                    if let Some(alias) = alias
                        && let Some(ModuleName::File(module)) =
                            self.session.resolve_import(file.file, import.level, dotted)
                        && let Some(module) = Place::start_of(self.session.files(), module)
                    {
                        let original = if binds { &alias.name.name } else { name };
                        values.extend(self.bound(&module, None, original).into_iter().flatten());
                    }
                }
                _ => {}
            }
            row = if is_scope(file, row) { rows[row as usize].block_end } else { row + 1 };
        }
        (is_bound || !values.is_empty()).then_some(values)
    }
}

/// The rows of the functions and classes around a row, innermost first.
pub fn enclosing(file: &Place, row: u32) -> impl Iterator<Item = u32> {
    file.document.enclosing(row).filter(|row| is_scope(file, *row))
}

fn is_scope(file: &Place, row: u32) -> bool {
    matches!(kind(file, row), StatementKind::Function(_) | StatementKind::Class(_))
}

fn kind(file: &Place, row: u32) -> &StatementKind {
    &file.document.statements()[row as usize].kind
}

fn unknown() -> Spellings {
    vec![vec![Piece::default()]]
}

fn joined(left: Spellings, right: Spellings) -> Spellings {
    if left.len() * right.len() > MAX_STEPS as usize {
        return unknown();
    }
    left.iter().flat_map(|left| right.iter().map(move |right| [&left[..], right].concat())).collect()
}

/// The operands of a call that only joins or converts paths.
pub fn path_parts(call: &Call) -> Option<Vec<&Expr>> {
    let receiver = call.function.as_attribute().map(|attribute| &attribute.value);
    let first = match call.function.last_name()?.as_str() {
        "Path" | "str" | "fspath" | "abspath" | "realpath" | "normpath" | "join_paths" => None,
        "join"
            if receiver.and_then(Expr::last_name).is_none_or(|module| module == "path") && call.arguments.len() > 1 =>
        {
            None
        }
        "joinpath" | "resolve" | "absolute" | "as_posix" => Some(receiver?),
        _ => return None,
    };
    Some(first.into_iter().chain(call.arguments.iter().map(|argument| &argument.value)).collect())
}

fn as_path(parts: impl Iterator<Item = Spellings>) -> Spellings {
    let separator = || vec![vec![Piece { is_separator: true, ..Piece::default() }]];
    parts.reduce(|left, right| joined(joined(left, separator()), right)).unwrap_or_else(unknown)
}

fn first_argument(session: &Session, call: Source) -> Option<Source> {
    let span = Place::of(session.files(), call)?.expression()?.1.as_call()?.arguments.first()?.value.span;
    Some(Source { span, ..call })
}

/// Lays the known pieces against the text from both ends. Gives their literals, and the part that they leave open.
fn lay(pieces: &[Piece], text: &str) -> Option<(Laid, Range<usize>)> {
    let (mut laid, mut rest) = (Vec::new(), 0..text.len());
    let is_known = |piece: &&Piece| piece.text.is_some() || piece.is_separator;
    let leading = pieces.iter().take_while(is_known).count();
    for piece in &pieces[..leading] {
        let open = &text[rest.clone()];
        let left = match &piece.text {
            Some(own) => open.strip_prefix(own.as_str())?,
            None => open.strip_prefix(is_separator).unwrap_or(open),
        };
        laid.extend(piece.literal.clone().map(|literal| (rest.start..rest.end - left.len(), literal)));
        rest.start = rest.end - left.len();
    }
    for piece in pieces[leading..].iter().rev().take_while(is_known) {
        let open = &text[rest.clone()];
        let left = match &piece.text {
            Some(own) => open.strip_suffix(own.as_str())?,
            None => open.strip_suffix(is_separator).unwrap_or(open),
        };
        laid.extend(piece.literal.clone().map(|literal| (rest.start + left.len()..rest.end, literal)));
        rest.end = rest.start + left.len();
    }
    (leading < pieces.len() || rest.is_empty()).then_some((laid, rest))
}

/// The literal that covers the part.
fn locate(pieces: &[Piece], text: &str, part: &Range<usize>) -> Option<Literal> {
    let (own, literal) =
        lay(pieces, text)?.0.into_iter().find(|(own, _)| own.start <= part.start && part.end <= own.end)?;
    literal.part(&text[own.clone()], &(part.start - own.start..part.end - own.start))
}
