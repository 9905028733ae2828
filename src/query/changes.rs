//! Which tiles differ between two snapshots.

use crate::error::{Result, ensure};
use crate::grid::TileXY;
use crate::journal::{GroundChangeWhat, GroundFilter};
use crate::snapshot::Snapshot;

/// An edit tile that differs between two snapshots. A post on a border counts for the tiles on both sides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct GroundTileChange {
    /// The edit tile.
    pub tile: TileXY,
    /// Which of `Heights`, `GroundClass` and `Paint` differ, among those that were asked about.
    pub what: GroundChangeWhat,
    /// Unused.
    pub padding: [u8; 3],
}

impl Snapshot {
    /// Lists the tiles whose values differ from `older`'s, and returns how many there are, fitting or not.
    pub fn changed_tiles(
        &self,
        older: &Self,
        filter: &GroundFilter,
        out: &mut [GroundTileChange],
    ) -> Result<usize> {
        ensure!(self.grid == older.grid, BadGrid, "only snapshots on the same grid can be compared");
        let mut count = 0;
        self.ground.for_each_unshared_tile(&older.ground, |tile, _, _| {
            if !filter.edit_tiles.contains(tile) {
                return;
            }
            let what = self.difference(older, tile, filter.wanted());
            if what != GroundChangeWhat::None {
                if let Some(slot) = out.get_mut(count) {
                    *slot = GroundTileChange { tile, what, padding: [0; _] };
                }
                count += 1;
            }
        });
        Ok(count)
    }

    fn difference(&self, older: &Self, at: TileXY, wanted: GroundChangeWhat) -> GroundChangeWhat {
        let bit = |bit, differs: &dyn Fn() -> bool| {
            if wanted.intersects(bit) && differs() { bit } else { GroundChangeWhat::None }
        };
        self.read_tile(at, |new| {
            older.read_tile(at, |old| {
                bit(GroundChangeWhat::Heights, &|| new.heights != old.heights)
                    | bit(GroundChangeWhat::GroundClass, &|| new.classes() != old.classes())
                    | bit(GroundChangeWhat::Paint, &|| new.paint() != old.paint())
            })
        })
    }
}
