//! The lowest and highest that a tile's features let each post be.

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

use super::batter::GROUP;
use super::positions::{GROUPS, Positions};
use crate::feature::TileFeatureRef;
use crate::grid::{TerrainGrid, TileXY};
use crate::support::simd::{round_to_i32, vectorized};
use crate::tile::layout::{POSTS, SIDE, set_row};
use crate::tile::{MAX_HEIGHT_MM, Posts};

/// The min and max of each post, or `None` if none of the features moves ground.
pub(super) fn height_limits(
    features: &[TileFeatureRef],
    grid: &TerrainGrid,
    at: TileXY,
) -> Option<[Posts; 2]> {
    features.iter().any(|listed| listed.feature.feature().moves_ground()).then(|| {
        let mut limits = [[0; POSTS]; 2];
        vectorized!(limit_heights(features, &Positions::new(grid, at, false), &mut limits));
        limits
    })
}

#[inline(always)]
fn limit_heights<S: Simd>(
    simd: S,
    features: &[TileFeatureRef],
    positions: &Positions,
    limits: &mut [Posts; 2],
) {
    let limit_mm = f64::from(MAX_HEIGHT_MM);
    for y in 0..=SIDE {
        let mut rows = [[[-limit_mm; GROUP]; GROUPS], [[limit_mm; GROUP]; GROUPS]];
        for TileFeatureRef { feature: placed, segments, .. } in features {
            let feature = placed.feature();
            if feature.moves_ground() {
                positions.eval_row(
                    simd,
                    placed,
                    segments,
                    y,
                    feature.reach_mm(),
                    #[inline(always)]
                    |group, sample| {
                        for row in &mut rows {
                            let shaped = sample.shape(feature, f64x4::load_array(simd, row[group]));
                            row[group] = shaped.max(-limit_mm).min(limit_mm).to_array();
                        }
                    },
                );
            }
        }
        for (limits, row) in limits.iter_mut().zip(&rows) {
            let mut rounded = [0; SIDE + 1];
            rounded
                .iter_mut()
                .zip(row.as_flattened())
                .for_each(|(rounded, &height)| *rounded = round_to_i32(height));
            set_row(limits, y, &rounded);
        }
    }
}
