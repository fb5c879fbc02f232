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
        let name = match &change.kind {
            Kind::Value(property, _) => property,
            _ => "name",
        };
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
                (Kind::Value(property, _), State::Unsaved) => {
                    format!("Write the live `{property}` of `{}`", change.path)
                }
                (Kind::Value(property, _), State::Conflicting) if change.node.is_some() => {
                    format!("Overwrite `{property}` of `{}` with the live value", change.path)
                }
                (Kind::Added, State::Unsaved) => format!("Add the live node `{}`", change.path),
                (Kind::Removed, State::Unsaved) => format!("Remove `{}`, as in the live scene", change.path),
                (Kind::Renamed(_), State::Unsaved) => format!("Write the live name of `{}`", change.path),
                (Kind::Moved, State::Unsaved) => format!("Move `{}` to its live parent", change.path),
                (Kind::Reordered, State::Unsaved) => format!("Write the live order in `{}`", change.path),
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

fn write(session: &Session, link: &Link, title: String, only: Option<&Change>) -> Option<LiveAction> {
    let mut editor = link.editor(session).ok()?;
    let overwrites = only.is_some_and(|change| change.state == State::Conflicting);
    let outcome = live::sync(session, link, &mut editor, only, overwrites).ok()?;
    Some(match editor.edits() {
        edits if edits.is_empty() => LiveAction::Refused { title, reason: outcome.refused.into_iter().next()?.reason },
        edits => LiveAction::Write { title, edits },
    })
}
