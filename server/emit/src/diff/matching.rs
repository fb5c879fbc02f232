//! Which node of the old tree is which of the new.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::tree::{Node, Tree};

pub(super) struct Matching<'a> {
    old: &'a [Node],
    new: &'a [Node],
    pub new_of: Vec<Option<usize>>,
    pub old_of: Vec<Option<usize>>,
    /// Pairs whose children have yet to be matched.
    pending: Vec<(usize, usize)>,
}

impl<'a> Matching<'a> {
    pub fn new(old: &'a Tree, new: &'a Tree) -> Matching<'a> {
        let (old, new) = (&old.nodes[..], &new.nodes[..]);
        let mut matching =
            Matching { old, new, new_of: vec![None; old.len()], old_of: vec![None; new.len()], pending: Vec::new() };
        if !old.is_empty() && !new.is_empty() {
            matching.pair(0, 0);
            matching.descend();
            matching.find_moved();
            matching.find_renamed();
        }
        matching
    }

    fn pair(&mut self, old: usize, new: usize) {
        (self.new_of[old], self.old_of[new]) = (Some(new), Some(old));
        self.pending.push((old, new));
    }

    /// Of siblings that share a name, those that have not changed find each other first.
    fn descend(&mut self) {
        while let Some((old, new)) = self.pending.pop() {
            self.pair_children(old, new, |node| (&node.name, node.content));
            self.pair_children(old, new, |node| (&node.name, &node.type_name));
            self.pair_children(old, new, |node| &node.name);
        }
    }

    /// Pairs in order the unmatched children that have the same key.
    fn pair_children<K: Hash + Eq>(&mut self, old: usize, new: usize, key: impl Fn(&'a Node) -> K) {
        let mut waiting = self.unmatched(self.new[new].children.iter().copied(), &key);
        for &child in self.old[old].children.iter() {
            if self.new_of[child].is_none()
                && let Some(other) = waiting.get_mut(&key(&self.old[child])).and_then(VecDeque::pop_front)
            {
                self.pair(child, other);
            }
        }
    }

    fn unmatched<K: Hash + Eq>(
        &self,
        new: impl Iterator<Item = usize>,
        key: &impl Fn(&'a Node) -> K,
    ) -> FxHashMap<K, VecDeque<usize>> {
        let mut waiting: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
        new.filter(|node| self.old_of[*node].is_none())
            .for_each(|node| waiting.entry(key(&self.new[node])).or_default().push_back(node));
        waiting
    }

    /// A node has moved if no other has its name and class, or if it is unchanged and one of its two parents stays.
    fn find_moved(&mut self) {
        let identity = |node: &'a Node| (&node.name, &node.type_name);
        let mut uses: FxHashMap<_, usize> = FxHashMap::default();
        self.old.iter().chain(self.new).for_each(|node| *uses.entry(identity(node)).or_default() += 1);
        let key = |node: &'a Node| (identity(node), (uses[&identity(node)] > 2).then_some(node.content));
        let mut waiting = self.unmatched(0..self.new.len(), &key);
        for (index, node) in self.old.iter().enumerate() {
            let key = key(node);
            let Some(candidates) = waiting.get_mut(&key).filter(|_| self.new_of[index].is_none()) else { continue };
            while candidates.pop_front_if(|other| self.old_of[*other].is_some()).is_some() {}
            let stays = |parent: Option<usize>, partners: &[Option<usize>]| {
                parent.is_some_and(|parent| partners[parent].is_some())
            };
            let is_likely = |other: &mut usize| {
                key.1.is_none() || stays(node.parent, &self.new_of) || stays(self.new[*other].parent, &self.old_of)
            };
            if let Some(other) = candidates.pop_front_if(is_likely) {
                self.pair(index, other);
                self.descend();
            }
        }
    }

    /// A node is renamed if it has the same class and place, and either the same content or one of the same children.
    fn find_renamed(&mut self) {
        for (index, node) in self.old.iter().enumerate() {
            let Some(partner) = self.new_of[index] else { continue };
            self.pair_children(index, partner, |node| node.content);
            for &child in &node.children {
                let is_heir = |heir: &usize| {
                    let other = &self.new[*heir];
                    self.old_of[*heir].is_none()
                        && other.parent == Some(partner)
                        && other.type_name == self.old[child].type_name
                };
                let mut heirs =
                    self.old[child].children.iter().filter_map(|below| self.new[self.new_of[*below]?].parent);
                if let Some(heir) = heirs.find(is_heir).filter(|_| self.new_of[child].is_none()) {
                    self.pair(child, heir);
                }
            }
            self.descend();
        }
    }
}
