//! Properties and signals: their declarations, keywords and attribute uses.

use std::cell::LazyCell;
use std::sync::Arc;

use edit::strings::enclosing;
use files::{FileId, Snapshot};
use model::uses::Meaning;
use model::{Analysis, Class, Session, Source, Value};
use rustc_hash::FxHashMap;
use syntax::Span;
use syntax::ast::{ArgumentKind, Call, Expr, Name, Pattern, StatementKind};

use super::renaming::{Draft, suspects};
use super::workspace::{is_in_word, occurrences, rows_with};
use super::{Mention, Place, Refusal, Rename, SymbolKind, Workspace};

#[derive(Clone)]
pub(super) struct Member {
    pub name: Name,
    kind: SymbolKind,
    /// The class whose declaration applies.
    owner: Arc<Class>,
    /// The class that first declared it. Overrides are the same member.
    root: Arc<Class>,
}

impl Member {
    fn of(files: &Snapshot, class: &Arc<Class>, name: &Name) -> Option<Member> {
        let is_listed = class.member(name).is_some();
        let kind = |class: &Class| match class.own_member(name) {
            Some(member) => kind_of(&member.value),
            None if is_listed => None,
            None => assigned_signals(files, class).iter().any(|(own, _)| own == name).then_some(SymbolKind::Signal),
        };
        let declarers: Vec<_> = class.mro().filter_map(|class| Some((class, kind(class)?))).collect();
        let ((owner, kind), (root, _)) = (*declarers.first()?, *declarers.last()?);
        Some(Member { name: name.clone(), kind, owner: owner.clone(), root: root.clone() })
    }

    pub fn is_own_property(&self) -> bool {
        self.kind == SymbolKind::Property && !self.root.is_engine()
    }

    fn belongs_to(&self, class: &Arc<Class>) -> bool {
        class.mro().any(|class| class.is(&self.root))
    }

    /// For one of the engine's, a place in the source of the engine that the file's project has installed.
    pub fn declaration(&self, files: &Snapshot, from: FileId) -> Option<Place> {
        let (file, row) = match &self.owner.module {
            None => self.owner.source.and_then(|source| Some((Place::of(files, source)?, source.statement)))?,
            Some(module) => {
                let path = files.project(from).engine.as_ref()?.sources.join(module.replace('.', "/"));
                let paths = [path.with_extension("py"), path.join("__init__.py")];
                let file = paths.iter().find_map(|path| Place::start_of(files, files.file_id(path)))?;
                let row = file.document.statements().iter().position(
                    |row| matches!(&*row.kind, StatementKind::Class(header) if header.name.name == self.owner.name),
                )?;
                (file, row as u32)
            }
        };
        let found = assignments(&file, row).into_iter().filter(|it| *it.name == self.name);
        found.min_by_key(|it| it.is_on_self).map(|it| it.place)
    }
}

fn kind_of(value: &Value) -> Option<SymbolKind> {
    match value {
        Value::Property(_) => Some(SymbolKind::Property),
        Value::Signal(_) => Some(SymbolKind::Signal),
        _ => None,
    }
}

struct Assignment<'a> {
    name: &'a Name,
    place: Place,
    is_on_self: bool,
    is_signal: bool,
}

/// What a class assigns in its body, and on `self` in its methods.
fn assignments(file: &Place, class: u32) -> Vec<Assignment<'_>> {
    let (rows, mut found) = (file.document.statements(), Vec::new());
    for row in class + 1..rows[class as usize].block_end {
        let StatementKind::Assign { targets, value, .. } = &*rows[row as usize].kind else { continue };
        let is_signal = value.as_call().and_then(|call| call.function.last_name()).is_some_and(|it| it == "Signal");
        for target in targets {
            let (name, span) = match (target.as_name(), target.as_attribute()) {
                (Some(name), _) if enclosing(file, row).next() == Some(class) => (name, target.span),
                (_, Some(it)) if it.value.as_name().is_some_and(|it| it == "self") => (&it.name.name, it.name.span),
                _ => continue,
            };
            found.push(Assignment { name, place: file.in_row(row, span), is_on_self: span != target.span, is_signal });
        }
    }
    found
}

/// The signals that a class of the user's makes for each instance.
fn assigned_signals(files: &Snapshot, class: &Class) -> Vec<(Name, Place)> {
    let mut declared = declared_in(files, class);
    declared.retain(|(name, ..)| class.own_member(name).is_none());
    declared.into_iter().map(|(name, _, place)| (name, place)).collect()
}

pub(super) fn declared_in(files: &Snapshot, class: &Class) -> Vec<(Name, SymbolKind, Place)> {
    let Some((source, file)) = class.source.and_then(|it| Some((it, Place::of(files, it)?))) else { return Vec::new() };
    let declared = assignments(&file, source.statement).into_iter().filter_map(|it| {
        let kind = match it.is_on_self {
            true => it.is_signal.then_some(SymbolKind::Signal)?,
            false => kind_of(&class.own_member(it.name)?.value)?,
        };
        Some((it.name.clone(), kind, it.place))
    });
    declared.collect()
}

/// An identifier that may name a member.
struct Word {
    place: Place,
    /// What it is a member of, for each way in which its row was run. `None` is unknown.
    classes: Vec<Option<Arc<Class>>>,
    role: Role,
}

#[derive(PartialEq)]
enum Role {
    Declaration,
    Use,
    /// A keyword that an `__init__` of the user's takes by name.
    Parameter,
}

fn words(session: &Session, file: &Place, rows: &[u32], name: &Name) -> Vec<Word> {
    let analysis = LazyCell::new(|| session.analysis(file.file).ok());
    let probe = LazyCell::new(|| analysis.as_ref().map(|analysis| analysis.probe(session)));
    let classes = LazyCell::new(|| analysis.as_ref().map(|analysis| analysis.classes()).unwrap_or_default());
    let takers = LazyCell::new(|| analysis.as_ref().map(|analysis| takers(analysis, name)).unwrap_or_default());
    let class_at = |row: u32| classes.iter().find(|it| it.source.is_some_and(|it| it.statement == row)).copied();
    let mut words = Vec::new();
    for &row in rows {
        let meanings = |expr: &Expr| {
            let meanings = probe.as_ref().map(|probe| probe.expression(row, expr)).unwrap_or_default();
            if meanings.is_empty() { vec![Meaning::Unknown] } else { meanings }
        };
        let owners = |expr: &Expr| -> Vec<Option<Arc<Class>>> {
            let owner = |meaning| match meaning {
                Meaning::Instance { class, .. } | Meaning::Value(Value::Class(class) | Value::Record(class, _)) => {
                    Some(Some(class))
                }
                Meaning::Value(Value::Unknown(_)) | Meaning::Unknown => Some(None),
                Meaning::Value(_) => None,
            };
            meanings(expr).into_iter().filter_map(owner).collect()
        };
        let around = || enclosing(file, row).find_map(class_at);
        let keyword = |call: &Call, value: Span| -> (Vec<Option<Arc<Class>>>, Role) {
            let initialised = call.function.as_attribute().filter(|it| it.name.name == "__init__");
            let built: Vec<Option<Arc<Class>>> = match initialised {
                Some(_) => vec![around().cloned()],
                None => (meanings(&call.function).into_iter())
                    .flat_map(|meaning| match meaning {
                        Meaning::Value(Value::Class(class)) => vec![Some(class)],
                        Meaning::Value(Value::Function(it)) if takes(&it, name) => Vec::new(),
                        _ => match takers.get(&Source { file: file.file, statement: row, span: value }) {
                            Some(classes) => classes.iter().cloned().map(Some).collect(),
                            None => vec![None],
                        },
                    })
                    .collect(),
            };
            let chain = built.iter().flatten().flat_map(|class| class.mro().skip(usize::from(initialised.is_some())));
            let is_parameter = chain.filter(|class| !class.is_engine()).any(|class| initialiser_takes(class, name));
            (built, if is_parameter { Role::Parameter } else { Role::Use })
        };
        let kind = &*file.document.statements()[row as usize].kind;
        let mut targets = Vec::new();
        kind.targets(&mut |target| targets.push(target.span));
        let mut add = |span, (classes, role)| words.push(Word { place: file.in_row(row, span), classes, role });
        let in_body = |role| Some((vec![Some(enclosing(file, row).next().and_then(class_at)?.clone())], role));
        match kind {
            StatementKind::Function(header) if header.name.name == *name => {
                in_body(Role::Declaration).into_iter().for_each(|found| add(header.name.span, found))
            }
            // The class in `case Lamp(power=3)` is not read, so the keyword stays unproved.
            StatementKind::Case(case) if case.pattern == Pattern::Structural => {
                let text = file.document.slice(file.document.statements()[row as usize].span);
                let end = case.guard.as_ref().map_or(text.len(), |guard| guard.span.start as usize);
                let is_keyword = |at: &usize| *at < end && text[at + name.len()..].trim_start().starts_with('=');
                for at in
                    occurrences(&text, name).filter(|at| text[*at..].starts_with(name.as_str())).filter(is_keyword)
                {
                    add(Span::new(at as u32, (at + name.len()) as u32), (vec![None], Role::Use));
                }
            }
            _ => {}
        }
        let makes_signal = matches!(kind, StatementKind::Assign { value, .. }
            if value.as_call().and_then(|call| call.function.last_name()).is_some_and(|it| it == "Signal"));
        kind.walk(&mut |expr| {
            let role =
                |declares: bool| if declares && targets.contains(&expr.span) { Role::Declaration } else { Role::Use };
            if expr.as_name() == Some(name) {
                in_body(role(true)).into_iter().for_each(|found| add(expr.span, found));
            } else if let Some(attribute) = expr.as_attribute().filter(|it| it.name.name == *name) {
                add(attribute.name.span, (owners(&attribute.value), role(makes_signal)));
            } else if let Some(call) = expr.as_call() {
                for argument in
                    call.arguments.iter().filter(|it| matches!(&it.kind, ArgumentKind::Keyword(it) if it == name))
                {
                    let start = argument.span.start;
                    add(Span::new(start, start + name.len() as u32), keyword(call, argument.value.span));
                }
            }
        });
    }
    // Python reads some other spellings as the same name, and those may differ in length.
    words.retain(|word| {
        word.place.document.rope().get_byte_slice(word.place.span.range()).is_some_and(|it| it == name.as_str())
    });
    words
}

/// The classes that each argument sets the property of, whatever `**kwargs` it went through.
fn takers(analysis: &Analysis, name: &str) -> FxHashMap<Source, Vec<Arc<Class>>> {
    let mut takers: FxHashMap<Source, Vec<Arc<Class>>> = FxHashMap::default();
    for node in analysis.scenes().iter().flat_map(|scene| &scene.nodes) {
        let given = node.value(name).and_then(|value| match (value.assigned.as_deref(), value.overrides.as_deref()) {
            (None, _) => Some(value.written),
            (_, overridden) => Some(overridden?.1),
        });
        if let Some((written, class)) = given.zip(node.class.clone()) {
            takers.entry(written.at).or_default().push(class);
        }
    }
    takers
}

fn takes(function: &model::Function, name: &str) -> bool {
    function.parameters.iter().any(|parameter| parameter.is_keyword() && parameter.name == name)
}

fn initialiser_takes(class: &Class, name: &str) -> bool {
    matches!(class.own_member("__init__").map(|it| &it.value), Some(Value::Function(it)) if takes(it, name))
}

/// The property or signal under the cursor.
pub(super) fn at(session: &Session, cursor: &Place, row: u32) -> Option<(Place, Member)> {
    let (span, at) = (cursor.document.statements()[row as usize].span, cursor.span.start);
    let [before, after] = [Span::new(span.start, at), Span::new(at, span.end)].map(|span| cursor.at(span).text());
    let halves = [before.rsplit(|it| !is_in_word(it)).next()?, after.split(|it| !is_in_word(it)).next()?];
    let name = Name::from(halves.concat());
    let word = words(session, cursor, &[row], &name).into_iter().find(|word| word.place.holds(cursor))?;
    let member = word.classes.iter().flatten().find_map(|class| Member::of(session.files(), class, &name))?;
    (word.role != Role::Parameter).then_some((word.place, member))
}

/// Those of one file.
#[derive(Default)]
pub(super) struct Uses {
    pub mentions: Vec<Mention>,
    /// Words that may mean something else, at least some of the time.
    unproved: Vec<Place>,
    /// A word that means both this member and another.
    shared: Option<Place>,
    /// The classes with the member that were met.
    family: Vec<Arc<Class>>,
}

impl Uses {
    pub fn of(session: &Session, file: FileId, member: &Member) -> Uses {
        let mut uses = Uses::default();
        let Some((file, rows)) = rows_with(session.files(), file, &member.name) else { return uses };
        for Word { place, classes, role } in words(session, &file, &rows, &member.name) {
            let (ours, others): (Vec<_>, Vec<_>) = classes.iter().flatten().partition(|it| member.belongs_to(it));
            // A base class or a mixin may be standing in for a subclass, and an unreadable one may be anything.
            let may_be_ours = |class: &&Arc<Class>| {
                let is_mixin = || !class.is_node() && !class.is_engine() && session.is_subclassed(class);
                let is_base = member.root.ancestors().iter().any(|it| it.is(class));
                class.is_opaque || class.member(&member.name).is_none() && (is_base || is_mixin())
            };
            if !ours.is_empty() && role != Role::Parameter {
                if !others.iter().all(may_be_ours) {
                    uses.shared = Some(place.clone());
                }
                uses.family.extend(ours.into_iter().cloned());
                uses.mentions.push(Mention { place, is_declaration: role == Role::Declaration });
            } else if !ours.is_empty() || others.iter().any(may_be_ours) || classes.iter().any(Option::is_none) {
                uses.unproved.push(place);
            }
        }
        uses.family.dedup_by(|a, b| a.is(b));
        uses
    }
}

pub(super) fn references(workspace: Workspace, from: FileId, member: &Member) -> Vec<Mention> {
    let candidates = workspace.texts_around(from).mentioning(&member.name);
    let mut mentions = workspace.map(&candidates, |session, file| Uses::of(session, file, member).mentions).concat();
    mentions.extend(member.declaration(workspace.files, from).map(|place| Mention { place, is_declaration: true }));
    mentions
}

pub(super) fn rename(workspace: Workspace, from: FileId, member: &Member, new: &str) -> Result<Rename, Refusal> {
    if !edit::names::is_identifier(new) || new.starts_with("__") {
        return Err(Refusal(format!("`{new}` cannot be the name of a property.")));
    }
    let (files, texts, old) = (workspace.files, workspace.texts_around(from), &member.name);
    let mut candidates = texts.mentioning(old);
    candidates.extend(member.root.source.map(|source| source.file).filter(|home| !candidates.contains(home)));
    let (mut draft, session) = (Draft::default(), workspace.session());
    for uses in workspace.map(&candidates, |session, file| Uses::of(session, file, member)) {
        if let Some(label) = uses.shared.map(|place| place.label(files)) {
            return Err(Refusal(format!("`{old}` at {label} is also used on a class that lacks this property.")));
        }
        uses.family.iter().try_for_each(|class| require_free(&session, from, member, class, new))?;
        draft.changes.extend(uses.mentions.into_iter().map(|mention| (mention.place, new.to_owned())));
        draft.unproved.extend(uses.unproved);
    }
    let taken = |session: &Session, file: FileId| {
        let renamed = Uses::of(session, file, &Member { name: new.into(), ..member.clone() });
        if let Some(label) = renamed.mentions.first().map(|mention| mention.place.label(files)) {
            return Err(Refusal(format!("`{new}` is already used on this class or a subclass, at {label}.")));
        }
        let Ok(analysis) = session.analysis(file) else { return Ok(()) };
        let mut family = analysis.classes().into_iter().filter(|class| member.belongs_to(class));
        family.try_for_each(|class| require_free(session, file, member, class, new))
    };
    workspace.map(&texts.mentioning(new), taken).into_iter().collect::<Result<(), Refusal>>()?;
    let strings = |_: &Session, file| suspects(files, file, old, |it, _| it.as_str() == Some(old));
    draft.unproved.extend(workspace.map(&candidates, strings).concat());
    draft.finish(files, old)
}

/// Whether a class with the property could take the new name for it.
fn require_free(
    session: &Session,
    file: FileId,
    member: &Member,
    class: &Arc<Class>,
    new: &str,
) -> Result<(), Refusal> {
    let has =
        |class: &Class, name: &str| class.own_member(name).is_some() || session.assigns_attribute(file, class, name);
    if let Some(holder) = class.mro().find(|it| has(it, new) || initialiser_takes(it, new)) {
        return Err(Refusal(format!("`{}` already has a `{new}`.", holder.name)));
    }
    match class.mro().find(|it| !member.belongs_to(it) && has(it, &member.name)) {
        Some(other) => Err(Refusal(format!("`{}` also inherits `{}` from `{}`.", class.name, member.name, other.name))),
        None => Ok(()),
    }
}
