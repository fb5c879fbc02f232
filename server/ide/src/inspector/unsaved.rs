//! Hints and actions for what a live scene has changed.

use files::FileId;
use live::{Change, Kind, Link, State};
use model::Session;
use syntax::{Edit, Span};

use crate::assist::Hint;

/// Each action is tried before it is offered.
const MAX_ACTIONS: usize = 8;

pub enum LiveAction {
    Write {
        title: String,
        edits: Vec<Edit>,
    },
    /// Writing it was tried and refused.
    Refused {
        title: String,
        reason: String,
    },
    Discard,
}

fn changes(session: &Session, link: &Link) -> Vec<Change> {
    let comparison = Some(link).filter(|link| link.has_changes()).and_then(|link| link.compare(session).ok());
    comparison.map(|comparison| comparison.changes).unwrap_or_default()
}

/// The live value of each argument that differs from it.
pub fn live_hints(session: &Session, file: FileId, range: Span) -> Vec<Hint> {
    let hint = |change: Change| {
        let name = change.kind.name().map_or("name", |name| name);
        Some(Hint { offset: change.span.end, label: format!("live: {name}={}", change.shown()?) })
    };
    let changes = live::links(session, file).into_iter().flat_map(|link| changes(session, &link));
    changes
        .filter(|it| it.node.is_some() && range.start <= it.span.end && it.span.end <= range.end)
        .filter_map(hint)
        .collect()
}

/// Nothing, unless the selection touches a change or the warning about an unusable snapshot.
pub fn live_actions(session: &Session, file: FileId, selection: Span) -> Vec<LiveAction> {
    let (mut actions, mut may_discard) = (Vec::new(), false);
    for link in live::links(session, file) {
        let changes = changes(session, &link);
        let touched: Vec<&Change> =
            changes.iter().filter(|it| it.span.start <= selection.end && selection.start <= it.span.end).collect();
        may_discard |= !touched.is_empty() || selection.start == 0 && link.class(session).is_err();
        for change in touched.iter().take(MAX_ACTIONS) {
            let title = match (&change.kind, change.state) {
                (Kind::Value(property, _) | Kind::Attribute(property, _), State::Unsaved) => {
                    format!("Write the live `{property}` of `{}`", change.path)
                }
                (Kind::Value(property, _), _) if change.may_force => {
                    format!("Overwrite `{property}` of `{}` with the live value", change.path)
                }
                (Kind::Added, State::Unsaved) => format!("Add the live node `{}`", change.path),
                (Kind::Removed, State::Unsaved) => format!("Remove `{}`, as in the live scene", change.path),
                (Kind::Renamed(_), State::Unsaved) => format!("Write the live name of `{}`", change.path),
                (Kind::Moved, State::Unsaved) => format!("Move `{}` to its live parent", change.path),
                (Kind::Reordered, State::Unsaved) => format!("Write the live order in `{}`", change.path),
                (Kind::Removed, _) if change.may_force => format!("Remove `{}` all the same", change.path),
                _ if change.may_force => format!("Write the live change to `{}` all the same", change.path),
                _ => continue,
            };
            actions.extend(write(session, &link, title, Some(change)));
        }
        if !touched.is_empty() && changes.iter().filter(|change| change.state == State::Unsaved).count() > 1 {
            actions.extend(write(session, &link, "Write all live changes".into(), None));
        }
    }
    actions.extend(may_discard.then_some(LiveAction::Discard));
    actions
}

/// Every change of the file's snapshots that can be written, as one action. `None` if nothing has changed.
pub fn write_all(session: &Session, file: FileId) -> Option<LiveAction> {
    let (title, links) = ("Write all live changes".to_owned(), live::links(session, file));
    let links: Vec<Link> = links.into_iter().filter(Link::has_changes).collect();
    let reason = match &links[..] {
        [] => return None,
        [link] if link.editor(session).is_ok() => return write(session, link, title, None),
        _ => match live::sync_all(session, file, &links) {
            Ok((edited, outcomes)) => {
                let (before, after) = (session.files().text(file).ok()?, edited.text());
                if *before != after {
                    let edits = vec![edit::replace(Span::new(0, before.len() as u32), after)];
                    return Some(LiveAction::Write { title, edits });
                }
                outcomes.into_iter().flat_map(|outcome| outcome.refused).next()?.reason
            }
            Err(reason) => reason,
        },
    };
    Some(LiveAction::Refused { title, reason })
}

fn write(session: &Session, link: &Link, title: String, only: Option<&Change>) -> Option<LiveAction> {
    let mut editor = link.editor(session).ok()?;
    let outcome = live::sync(session, link, &mut editor, only, only.is_some_and(|change| change.may_force)).ok()?;
    Some(match editor.edits() {
        edits if edits.is_empty() => LiveAction::Refused { title, reason: outcome.refused.into_iter().next()?.reason },
        edits => LiveAction::Write { title, edits },
    })
}
