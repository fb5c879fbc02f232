//! What a channel can animate.

use crate::tree::Node;

pub const PAINT_AFTER: &str = "paint_after";
/// The kinds of visual that the runtime draws itself. A plug-in's kind may have any swap set.
const KINDS: [&str; 5] = ["rect", "ellipse", "svg_sprite", "path", "sprite"];

pub struct Property {
    pub name: &'static str,
    pub needs: Needs,
    pub help: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    Nothing,
    /// Any node will do, and the runtime makes a plane of it as the document loads.
    Plane,
    Stroke,
    Dashes,
}

const fn property(name: &'static str, needs: Needs, help: &'static str) -> Property {
    Property { name, needs, help }
}

pub static BUILT_IN: [Property; 22] = [
    property("x", Needs::Nothing, "The horizontal position in the parent, in pixels."),
    property("y", Needs::Nothing, "The vertical position in the parent, in pixels."),
    property("rotation", Needs::Nothing, "The rotation about the pivot, in radians."),
    property("rotation_rad", Needs::Nothing, "Another name for `rotation`."),
    property("scale_x", Needs::Nothing, "The horizontal scale."),
    property("scale_y", Needs::Nothing, "The vertical scale."),
    property("skew_x", Needs::Nothing, "The horizontal skew, in radians."),
    property("skew_y", Needs::Nothing, "The vertical skew, in radians."),
    property("pivot_x", Needs::Nothing, "The horizontal place of the point that the node turns and scales about."),
    property("pivot_y", Needs::Nothing, "The vertical place of the point that the node turns and scales about."),
    property("alpha", Needs::Nothing, "The opacity, from 0 to 1."),
    property("tint_r", Needs::Nothing, "The red of the tint on the node and all that it holds, from 0 to 1."),
    property("tint_g", Needs::Nothing, "The green of the tint on the node and all that it holds, from 0 to 1."),
    property("tint_b", Needs::Nothing, "The blue of the tint on the node and all that it holds, from 0 to 1."),
    property(
        PAINT_AFTER,
        Needs::Nothing,
        "The path of the node to be painted just after, or `\"\"` for its own place.",
    ),
    property("trim_start", Needs::Stroke, "Where the drawn part of a path starts, from 0 to 1."),
    property("trim_end", Needs::Stroke, "Where the drawn part of a path ends, from 0 to 1."),
    property("dash_offset", Needs::Dashes, "How far the dashes are shifted along a path."),
    property("rotation_x", Needs::Plane, "The tilt of the node as a plane, in radians."),
    property("perspective", Needs::Plane, "The distance of the eye from the tilted plane."),
    property("plane_fade_start", Needs::Plane, "The distance along the plane at which it starts to fade."),
    property("plane_fade_end", Needs::Plane, "The distance along the plane at which it has faded out."),
];

/// Only a script has it.
pub static TINT: Property =
    property("tint", Needs::Nothing, "A colour as `#rrggbb`, which is compiled to `tint_r`, `tint_g` and `tint_b`.");

pub fn built_in(name: &str) -> Option<&'static Property> {
    BUILT_IN.iter().find(|property| property.name == name)
}

impl Needs {
    pub fn is_met_by(self, node: &Node) -> bool {
        let visual = node.visual.as_ref();
        match self {
            Needs::Nothing | Needs::Plane => true,
            Needs::Stroke => visual.is_some_and(|visual| visual.has_stroke),
            Needs::Dashes => visual.is_some_and(|visual| visual.has_stroke && visual.has_dashes),
        }
    }
}

/// The names that a node is known to take: its swap sets, then the built-in ones.
pub fn of(node: &Node) -> impl Iterator<Item = &str> {
    let built_in = BUILT_IN.iter().filter(|property| property.needs.is_met_by(node));
    node.sets().map(|(name, _)| name).chain(built_in.map(|property| property.name))
}

/// Whether the runtime is sure to refuse this property on this node.
pub fn is_refused(node: &Node, name: &str) -> bool {
    let is_known = node.visual.as_ref().is_none_or(|visual| KINDS.contains(&&*visual.kind));
    is_known && built_in(name).map_or_else(|| node.set(name).is_none(), |property| !property.needs.is_met_by(node))
}
