//! Where a page is, and how much of it is on the map.

use super::BRANCHING;
use crate::grid::{EDIT_TILE_CELLS, TerrainGrid, TileRange, TileXY};

/// Cells along each side of a page, the unit of streaming.
pub const PAGE_CELLS: u32 = 256;
/// The coarsest level of detail, which has every 32nd post. It is always in memory.
pub const COARSEST_LEVEL: u8 = 5;

const _: () = assert!(PAGE_CELLS == BRANCHING as u32 * EDIT_TILE_CELLS);

/// A page. Page p covers cells `[p * kPageCells, (p + 1) * kPageCells)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(C)]
pub struct GroundPageXY {
    /// Column of pages.
    pub x: i32,
    /// Row of pages.
    pub y: i32,
}

impl GroundPageXY {
    #[inline]
    pub(crate) fn of(tile: TileXY) -> Self {
        Self { x: tile.x / BRANCHING as i32, y: tile.y / BRANCHING as i32 }
    }

    /// The pages under tiles of the map, row by row.
    pub(crate) fn under(tiles: TileRange) -> impl Iterator<Item = Self> {
        let (min, max) = (Self::of(tiles.min), Self::of(tiles.max));
        let pages =
            if tiles.is_empty() { TileRange::EMPTY } else { TileRange::new(min.x, min.y, max.x, max.y) };
        pages.iter().map(|TileXY { x, y }| Self { x, y })
    }

    pub(crate) fn first_tile(self) -> TileXY {
        TileXY::new(self.x * BRANCHING as i32, self.y * BRANCHING as i32)
    }

    /// Its tiles that are on the map.
    pub(crate) fn tiles(self, grid: &TerrainGrid) -> TileRange {
        let (first, last) = (self.first_tile(), BRANCHING as i32 - 1);
        TileRange::new(first.x, first.y, first.x + last, first.y + last).intersection(grid.tiles())
    }

    /// How many pages a grid has.
    pub(crate) fn count_on(grid: &TerrainGrid) -> usize {
        Self::of(grid.tiles().max).index_on(grid) + 1
    }

    /// Its index among the grid's pages, row by row.
    pub(crate) fn index_on(self, grid: &TerrainGrid) -> usize {
        self.y as usize * grid.cells_x.div_ceil(PAGE_CELLS) as usize + self.x as usize
    }

    pub(crate) fn is_on(self, grid: &TerrainGrid) -> bool {
        let last = Self::of(grid.tiles().max);
        (0..=last.x).contains(&self.x) && (0..=last.y).contains(&self.y)
    }

    #[inline]
    pub(crate) fn extent(self, grid: &TerrainGrid) -> PageExtent {
        let on_map = |cells: u32, page: i32| (cells - page as u32 * PAGE_CELLS).min(PAGE_CELLS) as usize;
        PageExtent { cells_x: on_map(grid.cells_x, self.x), cells_y: on_map(grid.cells_y, self.y) }
    }
}

/// How much of a page is on the map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PageExtent {
    pub cells_x: usize,
    pub cells_y: usize,
}

impl PageExtent {
    /// A grid of just this page.
    pub fn grid(self) -> TerrainGrid {
        TerrainGrid::with_cells(self.cells_x as u32, self.cells_y as u32)
    }

    /// Its tiles, counted from the page's first.
    pub fn tiles(self) -> TileRange {
        self.grid().tiles()
    }
}
