//! Each tile lists the features that reach it. So the tree of tiles is the only spatial index, and a feature edit costs
//! what it covers however many features there are.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::tree::Ground;
use crate::feature::{FeatureBudget, PlacedFeature, Stack, StackEdit, TileFeatureRef};
use crate::grid::{TerrainGrid, TileXY};
use crate::support::error::Result;

/// The new list of features of each tile that a feature edit reaches, by ascending Y, then X.
pub(crate) type TileLists = Vec<(TileXY, Vec<TileFeatureRef>)>;

/// If `is_budgeted`, the features that `edit` leaves must fit a [`FeatureBudget`].
pub(crate) fn rebuild_tile_lists(
    edit: &StackEdit,
    stack: &Stack,
    ground: &Ground,
    grid: &TerrainGrid,
    is_budgeted: bool,
) -> Result<TileLists> {
    let changed = stack.outcome_of(edit)?;
    let mut budget = is_budgeted.then(|| FeatureBudget::for_features(changed.values().flatten()));
    let mut lists: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (&id, after) in &changed {
        if let Some(before) = stack.get(id) {
            for tile in before.coverage(grid)?.into_keys() {
                lists.entry(tile).or_default();
            }
        }
        let Some(feature) = after else { continue };
        let reached = feature.coverage(grid)?;
        if let Some(budget) = &mut budget {
            budget.spend(feature, &reached, grid)?;
        }
        for (tile, reach) in reached {
            lists.entry(tile).or_default().push(reach.listing(feature));
        }
    }
    let rebuilt = lists.into_iter().map(|(at, mut list)| {
        let is_untouched = |listed: &&TileFeatureRef| !changed.contains_key(&listed.feature.feature().id);
        list.extend(ground.page_of(at).features_at(at).iter().filter(is_untouched).cloned());
        list.sort_unstable_by_key(|listed| listed.feature.order());
        (at, list)
    });
    Ok(rebuilt.collect())
}

/// Each feature with a listing on any of `tiles` that `counts`, once, from the bottom of the stack up.
pub(crate) fn features_over(
    ground: &Ground,
    tiles: impl Iterator<Item = TileXY>,
    counts: impl Fn(&TileFeatureRef) -> bool,
) -> Vec<&Arc<PlacedFeature>> {
    let mut seen = FxHashSet::default();
    let all = tiles
        .flat_map(|at| ground.page_of(at).features_at(at))
        .filter(|listed| counts(listed))
        .map(|listed| &listed.feature);
    let mut features: Vec<_> = all.filter(|feature| seen.insert(feature.feature().id)).collect();
    features.sort_unstable_by_key(|feature| feature.order());
    features
}
