//! Buffers, the statement table and parsing.
