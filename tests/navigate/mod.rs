//! Definition, references, highlights, workspace symbols and rename.

mod cases;
mod server;
mod soak;
