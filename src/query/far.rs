//! The far field: every 2^level-th composed post, and how fine the ground is at a position.

use super::Snapshot;
use super::triangle::CellPoint;
use crate::grid::{TileRange, TileXY, WorldXY};
use crate::ground::GroundPageXY;
use crate::journal::FAR_LEVELS;
use crate::support::error::{Result, ensure};
use crate::tile::layout::post_index;

/// Cells along the side of a far tile, at its own level. At level 0 it is an edit tile.
pub const FAR_TILE_CELLS: u32 = 32;
/// Posts along the side of a copied far tile: its own 33, and one more all round for normals.
pub const FAR_TILE_POSTS: u32 = 35;

const SIDE: usize = FAR_TILE_POSTS as usize;

impl Snapshot {
    /// Copies far tile `tile` of `level` in millimetres, row by row from post -1. Off the map, the rim repeats.
    pub fn copy_far_tile(&self, level: u32, tile: TileXY, out: &mut [i32; SIDE * SIDE]) -> Result<()> {
        ensure!(
            level < FAR_LEVELS,
            OutOfRange,
            "far levels run from 0 to {}, not to {level}",
            FAR_LEVELS - 1
        );
        let all = self.far_tiles_over(self.grid.tiles(), level);
        ensure!(all.contains(tile), OutOfRange, "level {level} has no far tile ({}, {})", tile.x, tile.y);
        let posts = |tile: i32, cells: u32| -> [u32; SIDE] {
            std::array::from_fn(|post| {
                (((tile as u32 * FAR_TILE_CELLS + post as u32).saturating_sub(1)) << level).min(cells)
            })
        };
        let posts = [posts(tile.x, self.grid.cells_x), posts(tile.y, self.grid.cells_y)];
        if level > 0 || self.copy_fine_tile(tile, out).is_none() {
            self.ground.gather_heights(&self.grid, posts, out);
        }
        Ok(())
    }

    /// Level 0 row by row, which is several times quicker. `None` unless the tile has fine ground all round it.
    fn copy_fine_tile(&self, at: TileXY, out: &mut [i32; SIDE * SIDE]) -> Option<()> {
        const CELLS: usize = FAR_TILE_CELLS as usize;
        let posts = |x: i32, y: i32| {
            let near = Some(TileXY::new(at.x + x, at.y + y)).filter(|&near| self.grid.tiles().contains(near));
            Some(self.ground.fine_tile(near?)?.heights.posts())
        };
        let (rows, _) = out.as_chunks_mut::<SIDE>();
        for (down, own, first) in [(-1, CELLS - 1..CELLS, 0), (0, 0..CELLS + 1, 1), (1, 1..2, SIDE - 1)] {
            let (west, middle, east) = (posts(-1, down)?, posts(0, down)?, posts(1, down)?);
            for (row, y) in rows[first..].iter_mut().zip(own) {
                row[1..=CELLS].copy_from_slice(&middle[y * CELLS..][..CELLS]);
                (row[0], row[CELLS + 1], row[CELLS + 2]) =
                    (west[post_index(CELLS - 1, y)], east[post_index(0, y)], east[post_index(1, y)]);
            }
        }
        Some(())
    }

    /// The far tiles of `level` whose copies hold any post of these edit tiles.
    pub fn far_tiles_over(&self, edit_tiles: TileRange, level: u32) -> TileRange {
        let (map, shift) = (self.grid.tiles(), level.min(FAR_LEVELS - 1));
        let TileRange { min, max } = edit_tiles.intersection(map);
        if max.x < min.x {
            return TileRange::EMPTY;
        }
        // A far tile's copy reaches one far post past its edges. So does a journal entry at level 0, already.
        let cells = FAR_TILE_CELLS as i32;
        let border = if shift == 0 { 0 } else { 1 << shift };
        let first = |tile: i32| ((tile * cells - border - border.min(1)).max(0) / cells) >> shift;
        let last = |tile: i32, rim: i32| {
            (((tile + 1) * cells + border - 1 + border.min(1)) / cells).min(rim) >> shift
        };
        TileRange::new(first(min.x), first(min.y), last(max.x, map.max.x), last(max.y, map.max.y))
    }

    /// The level that answers at this position come from: 0 for every post, up to 5 for every 32nd. `None` off the map.
    pub fn detail_at(&self, position: WorldXY) -> Option<u8> {
        Some(self.ground.page(self.page_at(position)?).lod())
    }

    /// The page that answers for a position. `None` off the map.
    pub(crate) fn page_at(&self, position: WorldXY) -> Option<GroundPageXY> {
        Some(GroundPageXY::of(CellPoint::of(self.ground.frame(), position)?.tile()))
    }
}
