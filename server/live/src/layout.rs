//! Values that the engine has worked out for a live control, and would not work out again once a change is written.

use emit::{Computed, engine_computed};
use model::{Scene, SceneNode, Value};
use syntax::ast::Name;

use crate::change::{Change, Kind};
use crate::compare::{Comparison, default, describes, held};
use crate::snapshot::Node;

const SIZES: [&str; 2] = ["size_x", "size_y"];

/// A node of the snapshot, and one of its properties.
pub(crate) type Slot = (usize, &'static str);

impl Comparison {
    /// The moved nodes that a container places in the text.
    pub(crate) fn placed(&self) -> Vec<Slot> {
        let moved = self.snapshot.present.iter().filter(|it| self.snapshot.nodes[**it].current.parent.is_some());
        moved.map(|live| (*live, "position")).filter(|slot| self.computed(&self.scene, *slot).is_some()).collect()
    }

    /// The sizes that controls measure in the text. A keyword for either axis ends that for both.
    pub(crate) fn measured(&self) -> Vec<Slot> {
        let is_touched = |live: &&usize| {
            let node = &self.snapshot.nodes[**live];
            node.added || node.current.parent.is_some() || SIZES.iter().any(|it| node.current.values.contains_key(*it))
        };
        let slots = self.snapshot.present.iter().filter(is_touched).flat_map(|live| SIZES.map(|axis| (*live, axis)));
        slots.filter(|slot| self.computed(&self.scene, *slot).is_some()).collect()
    }

    /// The live values that `scene` must state, since the engine no longer works out these of `before`.
    pub(crate) fn released(&self, before: &[Slot], scene: &Scene) -> Vec<Change> {
        let mut changes = Vec::new();
        for &(index, property) in before.iter().filter(|slot| self.computed(scene, **slot).is_none()) {
            let (live, Some(node)) = (&self.snapshot.nodes[index], self.matching.written[index]) else { continue };
            let is_derived = |name: &str| live.derived.iter().any(|it| it == name);
            // A container gives a size too, which the engine does not flag.
            let sizes = SIZES.into_iter().filter(|axis| property == "position" && !is_derived(axis));
            let is_unedited = |name: &&str| is_derived(name) || !live.current.values.contains_key(*name);
            for name in [property].into_iter().chain(sizes).filter(is_unedited) {
                let (is_measured, node) = (engine_computed(scene, node, name).is_some(), &scene.nodes[node]);
                let value = live.value_now(name).map_or(default(node, name), |data| data.value(&self.engine).ok());
                let Some(value) = value else { continue };
                if is_measured || !held(node, name).is_some_and(|text| describes(node, name, &text, &value)) {
                    changes.push(self.change(index, Kind::Value(name.into(), Some(value)), None));
                }
            }
        }
        changes
    }

    /// Whether the text has a size from this link, which an undo has since given back to the engine.
    pub(crate) fn is_stale_size(&self, live: &Node, node: &SceneNode, property: &Name) -> bool {
        let was_held = |text: &Value| {
            let mut history = live.history(property).filter_map(|data| data.value(&self.engine).ok());
            history.any(|it| describes(node, property, text, &it))
        };
        SIZES.contains(&property.as_str())
            && !self.is_pristine
            && live.current.values.contains_key(property)
            && node.value(property).is_some_and(|given| was_held(&given.value))
    }

    fn computed(&self, scene: &Scene, (live, property): Slot) -> Option<Computed> {
        engine_computed(scene, self.matching.written[live]?, property)
    }
}
