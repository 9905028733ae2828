//! Rectangles of the map, and the caller's memory that they are copied to.

use std::cell::Cell;

use crate::support::error::{Result, ensure, error};

/// A rectangle of posts, or of cells. Cell (x, y) lies between posts (x, y) and (x + 1, y + 1).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct GroundRect {
    /// The first column.
    pub x: i32,
    /// The first row.
    pub y: i32,
    /// How many columns.
    pub width: u32,
    /// How many rows.
    pub height: u32,
}

/// How far apart a copy's values go, counted in values and not in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct GroundStrides {
    /// From one row to the next. 0 packs the rows.
    pub row: usize,
    /// From one column to the next; 0 means 1. More than 1 interleaves or transposes, and is slower.
    pub column: usize,
}

impl GroundStrides {
    /// The strides with their zeros filled in.
    pub(super) fn resolved(self, rect: GroundRect) -> Self {
        let column = self.column.max(1);
        Self {
            row: if self.row == 0 { column.saturating_mul(rect.width as usize) } else { self.row },
            column,
        }
    }

    /// How many values lie from a copy's first to its last. Refuses strides that make values overlap.
    pub fn span(self, rect: GroundRect) -> Result<usize> {
        let (Self { row, column }, GroundRect { width, height, .. }) = (self.resolved(rect), rect);
        if width == 0 || height == 0 {
            return Ok(0);
        }
        let (along, across) =
            (column.saturating_mul(width as usize - 1), row.saturating_mul(height as usize - 1));
        ensure!(
            row > along || column > across,
            InvalidArgument,
            "{width} x {height} values overlap at a row stride of {row} and a column stride of {column}"
        );
        let span = along.saturating_add(across).checked_add(1);
        span.ok_or_else(|| error!(TooLarge, "no buffer has room for strides of {row} and {column}"))
    }
}

/// Where a copy goes. A plain slice converts into one with packed rows.
pub struct Raster<'a, T> {
    pub(super) values: &'a [Cell<T>],
    pub(super) strides: GroundStrides,
}

impl<'a, T> Raster<'a, T> {
    /// A buffer that takes its values `strides` apart.
    pub fn new(values: &'a mut [T], strides: GroundStrides) -> Self {
        Self::of_cells(Cell::from_mut(values).as_slice_of_cells(), strides)
    }

    pub(crate) fn of_cells(values: &'a [Cell<T>], strides: GroundStrides) -> Self {
        Self { values, strides }
    }
}

impl<'a, T, Buffer: AsMut<[T]> + ?Sized> From<&'a mut Buffer> for Raster<'a, T> {
    fn from(values: &'a mut Buffer) -> Self {
        Self::new(values.as_mut(), GroundStrides::default())
    }
}
