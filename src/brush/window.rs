//! A tile's posts with one more all round, for kernels that read a post's neighbours.

use fearless_simd::prelude::*;

use crate::grid::{TerrainGrid, TileXY};
use crate::ground::Posts;
use crate::ground::lanes::{Lanes, Padded, Patch, WIDEST};
use crate::ground::layout::{EAST, SIDE, post_index};

/// Where post 0 of a line sits, so that the line's own posts stay aligned.
const MARGIN: usize = 8;
const LINE: usize = MARGIN + SIDE + MARGIN + WIDEST;
/// Rows -1 to `SIDE + 1` come first. Then the east column and the column on each side of it, laid as rows.
const FIRST_COLUMN: usize = SIDE + 3;

pub(super) struct Window {
    lines: [Padded<i32, LINE>; FIRST_COLUMN + 3],
}

impl Default for Window {
    fn default() -> Self {
        Self { lines: [Padded::default(); _] }
    }
}

impl Window {
    /// The neighbours of a vector of posts. In the east column the two axes swap, so a kernel must treat them alike.
    #[inline(always)]
    pub fn around<S: Simd>(&self, lanes: Lanes<S>) -> Around<'_, S> {
        Around { lanes, lines: &self.lines[lanes.row.unwrap_or(FIRST_COLUMN)..][..3] }
    }
}

pub(super) struct Around<'a, S> {
    lanes: Lanes<S>,
    lines: &'a [Padded<i32, LINE>],
}

impl<S: Simd> Around<'_, S> {
    #[inline(always)]
    pub fn at(&self, along: isize, across: isize) -> S::i32s {
        let line = &self.lines[(1 + across) as usize].0;
        let first = (MARGIN + self.lanes.first).wrapping_add_signed(along);
        S::i32s::from_slice(self.lanes.simd, &line[first..][..S::i32s::LEN])
    }
}

/// Fills what `patch` reads of `window` from the tiles around `at`. Off the map, the rim repeats.
#[inline(always)]
pub(super) fn gather<'a, S: Simd>(
    _: S,
    window: &mut Window,
    grid: &TerrainGrid,
    at: TileXY,
    patch: &Patch,
    posts_of: impl Fn(TileXY) -> &'a Posts,
) {
    // The tile, and the post in it, one step outside each edge.
    let last = grid.tiles().max;
    let before = |tile: i32| if tile > 0 { (tile - 1, SIDE - 1) } else { (tile, 0) };
    let after = |tile: i32, last: i32| if tile < last { (tile + 1, 1) } else { (tile, SIDE) };
    let ((west, west_x), (east, east_x)) = (before(at.x), after(at.x, last.x));
    let (reads_west, reads_east) = (patch.columns.start == 0, patch.columns.end > SIDE);

    let mut copy_rows = |tile_y: i32, first_row: usize, lines: std::ops::Range<usize>| {
        let tile = |tile_x: i32| posts_of(TileXY::new(tile_x, tile_y));
        let own = tile(at.x);
        // A neighbour that nothing reads is not worth its cache misses.
        let west = if reads_west { tile(west) } else { own };
        let east = if reads_east { tile(east) } else { own };
        for (line, y) in lines.zip(first_row..=SIDE) {
            let posts = &mut window.lines[line].0;
            posts[MARGIN - 1] = west[post_index(west_x, y)];
            posts[MARGIN..][..SIDE].copy_from_slice(&own[y * SIDE..][..SIDE]);
            posts[MARGIN + SIDE] = own[EAST + y];
            if reads_east {
                let columns = [own[y * SIDE + SIDE - 1], own[EAST + y], east[post_index(east_x, y)]];
                for (column, post) in window.lines[FIRST_COLUMN..].iter_mut().zip(columns) {
                    column.0[MARGIN - 1 + line] = post;
                }
            }
        }
    };
    let own_rows = patch.rows.start.saturating_sub(1)..(patch.rows.end + 1).min(SIDE + 1);
    copy_rows(at.y, own_rows.start, own_rows.start + 1..own_rows.end + 1);
    if patch.rows.start == 0 {
        let (south, y) = before(at.y);
        copy_rows(south, y, 0..1);
    }
    if patch.rows.end > SIDE {
        let (north, y) = after(at.y, last.y);
        copy_rows(north, y, SIDE + 2..SIDE + 3);
    }
}
