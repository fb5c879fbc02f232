//! Snapshots of a running scene, and their differences from its source.
//!
//! A snapshot is data. Its values become code only through `emit`, its names are looked up rather than written, and
//! the file that it concerns follows from where it lies.

mod actions;
mod attributes;
mod change;
mod compare;
mod data;
mod dependents;
mod flow;
mod layout;
mod link;
mod matching;
mod order;
mod removal;
mod scene;
mod snapshot;
mod sync;
mod typed;

pub use change::{Change, Kind, State};
pub use compare::{Comparison, held};
pub use data::Data;
pub use link::{Link, links, scene_file, settle_written};
pub use sync::{Outcome, sync, sync_all};
