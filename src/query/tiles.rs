//! The one way that a query reaches a tile's values.

use crate::command::HOLE_CLASS;
use crate::grid::TileXY;
use crate::ground::layout::SIDE;
use crate::ground::{Classes, Heights, Paint, Tile};
use crate::snapshot::Snapshot;

/// A tile's composed values, lent for the length of one call.
#[derive(Clone, Copy)]
pub(super) struct TileView<'a> {
    pub heights: &'a Heights,
    stored: &'a Tile,
}

impl<'a> TileView<'a> {
    #[inline(always)]
    pub fn classes(self) -> &'a Classes {
        Classes::of(&self.stored.classes)
    }

    #[inline(always)]
    pub fn paint(self) -> &'a Paint {
        Paint::of(&self.stored.paint)
    }

    /// Whether the cell at this index is a hole.
    #[inline(always)]
    pub fn is_hole(self, index: usize) -> bool {
        let is_hole = |classes: &Classes| classes.has_holes() && classes.cells()[index] == HOLE_CLASS;
        self.stored.classes.as_deref().is_some_and(is_hole)
    }
}

impl Snapshot {
    /// A tile as it lies in memory. Only for prefetching: no answer may come from it.
    #[inline(always)]
    pub(super) fn upcoming(&self, at: TileXY) -> &Tile {
        self.ground.tile(at)
    }

    /// Lends `read` a tile of the map.
    #[inline(always)]
    pub(super) fn read_tile<R>(&self, at: TileXY, read: impl FnOnce(TileView<'_>) -> R) -> R {
        let stored = self.ground.tile(at);
        read(TileView { heights: &stored.heights, stored })
    }
}

/// The tile that holds a cell of the map.
#[inline(always)]
pub(super) fn tile_of(cell_x: u32, cell_y: u32) -> TileXY {
    TileXY::new((cell_x / SIDE as u32) as i32, (cell_y / SIDE as u32) as i32)
}

/// Where a cell of the map is in its tile.
#[inline(always)]
pub(super) fn cell_index([x, y]: [u32; 2]) -> usize {
    y as usize % SIDE * SIDE + x as usize % SIDE
}
