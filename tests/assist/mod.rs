//! Completion, signature help, hover, inlay hints, colours and selection ranges.

mod cases;
mod robustness;
mod server;
