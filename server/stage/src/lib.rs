//! The stage documents that `an` compiles, and the scripts that it compiles them from.
//!
//! A text is read once into a [`Stage`]: its [`Tree`], its animations and textures, and a [`Mention`] for each name in
//! it, already resolved.

mod document;
mod project;
pub mod properties;
mod read;
pub mod script;
pub mod tree;
mod word;

pub use document::{Animation, Channel, Fault, Mention, Role, Stage, Texture};
pub use project::{TextureFile, is_candidate, is_expected, open, project_root, texture_file};
pub use tree::{Layer, Node, Tree};
pub use word::{Word, escaped};
