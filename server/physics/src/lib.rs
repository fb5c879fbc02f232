//! A scene's physics worlds: their bodies, colliders and backends, and what is wrong with them.
//!
//! Geometry is rapier's. The engine simulates with other code, so nothing here predicts a motion.

mod body;
mod collider;
mod describe;
mod layers;
mod moves;
mod overlaps;
mod picture;
mod problem;
mod survey;

pub use body::{Body, Filter, Motion};
pub use collider::TOLERANCE;
pub use describe::{label, number};
pub use moves::{dropped, separated};
pub use overlaps::Overlap;
pub use picture::svg;
pub use problem::Problem;
pub use survey::{Survey, World, with_surveys};
