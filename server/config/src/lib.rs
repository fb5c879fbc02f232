//! The engine's project files and input actions.
