//! A tile's posts with one more all round, for kernels that read a post's neighbours.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::grid::{TerrainGrid, TileXY};
use crate::tile::Posts;
use crate::tile::lanes::{Lanes, Padded, TileRegion, WIDEST};
use crate::tile::layout::{EAST, SIDE, post_index};

/// A column of posts from row -1 to row `SIDE + 1`, with room for a vector to overhang.
type Column = Padded<i32, { SIDE + 2 + WIDEST }>;

/// The columns at each side of a tile. They are copied only where a region reads them.
#[derive(Default)]
pub(super) struct HaloColumns {
    west: Column,
    /// The east column, with the one on each side of it.
    east: [Column; 3],
}

/// Some tile's posts, and the rows that lie below and above them.
#[derive(Clone, Copy)]
struct HaloRows<'a> {
    own: &'a Posts,
    /// The tile that has each, and which of its rows it is.
    beyond: [(&'a Posts, usize); 2],
}

impl HaloRows<'_> {
    #[inline(always)]
    fn copy_column(self, x: usize, rows: Range<usize>, column: &mut Column) {
        if x < SIDE {
            let own = &self.own.as_chunks::<SIDE>().0[rows.clone()];
            column.0[1..][rows].iter_mut().zip(own).for_each(|(post, row)| *post = row[x]);
        } else {
            column.0[1..][..SIDE + 1].copy_from_slice(&self.own[EAST..]);
        }
        let [(below, south), (above, north)] = self.beyond;
        (column.0[0], column.0[SIDE + 2]) = (below[post_index(x, south)], above[post_index(x, north)]);
    }
}

#[derive(Clone, Copy)]
pub(super) struct Halo<'a> {
    own: &'a Posts,
    /// Row -1, and row `SIDE + 1`.
    beyond: [&'a [i32; SIDE]; 2],
    columns: &'a HaloColumns,
}

impl<'a> Halo<'a> {
    /// Off the map, the rim repeats.
    #[inline(always)]
    pub fn around(
        grid: &TerrainGrid,
        at: TileXY,
        region: &TileRegion,
        columns: &'a mut HaloColumns,
        posts_of: impl Fn(TileXY) -> &'a Posts,
    ) -> Self {
        // The tile, and the post in it, one step outside each edge.
        let last = grid.tiles().max;
        let before = |tile: i32| if tile > 0 { (tile - 1, SIDE - 1) } else { (tile, 0) };
        let after = |tile: i32, last: i32| if tile < last { (tile + 1, 1) } else { (tile, SIDE) };
        let (rows, (below, south), (above, north)) = (region.row_range(), before(at.y), after(at.y, last.y));
        let rows_of = {
            #[inline(always)]
            |x: i32| {
                let own = posts_of(TileXY::new(x, at.y));
                let below = if rows.start == 0 { posts_of(TileXY::new(x, below)) } else { own };
                let above = if rows.end > SIDE { posts_of(TileXY::new(x, above)) } else { own };
                HaloRows { own, beyond: [(below, south), (above, north)] }
            }
        };

        let (middle, read) = (rows_of(at.x), rows.start.saturating_sub(1)..(rows.end + 1).min(SIDE + 1));
        middle.copy_column(SIDE, read.clone(), &mut columns.east[1]);
        if region.has_column(0) {
            let (tile, x) = before(at.x);
            rows_of(tile).copy_column(x, read.clone(), &mut columns.west);
        }
        if region.reaches_east() {
            let (tile, x) = after(at.x, last.x);
            middle.copy_column(SIDE - 1, read.clone(), &mut columns.east[0]);
            rows_of(tile).copy_column(x, read, &mut columns.east[2]);
        }
        let row = |(posts, y): (&'a Posts, usize)| &posts.as_chunks().0[y];
        Self { own: middle.own, beyond: [row(middle.beyond[0]), row(middle.beyond[1])], columns }
    }

    /// A vector of posts moved -1, 0 or 1 lines `across`, between those one step before and after along that line.
    ///
    /// In the east column the two axes swap, so a kernel must treat them alike.
    #[inline(always)]
    pub fn three<S: Simd>(&self, Lanes { simd, row, first }: Lanes<S>, across: isize) -> [S::i32s; 3] {
        let width = S::i32s::LEN;
        let load = {
            #[inline(always)]
            |line: &[i32], first: usize| S::i32s::from_slice(simd, &line[first..][..width])
        };
        let Some(row) = row else {
            let column = &self.columns.east[(1 + across) as usize].0;
            return [load(column, first), load(column, first + 1), load(column, first + 2)];
        };
        let y = (row + 1).wrapping_add_signed(across);
        let row = self.own[..EAST]
            .as_chunks()
            .0
            .get(y.wrapping_sub(1))
            .unwrap_or(self.beyond[usize::from(across > 0)]);
        let here = load(row, first);
        [
            if first == 0 {
                here.shift_elements_right::<1>(self.columns.west.0[y])
            } else {
                load(row, first - 1)
            },
            here,
            if first + width == SIDE {
                here.shift_elements_left::<1>(self.columns.east[1].0[y])
            } else {
                load(row, first + 1)
            },
        ]
    }
}
