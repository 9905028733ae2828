//! What a tile's features do to it, whatever lies beneath.

use fearless_simd::prelude::*;
use triomphe::Arc;

use super::limits::height_limits;
use super::paint::Coat;
use super::positions::Positions;
use crate::feature::TileFeatureRef;
use crate::grid::{TerrainGrid, TileXY};
use crate::support::simd::vectorized;
use crate::tile::lanes::TileRegion;
use crate::tile::layout::{CELLS, Extent};
use crate::tile::{Classes, Component, ComponentKind, Heights, HeightsPool, Paint, Posts, Tile};

/// Marks a cell that keeps its own.
const NO_CLASS: u8 = u8::MAX;

pub(crate) struct FeatureEffects {
    /// The min and max that each post may be. Each feature clamps heights, so together they are one clamp.
    pub heights: Option<[Posts; 2]>,
    classes: Option<[u8; CELLS]>,
    /// From the bottom of the stack up.
    coats: Vec<Coat>,
    extent: Extent,
}

impl FeatureEffects {
    pub(super) fn of(features: &[TileFeatureRef], grid: &TerrainGrid, at: TileXY) -> Self {
        let mut classes = None;
        for TileFeatureRef { feature, segments, .. } in
            features.iter().filter(|listed| listed.feature.feature().sets_class.get())
        {
            let cells = classes.get_or_insert([NO_CLASS; CELLS]);
            let inside = Positions::new(grid, at, true).near(feature, segments, 0.0);
            inside.for_each_run(|run| cells[run].fill(feature.feature().ground_class));
        }
        let coats = features.iter().filter_map(|listed| Coat::of(listed, grid, at)).collect();
        Self { heights: height_limits(features, grid, at), classes, coats, extent: Extent::of(grid, at) }
    }

    /// The composed ground, with no note of what lies beneath it.
    pub(super) fn over(&self, beneath: &Tile, pool: &mut HeightsPool) -> Tile {
        Tile {
            heights: self.heights_over(&beneath.heights, pool),
            classes: self.classes_over(&beneath.classes),
            paint: self.paint_over(&beneath.paint),
            soil: beneath.soil.clone(),
            cover: None,
        }
    }

    pub(super) fn heights_over(&self, beneath: &Arc<Heights>, pool: &mut HeightsPool) -> Arc<Heights> {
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

    pub(super) fn classes_over(&self, beneath: &Option<Arc<Classes>>) -> Option<Arc<Classes>> {
        let Some(asked) = &self.classes else { return beneath.clone() };
        let own = Classes::of(beneath).cells();
        Classes::new(std::array::from_fn(
            |cell| if asked[cell] == NO_CLASS { own[cell] } else { asked[cell] },
        ))
    }

    pub(super) fn paint_over(&self, beneath: &Option<Arc<Paint>>) -> Option<Arc<Paint>> {
        self.coats.iter().fold(beneath.clone(), |paint, coat| coat.over(&paint))
    }

    /// `new` for the sculpted ground of `tile`, without the changes that would not show. `None` if they all do.
    pub fn visible_part(&self, new: &Component, tile: &Tile, pool: &mut HeightsPool) -> Option<Component> {
        match (new, &self.heights) {
            (Component::Heights(new), Some(limits)) => {
                let mut kept = pool.take();
                vectorized!(keep_visible(tile.sculpted().heights.posts(), new.posts(), limits, &mut kept));
                kept.settle(self.extent);
                Some(Component::Heights(kept.shareable()))
            }
            (Component::Paint(paint), _) if !self.coats.is_empty() => {
                let shows = Component::Paint(self.paint_over(paint))
                    .differences(&tile.component(ComponentKind::Paint));
                Some(tile.sculpted().component(ComponentKind::Paint).mixed_with(new, &shows, pool))
            }
            // A feature sets classes only inside its outline, which the keep-out guard holds.
            _ => None,
        }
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

/// A post that a feature holds at a limit stays as it is beneath. Any other may move as far as a limit.
#[inline(always)]
fn keep_visible<S: Simd>(
    simd: S,
    old: &Posts,
    new: &Posts,
    [lowest, highest]: &[Posts; 2],
    out: &mut Heights,
) {
    out.derive(
        simd,
        new,
        &TileRegion::FULL,
        #[inline(always)]
        |lanes, new| {
            let (old, lowest, highest) = (lanes.posts(old), lanes.posts(lowest), lanes.posts(highest));
            old.min(highest).max(lowest).simd_eq(old).select(new.min(highest).max(lowest), old)
        },
    );
}
