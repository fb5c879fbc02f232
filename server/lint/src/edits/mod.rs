//! The text edits that fixes are made of.

pub(crate) use edit::*;
