//! What the engine would write for a scene.
