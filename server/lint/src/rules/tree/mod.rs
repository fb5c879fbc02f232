//! Rules about the tree: paths, attachment and signals.

mod attached_twice;
mod bad_path;
mod duplicate_names;
mod handler_arity;
mod lookup_too_early;
mod never_attached;
mod places;
mod unknown_signal;

use crate::rule::Rule;

pub(super) static RULES: &[&Rule] = &[
    &attached_twice::RULE,
    &bad_path::RULE,
    &duplicate_names::RULE,
    &handler_arity::RULE,
    &lookup_too_early::RULE,
    &never_attached::RULE,
    &unknown_signal::RULE,
];
