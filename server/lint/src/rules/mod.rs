//! One file for each rule, holding its detection, explanation, example and fix.

mod abstract_class;
mod ambiguous_main;
mod ambiguous_primary;
pub(crate) mod assets;
mod bad_enum;
mod bad_property;
pub(crate) mod config;
mod dead_hook;
mod deferred_import;
mod dropped_kwargs;
mod duplicate_kwarg;
mod endless_recursion;
mod explicit_base_init;
mod handler_not_callable;
mod hook_decorator;
mod hook_never_runs;
mod hook_signature;
mod import_cycle;
mod late_super_init;
pub(crate) mod live;
mod missing_import;
mod neighbour_import;
mod no_primary_class;
pub(crate) mod physics;
mod range_clamped;
mod read_only_attribute;
mod relative_import;
mod retired_hook;
pub(crate) mod save;
mod shadowed_property;
mod shape_arguments;
mod signal_called;
pub(crate) mod stage;
mod syntax_error;
mod tree;
mod unknown_engine_name;
mod unknown_kwarg;
pub(crate) mod unreadable_file;
mod wrong_arguments;
mod wrong_type;

use std::sync::LazyLock;

use crate::rule::Rule;

/// Every rule, in the order of their codes.
pub fn rules() -> &'static [&'static Rule] {
    static ALL: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
        let mut all =
            [RULES, assets::RULES, stage::RULES, config::RULES, save::RULES, tree::RULES, live::RULES, physics::RULES]
                .concat();
        all.sort_by_key(|rule| rule.code);
        all
    });
    &ALL
}

static RULES: &[&Rule] = &[
    &abstract_class::RULE,
    &ambiguous_main::RULE,
    &ambiguous_primary::RULE,
    &bad_enum::RULE,
    &bad_property::RULE,
    &dead_hook::RULE,
    &deferred_import::RULE,
    &dropped_kwargs::RULE,
    &duplicate_kwarg::RULE,
    &endless_recursion::RULE,
    &explicit_base_init::RULE,
    &handler_not_callable::RULE,
    &hook_decorator::RULE,
    &hook_never_runs::RULE,
    &hook_signature::RULE,
    &import_cycle::RULE,
    &late_super_init::RULE,
    &missing_import::RULE,
    &neighbour_import::RULE,
    &no_primary_class::RULE,
    &range_clamped::RULE,
    &read_only_attribute::RULE,
    &relative_import::RULE,
    &retired_hook::RULE,
    &shadowed_property::RULE,
    &shape_arguments::RULE,
    &signal_called::RULE,
    &syntax_error::RULE,
    &unknown_engine_name::RULE,
    &unknown_kwarg::RULE,
    &unreadable_file::RULE,
    &wrong_arguments::RULE,
    &wrong_type::RULE,
];
