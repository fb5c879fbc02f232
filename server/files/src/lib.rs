//! The disk under open buffers.
