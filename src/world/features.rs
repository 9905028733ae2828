//! Plans feature edits: commits, their undo and redo, and ops from elsewhere, all on one path.

use super::plan::Planner;
use crate::feature::{FeatureEdit, FeatureOp, FeaturePoint};
use crate::grid::TileRange;
use crate::ground::{TileLists, rebuild_tile_lists};
use crate::journal::ChangeCause;
use crate::query::Snapshot;
use crate::support::error::{Result, ensure};
use crate::tile::{Sharing, compose};

/// Ops, each with its feature's points.
pub type FeatureOps<'a> = [(FeatureOp, &'a [FeaturePoint])];

/// A feature edit that fits the stack, with the tiles that it reaches.
pub(crate) struct FeatureChange<'a> {
    pub(super) edit: &'a FeatureEdit,
    pub(super) cause: ChangeCause,
    lists: TileLists,
}

impl<'a> FeatureChange<'a> {
    pub(super) fn new(
        snapshot: &Snapshot,
        edit: &'a FeatureEdit,
        cause: ChangeCause,
        is_budgeted: bool,
    ) -> Result<Self> {
        ensure!(
            cause.edits_features(),
            InvalidArgument,
            "feature ops have the cause Commit or Undo, not {cause:?}"
        );
        let Snapshot { stack, ground, grid, .. } = snapshot;
        Ok(Self { edit, cause, lists: rebuild_tile_lists(edit, stack, ground, grid, is_budgeted)? })
    }

    pub fn written_tiles(&self) -> impl Iterator<Item = TileRange> {
        self.lists.iter().map(|&(at, _)| at.into())
    }

    pub(super) fn plan(self, planner: &mut Planner<'_>) {
        let (Snapshot { ground, grid, .. }, sharing) = (planner.snapshot, &mut Sharing::default());
        for (at, features) in self.lists {
            let (beneath, features) = (ground.tile(at).sculpted().clone(), sharing.list(at, features));
            let tile = compose(beneath, features, (grid, at), &mut planner.workspace.tools.pool, sharing);
            planner.put_composed(at, tile);
        }
    }
}
