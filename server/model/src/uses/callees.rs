//! The engine's functions that take the name of an action or a group.

use super::ActionKind;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Action(ActionKind),
    Group,
}

/// What a method's leading parameters name, and their keywords. `receiver` is the last word before the dot.
pub fn naming_parameters(receiver: &str, method: &str) -> Option<(Naming, &'static [&'static str])> {
    let poll = Naming::Action(ActionKind::Poll);
    Some(match (receiver, method) {
        (_, "add_to_group" | "remove_from_group" | "is_in_group") => (Naming::Group, &["group"]),
        ("tree", "group") => (Naming::Group, &["name"]),
        ("Input", "pressed" | "just_pressed" | "just_released" | "value" | "get_action_strength") => {
            (poll, &["action"])
        }
        ("Input", "get_axis") => (poll, &["negative_action", "positive_action"]),
        ("Input", "get_vector") => (poll, &["neg_x", "pos_x", "neg_y", "pos_y"]),
        ("Input", "prompt") => (Naming::Action(ActionKind::Query), &["action"]),
        ("input" | "input_player", _) => return naming_parameters("Input", method),
        ("InputMap" | "input_map", "add_action" | "add_binding") => (Naming::Action(ActionKind::Declare), &["name"]),
        (
            "InputMap" | "input_map",
            "has_action" | "declares" | "explain" | "kind" | "get_bindings" | "get_sources" | "remove_binding"
            | "remove_action",
        ) => (Naming::Action(ActionKind::Query), &["name"]),
        _ => return None,
    })
}
