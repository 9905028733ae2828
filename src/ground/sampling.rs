//! The composed ground at any post, whatever is resident.
//!
//! A coarse page's posts lie between its samples. A post that two pages share takes the finer one's value,
//! so the ground has no cracks where levels meet.

use super::layout::{SIDE, locate_post, post_index};
use super::node::Square;
use super::page::{GroundPageXY, PAGE_CELLS, Page};
use super::samples::Samples;
use super::{FAN, Ground, Paint, PostPaint, prefetch};
use crate::grid::{TerrainGrid, TileXY, round_to_i32};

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
        const PER_WHOLE_CELL: [f64; 6] = [1.0, 0.5, 0.25, 0.125, 0.062_5, 0.031_25];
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
    Tile(&'a super::Tile, usize),
    Samples(&'a Samples, [Between; 2]),
}

const POSTS_IN_A_CACHE_LINE: usize = 16;

/// What is held of one column of a tile's posts: every 2^level-th.
#[derive(Clone, Copy)]
struct Column<'a> {
    heights: &'a [i32],
    stride: usize,
    level: u8,
}

impl<'a> Column<'a> {
    const NONE: Self = Self { heights: &[], stride: 0, level: 0 };

    #[inline(always)]
    fn held(self, y: usize) -> Option<&'a i32> {
        self.heights.get((y >> self.level) * self.stride).filter(|_| y >> self.level << self.level == y)
    }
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
            if shares && self.page(other).level() < self.page(finest).level() { other } else { finest }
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

    /// Copies the heights where these columns and rows of posts cross. Both ascend, and evenly but for their ends.
    pub fn copy_crossings<const N: usize>(
        &self,
        grid: &TerrainGrid,
        [columns, rows]: [[u32; N]; 2],
        out: &mut [i32],
    ) {
        let across = columns.map(|x| locate_post(grid, x, 0));
        let lines_apart = (POSTS_IN_A_CACHE_LINE / (columns[2] - columns[1]).max(1) as usize).max(1);
        let down = rows.map(|y| locate_post(grid, 0, y));
        let mut lines = out.chunks_exact_mut(N).zip(rows);
        for band in down.chunk_by(|a, b| a.0 == b.0) {
            let held = across.map(|(tile, x, _)| self.column(TileXY::new(tile.x, band[0].0.y), x));
            // The posts lie far apart, so a read of each in turn would spend its time on one cache miss after another.
            for column in held.iter().step_by(lines_apart) {
                band.iter().filter_map(|&(.., y)| column.held(y)).for_each(prefetch);
            }
            for (&(.., within), (out, y)) in band.iter().zip(&mut lines) {
                for ((out, column), x) in out.iter_mut().zip(&held).zip(columns) {
                    *out = column.held(within).copied().unwrap_or_else(|| self.height(grid, x, y));
                }
            }
        }
    }

    #[inline(always)]
    fn column(&self, at: TileXY, x: usize) -> Column<'_> {
        match self.page_of(at) {
            Page::Fine(page) => {
                let (first, next) = (post_index(x, 0), post_index(x, 1));
                Column { heights: &page.tile(at).heights.posts()[first..], stride: next - first, level: 0 }
            }
            Page::Coarse(page) if x.trailing_zeros() >= page.samples.level.into() => {
                let (level, heights, stride) =
                    (page.samples.level, &page.samples.heights, page.samples.side());
                let sample = |tile: i32, within: usize| (tile as usize % FAN * SIDE + within) >> level;
                Column { heights: &heights[sample(at.y, 0) * stride + sample(at.x, x)..], stride, level }
            }
            Page::Coarse(_) => Column::NONE,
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
