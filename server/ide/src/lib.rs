//! Editor features, in byte offsets. This crate knows no protocol type and no position encoding.

mod actions;
pub mod assets;
pub mod assist;
pub mod inspector;
pub mod navigate;
mod outline;
pub mod physics;
pub mod project_files;
pub mod refactor;
pub mod stage;

pub use actions::{Action, fix_all, quick_fixes};
pub use outline::{Symbol, SymbolKind, outline};
