//! `scene.md`: its shots, what their actions name, and the document that each was compiled to.

mod yaml;

use std::path::Path;
use std::sync::Arc;

use files::{FileId, Snapshot};
use model::Session;
use rustc_hash::FxHashSet;

use crate::document::Stage;
use crate::project::open;
use crate::word::Word;

pub const NAME: &str = "scene.md";

type Ids = FxHashSet<Box<str>>;

#[derive(Default)]
pub struct Shot {
    pub id: String,
    is_first: bool,
    entities: Ids,
    /// Of the script's world, which any shot may show.
    members: Arc<Ids>,
    pub actions: Vec<Action>,
}

/// A mapping with a target or a property: an action, or a camera's `follow`.
#[derive(Default)]
pub struct Action {
    pub target: Option<Word>,
    pub property: Option<Word>,
}

/// The document that stands for a shot.
pub struct Compiled {
    pub file: FileId,
    pub stage: Arc<Stage>,
    /// It may come from another shot, with some of the same entities.
    is_borrowed: bool,
}

/// The shots of a script, however unfinished it is.
pub fn shots(text: &str) -> Vec<Shot> {
    let (mut shots, mut members): (Vec<Shot>, Arc<Ids>) = Default::default();
    let (mut fence, mut next): (Option<(&str, usize)>, usize) = (None, 0);
    // The last fence is closed for whoever is still typing in it.
    for line in text.split_inclusive(['\n', '\r']).chain(["```"]) {
        let start = next;
        next += line.len();
        let mut words = line.trim_start_matches('`').split_whitespace();
        if !line.starts_with("```") {
            if fence.is_none()
                && let [Some("##"), Some("Shot"), Some(id)] = [words.next(), words.next(), words.next()]
            {
                let (id, is_first) = (id.to_owned(), shots.is_empty());
                shots.push(Shot { id, is_first, members: members.clone(), ..Shot::default() });
            }
        } else if let Some((label, body)) = fence.take() {
            let fenced = &text[..start];
            match (label, shots.last_mut()) {
                ("world", None) => members = Arc::new(ids(fenced, body).collect()),
                ("entities", Some(shot)) => shot.entities.extend(ids(fenced, body)),
                ("actions" | "shot", Some(shot)) => shot.actions.extend(actions(fenced, body)),
                _ => {}
            }
        } else {
            let label = words.next().filter(|language| *language == "yaml").and(words.next());
            fence = Some((label.unwrap_or_default(), next));
        }
    }
    shots
}

/// The fence runs from `start` to the end of `text`, here and below.
fn ids(text: &str, start: usize) -> impl Iterator<Item = Box<str>> {
    yaml::mappings(text, start).into_iter().filter_map(|pairs| Some(yaml::value(&pairs, "id")?.text))
}

fn actions(text: &str, start: usize) -> impl Iterator<Item = Action> {
    (yaml::mappings(text, start).into_iter())
        .map(|pairs| Action { target: yaml::value(&pairs, "target"), property: yaml::value(&pairs, "property") })
        .filter(|action| action.target.is_some() || action.property.is_some())
}

/// The documents that the script of a project may have been compiled to, each with the shot that its folder names.
/// Those of the project's main output come first.
pub fn documents(files: &Snapshot, root: &Path) -> Vec<(FileId, Option<String>)> {
    let (root, mut found) = (files.path(files.file_id(root)), Vec::new());
    for file in files.compiled_stages(&root) {
        let path = files.path(file);
        let names: Vec<_> = path.strip_prefix(&root).unwrap_or(&path).iter().filter_map(|name| name.to_str()).collect();
        let (rank, shot) = match names[..] {
            [_, "preview", _, _] => (0, None),
            [_, "render_work", shot, _, _] => (1, Some(shot)),
            [_, "render_work", "runs", _, shot, _, _] => (2, Some(shot)),
            [_, "render_work", "outputs", _, shot, _, _] => (3, Some(shot)),
            _ => continue,
        };
        found.push((rank, file, shot.map(|shot| shot.strip_prefix("shot_").unwrap_or(shot).to_owned())));
    }
    found.sort_by_key(|(rank, ..)| *rank);
    found.into_iter().map(|(_, file, shot)| (file, shot)).collect()
}

impl Shot {
    /// Of the [`documents`] that may be this shot's, the first with the most of its entities. A preview does not say
    /// which shot it shows, and is of the first unless another was asked for.
    pub fn compiled(&self, session: &Session, documents: &[(FileId, Option<String>)]) -> Option<Compiled> {
        let mut candidates: Vec<_> =
            documents.iter().filter(|(_, shot)| shot.as_ref().is_none_or(|shot| *shot == self.id)).collect();
        let is_borrowed = |shot: &Option<String>| shot.is_none() && !self.is_first;
        candidates.sort_by_key(|(_, shot)| is_borrowed(shot));
        let mut best: Option<(usize, Compiled)> = None;
        for (file, shot) in candidates {
            let Ok(Ok(stage)) = open(session, *file) else { continue };
            let shared = self.entities.iter().filter(|id| stage.tree.target(id).is_some()).count();
            if best.as_ref().is_none_or(|(most, _)| shared > *most) {
                // A preview with none of the shot's entities is of some other shot.
                let is_borrowed = is_borrowed(shot) || shot.is_none() && shared == 0 && !self.entities.is_empty();
                best = Some((shared, Compiled { file: *file, stage, is_borrowed }));
            }
            if shared == self.entities.len() {
                break;
            }
        }
        best.map(|(_, compiled)| compiled)
    }

    /// Whether a path of the document is one of this shot's.
    pub fn has(&self, compiled: &Compiled, path: &str) -> bool {
        let entity = path.split('/').next().and_then(|top| top.split("__").next()).unwrap_or(path);
        !compiled.is_borrowed
            || path == crate::tree::CAMERA
            || self.entities.contains(entity)
            || self.members.contains(entity)
    }

    /// The node that one of its targets names.
    pub fn node(&self, compiled: &Compiled, path: &str) -> Option<usize> {
        let tree = &compiled.stage.tree;
        tree.target(path).or_else(|| tree.through_container(path)).filter(|_| self.has(compiled, path))
    }
}
