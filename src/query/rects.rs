//! The cells and posts under a range of edit tiles.

use super::GroundRect;
use crate::grid::{TerrainGrid, TileRange};

/// The cells of those of a world's edit tiles that are on the map.
pub(crate) fn cells_of(grid: &TerrainGrid, edit_tiles: TileRange) -> GroundRect {
    let TileRange { min, max } = edit_tiles.intersection(grid.tiles());
    let side = grid.tile_cells as i32;
    let count =
        |first: i32, last: i32, cells: u32| (((last + 1) * side).min(cells as i32) - first * side) as u32;
    GroundRect {
        x: min.x * side,
        y: min.y * side,
        width: count(min.x, max.x, grid.cells_x),
        height: count(min.y, max.y, grid.cells_y),
    }
}

/// The posts at the corners of [`cells_of`].
pub(crate) fn posts_of(grid: &TerrainGrid, edit_tiles: TileRange) -> GroundRect {
    let cells = cells_of(grid, edit_tiles);
    let fence = u32::from(cells.width != 0);
    GroundRect { width: cells.width + fence, height: cells.height + fence, ..cells }
}
