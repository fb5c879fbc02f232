//! Physics backends and collider geometry.
