//! Rectangles of a world's posts or cells, and the edit tiles that hold them.

use super::{EDIT_TILE_CELLS, TileRange, TileXY};

const TILE: i32 = EDIT_TILE_CELLS as i32;

/// A rectangle of posts or of cells, both corners included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rect {
    pub min_x: i32,
    pub min_y: i32,
    pub max_x: i32,
    pub max_y: i32,
}

/// Empty.
impl Default for Rect {
    fn default() -> Self {
        Self::new(0, 0, -1, -1)
    }
}

impl Rect {
    pub const fn new(min_x: i32, min_y: i32, max_x: i32, max_y: i32) -> Self {
        Self { min_x, min_y, max_x, max_y }
    }

    pub fn is_empty(self) -> bool {
        self.max_x < self.min_x || self.max_y < self.min_y
    }

    /// The same rectangle, counted from the first post of `tile`.
    pub fn within(self, tile: TileXY) -> Self {
        self.moved_by(-tile.x * TILE, -tile.y * TILE)
    }

    pub fn moved_by(self, x: i32, y: i32) -> Self {
        Self::new(self.min_x + x, self.min_y + y, self.max_x + x, self.max_y + y)
    }

    pub fn intersection(self, other: Self) -> Self {
        Self::new(
            self.min_x.max(other.min_x),
            self.min_y.max(other.min_y),
            self.max_x.min(other.max_x),
            self.max_y.min(other.max_y),
        )
    }

    /// The tiles that hold these cells.
    pub fn tiles_of_cells(self) -> TileRange {
        self.tiles(0, 0)
    }

    /// The tiles that hold these posts: a border post is in the tiles on both sides. Not clipped to the map.
    pub fn tiles_of_posts(self) -> TileRange {
        self.tiles(1, 0)
    }

    /// The tiles whose answers depend on these posts' heights: a post also tilts its neighbours' normals.
    pub fn tiles_of_normals(self) -> TileRange {
        self.tiles(2, 1)
    }

    fn tiles(self, before: i32, after: i32) -> TileRange {
        if self.is_empty() {
            return TileRange::EMPTY;
        }
        let tile = |index: i32| index.div_euclid(TILE);
        TileRange::new(
            tile(self.min_x - before),
            tile(self.min_y - before),
            tile(self.max_x + after),
            tile(self.max_y + after),
        )
    }
}
