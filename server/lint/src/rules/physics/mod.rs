//! Bodies, colliders and backends.

mod backend_dimension;
mod backend_name;
mod body_without_shape;
mod concave_dynamic;
mod degenerate_collider;
mod dimension_mix;
mod early_velocity;
mod enter_tree_without_super;
mod extra_shape_ignored;
mod joint_before_bodies;
mod masks_never_meet;
mod non_finite_collider;
mod report;
mod rotation_ignored;
mod shape_added_late;
mod shape_transform_ignored;
mod shape_without_body;
mod spawn_overlap;
mod uneven_scale;
mod wrong_physics_root;
pub(super) mod zero_mass;

pub(crate) use report::Found;

use crate::rule::Rule;

pub(super) static RULES: &[&Rule] = &[
    &backend_dimension::RULE,
    &backend_name::RULE,
    &body_without_shape::RULE,
    &concave_dynamic::RULE,
    &degenerate_collider::RULE,
    &dimension_mix::RULE,
    &early_velocity::RULE,
    &enter_tree_without_super::RULE,
    &extra_shape_ignored::RULE,
    &joint_before_bodies::RULE,
    &masks_never_meet::RULE,
    &non_finite_collider::RULE,
    &rotation_ignored::RULE,
    &shape_added_late::RULE,
    &shape_transform_ignored::RULE,
    &shape_without_body::RULE,
    &spawn_overlap::RULE,
    &uneven_scale::RULE,
    &wrong_physics_root::RULE,
    &zero_mass::RULE,
];
