//! The bodies of the fuzz targets. Both this test and the crate in `fuzz` compile them.

pub mod calls;
pub mod command;
mod framing;
#[cfg(feature = "heightmap")]
pub mod heightmap;
pub mod join;
mod oracle;
pub mod pack;
pub mod patch;
pub mod record;
pub mod record_file;
pub mod save;
pub mod stage;

/// One way in for bytes from anyone.
pub struct Target {
    /// Valid inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Panics if the library breaks a promise. Returns whether the input was accepted.
    pub run: fn(&[u8]) -> bool,
}
