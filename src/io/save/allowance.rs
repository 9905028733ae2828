//! The host's cap on what one save, checkpoint or patch may bring. A feature of 88 bytes can reach 65,536 tiles.

use crate::feature::{Coverage, PlacedFeature};
use crate::grid::TerrainGrid;
use crate::support::error::{Result, ensure};

#[derive(Clone, Copy)]
pub(crate) struct TileAllowance {
    /// 0 if the host has set no cap. A `FeatureBudget` then applies.
    limit: u32,
    spent: usize,
}

impl TileAllowance {
    pub fn new(limit: u32) -> Self {
        Self { limit, spent: 0 }
    }

    pub fn is_unlimited(&self) -> bool {
        self.limit == 0
    }

    pub fn spend(&mut self, tiles: usize) -> Result<()> {
        self.spent += tiles;
        let Self { limit, spent } = *self;
        ensure!(
            self.is_unlimited() || spent <= limit as usize,
            TooLarge,
            "it brings at least {spent} tiles, past this world's MaxIncomingTiles of {limit}"
        );
        Ok(())
    }

    /// A feature's coverage, in which a tile counts once for each segment that reaches it.
    pub fn spend_on(&mut self, feature: &PlacedFeature, grid: &TerrainGrid) -> Result<Coverage> {
        let coverage = feature.coverage(grid)?;
        self.spend(
            coverage.values().filter_map(|reach| reach.hashed_segments).map(|count| count.max(1)).sum(),
        )?;
        Ok(coverage)
    }
}
