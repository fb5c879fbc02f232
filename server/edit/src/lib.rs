//! Minimal edits to the source of a scene.
