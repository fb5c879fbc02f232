//! freebody
