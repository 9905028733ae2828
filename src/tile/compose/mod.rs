//! Lays features over a tile's sculpted ground.

mod bake;
mod batter;
mod effects;
mod limits;
mod overlap;
mod paint;
mod positions;

pub(crate) use bake::bake;
pub(crate) use positions::Positions;
use triomphe::Arc;

use super::cache::TileCache;
use super::layout::Extent;
use super::sharing::{Sharing, share_all_components};
use super::{Cover, HeightsPool, Tile};
use crate::feature::TileFeatureRef;
use crate::grid::{TerrainGrid, TileXY};
use effects::FeatureEffects;

/// The tile that queries see: `beneath` with `features` over it, from the bottom of the stack up.
pub(crate) fn compose(
    beneath: Tile,
    features: Arc<[TileFeatureRef]>,
    (grid, at): (&TerrainGrid, TileXY),
    pool: &mut HeightsPool,
    sharing: &mut Sharing,
) -> Tile {
    if features.is_empty() {
        return beneath;
    }
    // Flat features do the same to any tile, so the same ground under them can share the last result.
    let is_flat = Extent::of(grid, at) == Extent::FULL
        && features.iter().all(|listed| listed.feature.is_flat_over(at, listed.segments.len(), grid));
    if is_flat
        && let Some(last) = &sharing.flat_tile
        && share_all_components(last.sculpted(), &beneath)
        && *last.features() == *features
    {
        return last.clone();
    }
    let mut tile = FeatureEffects::of(&features, grid, at).over(&beneath, pool);
    sharing.share(at, &mut tile, &beneath, pool);
    tile.cover = Some(Arc::new(Cover { beneath, features }));
    if is_flat {
        sharing.flat_tile = Some(tile.clone());
    }
    tile
}

/// A tile's list of features, which is equal only to itself.
struct SameList(Arc<[TileFeatureRef]>);

impl PartialEq for SameList {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// Composes again the tiles that brushes change. A stroke evaluates each tile's features once, and not once a step.
#[derive(Default)]
pub(crate) struct Recomposer(TileCache<SameList, FeatureEffects>);

impl Recomposer {
    #[inline]
    pub fn effects_of(&mut self, cover: &Cover, grid: &TerrainGrid, at: TileXY) -> &FeatureEffects {
        self.0.get_or_make(at, SameList(cover.features.clone()), || {
            FeatureEffects::of(&cover.features, grid, at)
        })
    }

    /// `beneath` under the features that lie over `old`.
    #[inline]
    pub fn recompose(
        &mut self,
        (old, cover): (&Tile, &Cover),
        beneath: Tile,
        (grid, at): (&TerrainGrid, TileXY),
        pool: &mut HeightsPool,
    ) -> Tile {
        let (effects, was) = (self.effects_of(cover, grid, at), &cover.beneath);
        Tile {
            heights: if beneath.heights == was.heights {
                old.heights.clone()
            } else {
                effects.heights_over(&beneath.heights, pool)
            },
            classes: if beneath.classes == was.classes {
                old.classes.clone()
            } else {
                effects.classes_over(&beneath.classes)
            },
            paint: if beneath.paint == was.paint {
                old.paint.clone()
            } else {
                effects.paint_over(&beneath.paint)
            },
            soil: beneath.soil.clone(),
            cover: Some(Arc::new(Cover { beneath, features: cover.features.clone() })),
        }
    }
}
