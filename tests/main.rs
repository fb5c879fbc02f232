//! The one integration-test binary.

mod cli;
mod lsp;
mod rules;
mod support;
