//! The one way that a query reaches a tile's values.

use std::cell::OnceCell;

use arrayvec::ArrayVec;

use super::Snapshot;
use crate::grid::PAINT_LAYERS;
use crate::grid::{HOLE_CLASS, TileXY};
use crate::ground::CoarseTile;
use crate::tile::layout::SIDE;
use crate::tile::{Classes, Heights, Paint, PaintLayers, PostPaint, Tile, Weights};

/// A tile's composed values, lent for the length of one call.
#[derive(Clone, Copy)]
pub(super) enum TileView<'a> {
    Stored(&'a Tile),
    Interpolated(&'a Interpolated<'a>),
}

/// A coarse tile. Each component is interpolated only for a question that needs it.
pub(super) struct Interpolated<'a> {
    pub tile: CoarseTile<'a>,
    heights: OnceCell<Heights>,
    classes: OnceCell<Option<Classes>>,
    paint: OnceCell<ArrayVec<(u8, Weights), { PAINT_LAYERS as usize }>>,
}

impl<'a> TileView<'a> {
    #[inline(always)]
    pub fn heights(self) -> &'a Heights {
        match self {
            Self::Stored(tile) => &tile.heights,
            Self::Interpolated(coarse) => coarse.heights.get_or_init(|| coarse.tile.heights()),
        }
    }

    #[inline(always)]
    pub fn classes(self) -> &'a Classes {
        match self {
            Self::Stored(tile) => Classes::of(&tile.classes),
            Self::Interpolated(coarse) => {
                coarse.classes.get_or_init(|| coarse.tile.classes()).as_ref().unwrap_or(Classes::of(&None))
            }
        }
    }

    #[inline(always)]
    pub fn paint(self) -> PaintLayers<'a> {
        match self {
            Self::Stored(tile) => Paint::of(&tile.paint).layers(),
            Self::Interpolated(coarse) => PaintLayers::new(coarse.paint.get_or_init(|| coarse.tile.paint())),
        }
    }

    /// The height of the post at this index.
    #[inline(always)]
    pub fn height(self, index: usize) -> i32 {
        match self {
            Self::Stored(tile) => tile.heights.posts()[index],
            Self::Interpolated(coarse) => coarse.tile.height(index),
        }
    }

    /// The class of the cell at this index.
    #[inline(always)]
    pub fn class(self, index: usize) -> u8 {
        match self {
            Self::Stored(tile) => Classes::of(&tile.classes).cells()[index],
            Self::Interpolated(coarse) => coarse.tile.class(index),
        }
    }

    #[inline(always)]
    pub fn is_hole(self, index: usize) -> bool {
        let may_be = match self {
            Self::Stored(tile) => tile.classes.as_ref().is_some_and(|classes| classes.has_holes()),
            Self::Interpolated(_) => true,
        };
        may_be && self.class(index) == HOLE_CLASS
    }

    /// The paint of the post at this index.
    #[inline(always)]
    pub fn paint_at(self, index: usize) -> PostPaint {
        match self {
            Self::Stored(_) => self.paint().at(index),
            Self::Interpolated(coarse) => coarse.tile.paint_at(index),
        }
    }
}

impl Snapshot {
    /// A tile as it lies in memory, or any other. Only for prefetching: no answer may come from it.
    #[inline(always)]
    pub(super) fn upcoming(&self, at: TileXY) -> &Tile {
        self.ground.fine_tile(at).unwrap_or(self.ground.filler())
    }

    /// Lends `read` a tile of the map.
    #[inline(always)]
    pub(super) fn read_tile<R>(&self, at: TileXY, read: impl FnOnce(TileView<'_>) -> R) -> R {
        match self.ground.fine_tile(at) {
            Some(stored) => read(TileView::Stored(stored)),
            None => self.read_coarse_tile(at, read),
        }
    }

    /// Out of line, so that only coarse ground pays for a tile on the stack.
    #[cold]
    #[inline(never)]
    fn read_coarse_tile<R>(&self, at: TileXY, read: impl FnOnce(TileView<'_>) -> R) -> R {
        let tile = CoarseTile::new(&self.ground, &self.grid, at);
        let coarse =
            Interpolated { tile, heights: OnceCell::new(), classes: OnceCell::new(), paint: OnceCell::new() };
        read(TileView::Interpolated(&coarse))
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
