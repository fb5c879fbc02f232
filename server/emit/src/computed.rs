//! Values that the engine works out for a control, and so never saves.

use std::sync::Arc;

use model::{Class, Scene, SceneNode, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Computed {
    /// By the control itself, from its content or its `anchor`.
    Measured,
    /// By its parent, once that is in a running tree. The index is one of `Scene::nodes`.
    Placed { container: usize },
}

/// The containers that place controls, with how many of their first ones they place.
const CONTAINERS: [(&str, usize); 7] = [
    ("HBoxContainer", usize::MAX),
    ("VBoxContainer", usize::MAX),
    ("GridContainer", usize::MAX),
    ("ScrollContainer", usize::MAX),
    ("SplitContainer", 2),
    ("MarginContainer", 1),
    ("TabContainer", 1),
];

/// Who works out this property of the node, if it is proved that the engine does.
pub fn engine_computed(scene: &Scene, node: usize, property: &str) -> Option<Computed> {
    let this = &scene.nodes[node];
    if property != "position" {
        let is_measured =
            !this.has_other_values && measured(this).any(|(name, is_proved)| name == property && is_proved);
        return is_measured.then_some(Computed::Measured);
    }
    let container = this.parent?;
    let parent = &scene.nodes[container];
    let placed = places(parent.class.as_ref()?, this.class.as_ref()?)?;
    let is_reached = placed == usize::MAX
        || parent.complete
            && parent.value("current_tab").is_none()
            && parent.children.iter().take(placed).any(|child| *child == node);
    is_reached.then_some(Computed::Placed { container })
}

/// The properties that such a parent overwrites on each such child.
pub fn placed_by_parent(parent: &Arc<Class>, child: &Arc<Class>) -> &'static [&'static str] {
    if places(parent, child) == Some(usize::MAX) { &["position"] } else { &[] }
}

fn places(parent: &Arc<Class>, child: &Arc<Class>) -> Option<usize> {
    let (_, count) = CONTAINERS.iter().find(|(name, _)| parent.extends(name))?;
    let mut own = parent.mro().filter(|class| !class.is_engine()).flat_map(|class| &class.members);
    let is_overridden = own.any(|member| member.name.contains("layout") && matches!(member.value, Value::Function(_)));
    (child.extends("Control") && !parent.is_opaque && !is_overridden).then_some(*count)
}

/// The properties that a new control may have worked out for itself, each with whether it surely has.
pub(crate) fn measured(node: &SceneNode) -> impl Iterator<Item = (&'static str, bool)> {
    let is = |name: &str| node.class.as_ref().is_some_and(|class| class.extends(name));
    let is_sized = node.value("size_x").is_some() || node.value("size_y").is_some();
    let sizes: &[&str] = match () {
        _ if is_sized => &[],
        _ if is("Label") || is("CheckBox") || is("RadioButton") || is("TerminalEmulator") => &["size_x", "size_y"],
        _ if is("Button") => &["size_x"],
        _ => &[],
    };
    sizes.iter().map(|name| (*name, true))
}
