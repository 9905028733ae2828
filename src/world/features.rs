//! Plans feature edits: commits, their undo and redo, and ops from elsewhere, all on one path.

use std::collections::BTreeMap;

use super::feature_edit::BakedTile;
use super::patch::TilePatch;
use super::plan::Planner;
use crate::feature::{FeatureOp, FeaturePoint, StackEdit, TileFeatureRef};
use crate::grid::{TileRange, TileXY};
use crate::ground::{TileLists, rebuild_tile_lists};
use crate::journal::ChangeCause;
use crate::query::Snapshot;
use crate::support::error::{Result, ensure};
use crate::tile::{Sharing, bake, compose};

/// Ops, each with its feature's points.
pub type FeatureOps<'a> = [(FeatureOp, &'a [FeaturePoint])];

/// Where a feature edit's change to the sculpted ground comes from.
#[derive(Clone, Copy)]
pub(crate) enum Baking<'a> {
    /// It is worked out from the features that new ops bake.
    FromOps,
    /// It was worked out before: the edit is an undo or a redo.
    Recorded(&'a [BakedTile]),
    /// The server sent it.
    Patched(&'a TilePatch<'a>),
}

/// A feature edit that fits the stack, with the tiles that it reaches.
pub(crate) struct FeatureChange<'a> {
    pub(super) edit: &'a StackEdit,
    pub(super) cause: ChangeCause,
    baking: Baking<'a>,
    lists: TileLists,
    /// The features that are being baked, on each tile that they reach.
    baked: BTreeMap<TileXY, Vec<TileFeatureRef>>,
}

impl<'a> FeatureChange<'a> {
    pub(super) fn new(
        snapshot: &Snapshot,
        edit: &'a StackEdit,
        baking: Baking<'a>,
        cause: ChangeCause,
        is_budgeted: bool,
    ) -> Result<Self> {
        ensure!(
            cause.edits_features(),
            InvalidArgument,
            "feature ops have the cause Commit or Undo, not {cause:?}"
        );
        let Snapshot { stack, ground, grid, .. } = snapshot;
        let (mut lists, mut baked) =
            (rebuild_tile_lists(edit, stack, ground, grid, is_budgeted)?, BTreeMap::<_, Vec<_>>::new());
        let mut resculpted: Vec<_> = match baking {
            Baking::FromOps => {
                for feature in edit.baked() {
                    for (at, reach) in feature.coverage(grid)? {
                        baked.entry(at).or_default().push(reach.listing(feature));
                    }
                }
                baked.keys().copied().collect()
            }
            Baking::Recorded(tiles) => tiles.iter().map(|tile| tile.at).collect(),
            Baking::Patched(patch) => patch.tiles.clone(),
        };
        // A feature that one commit inserts and bakes is on no list, before or after.
        resculpted.retain(|at| lists.binary_search_by_key(at, |list| list.0).is_err());
        if !resculpted.is_empty() {
            lists.extend(resculpted.into_iter().map(|at| (at, ground.page_of(at).features_at(at).to_vec())));
            lists.sort_unstable_by_key(|list| list.0);
        }
        Ok(Self { edit, cause, baking, lists, baked })
    }

    pub fn written_tiles(&self) -> impl Iterator<Item = TileRange> {
        self.lists.iter().map(|&(at, _)| at.into())
    }

    pub(super) fn plan(self, planner: &mut Planner<'_>) -> Result<()> {
        let (snapshot @ Snapshot { ground, grid, .. }, sharing) = (planner.snapshot, &mut Sharing::default());
        let (sculpted, pool) = (|at| ground.tile(at).sculpted(), &mut planner.workspace.tools.pool);
        let mut resculpted = BTreeMap::new();
        match self.baking {
            Baking::FromOps => {
                for (at, staying) in &self.lists {
                    if let Some(baked) = self.baked.get(at) {
                        resculpted.insert(*at, bake(sculpted(*at), baked, staying, (grid, *at), pool));
                    }
                }
            }
            Baking::Recorded(tiles) => {
                for tile in tiles {
                    resculpted.insert(tile.at, tile.applied_to(sculpted(tile.at), pool)?);
                }
            }
            Baking::Patched(patch) => resculpted.extend(patch.unpack(snapshot, pool)?),
        }
        for (at, features) in self.lists {
            let beneath = resculpted
                .remove(&at)
                .map_or_else(|| sculpted(at).clone(), |tile| planner.sharing_base(at, tile));
            let features = sharing.list(at, features);
            let tile = compose(beneath, features, (grid, at), &mut planner.workspace.tools.pool, sharing);
            planner.put_composed(at, tile);
        }
        Ok(())
    }
}
