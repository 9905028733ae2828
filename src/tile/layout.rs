//! Where each post of a tile is stored.
//!
//! A tile holds all 33 x 33 posts of its cells, so a border post is stored by both neighbours and no
//! question about a cell looks past one tile. The 33rd column is kept apart, after the rows, so that
//! every row is whole aligned vectors. Posts past the map's rim repeat the rim.

use crate::grid::{EDIT_TILE_CELLS, TerrainGrid, TileXY};

/// Cells along a side.
pub const SIDE: usize = EDIT_TILE_CELLS as usize;
pub const CELLS: usize = SIDE * SIDE;
pub const POSTS: usize = (SIDE + 1) * (SIDE + 1);
/// Where the east column starts.
pub const EAST: usize = SIDE * (SIDE + 1);

/// The index of post (`x`, `y`), each from 0 to `SIDE`.
#[inline(always)]
pub const fn post_index(x: usize, y: usize) -> usize {
    if x < SIDE { y * SIDE + x } else { EAST + y }
}

/// The column and row of the post at `index`.
#[inline(always)]
pub const fn post_xy(index: usize) -> (usize, usize) {
    if index < EAST { (index % SIDE, index / SIDE) } else { (SIDE, index - EAST) }
}

/// Copies one row of `SIDE + 1` values into a tile's layout.
#[inline]
pub fn set_row<T: Copy>(posts: &mut [T; POSTS], y: usize, row: &[T; SIDE + 1]) {
    posts[y * SIDE..][..SIDE].copy_from_slice(&row[..SIDE]);
    posts[EAST + y] = row[SIDE];
}

/// How much of a tile is on the map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub cells_x: usize,
    pub cells_y: usize,
}

impl Extent {
    pub const FULL: Self = Self { cells_x: SIDE, cells_y: SIDE };

    #[inline]
    pub fn of(grid: &TerrainGrid, tile: TileXY) -> Self {
        let on_map = |cells: u32, tile: i32| (cells as usize - tile as usize * SIDE).min(SIDE);
        Self { cells_x: on_map(grid.cells_x, tile.x), cells_y: on_map(grid.cells_y, tile.y) }
    }

    /// Repeats the map's last column and row over the posts beyond them.
    pub fn repeat_rim<T: Copy>(self, posts: &mut [T; POSTS]) {
        if self == Self::FULL {
            return;
        }
        for y in 0..=SIDE {
            let first_beyond = if y > self.cells_y { 0 } else { self.cells_x + 1 };
            for x in first_beyond..=SIDE {
                posts[post_index(x, y)] = posts[post_index(x.min(self.cells_x), y.min(self.cells_y))];
            }
        }
    }
}

/// The tile that answers for a post of the map, and the post's column and row in it.
#[inline]
pub fn locate_post(grid: &TerrainGrid, x: u32, y: u32) -> (TileXY, usize, usize) {
    let tile = |post: u32, cells: u32| post.min(cells - 1) / EDIT_TILE_CELLS;
    let (tile_x, tile_y) = (tile(x, grid.cells_x), tile(y, grid.cells_y));
    let within = |post: u32, tile: u32| (post - tile * EDIT_TILE_CELLS) as usize;
    (TileXY::new(tile_x as i32, tile_y as i32), within(x, tile_x), within(y, tile_y))
}

/// A height, or another number, for each post.
pub(crate) type Posts = [i32; POSTS];
