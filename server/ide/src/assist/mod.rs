//! Help while typing: completion, signatures, hover, inlay hints and colours.

mod answers;
mod markdown;

pub use answers::{Completion, CompletionKind, Hover};
pub use markdown::{code, prose};
