//! The one integration-test binary.

mod assist;
mod cli;
mod config;
mod edit;
mod emit;
mod format;
mod incremental;
mod live;
mod lsp;
mod navigate;
mod physics;
mod refactor;
mod rules;
mod support;
mod trees;
