//! The evaluator's memory: a log of every write, with the steps that read it.
//!
//! Nothing is overwritten, so any step can be replayed later and see the state of its own time. A replay must write the
//! same cells in the same order. Where it writes another value, the steps that read the old one become dirty. Anything
//! else is a divergence, after which the journal is only good for throwing away.

use std::collections::BTreeSet;
use std::hash::Hasher;
use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::FxHasher;
use syntax::ast::Name;

use super::state::{Context, Flow, Owner};
use crate::source::Written;
use crate::value::{ObjectId, Value};

const NONE: u32 = u32::MAX;
/// Up to so many named cells of an owner are found by going through them, which is quicker than a large table.
const MAX_UNINDEXED: u32 = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    Variable,
    Nonlocal,
    Attribute,
    /// The handlers connected to a signal.
    Handlers,
    /// A variable was last given the `None` of a node that is not attached yet.
    Absent,
    Slot(Slot),
}

/// A cell that an owner has without a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    /// A frame's return value, a container's items, or the values that an instance's constructor set.
    Contents,
    /// `Object` if surely attached, `Optional` if perhaps, `Bool` for a running scene's root, `None` if removed.
    Parent,
    /// One entry for each child ever attached, straight after that child's `Parent` entry.
    Children,
    /// It may have been removed from its parent.
    Doubted,
    /// It may have other children.
    Incomplete,
    /// It, and all below it, may have other children.
    Exposed,
    /// Data in attributes written before this may have changed.
    Changed,
    /// The code has gone through its children.
    Searched,
    Readied,
    /// A frame has nonlocal names; a scene's root has used something that a subclass may override.
    Flagged,
}

const SLOTS: usize = Slot::Flagged as usize + 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CellId(u32);

#[derive(Debug)]
pub(crate) struct Cell {
    pub owner: ObjectId,
    pub space: Space,
    pub name: Name,
    latest: u32,
    next_of_owner: u32,
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub value: Value,
    /// An index into `origins`, since most entries have none.
    origin: u32,
    pub cell: CellId,
    previous: u32,
    step: u32,
    readers: u32,
}

/// A moment of the evaluation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Mark {
    pub entries: u32,
    pub owners: u32,
    pub steps: u32,
    pub fuel: u32,
}

/// One execution of one statement, with all that it called.
#[derive(Debug, Clone)]
pub(crate) struct Step {
    pub unit: u32,
    pub row: u32,
    pub frame: ObjectId,
    /// Shared with the step before, which mostly has the same.
    pub context: Arc<Context>,
    pub start: Mark,
    pub end: Mark,
    pub flow: Flow,
}

#[derive(Debug)]
struct OwnerRecord {
    owner: Owner,
    step: u32,
    slots: [u32; SLOTS],
    first_cell: u32,
    named_cells: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Journal {
    pub now: Mark,
    /// The innermost step that is running. Step 0 is the plan itself.
    pub step: u32,
    pub steps: Vec<Step>,
    /// Since the last replay began.
    pub steps_run: u32,
    /// What the last replay made again or wrote to.
    pub replayed_owners: Vec<ObjectId>,
    /// The nodes that it gave another class. To their readers, every reference to them has changed.
    pub retyped: Vec<ObjectId>,
    /// Grows when a use is recorded or dropped, and when a replay changes a name.
    pub revision: u32,
    entries: Vec<Entry>,
    origins: Vec<Written>,
    cells: Vec<Cell>,
    /// Those of owners that have many, each with its hash.
    named_cells: HashTable<(CellId, u32)>,
    owners: Vec<OwnerRecord>,
    /// Linked lists of (step, next).
    readers: Vec<(u32, u32)>,
    /// Whether reads are recorded. Only a file that is being typed needs them.
    is_replayable: bool,
    replay: Option<Replay>,
}

#[derive(Debug, Default)]
struct Replay {
    dirty: BTreeSet<u32>,
    /// Replaying must stay cheaper than starting again.
    work_left: usize,
}

impl Journal {
    /// Room for a file of this many rows. Untouched room costs nothing, while each doubling leaves its old half behind.
    pub fn for_rows(rows: usize, is_replayable: bool) -> Journal {
        // A short file mostly runs the code of others.
        let rows = rows.max((8 * rows).min(2048));
        Journal {
            is_replayable,
            steps: Vec::with_capacity(rows + 16),
            entries: Vec::with_capacity(3 * rows),
            origins: Vec::with_capacity(rows),
            cells: Vec::with_capacity(3 * rows),
            owners: Vec::with_capacity(rows),
            readers: Vec::with_capacity(if is_replayable { 4 * rows } else { 0 }),
            ..Journal::default()
        }
    }

    /// How many nodes have had a parent.
    pub fn attachments(&self) -> usize {
        self.cells.iter().filter(|cell| cell.space == Space::Slot(Slot::Parent)).count()
    }

    pub fn allocate(&mut self, owner: Owner) -> ObjectId {
        let id = self.now.owners;
        if self.replay.is_some() {
            match self.owners.get_mut(id as usize) {
                Some(record) if record.owner.matches(&owner) || record.owner.may_become(&owner) => {
                    if !record.owner.matches(&owner) {
                        self.retyped.push(ObjectId(id));
                        self.revision += 1;
                    }
                    record.owner = owner;
                    self.replayed_owners.push(ObjectId(id));
                    self.now.owners += 1;
                    return ObjectId(id);
                }
                _ => self.diverge(),
            }
        }
        self.owners.push(OwnerRecord {
            owner,
            step: self.step,
            slots: [NONE; SLOTS],
            first_cell: NONE,
            named_cells: 0,
        });
        self.now.owners += 1;
        ObjectId(id)
    }

    pub fn owner(&self, id: ObjectId) -> &Owner {
        &self.owners[id.0 as usize].owner
    }

    pub fn cell(&self, id: CellId) -> &Cell {
        &self.cells[id.0 as usize]
    }

    pub fn entry(&self, index: u32) -> &Entry {
        &self.entries[index as usize]
    }

    /// Where an entry's value was written.
    pub fn origin(&self, entry: u32) -> Option<Written> {
        self.origins.get(self.entry(entry).origin as usize).copied()
    }

    /// The step that wrote an entry.
    pub fn step_of(&self, entry: u32) -> &Step {
        &self.steps[self.entry(entry).step as usize]
    }

    pub fn step_that_made(&self, owner: ObjectId) -> &Step {
        &self.steps[self.owners[owner.0 as usize].step as usize]
    }

    pub fn find(&self, owner: ObjectId, space: Space, name: &str) -> Option<CellId> {
        let record = &self.owners[owner.0 as usize];
        if let Space::Slot(slot) = space {
            return Some(record.slots[slot as usize]).filter(|cell| *cell != NONE).map(CellId);
        }
        let is_it = |cell: &CellId| {
            let cell = self.cell(*cell);
            cell.name == name && cell.owner == owner && cell.space == space
        };
        if record.named_cells <= MAX_UNINDEXED {
            return chain(&self.cells, record.first_cell).find(is_it);
        }
        self.named_cells.find(spread(hash(owner, name)), |(cell, _)| is_it(cell)).map(|(cell, _)| *cell)
    }

    /// An owner's named cells in one space, oldest first.
    pub fn cells_of(&self, owner: ObjectId, space: Space) -> Vec<CellId> {
        let newest_first = chain(&self.cells, self.owners[owner.0 as usize].first_cell);
        let mut cells: Vec<CellId> = newest_first.filter(|cell| self.cell(*cell).space == space).collect();
        cells.reverse();
        cells
    }

    /// The latest entry of a cell, without counting as a read. For a finished evaluation.
    pub fn peek(&self, cell: CellId) -> Option<u32> {
        Some(self.cell(cell).latest).filter(|entry| *entry != NONE)
    }

    pub fn peek_slot(&self, owner: ObjectId, slot: Slot) -> Option<u32> {
        self.peek(self.find(owner, Space::Slot(slot), "")?)
    }

    pub fn peek_before(&self, entry: u32) -> Option<u32> {
        Some(self.entry(entry).previous).filter(|entry| *entry != NONE)
    }

    /// The cell's entry as of now.
    pub fn read(&mut self, cell: CellId) -> Option<u32> {
        let mut entry = self.peek(cell)?;
        while entry >= self.now.entries {
            self.spend_replay_work();
            entry = if self.replay.is_some() { self.peek_before(entry)? } else { self.peek(cell)? };
        }
        Some(self.note_read(entry))
    }

    pub fn read_slot(&mut self, owner: ObjectId, slot: Slot) -> Option<u32> {
        self.read(self.find(owner, Space::Slot(slot), "")?)
    }

    /// The entry that this one replaced.
    pub fn read_before(&mut self, entry: u32) -> Option<u32> {
        self.peek_before(entry).map(|previous| self.note_read(previous))
    }

    /// Whether the child in this `Children` entry is surely there, given its latest `Parent` and `Doubted` entries.
    /// `None` if it has since gone elsewhere.
    pub fn attachment(&self, entry: u32, parent: Option<u32>, doubted: Option<u32>) -> Option<bool> {
        let parent = parent.filter(|parent| parent + 1 == entry)?;
        Some(matches!(self.entry(parent).value, Value::Object(_)) && doubted.is_none_or(|doubted| doubted < parent))
    }

    fn note_read(&mut self, index: u32) -> u32 {
        if !self.is_replayable {
            return index;
        }
        let entry = &mut self.entries[index as usize];
        let is_known = entry.step == self.step
            || self.readers.get(entry.readers as usize).is_some_and(|reader| reader.0 == self.step);
        if !is_known {
            self.readers.push((self.step, entry.readers));
            entry.readers = self.readers.len() as u32 - 1;
        }
        index
    }

    pub fn write(&mut self, owner: ObjectId, space: Space, name: &Name, value: Value, origin: Option<Written>) {
        let cell = self.find(owner, space, name).unwrap_or_else(|| self.create(owner, space, name.clone()));
        self.write_cell(cell, value, origin);
    }

    pub fn write_slot(&mut self, owner: ObjectId, slot: Slot, value: Value) {
        self.write(owner, Space::Slot(slot), &Name::default(), value, None);
    }

    pub fn write_cell(&mut self, cell: CellId, value: Value, origin: Option<Written>) {
        let index = self.now.entries;
        if let Some(replay) = &mut self.replay {
            match self.entries.get_mut(index as usize) {
                Some(entry) if entry.cell == cell && entry.step == self.step => {
                    self.replayed_owners.push(self.cells[cell.0 as usize].owner);
                    let is_changed =
                        !entry.value.same(&value) || self.origins.get(entry.origin as usize) != origin.as_ref();
                    if is_changed || self.retyped.iter().any(|node| value.refers_to(*node)) {
                        self.revision += u32::from(renames(&self.cells[cell.0 as usize], &entry.value, &value));
                        entry.value = value;
                        match (self.origins.get_mut(entry.origin as usize), origin) {
                            (Some(known), Some(origin)) => *known = origin,
                            _ => entry.origin = keep(&mut self.origins, origin),
                        }
                        let mut reader = entry.readers;
                        while let Some((step, next)) = self.readers.get(reader as usize) {
                            // The plan walks the tree only for hooks, which a retyped node does not have.
                            if is_changed || *step != 0 {
                                replay.dirty.insert(*step);
                            }
                            reader = *next;
                        }
                    }
                    self.now.entries += 1;
                    return;
                }
                _ => self.diverge(),
            }
        }
        let previous = std::mem::replace(&mut self.cells[cell.0 as usize].latest, index);
        let origin = keep(&mut self.origins, origin);
        self.entries.push(Entry { value, origin, cell, previous, step: self.step, readers: NONE });
        self.now.entries += 1;
    }

    fn create(&mut self, owner: ObjectId, space: Space, name: Name) -> CellId {
        let id = self.cells.len() as u32;
        let record = &mut self.owners[owner.0 as usize];
        if let Space::Slot(slot) = space {
            record.slots[slot as usize] = id;
            self.cells.push(Cell { owner, space, name, latest: NONE, next_of_owner: NONE });
            return CellId(id);
        }
        let next_of_owner = std::mem::replace(&mut record.first_cell, id);
        self.cells.push(Cell { owner, space, name, latest: NONE, next_of_owner });
        record.named_cells += 1;
        let unindexed = match record.named_cells.checked_sub(MAX_UNINDEXED + 1) {
            None => 0,
            Some(0) => record.named_cells,
            Some(_) => 1,
        };
        for cell in chain(&self.cells, id).take(unindexed as usize) {
            let hash = hash(owner, &self.cells[cell.0 as usize].name);
            self.named_cells.insert_unique(spread(hash), (cell, hash), |(_, hash)| spread(*hash));
        }
        CellId(id)
    }

    /// Starts a step, and returns the one that it runs in.
    pub fn begin_step(&mut self, unit: u32, row: u32, frame: ObjectId, context: Context) -> u32 {
        let start = self.now;
        self.spend_replay_work();
        let is_recorded = |step: &Step| {
            (step.unit, step.row, step.frame, *step.context, step.start) == (unit, row, frame, context, start)
        };
        if self.replay.is_some() && !self.steps.get(start.steps as usize).is_some_and(is_recorded) {
            self.diverge();
        }
        if self.replay.is_none() {
            let shared = self.steps.last().map(|step| &step.context).filter(|last| ***last == context).cloned();
            let context = shared.unwrap_or_else(|| Arc::new(context));
            self.steps.push(Step { unit, row, frame, context, start, end: start, flow: Flow::NEXT });
        }
        self.now.steps += 1;
        self.steps_run += 1;
        self.now.fuel = self.now.fuel.saturating_add(1);
        std::mem::replace(&mut self.step, start.steps)
    }

    pub fn end_step(&mut self, outer: u32, flow: Flow) {
        let step = &mut self.steps[self.step as usize];
        if self.replay.is_none() {
            (step.end, step.flow) = (self.now, flow);
        } else if (step.end, step.flow) != (self.now, flow) {
            self.diverge();
        }
        self.step = outer;
    }

    pub fn is_replaying(&self) -> bool {
        self.replay.is_some()
    }

    pub fn begin_replay(&mut self, dirty: BTreeSet<u32>) {
        // Each replay lists its reads again. Starting afresh now and then bounds those lists.
        let is_bloated = self.readers.len() > 8 * (self.entries.len() + self.steps.len()) + 4096;
        self.steps_run = 0;
        self.replayed_owners.clear();
        self.retyped.clear();
        self.replay =
            (self.is_replayable && !is_bloated).then(|| Replay { dirty, work_left: 2 * self.steps.len() + 4096 });
    }

    /// Moves to the start of the next dirty step. The plan's own step cannot be replayed.
    pub fn next_dirty_step(&mut self, just_replayed: std::ops::Range<u32>) -> Option<Step> {
        let dirty = &mut self.replay.as_mut()?.dirty;
        while let Some(done) = dirty.range(just_replayed.clone()).next().copied() {
            dirty.remove(&done);
        }
        let step = dirty.pop_first()?;
        if step == 0 {
            self.replay = None;
            return None;
        }
        let step = self.steps[step as usize].clone();
        self.now = step.start;
        Some(step)
    }

    /// Whether the replay kept to the journal.
    pub fn end_replay(&mut self) -> bool {
        self.now = self.steps[0].end;
        self.replay.take().is_some()
    }

    fn spend_replay_work(&mut self) {
        match &mut self.replay {
            Some(Replay { work_left: 0, .. }) => self.diverge(),
            Some(replay) => replay.work_left -= 1,
            None => {}
        }
    }

    /// Forgets the future, so that the running step can finish in a consistent state.
    fn diverge(&mut self) {
        self.replay = None;
        for entry in self.entries.drain(self.now.entries as usize..).rev() {
            self.cells[entry.cell.0 as usize].latest = entry.previous;
        }
        self.owners.truncate(self.now.owners as usize);
        self.steps.truncate(self.now.steps as usize);
    }
}

/// Whether the change of a cell may change a node's name.
fn renames(cell: &Cell, old: &Value, new: &Value) -> bool {
    match (cell.space, old, new) {
        (Space::Slot(Slot::Contents), Value::Dict(old), Value::Dict(new)) => {
            old.open != new.open
                || old.get("name").map(|name| name.value.as_str()) != new.get("name").map(|name| name.value.as_str())
        }
        (Space::Slot(Slot::Contents), Value::Dict(_), _) | (Space::Slot(Slot::Contents), _, Value::Dict(_)) => true,
        (Space::Slot(slot), ..) => matches!(slot, Slot::Parent | Slot::Children),
        (space, ..) => space == Space::Attribute && cell.name == "name",
    }
}

/// An owner's named cells, from this one back to its oldest.
fn chain(cells: &[Cell], newest: u32) -> impl Iterator<Item = CellId> {
    let link = |cell: u32| (cell != NONE).then_some(CellId(cell));
    std::iter::successors(link(newest), move |cell| link(cells[cell.0 as usize].next_of_owner))
}

fn keep(origins: &mut Vec<Written>, origin: Option<Written>) -> u32 {
    let index = origin.map_or(NONE, |_| origins.len() as u32);
    origins.extend(origin);
    index
}

#[inline]
fn hash(owner: ObjectId, name: &str) -> u32 {
    let mut hasher = FxHasher::with_seed(owner.0 as usize);
    hasher.write(name.as_bytes());
    hasher.finish() as u32
}

/// The table reads both ends of a hash.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
