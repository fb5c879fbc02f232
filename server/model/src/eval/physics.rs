//! What the physics nodes keep of their arguments, and what they ignore while they are outside the tree.

use syntax::ast::Name;

use super::arguments::Argument;
use super::journal::{Slot, Space};
use super::{MAX_TREE_DEPTH, Machine};
use crate::class::{Class, Parameter};
use crate::fault::FaultKind;
use crate::source::Source;
use crate::value::{ObjectId, Value};

/// Parameters that are not properties, with the attribute that holds each.
pub(crate) const KEPT: [(&str, &str); 5] = [
    ("backend", "_backend"),
    ("gravity", "_gravity"),
    ("factory", "_factory"),
    ("body_a", "body_a"),
    ("body_b", "body_b"),
];
const MOTION: [&str; 6] = ["velocity", "spin", "push", "spin_up", "add_force", "add_torque"];

impl Machine<'_> {
    /// After the engine's `owner.__init__` has bound its parameters.
    pub(super) fn keep_physics_arguments(
        &mut self,
        node: ObjectId,
        owner: &Class,
        names: &[Parameter],
        given: &[Argument],
    ) {
        let is_root = matches!(owner.name.as_str(), "PhysicsRoot" | "PhysicsRoot2D");
        if !is_root && !owner.name.contains("Joint") {
            return;
        }
        let arguments = names.iter().map(|parameter| &parameter.name).zip(given).filter(|(_, it)| it.written.is_some());
        let has_factory = arguments.clone().any(|(name, it)| name == "factory" && !matches!(it.value, Value::None));
        for (name, argument) in arguments {
            let Some((_, attribute)) = KEPT.iter().find(|(parameter, _)| name == parameter) else { continue };
            let attribute = Name::new_static(attribute);
            self.run.journal.write(node, Space::Attribute, &attribute, argument.value.clone(), argument.written);
            if let Some((backend, written)) = argument.value.as_str().zip(argument.written)
                && name == "backend"
                && !has_factory
                && self.is_live()
            {
                let dimension = if owner.name == "PhysicsRoot" { 3 } else { 2 };
                self.fault_in_value(written, FaultKind::BackendNamed { name: backend.clone(), dimension });
            }
        }
    }

    /// A call of one of the engine's methods, or an assignment through one of its setters.
    pub(super) fn check_early_motion(&mut self, node: ObjectId, member: &Name, source: Source) {
        if !MOTION.contains(&member.as_str()) || !self.is_checking() || !self.is_live() {
            return;
        }
        let class = self.class_of(node);
        if (class.extends("PhysicsBody2D") || class.extends("PhysicsBody3D")) && self.is_surely_outside_the_tree(node) {
            self.fault(source, FaultKind::EarlyMotion { member: member.clone() });
        }
    }

    fn is_surely_outside_the_tree(&mut self, mut node: ObjectId) -> bool {
        for _ in 0..MAX_TREE_DEPTH {
            let is_lost =
                [Slot::Doubted, Slot::Exposed, Slot::Changed].into_iter().any(|slot| self.has_slot(node, slot));
            if is_lost || node.0 < self.context.repeat || !self.instance(node).provenance.is_constructed() {
                return false;
            }
            match self.slot(node, Slot::Parent) {
                Some(Value::Object(parent)) => node = parent,
                parent => return parent.is_none(),
            }
        }
        false
    }
}
