//! Copies of ground classes, holes and paint.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x32};

use super::copy_pieces;
use super::piece::{Piece, prefetch_row};
use super::raster::{GroundRect, Raster};
use crate::grid::PAINT_LAYERS;
use crate::grid::{GROUND_CLASSES, HOLE_CLASS, TileXY};
use crate::query::Snapshot;
use crate::support::error::{Result, ensure};
use crate::support::prefetch::prefetch;
use crate::support::simd::vectorized;
use crate::tile::layout::{CELLS, Extent, SIDE};
use crate::tile::{Classes, Paint, PaintLayers, PostSet, Weights, for_each_run};

/// A tile of bytes is copied in less time than a cache miss takes, so it is asked for this many pieces early.
const BYTES_AHEAD: i32 = 3;

/// The host's own byte for each ground class, such as a physics material.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct GroundClassMap {
    /// By class. The last is for holes.
    pub material: [u8; 16],
}

#[inline(always)]
fn look_up<S: Simd>(simd: S, classes: &[u8; CELLS], table: &[u8; GROUND_CLASSES as usize]) -> [u8; CELLS] {
    let (table, mut found) = (u8x32::block_splat(u8x16::from_slice(simd, table)), [0; CELLS]);
    for (found, classes) in found.chunks_exact_mut(SIDE).zip(classes.chunks_exact(SIDE)) {
        table.swizzle_dyn_within_blocks(u8x32::from_slice(simd, classes)).store_slice(found);
    }
    found
}

fn check_layers(first: u8, count: u8) -> Result<()> {
    let last = u32::from(first) + u32::from(count) - 1;
    ensure!(
        last < PAINT_LAYERS.into(),
        OutOfRange,
        "there is no paint layer {last}: a world has {PAINT_LAYERS}"
    );
    Ok(())
}

impl Snapshot {
    /// Copies each cell's class.
    pub fn copy_classes<'a>(&self, cells: GroundRect, out: impl Into<Raster<'a, u8>>) -> Result<()> {
        self.copy_by_class(cells, out.into(), |class| class)
    }

    /// Copies 255 for each cell that is a hole, and 0 for the others.
    pub fn copy_holes<'a>(&self, cells: GroundRect, out: impl Into<Raster<'a, u8>>) -> Result<()> {
        self.copy_by_class(cells, out.into(), |class| if class == HOLE_CLASS { u8::MAX } else { 0 })
    }

    /// Copies the byte that `map` gives each cell's class.
    pub fn copy_materials<'a>(
        &self,
        cells: GroundRect,
        map: &GroundClassMap,
        out: impl Into<Raster<'a, u8>>,
    ) -> Result<()> {
        self.check_cells(cells)?;
        copy_pieces!(self, cells, out, |tile, piece| {
            let next = Classes::of(&self.upcoming(piece.ahead(BYTES_AHEAD)).classes).cells();
            let materials = vectorized!(look_up(tile.classes().cells(), &map.material));
            piece.fill_rows(SIDE, &|index| materials[index], |y| prefetch_row(next, y));
        })
    }

    fn copy_by_class(&self, rect: GroundRect, out: Raster<'_, u8>, convert: impl Fn(u8) -> u8) -> Result<()> {
        self.check_cells(rect)?;
        copy_pieces!(self, rect, out, |tile, piece| {
            let cells = tile.classes().cells();
            let next = Classes::of(&self.upcoming(piece.ahead(BYTES_AHEAD)).classes).cells();
            piece.fill_rows(SIDE, &|index| convert(cells[index]), |y| prefetch_row(next, y));
        })
    }

    /// Writes `mark` over each post that only holes touch, and leaves the others as they are.
    pub fn mark_hole_posts<'a>(
        &self,
        posts: GroundRect,
        mark: f32,
        out: impl Into<Raster<'a, f32>>,
    ) -> Result<()> {
        self.copy_pieces(posts, out.into(), |tile, piece| {
            if !tile.classes().has_holes() {
                return;
            }
            let touch_ground = PostSet::touching(&self.grid, piece.at, |at| self.solid_cells(at));
            let columns = (1 << piece.columns.end) - (1 << piece.columns.start);
            for y in piece.rows.clone() {
                for_each_run(columns & !touch_ground.row(y), |run| run.for_each(|x| piece.set(x, y, mark)));
            }
        })
    }

    /// A tile's cells that are on the map and are not holes.
    fn solid_cells(&self, at: TileXY) -> [u32; SIDE] {
        let Extent { cells_x, cells_y } = Extent::of(&self.grid, at);
        let mut rows = self
            .read_tile(at, |tile| tile.classes().holes().map(|holes| !holes & u32::MAX >> (SIDE - cells_x)));
        rows[cells_y..].fill(0);
        rows
    }

    /// The paint to prefetch. Finding it takes a cache miss of its own, which an earlier piece has started.
    #[inline(always)]
    fn upcoming_paint<T: Copy + Default>(&self, piece: &Piece<'_, T>) -> PaintLayers<'_> {
        prefetch(Paint::of(&self.upcoming(piece.ahead(2 * BYTES_AHEAD)).paint));
        Paint::of(&self.upcoming(piece.ahead(BYTES_AHEAD)).paint).layers()
    }

    /// Copies the material of each post's loose earth.
    pub fn copy_loose<'a>(&self, posts: GroundRect, out: impl Into<Raster<'a, u8>>) -> Result<()> {
        self.copy_pieces(posts, out.into(), |tile, piece| {
            piece.fill(|index| tile.loose(index).material, |_| {})
        })
    }

    /// Copies one paint layer's weights.
    pub fn copy_paint<'a>(&self, posts: GroundRect, layer: u8, out: impl Into<Raster<'a, u8>>) -> Result<()> {
        check_layers(layer, 1)?;
        copy_pieces!(self, posts, out, |tile, piece| {
            let mut room = None;
            let weights = tile.paint().any(layer, &mut room);
            let next = self.upcoming_paint(piece).upper(layer);
            piece.fill(|index| weights[index], |y| prefetch_row(next, y));
        })
    }

    /// Copies the weights of four layers in a row, with `first_layer` in the lowest byte.
    pub fn copy_paint_rgba<'a>(
        &self,
        posts: GroundRect,
        first_layer: u8,
        out: impl Into<Raster<'a, u32>>,
    ) -> Result<()> {
        check_layers(first_layer, 4)?;
        copy_pieces!(self, posts, out, |tile, piece| {
            let mut room = None;
            let red = tile.paint().any(first_layer, &mut room);
            let [green, blue, alpha] = [1, 2, 3].map(|next| tile.paint().upper(first_layer + next));
            let next = self.upcoming_paint(piece);
            let next = [0, 1, 2, 3].map(|channel| next.upper(first_layer + channel));
            let byte =
                |weights: &Weights, index: usize, position: u32| u32::from(weights[index]) << (8 * position);
            piece.fill(
                #[inline(always)]
                |index| {
                    byte(red, index, 0) | byte(green, index, 1) | byte(blue, index, 2) | byte(alpha, index, 3)
                },
                |y| next.iter().for_each(|weights| prefetch_row(weights, y)),
            );
        })
    }
}
