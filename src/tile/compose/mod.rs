//! Lays features over a tile's sculpted ground.

mod batter;
mod limits;
mod overlap;
mod positions;

use fearless_simd::prelude::*;
pub(crate) use positions::Positions;
use triomphe::Arc;

use super::cache::TileCache;
use super::lanes::TileRegion;
use super::layout::{CELLS, Extent};
use super::sharing::{Sharing, share_all_components};
use super::{Classes, Cover, Heights, HeightsPool, Posts, Tile};
use crate::feature::TileFeatureRef;
use crate::grid::{TerrainGrid, TileXY};
use crate::support::simd::vectorized;
use limits::height_limits;

/// Marks a cell that keeps its own.
const NO_CLASS: u8 = u8::MAX;

/// The effect of a tile's features, whatever lies beneath. Each clamps heights, so together they are one clamp.
struct FeatureClamps {
    /// The lowest and highest that each post may be.
    heights: Option<[Posts; 2]>,
    classes: Option<[u8; CELLS]>,
    extent: Extent,
}

impl FeatureClamps {
    fn of(features: &[TileFeatureRef], grid: &TerrainGrid, at: TileXY) -> Self {
        let heights = height_limits(features, grid, at);
        let mut clamps = Self { heights, classes: None, extent: Extent::of(grid, at) };
        for TileFeatureRef { feature, segments, .. } in
            features.iter().filter(|listed| listed.feature.feature().sets_class.get())
        {
            let cells = clamps.classes.get_or_insert([NO_CLASS; CELLS]);
            let inside = Positions::new(grid, at, true).near(feature, segments, 0.0);
            inside.for_each_run(|run| cells[run].fill(feature.feature().ground_class));
        }
        clamps
    }

    fn heights_over(&self, beneath: &Arc<Heights>, pool: &mut HeightsPool) -> Arc<Heights> {
        let Some(limits) = &self.heights else { return beneath.clone() };
        let mut heights = pool.take();
        vectorized!(clamp(beneath.posts(), limits, &mut heights));
        heights.settle(self.extent);
        if *heights == **beneath {
            pool.recycle(heights.shareable());
            return beneath.clone();
        }
        heights.shareable()
    }

    fn classes_over(&self, beneath: &Option<Arc<Classes>>) -> Option<Arc<Classes>> {
        let Some(asked) = &self.classes else { return beneath.clone() };
        let own = Classes::of(beneath).cells();
        Classes::new(std::array::from_fn(
            |cell| if asked[cell] == NO_CLASS { own[cell] } else { asked[cell] },
        ))
    }
}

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
    let clamps = FeatureClamps::of(&features, grid, at);
    let mut tile = Tile {
        heights: clamps.heights_over(&beneath.heights, pool),
        classes: clamps.classes_over(&beneath.classes),
        paint: beneath.paint.clone(),
        cover: None,
    };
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
pub(crate) struct Recomposer(TileCache<SameList, FeatureClamps>);

impl Recomposer {
    /// `beneath` under the features that lie over `old`.
    #[inline]
    pub fn recompose(
        &mut self,
        (old, cover): (&Tile, &Cover),
        beneath: Tile,
        (grid, at): (&TerrainGrid, TileXY),
        pool: &mut HeightsPool,
    ) -> Tile {
        let (mut heights, mut classes) = (old.heights.clone(), old.classes.clone());
        let (new_heights, new_classes) =
            (beneath.heights != cover.beneath.heights, beneath.classes != cover.beneath.classes);
        if new_heights || new_classes {
            let list = SameList(cover.features.clone());
            let clamps = self.0.get_or_make(at, list, || FeatureClamps::of(&cover.features, grid, at));
            if new_heights {
                heights = clamps.heights_over(&beneath.heights, pool);
            }
            if new_classes {
                classes = clamps.classes_over(&beneath.classes);
            }
        }
        let (paint, features) = (beneath.paint.clone(), cover.features.clone());
        Tile { heights, classes, paint, cover: Some(Arc::new(Cover { beneath, features })) }
    }
}

#[inline(always)]
fn clamp<S: Simd>(simd: S, beneath: &Posts, [lowest, highest]: &[Posts; 2], out: &mut Heights) {
    out.derive(
        simd,
        beneath,
        &TileRegion::FULL,
        #[inline(always)]
        |lanes, height| height.min(lanes.posts(highest)).max(lanes.posts(lowest)),
    );
}
