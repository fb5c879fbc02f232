//! Setting many values with few evaluations, and telling beforehand which cannot be set.

use std::cell::OnceCell;

use model::{Scene, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::expected::{alike, holds};
use super::ownership::Ownership;
use super::patch::Patch;
use super::reading::Reading;
use super::{Editor, Refusal, Result, State};

/// A node's index in the scene, a property, and its new value.
pub type Setting<'a> = (usize, &'a str, &'a Value);

/// The edit of one literal, or one more keyword.
struct Direct {
    /// Which setting it is for.
    index: usize,
    stored: Value,
    patch: Patch,
}

impl Editor<'_> {
    /// Whether the scene's own code gives the value as an expression, rather than a literal.
    pub fn is_expression(&self, node: usize, property: &str) -> bool {
        let state = &self.state;
        let source = state.scene.nodes[node].value(property).map(|given| given.written.origin);
        let expr = source.filter(|source| source.file == state.file).and_then(|source| state.expression(source));
        expr.is_some_and(|expr| !state.is_literal(expr))
    }

    /// For each setting, the refusal that is certain without trying it.
    pub fn obstacles<'s>(&self, settings: impl Iterator<Item = Option<Setting<'s>>>) -> Vec<Option<Refusal>> {
        let (ownership, reading) = (Ownership::new(&self.state), OnceCell::new());
        let obstacle = |setting: Option<Setting>| match self.state.direct(&ownership, setting?) {
            Ok(None) if setting?.0 != 0 => reading.get_or_init(|| Reading::of(&self.state)).own_calls(setting?.0).err(),
            other => other.err(),
        };
        settings.map(obstacle).collect()
    }

    /// As `set_value` for each. Those that need one small edit are made, and checked, together.
    pub fn set_values(&mut self, settings: &[Setting]) -> Vec<Result<()>> {
        let mut results = vec![Ok(()); settings.len()];
        // Two edits for one node may be to the same call, so each round has one for each node.
        let (mut rounds, mut counts) = (Vec::<Vec<usize>>::new(), FxHashMap::<usize, usize>::default());
        for (index, (node, ..)) in settings.iter().enumerate() {
            let round = counts.entry(*node).and_modify(|count| *count += 1).or_default();
            rounds.resize(rounds.len().max(*round + 1), Vec::new());
            rounds[*round].push(index);
        }
        rounds.iter().for_each(|round| self.set_together(settings, round, &mut results));
        results
    }

    fn set_together(&mut self, settings: &[Setting], chosen: &[usize], results: &mut [Result<()>]) {
        let state = self.state.clone();
        let (ownership, mut together, mut apart) = (Ownership::new(&state), Vec::new(), Vec::new());
        for &index in chosen {
            match state.direct(&ownership, settings[index]) {
                Ok(Some((stored, patch))) if chosen.len() > 1 && settings[index].0 != 0 => {
                    together.push(Direct { index, stored, patch })
                }
                _ => apart.push(index),
            }
        }
        if !together.is_empty() && !self.apply_together(settings, &together) {
            let indices: Vec<usize> = together.iter().map(|direct| direct.index).collect();
            indices.chunks(indices.len().div_ceil(2)).for_each(|half| self.set_together(settings, half, results));
        }
        for index in apart {
            let (node, property, value) = settings[index];
            results[index] = self.set_value(self.id(node), property, value);
        }
    }

    /// Keeps the edits if they change those values and nothing else.
    fn apply_together(&mut self, settings: &[Setting], edits: &[Direct]) -> bool {
        let (mut patch, mut new) = (Patch::default(), self.state.clone());
        for direct in edits {
            patch.edits.extend(direct.patch.edits.iter().cloned());
            patch.imports.extend(direct.patch.imports.iter().cloned());
        }
        if patch.apply(&mut new).is_err() {
            return false;
        }
        let session = model::Session::new(self.cache, &new.files);
        let Some((scene, module)) = session.scene_of(new.file, &self.class, self.stage).zip(session.module(new.file))
        else {
            return false;
        };
        let faults = session.scene_faults(new.file, &self.class, self.stage).len();
        drop(session);
        let targets: FxHashSet<(usize, &str)> =
            edits.iter().map(|it| (settings[it.index].0, settings[it.index].1)).collect();
        let is_set = |direct: &Direct| {
            let (node, property, _) = settings[direct.index];
            scene.nodes[node]
                .value(property)
                .is_some_and(|it| it.written.origin.file == new.file && holds(&it.value, &direct.stored))
        };
        let is_good = faults <= self.state.faults
            && differs_only_in(&self.state.scene, &scene, &targets)
            && edits.iter().all(is_set);
        if is_good {
            self.state = State { scene, module, faults, ..new };
        }
        is_good
    }
}

impl State {
    /// The value as it is stored, and the patch that `set_value` would try first. `None` if it needs more than that.
    fn direct(&self, ownership: &Ownership, (node, property, value): Setting) -> Result<Option<(Value, Patch)>> {
        let stored = self.stored(self.class_of(node)?, property, value)?;
        self.require_checkable(ownership, node, self.scene.nodes[node].value(property))?;
        let patch = match self.scene.nodes[node].value(property).filter(|given| ownership.owns(given.written.origin)) {
            Some(given) => self.rewrites(given, &stored).into_iter().reduce(Result::or).transpose()?,
            None => self
                .keyword_taker(ownership, node, property)
                .map(|call| self.with_keyword(call, node, property, &stored))
                .transpose()?,
        };
        Ok(patch.map(|patch| (stored, patch)))
    }
}

fn differs_only_in(old: &Scene, new: &Scene, targets: &FxHashSet<(usize, &str)>) -> bool {
    let is_kept = |(index, (old, new)): (usize, (&model::SceneNode, &model::SceneNode))| {
        let mut names = old.values.iter().chain(&new.values).map(|given| given.name.as_str());
        (&old.name, old.class_name(), old.parent, old.certain) == (&new.name, new.class_name(), new.parent, new.certain)
            && names.all(|name| {
                targets.contains(&(index, name))
                    || old.value(name).zip(new.value(name)).is_some_and(|(old, new)| alike(&old.value, &new.value))
            })
    };
    old.nodes.len() == new.nodes.len() && old.nodes.iter().zip(&new.nodes).enumerate().all(is_kept)
}
