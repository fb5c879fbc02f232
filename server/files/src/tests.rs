//! Behaviour of the store against real folders.
