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

const SIZES: [&str; 2] = ["size_x", "size_y"];
/// The controls that measure themselves whatever size their call gives.
const ALWAYS_MEASURED: [&str; 2] = ["CheckBox", "TerminalEmulator"];
/// What an `anchor` sets.
const EDGES: [&str; 8] = [
    "anchor_left",
    "anchor_top",
    "anchor_right",
    "anchor_bottom",
    "margin_left",
    "margin_top",
    "margin_right",
    "margin_bottom",
];

/// Who works out this property of the node, if it is proved that the engine does.
pub fn engine_computed(scene: &Scene, node: usize, property: &str) -> Option<Computed> {
    let this = &scene.nodes[node];
    if property != "position" {
        let is_measured = !this.has_other_values && measured(this).contains(&(property, true));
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

/// Whether the class's constructor overwrites what a keyword gives this property.
pub fn overwrites_keyword(class: &Arc<Class>, property: &str) -> bool {
    SIZES.contains(&property) && ALWAYS_MEASURED.iter().any(|name| class.extends(name))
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

/// The properties that a new node may have worked out for itself, each with whether it surely has. What it holds is
/// unknown for the others.
pub(crate) fn measured(node: &SceneNode) -> Vec<(&'static str, bool)> {
    let Some(class) = &node.class else { return Vec::new() };
    let is_assigned = |name: &str| node.value(name).is_some_and(|value| value.assigned.is_some());
    let is_constructed =
        |name: &str| node.value(name).is_some_and(|value| value.assigned.is_none() || value.overrides.is_some());
    let mut found = Vec::new();
    let (mut sizes, mut is_control): (&[&str], _) = (&[], false);
    for ancestor in class.mro().filter(|class| class.is_engine()) {
        let is_sized = || is_constructed("size_x") || is_constructed("size_y");
        match ancestor.name.as_str() {
            name if ALWAYS_MEASURED.contains(&name) => sizes = &SIZES,
            "Label" | "RadioButton" if !is_sized() => sizes = &SIZES,
            "Button" if !is_sized() && sizes.is_empty() => {
                sizes = if node.value("font_size").is_some() { &SIZES } else { &SIZES[..1] }
            }
            "Control" => is_control = true,
            _ => {}
        }
    }
    if !is_control {
        return found;
    }
    if is_assigned("action") && class.extends("Button") {
        found.push(("focus_mode", false));
    }
    // A value that is assigned afterwards still counts as worked out if it happens to be the same.
    found.extend(sizes.iter().map(|name| (*name, !is_assigned(name))));
    let anchor = node.value("anchor").map(|given| &given.value).or_else(|| Some(&class.property("anchor")?.default));
    let is_anchored = anchor.is_some_and(|anchor| matches!(anchor, Value::Enum(..)));
    if is_anchored || is_assigned("anchor") || anchor.is_some_and(|anchor| !matches!(anchor, Value::None)) {
        let is_in_doubt = |name: &&&str| is_anchored || node.value(name).is_some();
        // An `anchor` that repeats the class's default is no change, so it leaves the other keywords standing.
        let is_repeated = node.value("anchor").zip(class.property("anchor"));
        let is_repeated = is_repeated.is_some_and(|(given, declared)| given.value.same(&declared.default));
        let is_own = |name: &str| is_assigned(name) || is_repeated && node.value(name).is_some();
        found.extend(EDGES.iter().filter(is_in_doubt).map(|name| (*name, is_anchored && !is_own(name))));
    }
    found
}

/// A property that follows from the nodes above or below this one, in a way that is not worked out.
pub(crate) fn entangled(scene: &Scene, index: usize) -> Option<&'static str> {
    let node = &scene.nodes[index];
    let class = node.class.as_ref()?;
    if class.extends("DirectionalLight3D") {
        let is_changed = |node: &SceneNode, name: &str| {
            let given = node.value(name).zip(node.class.as_ref().filter(|class| class.extends("Node3D")));
            given.is_some_and(|(given, class)| crate::is_default(class, name, &given.value) != Some(true))
        };
        let mut above = scene.lineage(index).skip(1).map(|node| &scene.nodes[node]);
        let is_turned =
            is_changed(node, "rotation") || above.any(|node| is_changed(node, "rotation") || is_changed(node, "scale"));
        return is_turned.then_some("direction");
    }
    // A tile map turns its warning off when it is given a child that already has children.
    const WARNING: &str = "warn_on_nested_ysort";
    let may_warn = || node.value(WARNING).is_none_or(|given| !matches!(given.value, Value::Bool(false)));
    let is_nested = || node.children.iter().any(|child| !scene.nodes[*child].children.is_empty());
    (class.extends("TileMap") && may_warn() && is_nested()).then_some(WARNING)
}
