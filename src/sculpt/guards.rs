//! The limits that protect ground: depth, holes and the margin around features.
//! A guard refuses no command, but leaves the posts and cells that it protects as they were.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use fearless_simd::prelude::*;

use crate::command::SculptLimits;
use crate::feature::PlacedFeature;
use crate::grid::{TileRange, TileXY};
use crate::ground::{MAX_WORLD_CELLS, features_over};
use crate::query::Snapshot;
use crate::support::simd::vectorized;
use crate::tile::lanes::TileRegion;
use crate::tile::layout::Extent;
use crate::tile::{
    Classes, Component, Heights, HeightsPool, MAX_HEIGHT_MM, Positions, PostSet, Posts, TileCache,
};

/// No two heights are this far apart, so a limit of this much is no limit.
const ANY_DEPTH_MM: u32 = 2 * MAX_HEIGHT_MM as u32;

/// The guards in force around one edit.
pub(crate) struct Guards<'a> {
    snapshot: &'a Snapshot,
    /// The max dig and pile, if either is limited.
    depth_mm: Option<(i32, i32)>,
    near_guarded_holes: bool,
    keep_out: Option<KeepOut<'a>>,
}

impl<'a> Guards<'a> {
    /// `written` has every tile that holds a post or a cell that the edit writes.
    #[inline]
    pub fn new(
        snapshot: &'a Snapshot,
        cache: &'a RefCell<KeepOutCache>,
        limits: Option<&SculptLimits>,
        written: &'a [TileRange],
    ) -> Self {
        let Some(limits) = limits else {
            return Self { snapshot, depth_mm: None, near_guarded_holes: false, keep_out: None };
        };
        let [dig, pile] = [limits.max_dig_mm, limits.max_pile_mm].map(|limit| limit.min(ANY_DEPTH_MM));
        let has_holes = |at| Classes::of(&snapshot.ground.tile(at).classes).has_holes();
        Self {
            snapshot,
            depth_mm: (dig.min(pile) < ANY_DEPTH_MM).then_some((dig as i32, pile as i32)),
            near_guarded_holes: !limits.paint_holes.get()
                && written.iter().any(|tiles| tiles.iter().any(has_holes)),
            keep_out: KeepOut::around(snapshot, cache, written, limits.keep_out_margin_mm),
        }
    }

    /// `component`, with what the guards protect put back.
    #[inline]
    pub fn restrain(&self, at: TileXY, component: Component, pool: &mut HeightsPool) -> Component {
        if self.depth_mm.is_none() && !self.locks_anything() {
            return component;
        }
        self.restrain_slowly(at, component, pool)
    }

    fn restrain_slowly(&self, at: TileXY, mut component: Component, pool: &mut HeightsPool) -> Component {
        let old = self.snapshot.ground.tile(at).sculpted();
        if let (Component::Heights(new), Some((dig, pile))) = (&component, self.depth_mm) {
            let (mut kept, posts) = (pool.take(), [self.base_posts(at), old.heights.posts(), new.posts()]);
            vectorized!(limit_depth(posts, dig, pile, &mut kept));
            std::mem::replace(&mut component, Component::Heights(kept.shareable())).recycle(pool);
        }
        let locked = self.locked(at, matches!(component, Component::Classes(_)));
        if !locked.is_empty() {
            let kept = component.mixed_with(&old.component(component.kind()), &locked, pool);
            std::mem::replace(&mut component, kept).recycle(pool);
        }
        component
    }

    /// Clamps each post's erosion allowance to how far the guards let it move, both up and down.
    pub fn clamp_allowances(&self, at: TileXY, allowed: &mut Posts) {
        if let Some((dig, pile)) = self.depth_mm {
            let heights = self.snapshot.ground.tile(at).sculpted().heights.posts();
            for ((allowed, height), base) in allowed.iter_mut().zip(heights).zip(self.base_posts(at)) {
                *allowed = (*allowed).min(height - base + dig).min(base - height + pile).max(0);
            }
        }
        if self.locks_anything() {
            self.locked(at, false).for_each_run(|run| allowed[run].fill(0));
        }
    }

    fn base_posts(&self, at: TileXY) -> &Posts {
        self.snapshot.authored.tile(at).heights.posts()
    }

    fn locks_anything(&self) -> bool {
        self.near_guarded_holes || self.keep_out.is_some()
    }

    /// The posts, or the cells, that must stay as they are.
    fn locked(&self, at: TileXY, on_cells: bool) -> PostSet {
        let Snapshot { ground, grid, .. } = self.snapshot;
        let holes_of = |at| *Classes::of(&ground.tile(at).classes).holes();
        let holes = match (self.near_guarded_holes, on_cells) {
            (false, _) => PostSet::EMPTY,
            (true, true) => PostSet::of_cells(&holes_of(at)),
            (true, false) => PostSet::touching(grid, at, holes_of),
        };
        let locked =
            self.keep_out.as_ref().map_or(holes, |keep_out| holes.union(keep_out.over(at, on_cells)));
        if on_cells { locked } else { locked.with_rim_repeated(Extent::of(grid, at)) }
    }
}

/// A post that is already past a limit stays where it is, and may come back.
#[inline(always)]
fn limit_depth<S: Simd>(simd: S, [base, old, new]: [&Posts; 3], dig: i32, pile: i32, out: &mut Heights) {
    out.derive(
        simd,
        new,
        &TileRegion::FULL,
        #[inline(always)]
        |lanes, new| {
            let (base, old) = (lanes.posts(base), lanes.posts(old));
            new.max(old.min(base - dig)).min(old.max(base + pile))
        },
    );
}

/// The cache key: all that a tile's protected posts or cells depend on, besides the tile and the stack.
#[derive(PartialEq)]
pub(crate) struct KeepOutQuestion {
    pub margin_mm: u32,
    pub on_cells: bool,
    /// The features' ids, where a wider search could find more that count.
    pub found: Option<Vec<u64>>,
}

/// The posts or cells near any feature, tile by tile. It must be emptied when the stack changes.
pub(crate) type KeepOutCache = TileCache<KeepOutQuestion, PostSet>;

/// The margin that brushes keep from features.
struct KeepOut<'a> {
    snapshot: &'a Snapshot,
    cache: &'a RefCell<KeepOutCache>,
    written: &'a [TileRange],
    margin_mm: u32,
    /// Every feature that may be within the margin. Most steps find all that they need in the cache.
    features: OnceCell<Vec<&'a Arc<PlacedFeature>>>,
}

impl<'a> KeepOut<'a> {
    /// `None` if no feature is near.
    #[inline]
    fn around(
        snapshot: &'a Snapshot,
        cache: &'a RefCell<KeepOutCache>,
        written: &'a [TileRange],
        margin_mm: u32,
    ) -> Option<Self> {
        let is_covered = |at| !snapshot.ground.page_of(at).features_at(at).is_empty();
        (!snapshot.stack.is_empty())
            .then(|| Self { snapshot, cache, written, margin_mm, features: OnceCell::new() })
            .filter(|keep_out| keep_out.tiles_to_search().is_none_or(|mut tiles| tiles.any(is_covered)))
    }

    fn margin_in_tiles(&self) -> i32 {
        let grid = &self.snapshot.grid;
        self.margin_mm.div_ceil(grid.spacing_mm).div_ceil(grid.tile_cells).min(MAX_WORLD_CELLS) as i32
    }

    /// A margin may be as wide as the map, and then the list of features is the shorter search.
    fn tiles_to_search(&self) -> Option<impl Iterator<Item = TileXY>> {
        let (map, margin) = (self.snapshot.grid.tiles(), self.margin_in_tiles());
        let around = self.written.iter().map(move |tiles| tiles.grown(margin).intersection(map));
        (margin <= 1
            || around.clone().map(TileRange::count).sum::<u64>() <= self.snapshot.stack.all().len() as u64)
            .then(|| around.flat_map(TileRange::iter))
    }

    fn features(&self) -> &[&'a Arc<PlacedFeature>] {
        self.features.get_or_init(|| match self.tiles_to_search() {
            Some(tiles) => features_over(&self.snapshot.ground, tiles),
            None => self.snapshot.stack.all().collect(),
        })
    }

    fn over(&self, at: TileXY, on_cells: bool) -> PostSet {
        let (grid, reach) = (&self.snapshot.grid, TileRange::from(at).grown(self.margin_in_tiles() + 1));
        // No tile lists the part of an outline that is off the map, so near the rim the answer depends on the search.
        let is_near_the_rim = reach.intersection(grid.tiles()) != reach;
        let found =
            is_near_the_rim.then(|| self.features().iter().map(|placed| placed.feature().id).collect());
        let question = KeepOutQuestion { margin_mm: self.margin_mm, on_cells, found };
        *self.cache.borrow_mut().get_or_make(at, question, || {
            Positions::new(grid, at, on_cells).near_any(self.features(), self.margin_mm.into())
        })
    }
}
