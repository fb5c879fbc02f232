//! uses

mod usage;

pub(crate) use usage::Usage;
