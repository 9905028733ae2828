//! Makes features' earthworks part of a tile's sculpted ground.

use super::effects::FeatureEffects;
use crate::feature::TileFeatureRef;
use crate::grid::{TerrainGrid, TileXY};
use crate::tile::{ComponentKind, HeightsPool, Tile};

/// `beneath` with what the `baked` features make of it. Only what shows beside those `staying` is taken, so nothing is
/// stored under another feature.
pub(crate) fn bake(
    beneath: &Tile,
    baked: &[TileFeatureRef],
    staying: &[TileFeatureRef],
    (grid, at): (&TerrainGrid, TileXY),
    pool: &mut HeightsPool,
) -> Tile {
    let mut over = |mut features: Vec<TileFeatureRef>| {
        features.sort_unstable_by_key(|listed| listed.feature.order());
        FeatureEffects::of(&features, grid, at).over(beneath, pool)
    };
    let (with, without, alone) =
        (over([baked, staying].concat()), over(staying.to_vec()), over(baked.to_vec()));
    ComponentKind::all_in(with.moved_from(&without)).fold(beneath.clone(), |tile, kind| {
        let shows = with.component(kind).differences(&without.component(kind));
        // A clamp can be laid twice with no harm. A coat of paint cannot, and those that stay will be laid again.
        let source = if kind == ComponentKind::Paint { &alone } else { &with };
        tile.with(beneath.component(kind).mixed_with(&source.component(kind), &shows, pool))
    })
}
