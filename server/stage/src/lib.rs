//! The compiled stage documents of an.
