//! Some of a tile's posts, or of its cells, as bits.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u8x32};

use super::Posts;
use super::layout::{EAST, Extent, POSTS, SIDE};
use crate::grid::{Rect, TerrainGrid, TileRange, TileXY};
use crate::support::simd::vectorized;

/// A bit for each cell of a tile, row by row.
pub(crate) type CellRows = [u32; SIDE];

const EAST_WORD: usize = EAST / SIDE;

/// Bits are in the order that a tile stores its posts. A cell has the bit of its south-west post.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct PostSet([u32; POSTS.div_ceil(SIDE)]);

impl PostSet {
    pub const EMPTY: Self = Self([0; _]);

    pub fn of_cells(cells: &CellRows) -> Self {
        let mut set = Self::EMPTY;
        set.0[..SIDE].copy_from_slice(cells);
        set
    }

    /// The posts of tile `at` that touch any of some cells, which `cells_of` gives for it and the tiles around it.
    pub fn touching(grid: &TerrainGrid, at: TileXY, cells_of: impl Fn(TileXY) -> CellRows) -> Self {
        // Rows and bits from cell -1 to cell `SIDE`.
        let mut cells = [0u64; SIDE + 2];
        for tile in TileRange::from(at).grown(1).intersection(grid.tiles()).iter() {
            let (theirs, first_bit) = (cells_of(tile), (tile.x - at.x + 1) as usize * SIDE);
            let (rows, theirs) = match tile.y - at.y {
                -1 => (&mut cells[..1], &theirs[SIDE - 1..]),
                0 => (&mut cells[1..], &theirs[..]),
                _ => (&mut cells[SIDE + 1..], &theirs[..]),
            };
            let (left, right) = (first_bit.saturating_sub(SIDE - 1), (SIDE - 1).saturating_sub(first_bit));
            rows.iter_mut().zip(theirs).for_each(|(row, &bits)| *row |= u64::from(bits) << left >> right);
        }
        let mut set = Self::EMPTY;
        for (y, pair) in cells.windows(2).enumerate() {
            let either = pair[0] | pair[1];
            set.add_to_row(y, either | either >> 1);
        }
        set
    }

    pub fn where_heights_differ(a: &Posts, b: &Posts) -> Self {
        #[inline(always)]
        fn compare<S: Simd>(simd: S, a: &Posts, b: &Posts) -> PostSet {
            PostSet::where_unequal::<S, i32x16<S>>(simd, a, b)
        }
        vectorized!(compare(a, b))
    }

    /// For a value at each post, or at each cell.
    pub fn where_bytes_differ(a: &[u8], b: &[u8]) -> Self {
        #[inline(always)]
        fn compare<S: Simd>(simd: S, a: &[u8], b: &[u8]) -> PostSet {
            PostSet::where_unequal::<S, u8x32<S>>(simd, a, b)
        }
        vectorized!(compare(a, b))
    }

    #[inline(always)]
    fn where_unequal<S: Simd, V: SimdInt<S, Element: PartialEq>>(
        simd: S,
        a: &[V::Element],
        b: &[V::Element],
    ) -> Self {
        let ((a, a_corner), (b, b_corner)) = (a.as_chunks::<SIDE>(), b.as_chunks::<SIDE>());
        let mut set = Self::EMPTY;
        for ((word, a), b) in set.0.iter_mut().zip(a).zip(b) {
            for first in (0..SIDE).step_by(V::LEN) {
                let (a, b) =
                    (V::from_slice(simd, &a[first..][..V::LEN]), V::from_slice(simd, &b[first..][..V::LEN]));
                *word |= (a.simd_eq(b).to_bitmask() as u32) << first;
            }
            *word = !*word;
        }
        set.0[EAST_WORD + 1] = (a_corner.first() != b_corner.first()).into();
        set
    }

    /// The first `SIDE` rows, without the east column.
    pub fn cells(&self) -> CellRows {
        std::array::from_fn(|y| self.0[y])
    }

    /// Bit x stands for post (x, `y`).
    #[inline]
    pub fn row(&self, y: usize) -> u64 {
        u64::from(self.0[y]) | u64::from(self.0[EAST_WORD + y / SIDE] >> (y % SIDE) & 1) << SIDE
    }

    #[inline]
    pub fn add_to_row(&mut self, y: usize, bits: u64) {
        self.0[y] |= bits as u32;
        self.0[EAST_WORD + y / SIDE] |= (bits >> SIDE & 1).unbounded_shl((y % SIDE) as u32) as u32;
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn intersection(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    /// Each post beyond the map's rim goes with the one that it repeats.
    pub fn with_rim_repeated(self, extent: Extent) -> Self {
        if extent == Extent::FULL {
            return self;
        }
        let (mut set, from_rim_on) = (Self::EMPTY, u64::MAX << extent.cells_x);
        for y in 0..=SIDE {
            let row = self.row(y.min(extent.cells_y));
            set.add_to_row(y, (row & !from_rim_on) | (from_rim_on * (row >> extent.cells_x & 1)));
        }
        set
    }

    /// The rectangle around the set, counted from the tile's first post.
    pub fn bounds(&self) -> Rect {
        let (mut columns, mut rows) = (0, 0);
        for y in 0..=SIDE {
            (columns, rows) = (columns | self.row(y), rows | u64::from(self.row(y) != 0) << y);
        }
        let (first, last) =
            (|bits: u64| bits.trailing_zeros() as i32, |bits: u64| 63 - bits.leading_zeros() as i32);
        Rect::new(first(columns), first(rows), last(columns), last(rows))
    }

    /// Calls `visit` with each stretch of the set, as indices into a tile's values.
    #[inline]
    pub fn for_each_run(&self, mut visit: impl FnMut(Range<usize>)) {
        for (word, &bits) in self.0.iter().enumerate() {
            for_each_run(bits.into(), |run| visit(word * SIDE + run.start..word * SIDE + run.end));
        }
    }

    /// Takes the set's values from `other`.
    pub fn copy<T: Copy>(&self, other: &[T], own: &mut [T]) {
        self.for_each_run(|run| own[run.clone()].copy_from_slice(&other[run]));
    }
}

/// Calls `visit` with each stretch of ones. The highest bit is not set.
#[inline]
pub(crate) fn for_each_run(mut bits: u64, mut visit: impl FnMut(Range<usize>)) {
    while bits != 0 {
        let carried = bits + (1 << bits.trailing_zeros());
        visit(bits.trailing_zeros() as usize..carried.trailing_zeros() as usize);
        bits &= carried;
    }
}
