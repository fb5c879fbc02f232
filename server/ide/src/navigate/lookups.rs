//! Every lookup by name that runs in a file's scenes, with the nodes that it reaches.

use std::ops::Range;
use std::sync::Arc;

use edit::strings::parts;
use files::FileId;
use model::uses::{Lookup, LookupKind};
use model::{Class, Scene, Session, Written};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use syntax::ast::Name;

/// One segment of a path, or one match of a name.
pub(super) struct Step {
    pub written: Written,
    pub text: Name,
    pub part: Range<usize>,
    /// The indices of a scene and of its node.
    pub node: Option<(usize, usize)>,
}

impl Step {
    pub fn word(&self) -> &str {
        &self.text[self.part.clone()]
    }
}

/// The lookups that each class of a file makes from its own node.
type Own = Arc<[(Arc<Class>, Vec<Lookup>)]>;

/// A method such as `on_update` is evaluated only in its own file, where the node has no parent and no subclass. So
/// its lookups are made again from each instance. One search shares them between its threads.
#[derive(Default)]
pub(super) struct Lookups {
    /// Leaves out the classes of other files.
    only: Option<FileId>,
    own: Mutex<FxHashMap<FileId, Own>>,
}

impl Lookups {
    pub fn written_in(file: FileId) -> Lookups {
        Lookups { only: Some(file), ..Lookups::default() }
    }

    /// In an order that a rename does not change.
    pub fn steps(&self, session: &Session, file: FileId, scenes: &[Arc<Scene>]) -> Vec<Step> {
        let mut steps = Vec::new();
        for lookup in session.uses(file).iter().flat_map(|uses| &uses.lookups) {
            add(&mut steps, lookup, lookup.reached.iter().map(|place| (place.scene, place.node)).collect());
        }
        for (index, scene) in scenes.iter().enumerate() {
            for (node, class) in scene.nodes.iter().enumerate().filter_map(|(at, it)| Some((at, it.class.as_ref()?))) {
                // The root's own class has been dealt with.
                for class in class.mro().skip(usize::from(node == 0)) {
                    let home = class.source.filter(|source| self.only.is_none_or(|only| only == source.file));
                    let Some(own) = home.map(|source| self.own(session, source.file)) else { continue };
                    for lookup in own.iter().filter(|(owner, _)| owner.is(class)).flat_map(|(_, lookups)| lookups) {
                        add(&mut steps, lookup, repeat(lookup, scene, node).iter().map(|it| (index, *it)).collect());
                    }
                }
            }
        }
        steps
    }

    fn own(&self, session: &Session, file: FileId) -> Own {
        if let Some(own) = self.own.lock().get(&file) {
            return own.clone();
        }
        let (Ok(analysis), Some(uses)) = (session.analysis(file), session.uses(file)) else { return Own::default() };
        let of_scene = |(index, scene): (usize, &Arc<Scene>)| {
            let class = scene.nodes[0].class.clone()?;
            let row = class.source?.statement;
            let body = row..analysis.document().statements()[row as usize].block_end;
            let is_own = |lookup: &&Lookup| {
                let at = lookup.text.written.at;
                !matches!(lookup.kind, LookupKind::Property | LookupKind::Default)
                    && lookup.receiver.is_some_and(|place| (place.scene, place.node) == (index, 0))
                    && (at.file == file && body.contains(&at.statement))
            };
            Some((class, uses.lookups.iter().filter(is_own).cloned().collect()))
        };
        let own: Own = analysis.scenes().iter().enumerate().filter_map(of_scene).collect();
        self.own.lock().insert(file, own.clone());
        own
    }
}

fn repeat(lookup: &Lookup, scene: &Scene, from: usize) -> Vec<usize> {
    let Some(text) = &lookup.text.value else { return Vec::new() };
    let is_named = |node: &usize| scene.nodes[*node].name.as_ref() == Some(text);
    match lookup.kind {
        kind if kind.is_path() => scene.lookup(from, text).reached,
        LookupKind::Ancestor => scene.lineage(from).skip(1).find(is_named).into_iter().collect(),
        LookupKind::FindAll => scene.find_all(from, text, lookup.is_direct),
        _ => scene.find_all(from, text, lookup.is_direct).into_iter().take(1).collect(),
    }
}

fn add(steps: &mut Vec<Step>, lookup: &Lookup, reached: Vec<(usize, usize)>) {
    let Some(text) = &lookup.text.value else { return };
    let step = |part, index: usize| Step {
        written: lookup.text.written,
        text: text.clone(),
        part,
        node: reached.get(index).copied(),
    };
    if lookup.kind.is_path() {
        steps.extend(parts(text).enumerate().map(|(index, part)| step(part, index)));
    } else {
        steps.extend((0..reached.len().max(1)).map(|index| step(0..text.len(), index)));
    }
}
