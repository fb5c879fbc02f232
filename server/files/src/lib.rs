//! The disk under open buffers, projects and settings.
//!
//! A [`Store`] is the one writer and a [`Snapshot`] is what analysis reads. Nothing is read until it is asked for, what
//! was read stays as it was until the store is told to look again, and nothing is ever executed.

mod config;
mod content;
mod discover;
mod disk;
mod engine;
mod kind;
mod probe;
mod project;
mod reads;
mod settings;
mod snapshot;
mod store;
#[cfg(test)]
mod tests;
mod watch;

pub use config::{Problem, near_miss};
pub use content::{ReadError, WriteError};
pub use discover::{Discovered, Discovery};
pub use disk::{Changes, EntryKind, FileId, Staleness};
pub use engine::{EngineError, InstalledEngine};
pub use kind::FileKind;
pub use probe::{Listing, Probe};
pub use project::Project;
pub use reads::Reads;
pub use settings::{Level, Settings, unknown_rule};
pub use snapshot::{CancelHandle, Cancelled, Mark, Snapshot};
pub use store::{Options, Store};
pub use watch::{WatchError, Watcher};
