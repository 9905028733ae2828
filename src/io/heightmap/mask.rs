//! Brush masks from files.

use std::path::Path;

use super::meter::Meter;
use super::raster::Source;
use super::weights::WeightFile;
use super::{DEFAULT_MAX_HEIGHTMAP_SAMPLES, HeightmapChannel, HeightmapRawLayout};
use crate::command::Mask;
use crate::support::error::Result;
use crate::support::simd::round_to_i32;

/// A picture in the form that a mask registry takes.
#[derive(Clone, Debug)]
pub struct MaskPicture {
    /// Samples in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// Row by row, from 0 for no weight to 65535 for full.
    pub samples: Vec<u16>,
}

impl MaskPicture {
    /// Reads a file of any format that a heightmap may have.
    pub fn load(path: &Path, channel: HeightmapChannel) -> Result<Self> {
        let (raw, max_samples) = (HeightmapRawLayout::default(), DEFAULT_MAX_HEIGHTMAP_SAMPLES);
        let file = WeightFile::open(Source::of_weights(path, raw, max_samples, false), channel)?;
        let (width, height) = (file.header().width as u32, file.header().height as u32);
        let mut samples = Vec::new();
        samples.try_reserve_exact(
            Mask::sample_count(width, height).map_err(|failure| file.source.blame(failure))?,
        )?;
        let rows = file.rows_to_read();
        file.read_weights(&mut Meter::new(&mut |_, _| true, rows), |weights| {
            samples.extend(weights.iter().map(|weight| round_to_i32(weight * f64::from(u16::MAX)) as u16));
            Ok(())
        })?;
        Ok(Self { width, height, samples })
    }
}
