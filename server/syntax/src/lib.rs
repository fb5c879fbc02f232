//! Buffers, the statement table and parsing.
//!
//! A [`Document`] is a rope and a table with one row for each statement. `split` finds the rows, `parse` gives each its
//! meaning from its own text alone, and `nesting` arranges them in blocks. After any edits the table equals a fresh one.

pub mod ast;
pub mod cursor;
mod document;
pub mod layout;
mod limits;
mod nesting;
mod parse;
mod position;
mod span;
mod split;
mod table;
#[cfg(test)]
mod tests;
mod walk;

pub use document::{Document, SyntaxError};
pub use limits::{MAX_BLOCK_DEPTH, MAX_BRACKET_DEPTH, MAX_EXPRESSION_DEPTH, MAX_FILE_BYTES};
pub use position::{Encoding, Position};
pub use span::{Edit, Span, apply_edits};
pub use table::{Statement, Traits};
