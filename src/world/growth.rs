//! How many tiles differ from the base, and so take memory of their own.
//!
//! A tile that comes back to the base's values shares the base's memory again, so addresses tell.

use triomphe::Arc;

use super::plan::Plan;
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

#[inline]
fn is_edited(tile: &Tile, base: &Tile) -> bool {
    let tile = tile.sculpted();
    !Arc::ptr_eq(&tile.heights, &base.heights)
        || tile.classes != base.classes
        || tile.paint != base.paint
        || tile.soil.is_some()
}

impl Growth {
    pub fn added_to(self, edited_tiles: u64) -> u64 {
        (edited_tiles + self.new_tiles).saturating_sub(self.restored_tiles)
    }

    #[inline]
    pub(super) fn of(plan: &Plan, Snapshot { ground, authored, .. }: &Snapshot) -> Self {
        let mut growth = Self::default();
        for change in &plan.changes {
            let base = authored.tile(change.at);
            let (was, is) = (is_edited(ground.tile(change.at), base), is_edited(&change.tile, base));
            growth.tiles = growth.tiles.union(change.at.into());
            growth.new_tiles += u64::from(is && !was);
            growth.restored_tiles += u64::from(was && !is);
        }
        growth
    }
}

/// How many tiles have been sculpted or painted, whatever is resident. Features do not count.
pub(crate) fn edited_tile_count(Snapshot { ground, authored, .. }: &Snapshot) -> u64 {
    let mut count = 0;
    ground.for_each_unshared_tile(authored, |_, tile, base| count += usize::from(is_edited(tile, base)));
    ground.for_each_unshared_page(authored, |_, page, _| {
        if let Page::Coarse(page) = page {
            count += page.edits().iter().filter(|tile| !tile.packed.is_empty()).count();
        }
    });
    count as u64
}
