//! The part of a copy that one tile answers for.

use std::cell::Cell;
use std::ops::Range;

use super::raster::{GroundStrides, Raster};
use crate::grid::{TileRange, TileXY};
use crate::support::prefetch::prefetch;
use crate::tile::layout::{EAST, SIDE};

/// Only on the map's rim does a piece reach the 33rd post.
pub(super) struct Piece<'a, T> {
    pub at: TileXY,
    pub columns: Range<usize>,
    pub rows: Range<usize>,
    /// Those of the whole copy.
    pub tiles: TileRange,
    /// Starts at the piece's first value.
    pub out: Raster<'a, T>,
    /// Room for a tile's rows.
    pub spare: &'a [Cell<T>],
}

impl<T: Copy + Default> Piece<'_, T> {
    /// The tile that comes this many pieces later, or one near the end.
    #[inline(always)]
    pub fn ahead(&self, pieces: i32) -> TileXY {
        let (TileRange { min, max }, x) = (self.tiles, self.at.x + pieces);
        if x <= max.x || self.at.y == max.y {
            TileXY::new(x.min(max.x), self.at.y)
        } else {
            TileXY::new((min.x + x - max.x - 1).min(max.x), self.at.y + 1)
        }
    }

    /// Writes `value(index)` for each post, where `index` is its index in the tile's layout.
    /// `look_ahead` is called with each row, to prefetch that of a later tile.
    #[inline(always)]
    pub fn fill(&self, value: impl Fn(usize) -> T, look_ahead: impl Fn(usize)) {
        self.fill_rows(SIDE + 1, &value, look_ahead);
        if self.columns.end > SIDE {
            self.rows.clone().for_each(|y| self.set(SIDE, y, value(EAST + y)));
        }
    }

    /// The same without the east column, for a layout of `row_count` rows.
    /// `value` is also asked about the rest of each row, since whole rows run on vectors.
    #[inline(always)]
    pub fn fill_rows(&self, row_count: usize, value: &impl Fn(usize) -> T, look_ahead: impl Fn(usize)) {
        let takes_full_rows =
            self.columns.start == 0 && self.columns.end >= SIDE && self.out.strides.column == 1;
        let (out, stride) =
            if takes_full_rows { (self.out.values, self.out.strides.row) } else { (self.spare, SIDE) };
        let Some(last_start) = out.len().checked_sub(SIDE) else { return };
        let mut start = 0;
        // The `min` changes nothing, but spares the bounds checks that would keep a row off vectors.
        for y in self.rows.clone().map(|y| y.min(row_count - 1)) {
            look_ahead(y);
            assert!(start <= last_start);
            out[start..start + SIDE].iter().zip(&row_of(y, value)).for_each(|(out, value)| out.set(*value));
            start = start.wrapping_add(stride);
        }
        if !takes_full_rows {
            self.copy_from_spare();
        }
    }

    /// Writes the value for the tile's post or cell (`x`, `y`).
    #[inline(always)]
    pub fn set(&self, x: usize, y: usize, value: T) {
        let GroundStrides { row, column } = self.out.strides;
        self.out.values[(y - self.rows.start) * row + (x - self.columns.start) * column].set(value);
    }

    #[inline(never)]
    fn copy_from_spare(&self) {
        let (width, strides) = (self.columns.end.min(SIDE) - self.columns.start.min(SIDE), self.out.strides);
        match width {
            _ if strides.column > 1 => self.for_each_spare_row(width, |row, out| {
                row.iter().enumerate().for_each(|(x, value)| out[x * strides.column].set(value.get()));
            }),
            16.. => self.for_each_spare_row(width, copy_both_ends::<T, 16>),
            8.. => self.for_each_spare_row(width, copy_both_ends::<T, 8>),
            4.. => self.for_each_spare_row(width, copy_both_ends::<T, 4>),
            2.. => self.for_each_spare_row(width, copy_both_ends::<T, 2>),
            1 => self.for_each_spare_row(width, copy_both_ends::<T, 1>),
            0 => {}
        }
    }

    #[inline(always)]
    fn for_each_spare_row(&self, width: usize, copy: impl Fn(&[Cell<T>], &[Cell<T>])) {
        let (first, Raster { values, strides }) = (self.columns.start, &self.out);
        let (values, stride) = (*values, strides.row);
        for (y, row) in self.spare.as_chunks::<SIDE>().0[..self.rows.len()].iter().enumerate() {
            copy(&row[first..first + width], &values[y * stride..]);
        }
    }
}

/// Copies a short row as two moves of a fixed size, which may overlap. With a plain loop, a copy of 8 x 8 posts that
/// are in the cache takes 11% longer.
#[inline(always)]
fn copy_both_ends<T: Copy, const N: usize>(row: &[Cell<T>], out: &[Cell<T>]) {
    let out = &out[..row.len()];
    for (part, out) in
        [(row.first_chunk::<N>(), out.first_chunk::<N>()), (row.last_chunk(), out.last_chunk())]
    {
        if let (Some(part), Some(out)) = (part, out) {
            out.iter().zip(part.each_ref().map(Cell::get)).for_each(|(out, value)| out.set(value));
        }
    }
}

#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "`array::from_fn` is not sure to inline into a vector kernel")]
fn row_of<T: Copy + Default>(y: usize, value: &impl Fn(usize) -> T) -> [T; SIDE] {
    let mut row = [T::default(); SIDE];
    for x in 0..SIDE {
        row[x] = value(y * SIDE + x);
    }
    row
}

/// Starts loading a row of a later tile, which is somewhere that the CPU would not think to look.
#[inline(always)]
pub(super) fn prefetch_row<T, const N: usize>(values: &[T; N], y: usize) {
    const CACHE_LINE: usize = 64;
    values[y * SIDE..][..SIDE].iter().step_by(CACHE_LINE / size_of::<T>()).for_each(prefetch);
}
