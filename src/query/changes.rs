//! Which tiles differ between two snapshots.

use super::Snapshot;
use crate::feature::are_the_same;
use crate::grid::TileXY;
use crate::ground::GroundPageXY;
use crate::journal::{GroundChangeWhat, GroundFilter};
use crate::support::error::{Result, ensure};

/// An edit tile that differs between two snapshots. A post on a border counts for the tiles on both sides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct GroundTileChange {
    /// The edit tile.
    pub tile: TileXY,
    /// What differs, among those that were asked about.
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
        let mut compare = |tile: TileXY| {
            let what = if filter.edit_tiles.contains(tile) {
                self.difference(older, tile, filter.wanted())
            } else {
                GroundChangeWhat::None
            };
            if what != GroundChangeWhat::None {
                if let Some(slot) = out.get_mut(count) {
                    *slot = GroundTileChange { tile, what, padding: [0; _] };
                }
                count += 1;
            }
        };
        self.ground.for_each_unshared_tile(&older.ground, |tile, _, _| compare(tile));
        if self.pack.is_some() || older.pack.is_some() {
            self.ground.for_each_unshared_page(&older.ground, |at, new, old| {
                if new.lod().max(old.lod()) > 0 {
                    at.tiles(&self.grid).iter().for_each(&mut compare);
                }
                self.for_each_coarse_neighbour(older, at, &mut compare);
            });
        }
        Ok(count)
    }

    /// Visits the tiles of unchanged coarse pages that take border posts from the changed page `at`.
    fn for_each_coarse_neighbour(&self, older: &Self, at: GroundPageXY, visit: &mut impl FnMut(TileXY)) {
        let is_changed = |page| !self.ground.page(page).is_shared_with(older.ground.page(page));
        let (own, map) = (at.tiles(&self.grid), self.grid.tiles());
        for tile in own.grown(1).intersection(map).iter() {
            let page = GroundPageXY::of(tile);
            let beside =
                [(-1, 0), (1, 0), (0, -1), (0, 1)].map(|(dx, dy)| TileXY::new(tile.x + dx, tile.y + dy));
            let mut neighbours = beside.into_iter().filter(|&tile| map.contains(tile)).map(GroundPageXY::of);
            // A corner tile may touch two changed pages, and only the first visits it.
            if !is_changed(page)
                && self.ground.page(page).lod() > 0
                && neighbours.find(|&page| is_changed(page)) == Some(at)
            {
                visit(tile);
            }
        }
    }

    fn difference(&self, older: &Self, at: TileXY, wanted: GroundChangeWhat) -> GroundChangeWhat {
        let bit = |bit, differs: &dyn Fn() -> bool| {
            if wanted.intersects(bit) && differs() { bit } else { GroundChangeWhat::None }
        };
        let [new_page, old_page] = [self, older].map(|snapshot| snapshot.ground.page(GroundPageXY::of(at)));
        let of_page = bit(GroundChangeWhat::Features, &|| {
            !are_the_same(new_page.features_at(at), old_page.features_at(at))
        }) | bit(GroundChangeWhat::Detail, &|| new_page.lod() != old_page.lod());
        of_page
            | self.read_tile(at, |new| {
                older.read_tile(at, |old| {
                    bit(GroundChangeWhat::Heights, &|| new.heights() != old.heights())
                        | bit(GroundChangeWhat::GroundClass, &|| new.classes() != old.classes())
                        | bit(GroundChangeWhat::Paint, &|| new.paint() != old.paint())
                })
            })
    }
}
