//! Help with the paths of assets.
