//! Loose earth, as a game asks about it. Coarse ground shows none.

use super::Snapshot;
use super::tiles::{TileView, cell_index};
use super::triangle::CellPoint;
use crate::grid::WorldXY;
use crate::tile::Soil;
use crate::tile::layout::{SIDE, post_index};

/// The `Material` of a post that has no loose earth.
pub const NO_MATERIAL: u8 = 255;

/// The loose earth on one post.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct GroundLoose {
    /// How deep it lies.
    pub depth_mm: u32,
    /// The class that it was dug from, or `kNoMaterial`.
    pub material: u8,
    /// Unused.
    pub padding: [u8; 3],
}

impl TileView<'_> {
    /// A feature that moves a post hides the loose earth on it.
    #[inline(always)]
    pub(super) fn loose(self, post: usize) -> GroundLoose {
        let found = match self {
            Self::Stored(tile)
                if tile.soil.is_some() && tile.sculpted().heights.posts()[post] == self.height(post) =>
            {
                let (loose, height) = (Soil::of(&tile.soil).loose(post), self.height(post));
                loose.material(height).map(|material| ((height - loose.floor(height)) as u32, material))
            }
            _ => None,
        };
        let (depth_mm, material) = found.unwrap_or((0, NO_MATERIAL));
        GroundLoose { depth_mm, material, padding: [0; 3] }
    }
}

impl Snapshot {
    /// On the nearest post. `None` off the map and in a hole.
    pub fn loose_at(&self, position: WorldXY) -> Option<GroundLoose> {
        let point = CellPoint::of(self.ground.frame(), position)?;
        let [x, y] =
            [0, 1].map(|axis| point.cell[axis] as usize % SIDE + usize::from(point.within[axis] >= 0.5));
        self.read_tile(point.tile(), |tile| {
            (!tile.is_hole(cell_index(point.cell))).then(|| tile.loose(post_index(x, y)))
        })
    }
}
