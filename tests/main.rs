//! The one integration-test binary.

mod assets;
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
mod packaging;
mod physics;
mod refactor;
mod reliability;
mod rules;
mod stage;
mod support;
mod trees;
mod watch;
