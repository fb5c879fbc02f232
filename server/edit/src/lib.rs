//! Minimal edits to the source of a scene.
//!
//! Every edit keeps comments, indentation and line ends. Spans are absolute unless a row comes with them.

mod calls;
pub mod imports;
pub mod lists;
pub mod names;
mod rows;

pub use calls::CallSite;
pub use rows::{
    above_comments, delete, ends_line, indentation, insert, line_at, next_line, own_lines, remove_row, replace,
};
