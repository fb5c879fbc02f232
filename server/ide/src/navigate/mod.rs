//! Definition, references, highlights and rename, for what a Python server cannot see: nodes, properties, signals,
//! actions and neighbour modules. So too for the names in stage documents, but for rename. `None` means that the
//! cursor is on none of these.

mod actions;
mod lookups;
mod members;
mod modules;
mod moves;
mod node_rename;
mod nodes;
mod renaming;
mod stages;
mod symbols;
mod workspace;

pub use edit::strings::Place;
use edit::strings::{Literal, Spelt};
use files::{FileId, FileKind};
use model::Session;
use syntax::Span;
use syntax::ast::{Name, StatementKind};

use self::members::Member;
pub use self::moves::follow_moves;
use self::nodes::Node;
pub use self::renaming::{FileEdits, Refusal, Rename};
pub use self::symbols::{Symbol, SymbolKind, symbols};
pub use self::workspace::Workspace;

#[derive(Clone, Debug)]
pub struct Mention {
    pub place: Place,
    pub is_declaration: bool,
}

impl Mention {
    fn used(place: Place) -> Mention {
        Mention { place, is_declaration: false }
    }

    fn of(spelt: &Spelt, is_declaration: bool) -> [Mention; 2] {
        spelt.places().map(|place| Mention { place, is_declaration })
    }
}

pub struct Definition {
    /// The word under the cursor.
    pub origin: Span,
    pub targets: Vec<Place>,
}

enum Subject {
    /// One string may reach a different node in each scene that runs it.
    Nodes(Vec<Node>),
    Member(Member),
    Action(Name),
    Module(FileId),
}

/// A subject, and the word under the cursor that names it.
struct Found {
    place: Place,
    word: Name,
    subject: Subject,
}

/// `cursor` is an empty range, here and below.
pub fn definition(workspace: Workspace, cursor: &Place) -> Option<Definition> {
    if stages::applies(workspace.files, cursor.file) {
        return stages::definition(&workspace.session(), cursor);
    }
    let Found { place, subject, .. } = find(workspace, cursor, true)?;
    let mut targets: Vec<Place> = match subject {
        Subject::Nodes(nodes) => nodes.into_iter().map(|node| node.named.site).collect(),
        Subject::Member(member) => member.declaration(workspace.files, cursor.file).into_iter().collect(),
        Subject::Action(name) => {
            let mentions = actions::search(workspace, cursor.file, &name).mentions();
            mentions.into_iter().filter(|mention| mention.is_declaration).map(|mention| mention.place).collect()
        }
        Subject::Module(module) => Place::start_of(workspace.files, module).into_iter().collect(),
    };
    targets.sort_by_cached_key(|place| (workspace.files.path(place.file), place.span));
    targets.dedup();
    (!targets.is_empty()).then_some(Definition { origin: place.span, targets })
}

/// In every file of the project, by path and position.
pub fn references(workspace: Workspace, cursor: &Place) -> Option<Vec<Mention>> {
    let from = cursor.file;
    if stages::applies(workspace.files, from) {
        return Some(in_order(workspace, stages::references(&workspace.session(), cursor)?));
    }
    let mentions = match find(workspace, cursor, true)?.subject {
        Subject::Nodes(nodes) => nodes.iter().flat_map(|node| nodes::references(workspace, from, node)).collect(),
        Subject::Member(member) => members::references(workspace, from, &member),
        Subject::Action(name) => actions::search(workspace, from, &name).mentions(),
        Subject::Module(module) => {
            let candidates = modules::candidates(workspace, from, module);
            workspace.map(&candidates, |session, file| modules::mentions(session, file, module)).concat()
        }
    };
    Some(in_order(workspace, mentions))
}

/// Editors ask at every move of the cursor, so only the cursor's file is evaluated.
pub fn highlights(workspace: Workspace, cursor: &Place) -> Option<Vec<Mention>> {
    let (session, file) = (&workspace.session(), cursor.file);
    let mut mentions = if stages::applies(workspace.files, file) {
        stages::references(session, cursor)?
    } else {
        match find(workspace, cursor, false)?.subject {
            Subject::Nodes(nodes) => nodes.iter().flat_map(|node| nodes::highlights(session, file, node)).collect(),
            Subject::Member(member) => members::Uses::of(session, file, &member).mentions,
            Subject::Action(name) => actions::Uses::of(session, file, &name).mentions(),
            Subject::Module(module) => modules::mentions(session, file, module),
        }
    };
    mentions.retain(|mention| mention.place.file == file);
    Some(in_order(workspace, mentions))
}

/// The word that would change, and the name that it spells.
pub fn prepare_rename(workspace: Workspace, cursor: &Place) -> Option<Result<(Span, String), Refusal>> {
    let Found { place, word, subject } = find(workspace, cursor, true)?;
    let verdict = match &subject {
        Subject::Nodes(nodes) => node_rename::renamable(workspace, nodes, &word).map(drop),
        Subject::Member(member) if member.is_own_property() => Ok(()),
        Subject::Action(name) => actions::renamable(name),
        Subject::Member(_) | Subject::Module(_) => return None,
    };
    Some(verdict.map(|()| (place.span, word.into())))
}

pub fn rename(workspace: Workspace, cursor: &Place, new: &str) -> Option<Result<Rename, Refusal>> {
    let Found { word, subject, .. } = find(workspace, cursor, true)?;
    Some(match &subject {
        Subject::Member(member) if !member.is_own_property() => return None,
        Subject::Module(_) => return None,
        _ if word == new => Ok(Rename::default()),
        Subject::Nodes(nodes) => node_rename::renamable(workspace, nodes, &word)
            .and_then(|node| node_rename::rename(workspace, cursor.file, node, new)),
        Subject::Member(member) => members::rename(workspace, cursor.file, member, new),
        Subject::Action(name) => actions::rename(workspace, cursor.file, name, new),
    })
}

/// `may_widen` allows evaluating the files that import the cursor's, for a string that only they give a meaning.
fn find(workspace: Workspace, cursor: &Place, may_widen: bool) -> Option<Found> {
    let session = &workspace.session();
    if workspace.files.kind(cursor.file) != FileKind::Python {
        let (place, word) = actions::in_manifest(session, cursor)?;
        return Some(Found { place, subject: Subject::Action(word.clone()), word });
    }
    let row = cursor.row()?;
    if let Some((place, module)) = modules::in_row(session, cursor, row).into_iter().find(|(it, _)| it.holds(cursor)) {
        let is_game = session.analysis(cursor.file).ok()?.uses_engine();
        return is_game.then(|| Found { word: place.text().into(), place, subject: Subject::Module(module) });
    }
    let kind = &*cursor.document.statements()[row as usize].kind;
    let mut strings = Vec::new();
    kind.walk(&mut |expr| {
        if cursor.in_row(row, expr.span).holds(cursor) {
            strings.extend(Literal::words(cursor, row, expr).into_iter().filter(|(_, it)| it.place.holds(cursor)));
        }
    });
    if strings.is_empty() {
        let (place, member) = members::at(session, cursor, row)?;
        return Some(Found { place, word: member.name.clone(), subject: Subject::Member(member) });
    }
    let in_file = |session: &Session, file: FileId| {
        strings.iter().find_map(|(word, Literal { place, .. })| {
            let nodes = nodes::spelt_by(session, file, word, place);
            let subject = if nodes.is_empty() {
                actions::Uses::of(session, file, word).explains(place).then(|| Subject::Action(word.clone()))?
            } else {
                Subject::Nodes(nodes)
            };
            Some(Found { place: place.clone(), word: word.clone(), subject })
        })
    };
    in_file(session, cursor.file).or_else(|| {
        let is_docstring = matches!(kind, StatementKind::Expression(expr) if expr.as_str().is_some());
        if !may_widen || is_docstring {
            return None;
        }
        let texts = workspace.texts_around(cursor.file);
        let importers = texts.with_importers(&[cursor.file]);
        let importers = texts.matching(|file, _| file != cursor.file && importers.contains(&file));
        workspace.map(&importers, in_file).into_iter().flatten().reduce(merged)
    })
}

fn merged(mut first: Found, next: Found) -> Found {
    if let (Subject::Nodes(nodes), Subject::Nodes(others)) = (&mut first.subject, next.subject) {
        nodes.extend(others);
        nodes::deduplicate(nodes);
    }
    first
}

fn in_order(workspace: Workspace, mut mentions: Vec<Mention>) -> Vec<Mention> {
    mentions.sort_by_cached_key(|it| (workspace.files.path(it.place.file), it.place.span, !it.is_declaration));
    mentions.dedup_by(|later, earlier| later.place == earlier.place);
    mentions
}
