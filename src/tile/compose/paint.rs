//! The paint that one feature lays on one tile.

use triomphe::Arc;

use super::positions::Positions;
use crate::feature::TileFeatureRef;
use crate::grid::{TerrainGrid, TileXY};
use crate::support::simd::{fast_min, round_to_i32};
use crate::tile::Paint;
use crate::tile::layout::POSTS;
use crate::tile::paint::FULL_COVER;

pub(super) struct Coat {
    layer: u8,
    spared_layers: u16,
    /// How much of each post's other paint is left, out of `FULL_COVER`.
    kept: [u16; POSTS],
}

impl Coat {
    /// `None` if the feature lays no paint on the tile.
    pub fn of(listed: &TileFeatureRef, grid: &TerrainGrid, at: TileXY) -> Option<Self> {
        let feature = listed.feature.feature();
        if !feature.paints.get() {
            return None;
        }
        let shoulder = feature.paint_reach_mm();
        let kept =
            Positions::new(grid, at, false).gaps(&listed.feature, &listed.segments, shoulder).map(|gap| {
                // Smoothstep, so that the shoulder has no edge on either side.
                let across = if gap > 0.0 { fast_min(gap / shoulder, 1.0) } else { 0.0 };
                round_to_i32(across * across * (3.0 - 2.0 * across) * f64::from(FULL_COVER)) as u16
            });
        (kept != [FULL_COVER; POSTS]).then_some(Self {
            layer: feature.paint_layer,
            spared_layers: feature.kept_paint_layers,
            kept,
        })
    }

    pub fn over(&self, beneath: &Option<Arc<Paint>>) -> Option<Arc<Paint>> {
        Paint::of(beneath).with_layer(self.layer, &self.kept, self.spared_layers)
    }
}
