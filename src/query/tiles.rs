//! The one way that a query reaches a tile's values.

use std::cell::OnceCell;

use arrayvec::ArrayVec;

use crate::command::HOLE_CLASS;
use crate::grid::TileXY;
use crate::ground::layout::SIDE;
use crate::ground::{Classes, CoarseTile, Heights, PAINT_LAYERS, Paint, Tile, Weights};
use crate::snapshot::Snapshot;

/// A tile's composed values, lent for the length of one call.
#[derive(Clone, Copy)]
pub(super) struct TileView<'a> {
    pub heights: &'a Heights,
    classes: Option<&'a Classes>,
    paint: PaintSource<'a>,
}

#[derive(Clone, Copy)]
enum PaintSource<'a> {
    Stored(&'a Tile),
    MadeUp(&'a MadeUpPaint<'a>),
}

/// Most questions never ask for paint, so a coarse tile's is made only for those that do.
struct MadeUpPaint<'a> {
    tile: CoarseTile<'a>,
    layers: OnceCell<ArrayVec<(u8, Weights), { PAINT_LAYERS as usize }>>,
}

impl<'a> TileView<'a> {
    #[inline(always)]
    pub fn classes(self) -> &'a Classes {
        self.classes.unwrap_or(Classes::of(&None))
    }

    /// The layers above 0 that have any weight, in order.
    #[inline(always)]
    pub fn paint(self) -> &'a [(u8, Weights)] {
        match self.paint {
            PaintSource::Stored(stored) => Paint::of(&stored.paint).upper_layers(),
            PaintSource::MadeUp(made_up) => made_up.layers.get_or_init(|| made_up.tile.paint()),
        }
    }

    /// Whether the cell at this index is a hole.
    #[inline(always)]
    pub fn is_hole(self, index: usize) -> bool {
        self.classes.is_some_and(|classes| classes.has_holes() && classes.cells()[index] == HOLE_CLASS)
    }

    #[inline(always)]
    pub fn of(stored: &'a Tile) -> Self {
        Self {
            heights: &stored.heights,
            classes: stored.classes.as_deref(),
            paint: PaintSource::Stored(stored),
        }
    }
}

impl Snapshot {
    /// A tile as it lies in memory, or any other. Only for prefetching: no answer may come from it.
    #[inline(always)]
    pub(super) fn upcoming(&self, at: TileXY) -> &Tile {
        self.ground.resident_tile(at).unwrap_or(self.ground.filler())
    }

    /// Lends `read` a tile of the map.
    #[inline(always)]
    pub(super) fn read_tile<R>(&self, at: TileXY, read: impl FnOnce(TileView<'_>) -> R) -> R {
        match self.ground.resident_tile(at) {
            Some(stored) => read(TileView::of(stored)),
            None => self.read_coarse_tile(at, read),
        }
    }

    /// Out of line, so that only coarse ground pays for a tile on the stack.
    #[cold]
    #[inline(never)]
    fn read_coarse_tile<R>(&self, at: TileXY, read: impl FnOnce(TileView<'_>) -> R) -> R {
        let tile = CoarseTile::new(&self.ground, &self.grid, at);
        let (classes, paint) = (tile.classes(), MadeUpPaint { tile, layers: OnceCell::new() });
        read(TileView {
            heights: &tile.heights(),
            classes: classes.as_ref(),
            paint: PaintSource::MadeUp(&paint),
        })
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
