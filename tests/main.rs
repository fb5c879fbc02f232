//! The one integration-test binary.

mod cli;
mod lsp;
mod support;
