//! Which node of the text each node of a snapshot is.
//!
//! The text may be the baseline's, or have any of the live changes written into it, or have been typed in. So a node
//! is looked for under every name and parent that it has had, and its values decide between namesakes.

use model::{Engine, NodeValue, Scene, SceneNode};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::compare::{describes, held};
use crate::snapshot::{Node, Snapshot};

/// Past this many pairs of namesakes, each is tried only against those at about its own place.
const MAX_PAIRS: usize = 2_500;
const NEIGHBOURS: usize = 4;

pub(crate) struct Matching {
    /// By node of the snapshot.
    pub written: Vec<Option<usize>>,
    /// By node of the text.
    pub live: Vec<Option<usize>>,
}

struct Matcher<'a> {
    snapshot: &'a Snapshot,
    scene: &'a Scene,
    engine: &'a Engine,
    /// By parent, name and class.
    candidates: FxHashMap<(usize, &'a str, &'a str), Vec<usize>>,
    /// Each node's place among its siblings, now and in the baseline.
    ranks: Vec<[usize; 2]>,
    found: Matching,
}

impl Matching {
    /// `known` has pairs of a snapshot's node and the text's, and is all there is to know outside added nodes.
    pub fn new(
        snapshot: &Snapshot,
        scene: &Scene,
        engine: &Engine,
        is_pristine: bool,
        known: Option<&[(usize, usize)]>,
    ) -> Matching {
        let (mut candidates, mut ranks) = (FxHashMap::<_, Vec<usize>>::default(), vec![[0; 2]; snapshot.nodes.len()]);
        for (index, node) in snapshot.nodes.iter().enumerate() {
            for (side, children) in [node.children_now(), &node.children].into_iter().enumerate() {
                children.iter().zip(0..).for_each(|(child, rank)| ranks[*child][side] = rank);
            }
            let mut offer = |parent, name| {
                let listed = candidates.entry((parent, name, node.class.as_str())).or_default();
                if listed.last() != Some(&index) {
                    listed.push(index);
                }
            };
            match known {
                Some(_) if node.added && !node.removed => node.parents().for_each(|it| offer(it, node.name.as_str())),
                Some(_) => {}
                None if is_pristine => {
                    node.parent.filter(|_| !node.added).into_iter().for_each(|it| offer(it, &node.name))
                }
                None => node.parents().for_each(|parent| node.names().for_each(|name| offer(parent, name))),
            }
        }
        if is_pristine {
            ranks.iter_mut().for_each(|ranks| ranks[0] = ranks[1]);
        }
        let found = Matching { written: vec![None; snapshot.nodes.len()], live: vec![None; scene.nodes.len()] };
        let mut matcher = Matcher { snapshot, scene, engine, candidates, ranks, found };
        matcher.pair(snapshot.present[0], 0);
        known.into_iter().flatten().for_each(|(live, written)| matcher.pair(*live, *written));
        for parent in (0..scene.nodes.len()).filter(|parent| !scene.nodes[*parent].children.is_empty()) {
            let Some(live) = matcher.found.live[parent] else { continue };
            if known.is_none() || snapshot.nodes[live].added {
                matcher.by_name(live, parent);
            }
            if known.is_none() {
                matcher.by_position(live, parent, is_pristine);
            }
        }
        matcher.found
    }
}

/// Whether the text states a value that the live node has never held.
pub(crate) fn is_foreign(live: &Node, node: &SceneNode, given: &NodeValue, engine: &Engine) -> bool {
    let is_default = || node.class.as_ref().and_then(|it| emit::is_default(it, &given.name, &given.value));
    let mut known = live.history(&given.name).chain(live.current.values.get(&given.name));
    given.name != "name"
        && given.value.unknown().is_none()
        && !live.derived.contains(&given.name)
        && (live.values.contains_key(&given.name) || is_default() == Some(false))
        && !known.any(|data| data.value(engine).is_ok_and(|it| describes(node, &given.name, &given.value, &it)))
}

impl Matcher<'_> {
    fn pair(&mut self, live: usize, written: usize) {
        if self.found.written[live].is_none() && self.found.live[written].is_none() {
            (self.found.written[live], self.found.live[written]) = (Some(written), Some(live));
        }
    }

    fn by_name(&mut self, live_parent: usize, parent: usize) {
        let (mut groups, mut order) = (FxHashMap::<_, Vec<usize>>::default(), Vec::new());
        for &child in self.scene.nodes[parent].children.iter().filter(|child| self.found.live[**child].is_none()) {
            let node = &self.scene.nodes[child];
            let Some(key) = node.name.as_deref().zip(node.class_name()) else { continue };
            groups.entry(key).or_insert_with(|| (order.push(key), Vec::new()).1).push(child);
        }
        let mut pairs = Vec::new();
        for (name, class) in order {
            let (written, offered) = (&groups[&(name, class)], self.candidates.get(&(live_parent, name, class)));
            let live: Vec<usize> =
                offered.into_iter().flatten().copied().filter(|it| self.found.written[*it].is_none()).collect();
            match (&live[..], &written[..]) {
                (&[live], &[written]) => {
                    let is_contested = self.snapshot.nodes[live].current.name.is_some();
                    pairs.push((if is_contested { self.disagreements(live, written) } else { 0 }, 0, live, written));
                }
                _ => self.weigh(&live, written, (live_parent, name), &mut pairs),
            }
        }
        pairs.sort_unstable();
        // Of the nodes that may not exist, none is chosen over another that fits as well.
        let mut fits = FxHashMap::<(usize, usize), usize>::default();
        let mut tied = FxHashSet::default();
        for &(misfit, _, live, written) in pairs.iter().filter(|it| !self.scene.nodes[it.3].certain) {
            if *fits.entry((live, misfit)).or_insert(written) != written {
                tied.insert((live, misfit));
            }
        }
        let mut undecided = FxHashSet::default();
        for (misfit, _, live, written) in pairs {
            if tied.contains(&(live, misfit)) {
                undecided.insert(live);
            }
            if self.scene.nodes[written].certain || !undecided.contains(&live) {
                self.pair(live, written);
            }
        }
    }

    /// Adds the possible pairs of namesakes, each after its disagreements and how far it is from the expected order.
    fn weigh(
        &self,
        live: &[usize],
        written: &[usize],
        place: (usize, &str),
        pairs: &mut Vec<(usize, usize, usize, usize)>,
    ) {
        let nodes = &self.snapshot.nodes;
        let sorted = |side: usize, is_there: &dyn Fn(&Node) -> bool| {
            let mut there: Vec<usize> = live.iter().copied().filter(|it| is_there(&nodes[*it])).collect();
            there.sort_by_key(|it| self.ranks[*it][side]);
            there
        };
        let now = sorted(0, &|it| !it.removed && it.parent_now() == Some(place.0) && it.name_now() == place.1);
        let before = sorted(1, &|it| !it.added && it.parent == Some(place.0) && it.name == place.1);
        let is_pristine =
            live.iter().all(|it| self.ranks[*it][0] == self.ranks[*it][1]) && before.len() == written.len();
        let mut likely = if now.len() == written.len() && !is_pristine { now.clone() } else { before };
        let listed: FxHashSet<usize> = likely.iter().copied().collect();
        likely.extend(live.iter().filter(|it| !listed.contains(it)));
        let reach = if likely.len() * written.len() > MAX_PAIRS { NEIGHBOURS } else { likely.len().max(written.len()) };
        let is_settled = live.iter().all(|it| !nodes[*it].removed) && now == likely && likely.len() == written.len();
        for (at, &written) in written.iter().enumerate() {
            if is_settled && self.disagreements(likely[at], written) == 0 {
                pairs.push((0, 0, likely[at], written));
                continue;
            }
            let mut near: Vec<usize> = (at.saturating_sub(reach)..likely.len().min(at + reach + 1)).collect();
            near.extend(
                now.get(at).filter(|_| reach == NEIGHBOURS).and_then(|it| likely.iter().position(|other| other == it)),
            );
            let weighed = |other: usize| {
                (self.disagreements(likely[other], written), 1 + at.abs_diff(other), likely[other], written)
            };
            pairs.extend(near.into_iter().map(weighed));
        }
    }

    /// Pairs what is left if it is alike but for its name, which may be unknown or have been typed over.
    fn by_position(&mut self, live_parent: usize, parent: usize, is_pristine: bool) {
        let written: Vec<usize> =
            self.scene.nodes[parent].children.iter().copied().filter(|it| self.found.live[*it].is_none()).collect();
        let is_left = |child: &usize| {
            let node = &self.snapshot.nodes[*child];
            self.found.written[*child].is_none()
                && !node.added
                && (is_pristine || !node.removed && node.current.parent.is_none())
        };
        let live: Vec<usize> = self.snapshot.nodes[live_parent].children.iter().copied().filter(is_left).collect();
        let is_alike = |(live, written): (&usize, &usize)| {
            let node = &self.scene.nodes[*written];
            node.certain
                && node.class_name() == Some(&self.snapshot.nodes[*live].class)
                && self.disagreements(*live, *written) == 0
        };
        if live.len() == written.len() && live.iter().zip(&written).all(is_alike) {
            live.into_iter().zip(written).for_each(|(live, written)| self.pair(live, written));
        }
    }

    /// How many of the text's values and children the live node has never had, and the other way round.
    fn disagreements(&self, index: usize, written: usize) -> usize {
        let (live, node) = (&self.snapshot.nodes[index], &self.scene.nodes[written]);
        let is_missing = |(name, data): &(&syntax::ast::Name, &crate::Data)| {
            let differs = |default| data.value(self.engine).is_ok_and(|it| !describes(node, name, &default, &it));
            node.value(name).is_none() && !live.derived.contains(name) && held(node, name).is_some_and(differs)
        };
        let is_stranger = |child: &&usize| {
            let child = &self.scene.nodes[**child];
            child
                .name
                .as_deref()
                .zip(child.class_name())
                .is_some_and(|(name, class)| !self.candidates.contains_key(&(index, name, class)))
        };
        let lasting = live.children.iter().filter(|it| {
            let child = &self.snapshot.nodes[**it];
            !child.removed && child.current.parent.is_none()
        });
        node.values.iter().filter(|given| is_foreign(live, node, given, self.engine)).count()
            + live.values.iter().filter(is_missing).count()
            + node.children.iter().filter(is_stranger).count()
            + if node.complete { lasting.count().saturating_sub(node.children.len()) } else { 0 }
    }
}
