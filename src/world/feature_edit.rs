//! What a commit did, kept so that it can be taken back and made again.

use crate::feature::{FeatureOp, FeaturePoint, StackEdit};
use crate::grid::TileXY;
use crate::support::error::{Result, ensure};
use crate::tile::{ComponentKind, HeightsPool, Tile};

/// One tile's sculpted ground, on each side of a bake.
#[derive(Clone)]
pub(crate) struct BakedTile {
    pub at: TileXY,
    pub before: Tile,
    pub after: Tile,
}

impl BakedTile {
    /// `now` with this change made again. Whatever others have done beside it stays.
    pub(super) fn applied_to(&self, now: &Tile, pool: &mut HeightsPool) -> Result<Tile> {
        let mut tile = now.clone();
        for kind in ComponentKind::all_in(self.after.moved_from(&self.before)) {
            let [before, after, now] = [&self.before, &self.after, now].map(|tile| tile.component(kind));
            let changed = before.differences(&after);
            ensure!(
                now.differences(&before).intersection(changed).is_empty(),
                Conflict,
                "the edit no longer fits: the ground that it baked has changed in tile ({}, {})",
                self.at.x,
                self.at.y
            );
            tile = tile.with(now.mixed_with(&after, &changed, pool));
        }
        Ok(tile)
    }
}

/// What a commit did to the features and, if it baked any, to the sculpted ground.
#[derive(Clone, Default)]
pub struct FeatureEdit {
    pub(crate) stack: StackEdit,
    /// By ascending Y, then X.
    pub(crate) baked: Vec<BakedTile>,
}

impl FeatureEdit {
    /// The edit that takes this one back.
    pub fn inverse(&self) -> Self {
        let swapped = |tile: BakedTile| BakedTile { at: tile.at, before: tile.after, after: tile.before };
        Self { stack: self.stack.inverse(), baked: self.baked.iter().cloned().map(swapped).collect() }
    }

    /// Ops that make the same change to any world with the same ground. None can take a bake back.
    pub fn ops(&self) -> Result<impl ExactSizeIterator<Item = (FeatureOp, &[FeaturePoint])>> {
        ensure!(
            self.stack.deltas.iter().all(|delta| !delta.is_bake || delta.after.is_none()),
            Unsupported,
            "no op takes a bake back: apply the edit itself, or replicate it through an authority"
        );
        Ok(self.stack.ops())
    }
}
