//! What a player's step may not change: depth, holes, the margin around features, and whatever features would hide.
//! A guard refuses no command, but leaves the posts and cells that it protects as they were.

mod keep_out;

use std::cell::RefCell;

use fearless_simd::prelude::*;

use crate::command::{SculptCommand, SculptLimits};
use crate::grid::{TileRange, TileXY};
use crate::query::Snapshot;
use crate::support::simd::vectorized;
use crate::tile::lanes::TileRegion;
use crate::tile::layout::{Extent, POSTS};
use crate::tile::{
    Classes, Component, ComponentKind, Heights, HeightsPool, MAX_HEIGHT_MM, PostSet, Posts, Recomposer,
};
use keep_out::{KeepOut, KeepOutCache};

/// What has been worked out from the features for the tiles that brushes are working on.
#[derive(Default)]
pub(crate) struct FeatureCaches {
    kept_out: KeepOutCache,
    pub recomposer: Recomposer,
}

impl FeatureCaches {
    /// A tile's margin depends on features that the tile does not list, so any change to the stack may outdate it.
    pub fn forget_stack(&mut self) {
        self.kept_out = KeepOutCache::default();
    }
}

/// No two heights are this far apart, so a limit of this much is no limit.
const ANY_DEPTH_MM: u32 = 2 * MAX_HEIGHT_MM as u32;
/// Further from 0 than any step could take a post.
const ANY_HEIGHT_MM: i32 = 4 * MAX_HEIGHT_MM;

/// The guards in force around one edit.
pub(crate) struct Guards<'a> {
    snapshot: &'a Snapshot,
    caches: &'a RefCell<FeatureCaches>,
    /// The max dig and pile, if either is limited.
    depth_mm: Option<(i32, i32)>,
    near_guarded_holes: bool,
    keep_out: Option<KeepOut<'a>>,
    paints_on_features: bool,
    /// Whether a change is kept only where features let it show. Version 1 kept it all.
    keeps_only_visible: bool,
}

impl<'a> Guards<'a> {
    /// `written` has every tile that holds a post or a cell that the edit writes.
    #[inline]
    pub fn new(
        snapshot: &'a Snapshot,
        caches: &'a RefCell<FeatureCaches>,
        command: &SculptCommand,
        limits: Option<&SculptLimits>,
        written: &'a [TileRange],
    ) -> Self {
        let none = Self {
            snapshot,
            caches,
            depth_mm: None,
            near_guarded_holes: false,
            keep_out: None,
            paints_on_features: false,
            keeps_only_visible: false,
        };
        let Some(limits) = limits else { return none };
        let [dig, pile] = [limits.max_dig_mm, limits.max_pile_mm].map(|limit| limit.min(ANY_DEPTH_MM));
        let has_holes = |at| Classes::of(&snapshot.ground.tile(at).classes).has_holes();
        let is_version_1 = command.version == 1;
        let keep_out = KeepOut::around(snapshot, written, limits.keep_out_margin_mm, is_version_1);
        Self {
            depth_mm: (dig.min(pile) < ANY_DEPTH_MM).then_some((dig as i32, pile as i32)),
            near_guarded_holes: !limits.paint_holes.get()
                && written.iter().any(|tiles| tiles.iter().any(has_holes)),
            paints_on_features: limits.paint_on_features.get(),
            keeps_only_visible: keep_out.is_some() && !is_version_1,
            keep_out,
            ..none
        }
    }

    /// `component`, with what the guards protect put back.
    #[inline]
    pub fn restrain(&self, at: TileXY, component: Component, pool: &mut HeightsPool) -> Component {
        if !self.hold_any_post() {
            return component;
        }
        self.restrain_slowly(at, component, pool)
    }

    fn restrain_slowly(&self, at: TileXY, mut component: Component, pool: &mut HeightsPool) -> Component {
        let (Snapshot { ground, grid, .. }, kind) = (self.snapshot, component.kind());
        let (tile, old) = (ground.tile(at), ground.tile(at).sculpted());
        if let (Component::Heights(new), Some((dig, pile))) = (&component, self.depth_mm) {
            let (mut kept, posts) = (pool.take(), [self.base_posts(at), old.heights.posts(), new.posts()]);
            vectorized!(limit_depth(posts, dig, pile, &mut kept));
            std::mem::replace(&mut component, Component::Heights(kept.shareable())).recycle(pool);
        }
        let locked = self.locked(at, kind);
        if !locked.is_empty() {
            let kept = component.mixed_with(&old.component(kind), &locked, pool);
            std::mem::replace(&mut component, kept).recycle(pool);
        }
        if self.keeps_only_visible
            && let Some(cover) = &tile.cover
            && let Some(kept) = self
                .caches
                .borrow_mut()
                .recomposer
                .effects_of(cover, grid, at)
                .visible_part(&component, tile, pool)
        {
            std::mem::replace(&mut component, kept).recycle(pool);
        }
        component
    }

    /// Clamps each post's erosion allowance to how far the guards let it move, both up and down.
    pub fn clamp_allowances(&self, at: TileXY, allowed: &mut Posts) {
        if self.hold_any_post() {
            let (heights, [min, max]) =
                (self.snapshot.ground.tile(at).sculpted().heights.posts(), self.range_of_posts(at));
            for post in 0..POSTS {
                allowed[post] = allowed[post].min(heights[post] - min[post]).min(max[post] - heights[post]);
            }
        }
    }

    #[inline]
    pub fn hold_any_post(&self) -> bool {
        self.depth_mm.is_some() || self.locks_anything()
    }

    /// The min and max that each post may go to. Its own height is always between them.
    pub fn range_of_posts(&self, at: TileXY) -> [Posts; 2] {
        let tile = self.snapshot.ground.tile(at);
        let heights = tile.sculpted().heights.posts();
        let [mut min, mut max] = [[-ANY_HEIGHT_MM; POSTS], [ANY_HEIGHT_MM; POSTS]];
        if let Some((dig, pile)) = self.depth_mm {
            for (post, base) in self.base_posts(at).iter().enumerate() {
                (min[post], max[post]) = ((base - dig).min(heights[post]), (base + pile).max(heights[post]));
            }
        }
        if self.keeps_only_visible
            && let Some(cover) = &tile.cover
            && let Some([lowest, highest]) =
                &self.caches.borrow_mut().recomposer.effects_of(cover, &self.snapshot.grid, at).heights
        {
            for (post, &height) in heights.iter().enumerate() {
                let shows = (lowest[post]..=highest[post]).contains(&height);
                (min[post], max[post]) = if shows {
                    (min[post].max(lowest[post]), max[post].min(highest[post]))
                } else {
                    (height, height)
                };
            }
        }
        if self.locks_anything() {
            let locked = self.locked(at, ComponentKind::Heights);
            locked.copy(heights, &mut min);
            locked.copy(heights, &mut max);
        }
        [min, max]
    }

    fn base_posts(&self, at: TileXY) -> &Posts {
        self.snapshot.authored.tile(at).heights.posts()
    }

    fn locks_anything(&self) -> bool {
        self.near_guarded_holes || self.keep_out.is_some()
    }

    /// The posts, or the cells, that must stay as they are.
    fn locked(&self, at: TileXY, kind: ComponentKind) -> PostSet {
        let (Snapshot { ground, grid, .. }, on_cells) = (self.snapshot, kind == ComponentKind::Classes);
        let holes_of = |at| *Classes::of(&ground.tile(at).classes).holes();
        let holes = match (self.near_guarded_holes, on_cells) {
            (false, _) => PostSet::EMPTY,
            (true, true) => PostSet::of_cells(&holes_of(at)),
            (true, false) => PostSet::touching(grid, at, holes_of),
        };
        let locked = match &self.keep_out {
            Some(keep_out) if !(self.paints_on_features && kind == ComponentKind::Paint) => {
                holes.union(keep_out.over(at, on_cells, &mut self.caches.borrow_mut().kept_out))
            }
            _ => holes,
        };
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
