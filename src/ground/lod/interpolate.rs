//! The composed ground at any post, whatever is resident.
//!
//! A coarse page's posts lie between its samples. A post that two pages share takes the finer one's value,
//! so the ground has no cracks where levels meet.

use super::samples::Samples;
use crate::grid::TerrainGrid;
use crate::ground::node::Subtree;
use crate::ground::{COARSEST_LEVEL, Ground, GroundPageXY, PAGE_CELLS, Page};
use crate::support::simd::round_to_i32;
use crate::tile::layout::{locate_post, post_index};
use crate::tile::{Paint, PostPaint};

/// By level. A multiplication is as exact as the division, and far quicker.
const PER_WHOLE_CELL: [f64; COARSEST_LEVEL as usize + 1] = [1.0, 0.5, 0.25, 0.125, 0.062_5, 0.031_25];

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
    pub fn new(post: usize, cells: usize, level: u8) -> Self {
        let sample = post.min(cells - 1) >> level;
        let (first, next) = (sample << level, ((sample + 1) << level).min(cells));
        let (past, width) = (f64::from((post - first) as i32), next - first);
        let part =
            if width == 1 << level { past * PER_WHOLE_CELL[usize::from(level)] } else { past / width as f64 };
        Self { sample, part }
    }

    pub fn nearest(self) -> usize {
        self.sample + usize::from(self.part >= 0.5)
    }

    /// Exact at both ends, so that two pages of one level agree on the posts between them.
    #[inline(always)]
    pub fn mix(self, here: f64, next: f64) -> f64 {
        here * (1.0 - self.part) + next * self.part
    }
}

/// A half goes away from 0.
#[inline(always)]
pub(super) fn nearest_millimetre(height: f64) -> i32 {
    round_to_i32((height + 0.5f64.copysign(height)).trunc())
}

impl Samples {
    /// The height at a place on row `y` of the samples.
    #[inline(always)]
    pub(super) fn height_along(&self, y: usize, x: Between) -> f64 {
        let pair = &self.heights[y * self.side() + x.sample..][..2];
        x.mix(pair[0].into(), pair[1].into())
    }
}

/// Where a post's values come from.
enum Source<'a> {
    Tile(&'a crate::tile::Tile, usize),
    Samples(&'a Samples, [Between; 2]),
}

impl Ground {
    #[inline(always)]
    fn source(&self, grid: &TerrainGrid, x: u32, y: u32) -> Source<'_> {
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
                Source::Tile(page.tile(tile), post_index(x, y))
            }
            Page::Coarse(page) => {
                let between = |post: u32, cells| Between::new(post as usize, cells, page.samples.level);
                Source::Samples(&page.samples, [between(x, extent.cells_x), between(y, extent.cells_y)])
            }
        }
    }

    /// The height of a post of the map.
    pub fn height(&self, grid: &TerrainGrid, x: u32, y: u32) -> i32 {
        match self.source(grid, x, y) {
            Source::Tile(tile, index) => tile.heights.posts()[index],
            Source::Samples(samples, [x, y]) => nearest_millimetre(
                y.mix(samples.height_along(y.sample, x), samples.height_along(y.sample + 1, x)),
            ),
        }
    }

    pub(super) fn paint(&self, grid: &TerrainGrid, x: u32, y: u32) -> PostPaint {
        match self.source(grid, x, y) {
            Source::Tile(tile, index) => Paint::of(&tile.paint).layers().at(index),
            Source::Samples(samples, [x, y]) => {
                let (mut paint, index) = (PostPaint::default(), y.nearest() * samples.side() + x.nearest());
                samples.paint.iter().for_each(|(layer, weights)| paint[usize::from(*layer)] = weights[index]);
                paint
            }
        }
    }
}
