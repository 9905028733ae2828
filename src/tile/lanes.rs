//! Walks a tile one vector at a time, at whatever width the CPU has.
//!
//! Everything here must inline into the `dispatch!` that picks the width.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::layout::{EAST, POSTS, SIDE};
use crate::grid::{Rect, TileXY};

/// Lanes in the widest vector.
pub const WIDEST: usize = 16;

/// A working value for each post of a tile, with room for the last vector to overhang.
pub type Plane<T> = Padded<T, { POSTS - 1 + WIDEST }>;
/// A working value for each column, or each row, of a tile.
pub type Line<T> = Padded<T, { SIDE + WIDEST }>;

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Padded<T, const N: usize>(pub [T; N]);

impl<T: Copy + Default, const N: usize> Default for Padded<T, N> {
    #[inline(always)]
    fn default() -> Self {
        Self([T::default(); N])
    }
}

/// The posts of one tile that an edit may touch. The kernels round it out to whole vectors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileRegion {
    /// A bit for each column, so that a kernel's inner loop tests one register.
    columns: u64,
    first_row: u8,
    end_row: u8,
}

impl TileRegion {
    pub const FULL: Self = Self { columns: (1 << (SIDE + 1)) - 1, first_row: 0, end_row: SIDE as u8 + 1 };

    /// The part of `rect` in `tile`.
    #[inline]
    pub fn of(rect: Rect, tile: TileXY) -> Self {
        let rect = rect.within(tile);
        let clip = |index: i32| index.clamp(0, SIDE as i32 + 1) as u8;
        let columns_before = |index: i32| (1 << clip(index)) - 1;
        Self {
            columns: columns_before(rect.max_x + 1) & !columns_before(rect.min_x),
            first_row: clip(rect.min_y),
            end_row: clip(rect.max_y + 1),
        }
    }

    /// Calls `visit` for each vector of the region.
    #[inline(always)]
    pub fn for_each<S: Simd>(self, simd: S, mut visit: impl FnMut(Lanes<S>)) {
        for row in self.row_range() {
            for lanes in Lanes::of_row(simd, row) {
                if self.covers(lanes) {
                    visit(lanes);
                }
            }
        }
        if self.reaches_east() {
            Lanes::for_each_east(simd, visit);
        }
    }

    #[inline(always)]
    pub fn row_range(self) -> Range<usize> {
        usize::from(self.first_row).min(SIDE + 1)..usize::from(self.end_row).min(SIDE + 1)
    }

    pub fn column_range(self) -> Range<usize> {
        self.columns.trailing_zeros() as usize..(u64::BITS - self.columns.leading_zeros()) as usize
    }

    #[inline(always)]
    pub(crate) fn covers<S: Simd>(self, lanes: Lanes<S>) -> bool {
        self.has_columns::<S>(lanes.first)
    }

    /// Whether the region has any of one vector of columns.
    #[inline(always)]
    pub fn has_columns<S: Simd>(self, first: usize) -> bool {
        self.columns >> first & ((1 << S::i32s::LEN) - 1) != 0
    }

    #[inline(always)]
    pub fn has_column(self, x: usize) -> bool {
        self.columns >> x & 1 != 0
    }

    #[inline(always)]
    pub fn reaches_east(self) -> bool {
        self.has_column(SIDE)
    }
}

/// One vector of posts: a run along a row, or along the east column.
#[derive(Clone, Copy)]
pub struct Lanes<S> {
    pub simd: S,
    /// `None` in the east column.
    pub row: Option<usize>,
    /// How far along its row or column the first lane is.
    pub first: usize,
}

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub fn of_row(simd: S, row: usize) -> impl Iterator<Item = Self> {
        (0..SIDE / S::i32s::LEN).map(move |vector| Self {
            simd,
            row: Some(row),
            first: vector * S::i32s::LEN,
        })
    }

    #[inline(always)]
    pub(crate) fn for_each_east(simd: S, mut visit: impl FnMut(Self)) {
        for vector in 0..SIDE / S::i32s::LEN {
            visit(Self { simd, row: None, first: vector * S::i32s::LEN });
        }
        visit(Self { simd, row: None, first: SIDE });
    }

    /// Whether this is the tile's last post, of which only the first lane is real.
    #[inline(always)]
    pub(crate) fn is_corner(self) -> bool {
        self.row.is_none() && self.first == SIDE
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.row.map_or(EAST, |row| row * SIDE) + self.first
    }

    /// Indexed by row first, so that a row has one bounds check and not one for each vector.
    #[inline(always)]
    fn of<T>(self, values: &[T]) -> &[T] {
        let line = self.row.map_or(&values[EAST..], |row| &values.as_chunks::<SIDE>().0[row]);
        &line[self.first..][..S::i32s::LEN]
    }

    #[inline(always)]
    fn of_mut<T>(self, values: &mut [T]) -> &mut [T] {
        let line = match self.row {
            Some(row) => &mut values.as_chunks_mut::<SIDE>().0[row],
            None => &mut values[EAST..],
        };
        &mut line[self.first..][..S::i32s::LEN]
    }

    #[inline(always)]
    pub fn load<V: SimdBase<S>>(self, plane: &Plane<V::Element>) -> V {
        V::from_slice(self.simd, self.of(&plane.0))
    }

    #[inline(always)]
    pub fn store<V: SimdBase<S>>(self, plane: &mut Plane<V::Element>, value: V) {
        value.store_slice(self.of_mut(&mut plane.0));
    }

    /// These posts of a stored tile, which has no room for overhang.
    #[inline(always)]
    pub fn posts(self, posts: &[i32; POSTS]) -> S::i32s {
        if self.is_corner() {
            S::i32s::splat(self.simd, posts[POSTS - 1])
        } else {
            S::i32s::from_slice(self.simd, self.of(posts))
        }
    }

    #[inline(always)]
    pub fn store_posts(self, posts: &mut [i32; POSTS], value: S::i32s) {
        if self.is_corner() {
            posts[POSTS - 1] = value.as_slice()[0];
        } else {
            value.store_slice(self.of_mut(posts));
        }
    }

    /// Each post's entry in a table by column.
    #[inline(always)]
    pub fn by_column<V: SimdBase<S>>(self, line: &Line<V::Element>) -> V {
        match self.row {
            Some(_) => V::from_slice(self.simd, &line.0[self.first..][..V::LEN]),
            None => V::splat(self.simd, line.0[SIDE]),
        }
    }

    /// Each post's entry in a table by row.
    #[inline(always)]
    pub fn by_row<V: SimdBase<S>>(self, line: &Line<V::Element>) -> V {
        match self.row {
            Some(row) => V::splat(self.simd, line.0[row]),
            None => V::from_slice(self.simd, &line.0[self.first..][..V::LEN]),
        }
    }
}

/// `first`, `first + 1`, and so on.
#[inline(always)]
pub fn counting<S: Simd>(simd: S, first: i32) -> S::i32s {
    const STEPS: [i32; WIDEST] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
    S::i32s::from_slice(simd, &STEPS[..S::i32s::LEN]) + first
}

/// Rounds to the nearest integer, the same way for both signs, so that a dig mirrors a raise.
#[inline(always)]
pub fn round<S: Simd>(value: S::f32s) -> S::i32s {
    value.round_ties_even().to_int()
}

/// `TileRegion::for_each` with a body that is sure to inline.
macro_rules! for_lanes {
    ($simd:expr, $region:expr, |$lanes:ident| $body:expr) => {
        $region.for_each(
            $simd,
            #[inline(always)]
            |$lanes| $body,
        )
    };
}
pub(crate) use for_lanes;
