//! Where a tile's posts, or the centres of its cells, are in the world.

mod distance;

use std::ops::Range;

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

use super::overlap::Overlap;
use crate::feature::{FeatureOutline, PlacedFeature};
use crate::grid::{TerrainGrid, TileXY};
use crate::support::simd::{fast_max, fast_min, vectorized};
use crate::tile::PostSet;
use crate::tile::layout::{Extent, POSTS, SIDE, set_row};
use distance::is_within;

/// Positions are evaluated this many at a time, in one SIMD vector.
pub(super) const GROUP: usize = 4;
/// Enough for a row of a tile's posts.
pub(super) const GROUPS: usize = (SIDE + 1).div_ceil(GROUP);

/// Empty, with ends that the min and max with any other range replace.
pub(super) const NO_GROUPS: Range<usize> = Range { start: GROUPS, end: 0 };

pub(crate) struct Positions {
    xs: [[f64; GROUP]; GROUPS],
    south: f64,
    spacing: f64,
    groups_per_mm: f64,
    extent: Extent,
    on_cells: bool,
    grid: TerrainGrid,
    at: TileXY,
}

impl Positions {
    pub fn new(grid: &TerrainGrid, at: TileXY, on_cells: bool) -> Self {
        let (spacing, shift) = (f64::from(grid.spacing_mm), if on_cells { 0.5 } else { 0.0 });
        let first = |origin_mm: i32, tile: i32| {
            f64::from(origin_mm) + (f64::from(tile) * SIDE as f64 + shift) * spacing
        };
        let (west, south) = (first(grid.origin_x_mm, at.x), first(grid.origin_y_mm, at.y));
        Self {
            xs: std::array::from_fn(|group| {
                std::array::from_fn(|x| west + (group * GROUP + x) as f64 * spacing)
            }),
            south,
            spacing,
            groups_per_mm: 1.0 / (GROUP as f64 * spacing),
            extent: Extent::of(grid, at),
            on_cells,
            grid: *grid,
            at,
        }
    }

    /// The positions on the map that are within `margin` of any of the features' outlines.
    pub fn near_any(&self, features: &[&std::sync::Arc<PlacedFeature>], margin: f64) -> PostSet {
        let (min, max) = ([self.xs[0][0], self.south], [self.xs[SIDE / GROUP][0], self.y(SIDE)]);
        features.iter().fold(PostSet::EMPTY, |near, feature| {
            let segments = feature.outline.segments_near(min, max, margin);
            let reaches = !segments.is_empty() || feature.outline.encloses_point(min);
            if reaches { near.union(self.near(feature, &segments, margin)) } else { near }
        })
    }

    /// The same for one feature, of whose segments only these may come so near.
    pub(super) fn near(&self, feature: &PlacedFeature, segments: &[u16], margin: f64) -> PostSet {
        #[inline(always)]
        fn near<S: Simd>(
            simd: S,
            positions: &Positions,
            feature: &PlacedFeature,
            segments: &[u16],
            margin: f64,
        ) -> PostSet {
            let (mut set, past_last) = (PostSet::EMPTY, usize::from(!positions.on_cells));
            let on_map = !(u64::MAX << (positions.extent.cells_x + past_last));
            for y in 0..positions.extent.cells_y + past_last {
                let mut row = 0;
                positions.measure_row(
                    simd,
                    (&feature.outline, segments),
                    y,
                    margin,
                    #[inline(always)]
                    |group, gap| row |= is_within(gap, margin).to_bitmask() << (GROUP * group),
                );
                set.add_to_row(y, row & on_map);
            }
            set
        }
        vectorized!(near(self, feature, segments, margin))
    }

    /// Every post of a triangle, or every cell, that shares area with any of the outlines grown by `margin`.
    /// Only triangles and cells on the map count.
    pub fn overlapping_any(&self, features: &[&std::sync::Arc<PlacedFeature>], margin: f64) -> PostSet {
        let min = [self.xs[0][0], self.south].map(|first| first - self.spacing);
        let max = [self.xs[SIDE / GROUP][0], self.y(SIDE)].map(|last| last + self.spacing);
        features.iter().fold(PostSet::EMPTY, |set, feature| {
            let segments = feature.outline.segments_near(min, max, margin);
            let reaches = !segments.is_empty() || feature.outline.encloses_point(min);
            if reaches { set.union(self.overlapping(feature, &segments, margin)) } else { set }
        })
    }

    /// The same for one feature. With a margin of 0, the segments that the tile lists are enough.
    pub(super) fn overlapping(&self, feature: &PlacedFeature, segments: &[u16], margin: f64) -> PostSet {
        let overlap = Overlap::of(&feature.outline, segments, margin, &self.grid, self.at);
        if self.on_cells { overlap.cells() } else { overlap.posts() }
    }

    /// Each post's distance outside the outline, in a tile's layout: 0 inside, and infinity further out than `margin`.
    /// Posts past the map's rim repeat the rim.
    pub(super) fn gaps(&self, feature: &PlacedFeature, segments: &[u16], margin: f64) -> [f64; POSTS] {
        #[inline(always)]
        fn measure<S: Simd>(
            simd: S,
            positions: &Positions,
            (feature, segments): (&PlacedFeature, &[u16]),
            margin: f64,
            gaps: &mut [f64; POSTS],
        ) {
            for y in 0..=SIDE {
                let mut row = [[f64::INFINITY; GROUP]; GROUPS];
                positions.measure_row(
                    simd,
                    (&feature.outline, segments),
                    y,
                    margin,
                    #[inline(always)]
                    |group, gap| {
                        let far = f64x4::splat(simd, f64::INFINITY);
                        row[group] = is_within(gap, margin).select(gap.max(0.0), far).to_array();
                    },
                );
                set_row(gaps, y, &std::array::from_fn(|x| row.as_flattened()[x]));
            }
        }
        let mut gaps = [0.0; POSTS];
        vectorized!(measure(self, (feature, segments), margin, &mut gaps));
        self.extent.repeat_rim(&mut gaps);
        gaps
    }

    /// The world X of a group, from an outline's centre.
    #[inline(always)]
    pub(super) fn xs_from<S: Simd>(&self, simd: S, outline: &FeatureOutline, group: usize) -> f64x4<S> {
        f64x4::load_array(simd, self.xs[group]) - outline.centre[0]
    }

    /// The groups that may have a position between two values of X from an outline's centre.
    #[inline(always)]
    pub(super) fn groups_between(&self, outline: &FeatureOutline, (first, last): (f64, f64)) -> Range<usize> {
        let west = self.xs[0][0] - outline.centre[0];
        let one_past = |x: f64| {
            (fast_min(fast_max((x - west) * self.groups_per_mm, -1.0), GROUPS as f64) + 1.0) as i32 as usize
        };
        one_past(first).saturating_sub(1)..one_past(last).min(GROUPS)
    }

    /// The world Y of a row.
    #[inline(always)]
    pub(super) fn y(&self, row: usize) -> f64 {
        self.south + row as f64 * self.spacing
    }
}
