//! Snapshots of a running scene, and their differences from its source.
//!
//! A snapshot is data. Its values become code only through `emit`, its names are looked up rather than written, and
//! the file that it concerns follows from where it lies.

mod compare;
mod data;
mod dependents;
mod link;
mod matching;
mod order;
mod removal;
mod scene;
mod snapshot;
mod sync;

pub use compare::{Change, Comparison, Kind, State, held};
pub use data::Data;
pub use link::{Link, links, scene_file};
pub use sync::{Outcome, sync};
