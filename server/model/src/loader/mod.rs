//! The loader's rules: which files are launched and how, which class each launch picks, and which imports it reaches.

mod cycle;
mod editing;
mod imports;
pub(crate) mod index;
mod launch;
mod mentions;
pub(crate) mod modules;
mod outline;
mod primary;
mod root;
#[cfg(test)]
mod tests;
mod timing;

pub use cycle::ImportCycle;
pub use editing::LIVE_FOLDER;
pub use imports::{ImportCause, ImportFailure, Respelling};
pub use launch::{Launch, LaunchKind};
pub use primary::{PrimaryFault, PrimaryProblem, SceneClassTest, is_scene_base};
pub use root::SceneError;
