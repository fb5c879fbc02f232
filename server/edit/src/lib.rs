//! Minimal edits to the source of a scene.
//!
//! Every edit keeps comments, indentation and line ends. Spans are absolute unless a row comes with them.

mod calls;
mod draft;
mod editor;
pub mod imports;
pub mod lists;
pub mod methods;
pub mod names;
mod rows;
pub mod strings;

pub use calls::CallSite;
pub use draft::Draft;
pub use editor::{Editor, NewNode, NodeId, Prefab, Refusal, is_indirect, is_repeated};
pub use rows::{
    above_comments, delete, ends_line, indentation, insert, line_at, next_line, own_lines, remove_row, replace,
};
