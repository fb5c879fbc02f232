//! The engine's project files and input actions.
//!
//! `simvx.toml` and `.simvx/config.json` are read into one tree of [`Item`]s with spans, which the [`schema`] describes.

mod actions;
pub mod backends;
pub mod bindings;
pub mod controls;
mod data;
pub mod json;
mod mentions;
mod project_file;
pub mod schema;
pub mod tokens;
pub mod toml;

pub use actions::{ActionMention, Actions, BUILT_IN_ACTIONS, Declaration, action_mentions, actions, is_undeclared};
pub use data::{Entry, Item, SyntaxFault, Value};
pub use mentions::{Subject, files_mentioning, is_mentioned};
pub use project_file::{ProjectFile, manifest, other_version};
