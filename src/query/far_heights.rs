//! The heights of evenly spaced posts, for the far field.

use crate::grid::{TerrainGrid, TileXY};
use crate::ground::{Ground, Page, Subtree};
use crate::support::prefetch::prefetch;
use crate::tile::layout::{locate_post, post_index};

const POSTS_PER_CACHE_LINE: usize = 16;

/// What is held of one column of a tile's posts: every 2^lod-th.
#[derive(Clone, Copy)]
struct HeldColumn<'a> {
    heights: &'a [i32],
    stride: usize,
    lod: u8,
}

impl<'a> HeldColumn<'a> {
    const NONE: Self = Self { heights: &[], stride: 0, lod: 0 };

    #[inline(always)]
    fn held(self, y: usize) -> Option<&'a i32> {
        self.heights.get((y >> self.lod) * self.stride).filter(|_| y >> self.lod << self.lod == y)
    }
}

impl Ground {
    /// Copies the heights where these columns and rows of posts cross. Both ascend, and evenly but for their ends.
    pub fn gather_heights<const N: usize>(
        &self,
        grid: &TerrainGrid,
        [columns, rows]: [[u32; N]; 2],
        out: &mut [i32],
    ) {
        let across = columns.map(|x| locate_post(grid, x, 0));
        let lines_apart = (POSTS_PER_CACHE_LINE / (columns[2] - columns[1]).max(1) as usize).max(1);
        let down = rows.map(|y| locate_post(grid, 0, y));
        let mut lines = out.chunks_exact_mut(N).zip(rows);
        for band in down.chunk_by(|a, b| a.0 == b.0) {
            let held = across.map(|(tile, x, _)| self.column(TileXY::new(tile.x, band[0].0.y), x));
            // The posts lie far apart, so reading them one by one would spend its time on one cache miss after another.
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
    fn column(&self, at: TileXY, x: usize) -> HeldColumn<'_> {
        match self.page_of(at) {
            Page::Fine(page) => {
                let (first, next) = (post_index(x, 0), post_index(x, 1));
                HeldColumn { heights: &page.tile(at).heights.posts()[first..], stride: next - first, lod: 0 }
            }
            Page::Coarse(page) if x.trailing_zeros() >= page.samples.lod.into() => {
                let (samples, stride) = (&page.samples, page.samples.side());
                let first = samples.under(at.y, 0) * stride + samples.under(at.x, x);
                HeldColumn { heights: &samples.heights[first..], stride, lod: samples.lod }
            }
            Page::Coarse(_) => HeldColumn::NONE,
        }
    }
}
