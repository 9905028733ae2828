//! A page: 8 x 8 tiles, held whole or as coarse samples. Only a streamed world has coarse pages.

use triomphe::Arc;

use super::node::{FAN, Node, Square, holds_the_same};
use super::samples::Samples;
use super::{Bounds, Heights, Tile};
use crate::feature::Standing;
use crate::grid::{EDIT_TILE_CELLS, TerrainGrid, TileRange, TileXY};

/// Cells along each side of a page, the unit of streaming.
pub const PAGE_CELLS: u32 = 256;
/// The level that is always resident: every 32nd post.
pub const COARSEST_LEVEL: u8 = 5;

const _: () = assert!(PAGE_CELLS == FAN as u32 * EDIT_TILE_CELLS);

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
        Self { x: tile.x / FAN as i32, y: tile.y / FAN as i32 }
    }

    /// The pages under tiles of the map, row by row.
    pub(crate) fn under(tiles: TileRange) -> impl Iterator<Item = Self> {
        let (min, max) = (Self::of(tiles.min), Self::of(tiles.max));
        let pages =
            if tiles.is_empty() { TileRange::EMPTY } else { TileRange::new(min.x, min.y, max.x, max.y) };
        pages.iter().map(|TileXY { x, y }| Self { x, y })
    }

    pub(crate) fn first_tile(self) -> TileXY {
        TileXY::new(self.x * FAN as i32, self.y * FAN as i32)
    }

    /// Its tiles that are on the map.
    pub(crate) fn tiles(self, grid: &TerrainGrid) -> TileRange {
        let (first, last) = (self.first_tile(), FAN as i32 - 1);
        TileRange::new(first.x, first.y, first.x + last, first.y + last).intersection(grid.tiles())
    }

    /// How many pages a grid has.
    pub(crate) fn count_on(grid: &TerrainGrid) -> usize {
        Self::of(grid.tiles().max).index_on(grid) + 1
    }

    /// Its place among the grid's pages, row by row.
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

pub(crate) type FinePage = Arc<Node<Tile>>;

/// A page with nothing in it yet.
pub(crate) fn blank_page() -> FinePage {
    FinePage::filled_with(Tile::bare(Arc::new(Heights::off_map())))
}

pub(crate) struct CoarsePage {
    /// The composed ground.
    pub samples: Samples,
    /// These two are those of the page when it is whole, so that neither depends on what is resident.
    pub bounds: Bounds,
    pub digest: u64,
    /// By ascending Y, then X.
    pub edits: Option<Arc<[ColdTile]>>,
}

impl CoarsePage {
    pub fn edits(&self) -> &[ColdTile] {
        self.edits.as_deref().unwrap_or_default()
    }
}

/// A tile that differs from the base, compressed.
#[derive(Clone)]
pub(crate) struct ColdTile {
    pub at: TileXY,
    /// The sculpted layers that differ, as a save holds them. Empty if only features reach the tile.
    pub packed: Box<[u8]>,
    pub features: Option<Arc<[Standing]>>,
}

#[derive(Clone)]
pub(crate) enum Page {
    Fine(FinePage),
    Coarse(Arc<CoarsePage>),
}

impl Page {
    #[inline]
    pub fn level(&self) -> u8 {
        match self {
            Self::Fine(_) => 0,
            Self::Coarse(page) => page.samples.level,
        }
    }

    #[inline(always)]
    pub fn fine(&self) -> Option<&FinePage> {
        if let Self::Fine(page) = self { Some(page) } else { None }
    }

    pub fn is_shared_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Fine(ours), Self::Fine(theirs)) => holds_the_same(ours, theirs),
            (Self::Coarse(ours), Self::Coarse(theirs)) => Arc::ptr_eq(ours, theirs),
            _ => false,
        }
    }

    /// Whether nothing has been done to the page since it was `earlier`, other than moving between coarse levels.
    pub fn has_the_edits_of(&self, earlier: &CoarsePage) -> bool {
        matches!(self, Self::Coarse(page) if std::ptr::eq(page.edits(), earlier.edits()) || (page.edits.is_none() && earlier.edits.is_none()))
    }

    /// The features that reach one of its tiles, from the bottom of the stack up.
    #[inline]
    pub fn features_at(&self, at: TileXY) -> &[Standing] {
        match self {
            Self::Fine(page) => page.tile(at).features(),
            Self::Coarse(page) => {
                let found = page.edits().binary_search_by_key(&at.row_major(), |tile| tile.at.row_major());
                found.ok().and_then(|index| page.edits()[index].features.as_deref()).unwrap_or_default()
            }
        }
    }
}
