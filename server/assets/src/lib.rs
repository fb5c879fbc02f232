//! Asset paths, packs and who uses them.
