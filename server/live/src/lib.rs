//! Snapshots of a running scene, and their differences from its source.
