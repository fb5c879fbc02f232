//! From a string that the evaluator computed back to the literal that spells it.

use std::ops::Range;

use files::FileId;
use model::{ModuleName, Session, Value, Written};
use rustc_hash::FxHashMap;
use syntax::ast::{BinaryOperator, Call, Expr, ExprKind, FStringPart, Name, StatementKind};

use super::literals::{Literal, Piece, own_pieces};
use super::{Mention, Place};

/// How many names deep a string is followed, and how many expressions may be tried for it.
const MAX_DEPTH: u8 = 8;
const MAX_STEPS: u32 = 2_000;

/// Each way in which an expression may be put together.
type Spellings = Vec<Vec<Piece>>;

/// Where a name is given or asked for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Spelt {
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

    pub fn mentions(&self, is_declaration: bool) -> [Mention; 2] {
        [&self.site, self.anchor()].map(|place| Mention { place: place.clone(), is_declaration })
    }
}

/// Follows names by their text alone. What it finds counts only if it spells what the evaluator computed.
pub(super) struct Tracer<'a> {
    pub session: &'a Session<'a>,
    steps: u32,
    bindings: FxHashMap<(FileId, Option<u32>, Name), Option<Vec<Place>>>,
}

impl<'a> Tracer<'a> {
    pub fn new(session: &'a Session<'a>) -> Tracer<'a> {
        Tracer { session, steps: 0, bindings: FxHashMap::default() }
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
            // Any item of a container may be the one that is picked or looped over.
            ExprKind::Tuple(items) | ExprKind::List(items) | ExprKind::Set(items) | ExprKind::Or(items) => {
                items.iter().flat_map(inner).collect()
            }
            ExprKind::Dict(items) => {
                items.iter().flat_map(|it| it.key.iter().chain([&it.value])).flat_map(inner).collect()
            }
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
pub(super) fn enclosing(file: &Place, row: u32) -> impl Iterator<Item = u32> {
    let parent = |row: &u32| file.document.statements()[*row as usize].parent;
    std::iter::successors(parent(&row), parent).filter(|row| is_scope(file, *row))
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

/// Lays the known pieces against the text from both ends, and finds the one that covers the part.
fn locate(pieces: &[Piece], text: &str, part: &Range<usize>) -> Option<Literal> {
    let (mut placed, mut rest) = (Vec::new(), 0..text.len());
    let leading = pieces.iter().take_while(|piece| piece.text.is_some()).count();
    for (piece, own) in pieces[..leading].iter().filter_map(|piece| Some((piece, piece.text.as_ref()?))) {
        placed.push((rest.start, own, piece));
        rest.start = rest.end - text[rest.clone()].strip_prefix(own.as_str())?.len();
    }
    for (piece, own) in pieces[leading..].iter().rev().map_while(|piece| Some((piece, piece.text.as_ref()?))) {
        rest.end = rest.start + text[rest.clone()].strip_suffix(own.as_str())?.len();
        placed.push((rest.end, own, piece));
    }
    if leading == pieces.len() && !rest.is_empty() {
        return None;
    }
    let (start, own, piece) =
        placed.into_iter().find(|(at, own, _)| *at <= part.start && part.end <= at + own.len())?;
    piece.literal.as_ref()?.part(own, &(part.start - start..part.end - start))
}
