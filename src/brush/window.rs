//! A tile's posts with one more all round, for kernels that read a post's neighbours.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::grid::{TerrainGrid, TileXY};
use crate::ground::Posts;
use crate::ground::lanes::{Lanes, Padded, Patch, WIDEST};
use crate::ground::layout::{EAST, SIDE};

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

    /// Copies the source's `rows` to the lines from `first_line` on.
    #[inline(always)]
    fn copy_rows<'a>(
        &mut self,
        first_line: usize,
        source: &Source<'a>,
        rows: Range<usize>,
        convert: &impl Fn(i32) -> i32,
    ) {
        let rows_of = |posts: &'a Posts| &posts.as_chunks::<SIDE>().0[rows.clone()];
        let (own, edge) = (rows_of(source.own), &source.own[EAST..][rows.clone()]);
        let (lines, columns) = self.lines.split_at_mut(FIRST_COLUMN);
        for ((line, row), &edge) in lines[first_line..].iter_mut().zip(own).zip(edge) {
            line.0[MARGIN..][..SIDE].copy_from_slice(&row.map(convert));
            line.0[MARGIN + SIDE] = convert(edge);
        }
        if let Some((west, x)) = source.west {
            for (line, row) in lines[first_line..].iter_mut().zip(rows_of(west)) {
                line.0[MARGIN - 1] = convert(row[x % SIDE]);
            }
        }
        if let (Some((east, x)), [before, on, after]) = (source.east, columns) {
            let first = MARGIN - 1 + first_line;
            before.0[first..].iter_mut().zip(own).for_each(|(post, row)| *post = convert(row[SIDE - 1]));
            on.0[first..].iter_mut().zip(edge).for_each(|(post, &edge)| *post = convert(edge));
            if x < SIDE {
                after.0[first..]
                    .iter_mut()
                    .zip(rows_of(east))
                    .for_each(|(post, row)| *post = convert(row[x]));
            } else {
                after.0[first..][..edge.len()].copy_from_slice(&on.0[first..][..edge.len()]);
            }
        }
    }
}

/// A tile, and the tile and column that lie one step beyond it on each side that is read.
struct Source<'a> {
    own: &'a Posts,
    west: Option<(&'a Posts, usize)>,
    east: Option<(&'a Posts, usize)>,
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
        let west = (patch.column_range().start == 0).then(|| (tile(west), west_x));
        Source { own: tile(at.x), west, east: patch.reaches_east().then(|| (tile(east), east_x)) }
    };

    // Kernels run down the whole east column, so it must not keep another tile's values outside the patch.
    window.lines[FIRST_COLUMN + 1] = Padded::default();
    let rows = patch.row_range();
    let own_rows = rows.start.saturating_sub(1)..(rows.end + 1).min(SIDE + 1);
    window.copy_rows(own_rows.start + 1, &neighbours(at.y), own_rows, &convert);
    if rows.start == 0 {
        let (south, y) = before(at.y);
        window.copy_rows(0, &neighbours(south), y..y + 1, &convert);
    }
    if rows.end > SIDE {
        let (north, y) = after(at.y, last.y);
        window.copy_rows(SIDE + 2, &neighbours(north), y..y + 1, &convert);
    }
}
