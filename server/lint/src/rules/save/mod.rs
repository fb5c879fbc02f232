//! What the visual editor's save would lose, duplicate or rewrite. The rules share the model in `editor`.

mod absolute_path_baked;
mod alias_rewritten;
mod constant_inlined;
mod edit_lost;
mod editor;
mod engine_computed_value;
mod fixes;
mod instance_child_duplicated;
mod later_assignment_wins;
mod no_source_form;
mod own_value_copied;
mod procedural_child_duplicated;
mod ready_child_duplicated;
mod ready_value_baked;
mod rename_collision;
mod report;
mod rewritten_on_save;
mod saving;

pub(crate) use report::Saved;
pub use saving::{Saving, saving};

use crate::rule::Rule;

pub(super) static RULES: &[&Rule] = &[
    &absolute_path_baked::RULE,
    &alias_rewritten::RULE,
    &constant_inlined::RULE,
    &edit_lost::RULE,
    &engine_computed_value::RULE,
    &instance_child_duplicated::RULE,
    &later_assignment_wins::RULE,
    &no_source_form::RULE,
    &own_value_copied::RULE,
    &procedural_child_duplicated::RULE,
    &ready_child_duplicated::RULE,
    &ready_value_baked::RULE,
    &rename_collision::RULE,
    &rewritten_on_save::RULE,
];
