//! Reading a scene out of a finished evaluation, and refreshing it after a replay.

use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

use super::{NodeValue, Scene, SceneNode, Site, TOO_DEEP};
use crate::eval::journal::{Journal, Slot, Space, Step};
use crate::eval::memory::freeze;
use crate::eval::physics::KEPT;
use crate::eval::state::{Owner, Provenance};
use crate::eval::{Evaluation, MAX_TREE_DEPTH, Observation};
use crate::source::Source;
use crate::value::{ObjectId, Unknown, Value};

/// Past this many refreshed nodes, a scene takes a new shape and starts its list again.
const MAX_REFRESHED: usize = 4096;

struct Visit {
    object: ObjectId,
    parent: Option<usize>,
    certain: bool,
    /// Unknown code has had an ancestor.
    exposed: bool,
    depth: usize,
}

fn new_shape() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Scene {
    pub(crate) fn build(evaluation: &Evaluation, root: ObjectId) -> Scene {
        let limit = |observation: &Observation| {
            if let Observation::Limit(limit) = observation { Some(limit.to_string()) } else { None }
        };
        let limits = evaluation.observations().filter_map(limit).collect();
        let room = if evaluation.roots.len() == 1 { evaluation.journal.attachments() + 1 } else { 0 };
        let mut scene = Scene {
            nodes: Vec::with_capacity(room),
            limits,
            shape: new_shape(),
            refreshed: Vec::new(),
            index: FxHashMap::with_capacity_and_hasher(room, Default::default()),
        };
        let mut pending = vec![Visit { object: root, parent: None, certain: true, exposed: false, depth: 0 }];
        let mut sites = Sites::default();
        while let Some(visit) = pending.pop() {
            scene.add(&evaluation.journal, &mut sites, visit, &mut pending);
        }
        scene.limits.sort();
        scene.limits.dedup();
        scene
    }

    /// A replay never changes the shape of a tree, only what is known of the objects that it wrote.
    pub(crate) fn refresh(&mut self, journal: &Journal) {
        let mut nodes: Vec<usize> = journal.replayed_owners.iter().filter_map(|owner| self.node_of(*owner)).collect();
        if journal.replayed_owners.iter().any(|owner| matches!(journal.owner(*owner), Owner::Container)) {
            nodes.extend((0..self.nodes.len()).filter(|node| self.nodes[*node].holds_containers));
        }
        nodes.sort_unstable();
        nodes.dedup();
        let mut sites = Sites::default();
        nodes.iter().for_each(|node| self.nodes[*node].read(journal, &mut sites));
        self.refreshed.extend(nodes);
        if self.refreshed.len() > MAX_REFRESHED {
            (self.shape, self.refreshed) = (new_shape(), Vec::new());
        }
    }

    fn add(
        &mut self,
        journal: &Journal,
        sites: &mut Sites,
        Visit { object, parent, certain, exposed, depth }: Visit,
        pending: &mut Vec<Visit>,
    ) {
        let Owner::Instance(instance) = journal.owner(object) else { return };
        let (index, waiting) = (self.nodes.len(), pending.len());

        let exposed = exposed || journal.peek_slot(object, Slot::Exposed).is_some();
        let mut is_tracked = !exposed && journal.peek_slot(object, Slot::Incomplete).is_none();
        for entry in
            std::iter::successors(journal.peek_slot(object, Slot::Children), |entry| journal.peek_before(*entry))
        {
            let Some(child) = journal.entry(entry).value.as_object() else { continue };
            match journal.attachment(
                entry,
                journal.peek_slot(child, Slot::Parent),
                journal.peek_slot(child, Slot::Doubted),
            ) {
                Some(certain) if depth < MAX_TREE_DEPTH => {
                    pending.push(Visit { object: child, parent: Some(index), certain, exposed, depth: depth + 1 })
                }
                Some(_) => {
                    is_tracked = false;
                    self.limits.push(TOO_DEEP.to_owned());
                }
                None => {}
            }
        }
        let mut node = SceneNode {
            name: None,
            class: None,
            certain,
            complete: false,
            is_tracked,
            parent,
            children: Vec::with_capacity(pending.len() - waiting),
            built: sites.of(journal, journal.step_that_made(object), instance.source, 0),
            attached: None,
            values: Vec::new(),
            implied: Vec::new(),
            arguments: Box::default(),
            has_other_values: true,
            object,
            holds_containers: false,
        };
        node.read(journal, sites);
        parent.into_iter().for_each(|parent| self.nodes[parent].children.push(index));
        self.index.insert(object, index);
        self.nodes.push(node);
    }
}

impl SceneNode {
    fn read(&mut self, journal: &Journal, sites: &mut Sites) {
        let Owner::Instance(instance) = journal.owner(self.object) else { return };
        self.class = (instance.provenance != Provenance::Mystery).then(|| instance.class.clone());
        self.complete = self.is_tracked && self.class.as_ref().is_some_and(|class| !class.builds_children());
        self.built = sites.of(journal, journal.step_that_made(self.object), instance.source, 0);
        let mut site_of =
            |entry: u32| Some(sites.of(journal, journal.step_of(entry), journal.origin(entry)?.at, entry));
        self.attached = journal.peek_slot(self.object, Slot::Parent).and_then(&mut site_of);

        let changed =
            journal.peek_slot(self.object, Slot::Changed).filter(|_| instance.provenance != Provenance::Supposed);
        let mut holds_containers = false;
        let mut settled = |name: &str, value: &Value, entry: u32| {
            if name != "name" && changed.is_some_and(|changed| changed > entry) {
                return Value::Unknown(Unknown::Escaped);
            }
            freeze(value, true, &mut |container| {
                holds_containers = true;
                let Value::Container(container) = container else { return Value::RUNTIME };
                journal
                    .peek_slot(*container, Slot::Contents)
                    .map_or(Value::RUNTIME, |entry| journal.entry(entry).value.clone())
            })
        };
        let (mut values, mut implied, mut is_closed) = (Vec::<NodeValue>::new(), Vec::new(), false);
        let constructed = journal.peek_slot(self.object, Slot::Contents);
        if let Some((at, Value::Dict(dict))) = constructed.map(|entry| (entry, &journal.entry(entry).value)) {
            is_closed = !dict.open;
            values.reserve_exact(dict.entries.iter().filter(|entry| entry.written.is_some()).count());
            for entry in &dict.entries {
                let name = entry.key.as_str().cloned().unwrap_or_default();
                let value = settled(&name, &entry.value, at);
                match entry.written {
                    Some(written) => values.push(NodeValue { name, value, written, assigned: None, overrides: None }),
                    None => implied.push((name, value)),
                }
            }
        }
        let mut arguments = Vec::new();
        for cell in journal.cells_of(self.object, Space::Attribute) {
            let name = &journal.cell(cell).name;
            let latest = journal.peek(cell).filter(|entry| !journal.entry(*entry).value.is_unbound());
            if let Some((entry, (parameter, _))) = latest.zip(KEPT.iter().find(|(_, attribute)| name == attribute)) {
                arguments.push((*parameter, journal.entry(entry).value.clone()));
            }
            let latest = latest.filter(|_| name == "name" || instance.class.property(name).is_some());
            let Some((entry, written)) = latest.and_then(|entry| Some((entry, journal.origin(entry)?))) else {
                continue;
            };
            let earlier = values.iter().position(|value| value.name == *name);
            if Some(entry) < constructed && (earlier.is_some() || implied.iter().any(|(implied, _)| implied == name)) {
                continue;
            }
            implied.retain(|(implied, _)| implied != name);
            let value = NodeValue {
                name: name.clone(),
                value: settled(name, &journal.entry(entry).value, entry),
                written,
                overrides: earlier.map(|at| Box::new((values[at].value.clone(), values[at].written))),
                assigned: site_of(entry).map(Box::new),
            };
            match earlier {
                Some(at) => values[at] = value,
                None => {
                    values.reserve_exact(1);
                    values.push(value);
                }
            }
        }
        let given = values
            .iter()
            .map(|value| (&value.name, &value.value))
            .chain(implied.iter().map(|(name, value)| (name, value)));
        self.name = match given.into_iter().find(|(name, _)| *name == "name") {
            Some((_, name)) => name.as_str().cloned(),
            None => self.class.as_ref().filter(|_| is_closed).map(|class| class.name.clone()),
        };
        (self.values, self.implied, self.holds_containers) = (values, implied, holds_containers);
        self.arguments = arguments.into();
        self.has_other_values = !is_closed || changed.is_some();
    }
}

/// Makes sites. Those of one frame mostly come close together, and then share their list of callers.
#[derive(Default)]
struct Sites {
    recent: [Option<(ObjectId, Site)>; 8],
}

impl Sites {
    fn of(&mut self, journal: &Journal, step: &Step, source: Source, order: u32) -> Site {
        let recent = &mut self.recent[step.frame.0 as usize % 8];
        recent.take_if(|(frame, _)| *frame != step.frame);
        let (_, site) = recent.get_or_insert_with(|| {
            let frame = |id: ObjectId| if let Owner::Frame(frame) = journal.owner(id) { Some(frame) } else { None };
            let mut frames = std::iter::successors(frame(step.frame), |inner| frame(inner.caller?.0));
            let callers = frames.clone().filter_map(|frame| Some(frame.caller?.1)).collect();
            let receiver = frames.find_map(|frame| Some(frame.method_of.as_ref()?.0));
            (step.frame, Site { source, phase: step.context.phase, order, callers, receiver })
        });
        Site { source, phase: step.context.phase, order, ..site.clone() }
    }
}
