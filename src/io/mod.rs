//! Files that hold ground: our own saves, and other tools' heightmaps.

#[cfg(feature = "heightmap")]
pub mod heightmap;
pub mod save;
