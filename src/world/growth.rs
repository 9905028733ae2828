//! How many tiles differ from the base, and so take memory of their own.
//!
//! A tile that comes back to the base's values shares the base's memory again, so addresses tell.

use triomphe::Arc;

use super::transaction::Turn;
use crate::grid::TileRange;
use crate::ground::Page;
use crate::query::Snapshot;
use crate::tile::Tile;

/// What a plan would do to the number of edited tiles.
#[derive(Clone, Copy, Default)]
pub(crate) struct Growth {
    /// The bounds of the tiles that would change.
    pub tiles: TileRange,
    pub new_tiles: u64,
    pub restored_tiles: u64,
}

impl Growth {
    pub fn added_to(self, edited_tiles: u64) -> u64 {
        (edited_tiles + self.new_tiles).saturating_sub(self.restored_tiles)
    }
}

#[inline]
fn is_edited(tile: &Tile, base: &Tile) -> bool {
    let tile = tile.sculpted();
    !Arc::ptr_eq(&tile.heights, &base.heights) || tile.classes != base.classes || tile.paint != base.paint
}

impl Turn<'_> {
    #[inline]
    pub fn planned_growth(&self) -> Growth {
        let (writer, mut growth) = (self.writer(), Growth::default());
        let Snapshot { ground, authored, .. } = &**writer.snapshots.working();
        for change in &writer.plan.changes {
            let base = authored.tile(change.at);
            let (was, is) = (is_edited(ground.tile(change.at), base), is_edited(&change.tile, base));
            growth.tiles = growth.tiles.union(change.at.into());
            growth.new_tiles += u64::from(is && !was);
            growth.restored_tiles += u64::from(was && !is);
        }
        growth
    }
}

impl Snapshot {
    /// How many tiles have been sculpted or painted, whatever is resident. Features do not count.
    pub fn edited_tile_count(&self) -> u64 {
        let mut count = 0;
        self.ground.for_each_unshared_tile(&self.authored, |_, tile, base| {
            count += usize::from(is_edited(tile, base))
        });
        self.ground.for_each_unshared_page(&self.authored, |_, page, _| {
            if let Page::Coarse(page) = page {
                count += page.edits().iter().filter(|tile| !tile.packed.is_empty()).count();
            }
        });
        count as u64
    }
}
