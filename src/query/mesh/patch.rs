//! A patch: the square of 32 x 32 cells, at some level, that a renderer draws as one mesh.

use smart_default::SmartDefault;

use crate::grid::{EDIT_TILE_CELLS, TerrainGrid, TileXY};
use crate::journal::FAR_LEVELS;
use crate::query::{HostFrame, Snapshot};
use crate::support::abi_types::Bool;
use crate::support::error::{Result, ensure};

/// Vertices along the side of a patch.
pub const PATCH_SIDE: u32 = 33;
/// Every patch has this many vertices, row by row. Those past the map's rim repeat it.
pub const PATCH_VERTICES: u32 = 1089;

/// Every 2^Level-th post of one far tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct GroundPatch {
    /// The far tile, at `Level`.
    pub tile: TileXY,
    /// 0 has every post.
    pub level: u8,
    /// How many levels coarser the neighbour is, up to 5, toward the ground's -X, +X, -Y and +Y. 0 if it is not coarser.
    pub coarser: [u8; 4],
    /// Unused.
    pub padding: [u8; 3],
}

/// How a host takes meshes.
#[derive(Clone, Copy, Debug, SmartDefault, PartialEq)]
#[repr(C)]
pub struct GroundMeshOptions {
    /// Positions and normals are in this frame.
    pub frame: HostFrame,
    /// Without this, (B - A) x (C - A) points up, which is anticlockwise from above in a right-handed frame.
    pub reverse_winding: Bool,
    /// Turn it off for indices that many patches share. The renderer then cuts holes by their class.
    #[default(Bool::TRUE)]
    pub cut_holes: Bool,
    /// Unused.
    pub padding: [u8; 6],
}

impl GroundMeshOptions {
    /// Whether a triangle that runs anticlockwise, with the ground's X east and Y north, must be turned round.
    pub(super) fn flips(&self) -> bool {
        self.frame.right_handed.get() != self.reverse_winding.get()
    }
}

impl GroundPatch {
    pub(super) fn validate(&self, snapshot: &Snapshot) -> Result<()> {
        let Self { tile, level, coarser, .. } = *self;
        let is_on_map = u32::from(level) < FAR_LEVELS
            && snapshot.far_tiles_over(snapshot.grid.tiles(), level.into()).contains(tile);
        ensure!(is_on_map, OutOfRange, "level {level} has no patch ({}, {})", tile.x, tile.y);
        let max = EDIT_TILE_CELLS.ilog2() as u8;
        ensure!(
            coarser.iter().all(|&levels| levels <= max),
            OutOfRange,
            "Coarser is {coarser:?}, and each may be up to {max}"
        );
        Ok(())
    }

    /// The map's columns and rows of `N` of its posts, starting `before` its first. They stop at the rim.
    #[inline(always)]
    pub(super) fn posts<const N: usize>(&self, grid: &TerrainGrid, before: u32) -> [[u32; N]; 2] {
        [(self.tile.x, grid.cells_x), (self.tile.y, grid.cells_y)].map(|(tile, cells)| {
            std::array::from_fn(|post| {
                ((tile as u32 * EDIT_TILE_CELLS + post as u32).saturating_sub(before) << self.level)
                    .min(cells)
            })
        })
    }

    /// How many of its cells are on the map, along X and Y.
    pub(super) fn cells(&self, grid: &TerrainGrid) -> [usize; 2] {
        [(self.tile.x, grid.cells_x), (self.tile.y, grid.cells_y)].map(|(tile, cells)| {
            (cells.div_ceil(1 << self.level) - tile as u32 * EDIT_TILE_CELLS).min(EDIT_TILE_CELLS) as usize
        })
    }
}
