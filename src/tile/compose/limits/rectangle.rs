//! Where posts are beside a rectangle. Its straight sides let the batter start nearer than a whole verge.

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

use crate::feature::PlacedFeature;
use crate::grid::{TerrainGrid, cos_sin};
use crate::tile::compose::batter::Beside;

/// One of a rectangle's two axes.
struct Axis {
    direction: [f64; 2],
    half: f64,
    /// From the centre, where the batters start: just past the last post that a side can level.
    level: [f64; 2],
    tilt: f64,
}

pub(super) struct Rectangle {
    axes: [Axis; 2],
    /// Half its extent along the world's X.
    pub half_span_x: f64,
}

impl Rectangle {
    pub fn new(placed: &PlacedFeature, grid: &TerrainGrid) -> Self {
        let (feature, (cos, sin)) = (placed.feature(), cos_sin(placed.feature().angle));
        let spacing = i64::from(grid.spacing_mm);
        let from_origin = [(feature.centre_x_mm, grid.origin_x_mm), (feature.centre_y_mm, grid.origin_y_mm)]
            .map(|(centre, origin)| i64::from(centre) - i64::from(origin));
        let axis = |[x, y]: [f64; 2], half_mm: u32, tilt_mm: i32| {
            let overhang = |side: i64| {
                if x == 0.0 || y == 0.0 {
                    // A side that runs along the grid levels the ground to the next line of posts.
                    let centre = x as i64 * from_origin[0] + y as i64 * from_origin[1];
                    (-side * centre - i64::from(half_mm)).rem_euclid(spacing) as f64
                } else {
                    // The longest that an edge of a triangle is across the side.
                    x.abs().max(y.abs()).max((x + y).abs()) * spacing as f64
                }
            };
            let half = f64::from(half_mm);
            let level = [-half - overhang(-1), half + overhang(1)];
            Axis { direction: [x, y], half, level, tilt: f64::from(tilt_mm) / 1000.0 }
        };
        let axes = [
            axis([cos, sin], feature.half_x_mm, feature.tilt_x_mm),
            axis([-sin, cos], feature.half_y_mm, feature.tilt_y_mm),
        ];
        Self { half_span_x: axes.iter().map(|axis| axis.half * axis.direction[0].abs()).sum(), axes }
    }

    /// For positions from the centre. `None` if all are `margin` or more from the outline.
    #[inline(always)]
    pub fn beside<S: Simd>(&self, x: f64x4<S>, y: f64, margin: f64) -> Option<Beside<S>> {
        let [mut gap_squared, mut run_squared, mut start] = [f64x4::splat(x.simd, 0.0); 3];
        for axis in &self.axes {
            let along = x * axis.direction[0] + y * axis.direction[1];
            let (gap, level) =
                ((along.abs() - axis.half).max(0.0), along.max(axis.level[0]).min(axis.level[1]));
            gap_squared += gap * gap;
            run_squared += (along - level) * (along - level);
            start += level * axis.tilt;
        }
        if !gap_squared.simd_lt(margin * margin).any_true() {
            return None;
        }
        Some(Beside { gap: gap_squared.sqrt(), run: run_squared.sqrt(), start })
    }
}
