//! Editor features, in byte offsets. This crate knows no protocol type and no position encoding.

mod actions;
mod outline;

pub use actions::{Action, fix_all, quick_fixes};
pub use outline::{Symbol, SymbolKind, outline};
