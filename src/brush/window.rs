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

    #[inline(always)]
    fn copy_row(&mut self, line: usize, source: &Source<'_>, y: usize, convert: &impl Fn(i32) -> i32) {
        let Source { own, west: (west, west_x), east: (east, east_x) } = *source;
        let posts = &mut self.lines[line].0;
        posts[MARGIN - 1] = convert(west[y * SIDE + west_x % SIDE]);
        posts[MARGIN..][..SIDE].copy_from_slice(&own.as_chunks::<SIDE>().0[y].map(convert));
        posts[MARGIN + SIDE] = convert(own[EAST + y]);
        let columns = [own[y * SIDE + SIDE - 1], own[EAST + y], east[post_index(east_x, y)]];
        for (column, post) in self.lines[FIRST_COLUMN..].iter_mut().zip(columns) {
            column.0[MARGIN - 1 + line] = convert(post);
        }
    }
}

/// A tile, and the tile and column that lie one step beyond it on each side.
struct Source<'a> {
    own: &'a Posts,
    west: (&'a Posts, usize),
    east: (&'a Posts, usize),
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
    (at, patch): (TileXY, &Patch),
    posts_of: impl Fn(TileXY) -> &'a Posts,
    convert: impl Fn(i32) -> i32,
) {
    // The tile, and the post in it, one step outside each edge.
    let last = grid.tiles().max;
    let before = |tile: i32| if tile > 0 { (tile - 1, SIDE - 1) } else { (tile, 0) };
    let after = |tile: i32, last: i32| if tile < last { (tile + 1, 1) } else { (tile, SIDE) };
    let ((west, west_x), (east, east_x)) = (before(at.x), after(at.x, last.x));
    let neighbours = |tile_y: i32| {
        let tile = |tile_x: i32| posts_of(TileXY::new(tile_x, tile_y));
        let own = tile(at.x);
        // A neighbour that nothing reads is not worth its cache misses.
        let west = if patch.column_range().start == 0 { tile(west) } else { own };
        let east = if patch.reaches_east() { tile(east) } else { own };
        Source { own, west: (west, west_x), east: (east, east_x) }
    };

    // Kernels run down the whole east column, so it must not keep another tile's values outside the patch.
    window.lines[FIRST_COLUMN + 1] = Padded::default();
    let (rows, source) = (patch.row_range(), neighbours(at.y));
    for y in rows.start.saturating_sub(1)..(rows.end + 1).min(SIDE + 1) {
        window.copy_row(y + 1, &source, y.min(SIDE), &convert);
    }
    if rows.start == 0 {
        let (south, y) = before(at.y);
        window.copy_row(0, &neighbours(south), y, &convert);
    }
    if rows.end > SIDE {
        let (north, y) = after(at.y, last.y);
        window.copy_row(SIDE + 2, &neighbours(north), y, &convert);
    }
}
