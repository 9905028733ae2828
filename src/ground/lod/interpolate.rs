//! The composed ground at any post, whatever LOD its page is at.
//!
//! A coarse page's posts are interpolated bilinearly. A post that two pages share takes the finer one's value,
//! so the ground has no cracks where LODs meet.

use super::samples::Samples;
use crate::grid::TerrainGrid;
use crate::ground::node::Subtree;
use crate::ground::{COARSEST_LEVEL, Ground, GroundPageXY, PAGE_CELLS, Page};
use crate::support::simd::round_to_i32;
use crate::tile::layout::{locate_post, post_index};
use crate::tile::{Paint, PostPaint};

/// By LOD. A multiplication is as exact as the division, and far quicker.
const INV_CELL_SIDE: [f64; COARSEST_LEVEL as usize + 1] = [1.0, 0.5, 0.25, 0.125, 0.062_5, 0.031_25];

/// Where a post lies among a page's samples, along one axis.
#[derive(Clone, Copy)]
pub(super) struct Between {
    pub sample: usize,
    /// From 0 at `sample` to 1 at the next.
    part: f64,
}

impl Between {
    /// The last coarse cell is short where the map ends inside it.
    #[inline]
    pub fn new(post: usize, cells: usize, lod: u8) -> Self {
        let sample = post.min(cells - 1) >> lod;
        let (first, next) = (sample << lod, ((sample + 1) << lod).min(cells));
        let (past, width) = (f64::from((post - first) as i32), next - first);
        let part =
            if width == 1 << lod { past * INV_CELL_SIDE[usize::from(lod)] } else { past / width as f64 };
        Self { sample, part }
    }

    pub fn nearest(self) -> usize {
        self.sample + usize::from(self.part >= 0.5)
    }

    /// Exact at both ends, so that two pages of one LOD agree on the posts between them.
    #[inline(always)]
    pub fn lerp(self, here: f64, next: f64) -> f64 {
        here * (1.0 - self.part) + next * self.part
    }
}

/// Rounds halves away from 0.
#[inline(always)]
pub(super) fn nearest_millimetre(height: f64) -> i32 {
    round_to_i32((height + 0.5f64.copysign(height)).trunc())
}

impl Samples {
    /// The height at `x` on row `y` of the samples.
    #[inline(always)]
    pub(super) fn height_along(&self, y: usize, x: Between) -> f64 {
        let pair = &self.heights[y * self.side() + x.sample..][..2];
        x.lerp(pair[0].into(), pair[1].into())
    }
}

/// Where a post's values come from.
enum PostSource<'a> {
    Tile(&'a crate::tile::Tile, usize),
    Samples(&'a Samples, [Between; 2]),
}

impl Ground {
    #[inline(always)]
    fn source(&self, grid: &TerrainGrid, x: u32, y: u32) -> PostSource<'_> {
        let (tile, ..) = locate_post(grid, x, y);
        let own = GroundPageXY::of(tile);
        let on_border = |post: u32, page: i32| page > 0 && post == page as u32 * PAGE_CELLS;
        let sharing = [
            (on_border(x, own.x), GroundPageXY { x: own.x - 1, ..own }),
            (on_border(y, own.y), GroundPageXY { y: own.y - 1, ..own }),
        ];
        let finer = |finest: GroundPageXY, (shares, other)| {
            if shares && self.page(other).lod() < self.page(finest).lod() { other } else { finest }
        };
        let at = sharing.into_iter().fold(own, finer);
        let (x, y, extent) = (x - at.x as u32 * PAGE_CELLS, y - at.y as u32 * PAGE_CELLS, at.extent(grid));
        match self.page(at) {
            Page::Fine(page) => {
                let (tile, x, y) = locate_post(&extent.grid(), x, y);
                PostSource::Tile(page.tile(tile), post_index(x, y))
            }
            Page::Coarse(page) => {
                let between = |post: u32, cells| Between::new(post as usize, cells, page.samples.lod);
                PostSource::Samples(&page.samples, [between(x, extent.cells_x), between(y, extent.cells_y)])
            }
        }
    }

    /// The height of a post of the map.
    pub fn height(&self, grid: &TerrainGrid, x: u32, y: u32) -> i32 {
        match self.source(grid, x, y) {
            PostSource::Tile(tile, index) => tile.heights.posts()[index],
            PostSource::Samples(samples, [x, y]) => nearest_millimetre(
                y.lerp(samples.height_along(y.sample, x), samples.height_along(y.sample + 1, x)),
            ),
        }
    }

    pub(super) fn paint(&self, grid: &TerrainGrid, x: u32, y: u32) -> PostPaint {
        match self.source(grid, x, y) {
            PostSource::Tile(tile, index) => Paint::of(&tile.paint).layers().at(index),
            PostSource::Samples(samples, [x, y]) => {
                let (mut paint, index) = (PostPaint::default(), y.nearest() * samples.side() + x.nearest());
                samples.paint.iter().for_each(|(layer, weights)| paint[usize::from(*layer)] = weights[index]);
                paint
            }
        }
    }
}
