//! The feature stack: which features there are, how ops change them, and how they are laid over the ground.
//!
//! Each tile lists the features that reach it, so the tree of tiles is the only spatial index, and an edit
//! costs what it covers however many features there are.

mod budget;
mod cache;
mod compose;
mod edit;
mod places;
mod sharing;

use std::collections::BTreeMap;
use std::sync::Arc;

use rpds::HashTrieMapSync;
use rustc_hash::{FxBuildHasher, FxHashSet};

pub(crate) use budget::FeatureBudget;
use budget::packed_bytes;
use cache::TileCache;
pub(crate) use compose::{Recomposer, compose};
pub use edit::FeatureEdit;
pub(crate) use edit::Swap;
pub(crate) use places::Places;
pub(crate) use sharing::Sharing;

use crate::error::{Result, ensure, error};
use crate::feature::{FeatureOp, FeatureOpKind, FeaturePoint, MAX_RANK, PlacedFeature, Standing};
use crate::grid::{TerrainGrid, TileXY};
use crate::ground::{Ground, PostSet};
use crate::memory::claim;

/// About what a feature's place in one tile's list takes while an edit is planned.
const LISTING_BYTES: usize = 256;

/// All that the places near features depend on, besides the tile and the stack.
#[derive(PartialEq)]
pub(crate) struct KeepOutQuestion {
    pub margin_mm: u32,
    pub on_cells: bool,
    /// The features' ids, where a wider search could find more that count.
    pub found: Option<Vec<u64>>,
}

/// The places near any feature, tile by tile. It must be emptied when the stack changes.
pub(crate) type KeepOutCache = TileCache<KeepOutQuestion, PostSet>;

/// The features by id. Snapshots share all of it that an edit did not change.
#[derive(Clone, Default)]
pub(crate) struct Stack {
    by_id: HashTrieMapSync<u64, Arc<PlacedFeature>, FxBuildHasher>,
    /// No feature has ever had a higher rank.
    pub top_rank: u64,
}

impl Stack {
    /// The stack that a save describes.
    pub fn of(features: &[Arc<PlacedFeature>], top_rank: u64) -> Result<Self> {
        let by_id: HashTrieMapSync<_, _, _> =
            features.iter().map(|placed| (placed.feature().id, placed.clone())).collect();
        ensure!(
            by_id.size() == features.len() && top_rank <= MAX_RANK,
            Corrupt,
            "the features do not make a stack"
        );
        Ok(Self { by_id, top_rank })
    }

    pub fn get(&self, id: u64) -> Option<&Arc<PlacedFeature>> {
        self.by_id.get(&id)
    }

    pub fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = &Arc<PlacedFeature>> {
        self.by_id.values()
    }

    /// The edit that `ops` make, each seeing the ones before it.
    pub fn edit_of(&self, ops: &[(FeatureOp, &[FeaturePoint])]) -> Result<FeatureEdit> {
        let (mut staged, mut top_rank) = (Staged::on(self), self.top_rank);
        let swaps = ops.iter().map(|(op, points)| {
            let (id, before) = (op.feature.id, staged.get(op.feature.id).cloned());
            ensure!(op.kind.is_known(), InvalidArgument, "{} is not a kind of feature op", op.kind.0);
            ensure!(id != 0, BadFeature, "a feature's Id may not be 0");
            let rank = match (op.kind, &before) {
                (FeatureOpKind::Insert, None) => top_rank + 1,
                (FeatureOpKind::Insert, Some(_)) => {
                    return Err(error!(Conflict, "there is already a feature {id}"));
                }
                (_, Some(before)) => before.rank(),
                (_, None) => return Err(error!(Conflict, "there is no feature {id}")),
            };
            let rank = if op.rank == 0 { rank } else { op.rank };
            top_rank = top_rank.max(rank).min(MAX_RANK);
            let after =
                (op.kind != FeatureOpKind::Remove).then(|| PlacedFeature::new(&op.feature, points, rank));
            let swap = Swap { id, before, after: after.transpose()?.map(Arc::new) };
            staged.make(&swap);
            Ok(swap)
        });
        Ok(FeatureEdit { swaps: swaps.collect::<Result<_>>()? })
    }

    /// The edit that leaves each feature as given, in turn.
    pub fn edit_to(&self, features: Vec<(u64, Option<Arc<PlacedFeature>>)>) -> FeatureEdit {
        let mut staged = Staged::on(self);
        let swaps = features.into_iter().map(|(id, after)| {
            let swap = Swap { id, before: staged.get(id).cloned(), after };
            staged.make(&swap);
            swap
        });
        FeatureEdit { swaps: swaps.collect() }
    }

    /// The new list of features of each tile that `edit` reaches, by ascending Y, then X.
    /// If `is_budgeted`, the features that it leaves must fit a [`FeatureBudget`].
    pub fn relist(
        &self,
        edit: &FeatureEdit,
        ground: &Ground,
        grid: &TerrainGrid,
        is_budgeted: bool,
    ) -> Result<Vec<(TileXY, Vec<Standing>)>> {
        let mut staged = Staged::on(self);
        for swap in &edit.swaps {
            ensure!(
                staged.get(swap.id) == swap.before.as_ref(),
                Conflict,
                "the edit no longer fits: feature {} is not as the edit left it",
                swap.id
            );
            staged.make(swap);
        }

        let coverage = |feature: &PlacedFeature| {
            feature.coverage(grid).and_then(|tiles| claim(tiles.len() * LISTING_BYTES).map(|()| tiles))
        };
        let bytes = staged.changed.values().flatten().map(|feature| packed_bytes(feature));
        let mut budget = is_budgeted.then(|| FeatureBudget::for_input_of(bytes.sum()));
        let mut lists: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (&id, after) in &staged.changed {
            for tile in
                self.get(id).map(|before| coverage(before)).transpose()?.unwrap_or_default().into_keys()
            {
                lists.entry(tile).or_default();
            }
            let Some(feature) = after else { continue };
            let reached = coverage(feature)?;
            if let Some(budget) = &mut budget {
                budget.spend(feature, &reached, grid)?;
            }
            for (tile, segments) in reached {
                lists
                    .entry(tile)
                    .or_default()
                    .push(Standing { feature: feature.clone(), segments: segments.into() });
            }
        }
        let relisted = lists.into_iter().map(|((y, x), mut list)| {
            let at = TileXY::new(x, y);
            let untouched =
                |standing: &&Standing| !staged.changed.contains_key(&standing.feature.feature().id);
            list.extend(ground.page_of(at).features_at(at).iter().filter(untouched).cloned());
            list.sort_unstable_by_key(|standing| standing.feature.order());
            (at, list)
        });
        Ok(relisted.collect())
    }

    /// Makes an edit that `relist` has accepted.
    pub fn apply(&mut self, edit: &FeatureEdit) {
        for Swap { id, after, .. } in &edit.swaps {
            self.top_rank = self.top_rank.max(after.as_ref().map_or(0, |feature| feature.rank()));
            match after {
                Some(feature) => self.by_id.insert_mut(*id, feature.clone()),
                None => _ = self.by_id.remove_mut(id),
            }
        }
    }
}

/// The stack part of the way through an edit.
struct Staged<'a> {
    stack: &'a Stack,
    changed: BTreeMap<u64, Option<Arc<PlacedFeature>>>,
}

impl<'a> Staged<'a> {
    fn on(stack: &'a Stack) -> Self {
        Self { stack, changed: BTreeMap::new() }
    }

    fn get(&self, id: u64) -> Option<&Arc<PlacedFeature>> {
        self.changed.get(&id).map_or_else(|| self.stack.get(id), Option::as_ref)
    }

    fn make(&mut self, swap: &Swap) {
        self.changed.insert(swap.id, swap.after.clone());
    }
}

/// Each feature that reaches any of `tiles`, once, from the bottom of the stack up.
pub(crate) fn features_over(
    ground: &Ground,
    tiles: impl Iterator<Item = TileXY>,
) -> Vec<&Arc<PlacedFeature>> {
    let mut seen = FxHashSet::default();
    let all = tiles.flat_map(|at| ground.page_of(at).features_at(at)).map(|standing| &standing.feature);
    let mut features: Vec<_> = all.filter(|feature| seen.insert(feature.feature().id)).collect();
    features.sort_unstable_by_key(|feature| feature.order());
    features
}
