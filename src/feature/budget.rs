//! The default limit on what the features of one save, checkpoint or record may cost.
//!
//! A feature of 88 bytes can reach 65,536 tiles. The cost is worked out from outlines alone, so it is known before any
//! tile is made, and is the same on every machine. Edited tiles need no such limit: each one brings bytes of its own.

use rustc_hash::FxHashSet;

use super::{Coverage, MAX_FEATURE_TILES, PlacedFeature};
use crate::grid::{TerrainGrid, TileXY};
use crate::support::error::{Result, ensure};

/// Bounds memory: about 430 MB of heights, and 275 times the input's size on top.
const SHAPED_TILES: usize = 3 * MAX_FEATURE_TILES as usize / 2;
const BYTES_PER_SHAPED_TILE: usize = 16;

/// Bounds time. A pass lays one segment of a feature over one tile, which takes a few microseconds.
const PASSES: usize = 8 * MAX_FEATURE_TILES as usize;
const BYTES_PER_PASS: usize = 2;

/// What a feature takes in a save or a record.
fn packed_bytes(feature: &PlacedFeature) -> usize {
    88 + 16 * feature.points().len()
}

pub(crate) struct FeatureBudget {
    input_bytes: usize,
    /// The tiles that may need heights or classes of their own.
    shaped: FxHashSet<TileXY>,
    passes: usize,
}

impl FeatureBudget {
    pub fn for_input_of(input_bytes: usize) -> Self {
        Self { input_bytes, shaped: FxHashSet::default(), passes: 0 }
    }

    /// The budget of a record that holds just these.
    pub fn for_features<'a>(features: impl Iterator<Item = &'a std::sync::Arc<PlacedFeature>>) -> Self {
        Self::for_input_of(features.map(|feature| packed_bytes(feature)).sum())
    }

    /// Charges for a feature, given its coverage.
    pub fn spend(&mut self, feature: &PlacedFeature, coverage: &Coverage, grid: &TerrainGrid) -> Result<()> {
        self.passes += feature.passes_to_find_coverage(grid);
        for (&at, reach) in coverage {
            let Some(segments) = reach.hashed_segments else { continue };
            self.passes += feature.passes_over_tile(segments);
            if !feature.is_flat_over(at, segments, grid) {
                self.shaped.insert(at);
            }
        }
        self.check(
            self.shaped.len(),
            SHAPED_TILES + self.input_bytes / BYTES_PER_SHAPED_TILE,
            "shaped tiles",
        )?;
        self.check(self.passes, PASSES + self.input_bytes / BYTES_PER_PASS, "passes over tiles")
    }

    fn check(&self, spent: usize, limit: usize, what: &str) -> Result<()> {
        ensure!(
            spent <= limit,
            TooLarge,
            "its features need at least {spent} {what}, past the default limit of {limit} for {} bytes; \
             to take more, set FTerrainWorldOptions::MaxIncomingTiles",
            self.input_bytes
        );
        Ok(())
    }
}
