//! What an import found, and what it made of it.

use super::{HeightmapFormat, HeightmapScale};
use crate::support::abi_types::Bool;

/// What a heightmap file holds.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeightmapInfo {
    /// The min sample of those taken, in the file's own values, voids left out. NaN if all are voids.
    pub min_sample: f64,
    /// The max sample.
    pub max_sample: f64,
    /// The height of the lowest sample under `Scale`. Resampled posts may pass it a little.
    pub min_metres: f64,
    /// The height of the highest sample.
    pub max_metres: f64,
    /// The scale that was asked for or, failing that, the one that the file implies.
    pub scale: HeightmapScale,
    /// How many of the samples taken have no data.
    pub voids: u64,
    /// Samples in a row of the file.
    pub width: u32,
    /// Rows in the file.
    pub height: u32,
    /// The cells along X of the world that an import makes.
    pub cells_x: u32,
    /// Its cells along Y.
    pub cells_y: u32,
    /// The distance between its posts.
    pub spacing_mm: u32,
    /// The kind of file.
    pub format: HeightmapFormat,
    /// The size of one sample.
    pub bits: u8,
    /// Whether neither the caller nor the file gave a scale, so that the usual one for its samples was taken.
    pub scale_assumed: Bool,
    /// Whether neither the caller nor the file gave a spacing, or the file gave one in no unit.
    pub spacing_assumed: Bool,
    /// Whether anything else had to be assumed, such as the unit of height. `orrery-terrain info` says what.
    pub more_assumed: Bool,
    /// Whether the posts are interpolated between the samples.
    pub resampled: Bool,
    /// Whether the file's last row is at Y = 0.
    pub rows_reversed: Bool,
    /// Whether the file's last column is at X = 0.
    pub columns_reversed: Bool,
    /// Unused.
    pub padding: [u8; 4],
}
