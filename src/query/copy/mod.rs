//! Copies of a rectangle of the map into the caller's memory, and the walk over its tiles that they share.

pub(super) mod heights;
pub(super) mod normals;
mod piece;
pub(super) mod raster;
pub(super) mod surface;

use raster::{GroundRect, Raster};
use std::cell::Cell;
use std::ops::Range;

use fearless_simd::prelude::*;

use crate::grid::{TileRange, TileXY};
use crate::query::Snapshot;
use crate::query::tiles::TileView;
use crate::support::error::{Result, ensure};
use crate::support::simd::vectorized;
use crate::tile::layout::{EAST, SIDE};
use piece::Piece;

/// Cuts `count` posts from `first` at tile borders. Gives each tile, its share, and how many posts came before.
#[inline(always)]
fn split(first: i32, count: u32, last_tile: i32) -> impl Iterator<Item = (i32, Range<usize>, usize)> {
    let (first, end) = (first as usize, first as usize + count as usize);
    let mut next = first;
    std::iter::from_fn(move || {
        let (start, tile) = (next, (next / SIDE).min(last_tile as usize));
        next = if tile == last_tile as usize { end } else { end.min((tile + 1) * SIDE) };
        (start < end).then(|| (tile as i32, start - tile * SIDE..next - tile * SIDE, start - first))
    })
}

impl Snapshot {
    /// Refuses a rectangle of posts that does not lie on the map.
    pub(crate) fn check_posts(&self, rect: GroundRect) -> Result<()> {
        check_within(rect, "posts", self.grid.cells_x + 1, self.grid.cells_y + 1)
    }

    fn check_cells(&self, rect: GroundRect) -> Result<()> {
        check_within(rect, "cells", self.grid.cells_x, self.grid.cells_y)
    }

    /// Calls `copy` for each tile under `rect`. Mark it `#[inline(always)]` to have it compiled for wide vectors.
    fn copy_pieces<T: Copy + Default>(
        &self,
        rect: GroundRect,
        out: Raster<'_, T>,
        mut copy: impl FnMut(TileView<'_>, &Piece<'_, T>),
    ) -> Result<()> {
        self.check_posts(rect)?;
        let (room, span) = (out.values.len(), out.strides.span(rect)?);
        ensure!(room >= span, InvalidArgument, "the buffer holds {room} values, but the copy spans {span}");
        let out = Raster { strides: out.strides.resolved(rect), ..out };
        vectorized!(for_each_piece(self, rect, &out, &mut copy));
        Ok(())
    }
}

#[inline(always)]
fn for_each_piece<S: Simd, T: Copy + Default>(
    _: S,
    snapshot: &Snapshot,
    rect: GroundRect,
    out: &Raster<'_, T>,
    copy: &mut impl FnMut(TileView<'_>, &Piece<'_, T>),
) {
    let (last, strides) = (snapshot.grid.tiles().max, out.strides);
    let last_of = |first: i32, count: u32, last: i32| ((first + count as i32 - 1) / SIDE as i32).min(last);
    let (west, south) = (rect.x / SIDE as i32, rect.y / SIDE as i32);
    let tiles = TileRange::new(
        west.min(last.x),
        south.min(last.y),
        last_of(rect.x, rect.width, last.x),
        last_of(rect.y, rect.height, last.y),
    );
    let mut spare = [T::default(); EAST];
    let spare = Cell::from_mut(&mut spare[..]).as_slice_of_cells();
    for (tile_y, rows, rows_before) in split(rect.y, rect.height, last.y) {
        for (tile_x, columns, columns_before) in split(rect.x, rect.width, last.x) {
            let values = &out.values[rows_before * strides.row + columns_before * strides.column..];
            let at = TileXY::new(tile_x, tile_y);
            let piece =
                Piece { at, columns, rows: rows.clone(), tiles, out: Raster { values, strides }, spare };
            snapshot.read_tile(
                at,
                #[inline(always)]
                |tile| copy(tile, &piece),
            );
        }
    }
}

fn check_within(rect: GroundRect, things: &str, columns: u32, rows: u32) -> Result<()> {
    let GroundRect { x, y, width, height } = rect;
    let fits = |first: i32, count: u32, all: u32| first >= 0 && first as u64 + u64::from(count) <= all.into();
    ensure!(
        fits(x, width, columns) && fits(y, height, rows),
        OutOfRange,
        "{width} x {height} {things} from ({x}, {y}) do not lie within the map's {columns} x {rows}"
    );
    Ok(())
}

/// `copy_pieces` with a body that is sure to inline.
macro_rules! copy_pieces {
    ($snapshot:expr, $rect:expr, $out:expr, |$tile:ident, $piece:ident| $body:expr) => {
        $snapshot.copy_pieces(
            $rect,
            $out.into(),
            #[inline(always)]
            |$tile, $piece| $body,
        )
    };
}
use copy_pieces;

/// Rounds a value from 0 to 65,535. Unlike a cast, this runs on vectors: the sum's last bit is worth 1.
#[inline(always)]
fn round_to_u16(value: f32) -> u16 {
    (value + (1 << (f32::MANTISSA_DIGITS - 1)) as f32).to_bits() as u16
}
