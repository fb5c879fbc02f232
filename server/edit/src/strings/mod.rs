//! Where the strings that the evaluator computes are spelt in the source.

mod literals;
mod place;
mod tracing;

pub use literals::{Literal, parts};
pub use place::Place;
pub use tracing::{Spelt, Tracer, enclosing, path_parts};
