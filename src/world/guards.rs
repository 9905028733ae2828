//! Guards refuse nothing: they leave posts and cells as they were.

use std::sync::Arc;

use crate::command::{HOLE_CLASS, SculptLimits};
use crate::feature::PlacedFeature;
use crate::grid::{TileRange, TileXY};
use crate::ground::layout::{Extent, POSTS, SIDE, post_index};
use crate::ground::{Flags, HeightsPool, Layer, MAX_HEIGHT_MM, MAX_WORLD_CELLS, Posts};
use crate::snapshot::Snapshot;
use crate::stack::{Places, Stack, features_over};

/// No two heights are this far apart, so a limit of this much is no limit.
const ANY_DEPTH_MM: u32 = 2 * MAX_HEIGHT_MM as u32;

/// The guards in force around one edit.
pub(super) struct Guards<'a> {
    snapshot: &'a Snapshot,
    /// The greatest dig and pile, if either is limited.
    depth_mm: Option<(i32, i32)>,
    near_guarded_holes: bool,
    /// Every feature that may be within the margin.
    features: Vec<&'a Arc<PlacedFeature>>,
    margin_mm: f64,
}

impl<'a> Guards<'a> {
    /// `written` has every tile that holds a post or a cell that the edit writes.
    #[inline]
    pub fn new(
        snapshot: &'a Snapshot,
        stack: &'a Stack,
        limits: Option<&SculptLimits>,
        written: &[TileRange],
    ) -> Self {
        let none = Self {
            snapshot,
            depth_mm: None,
            near_guarded_holes: false,
            features: Vec::new(),
            margin_mm: 0.0,
        };
        let Some(limits) = limits else { return none };
        let [dig, pile] = [limits.max_dig_mm, limits.max_pile_mm].map(|most| most.min(ANY_DEPTH_MM));
        let has_holes =
            |at| snapshot.ground.tile(at).classes.as_ref().is_some_and(|classes| classes.has_holes());
        Self {
            depth_mm: (dig.min(pile) < ANY_DEPTH_MM).then_some((dig as i32, pile as i32)),
            near_guarded_holes: !limits.paint_holes.get()
                && written.iter().flat_map(|tiles| tiles.iter()).any(has_holes),
            features: features_near(snapshot, stack, written, limits.keep_out_margin_mm),
            margin_mm: limits.keep_out_margin_mm.into(),
            ..none
        }
    }

    /// `layer`, with what the guards protect put back.
    #[inline]
    pub fn restrain(&self, at: TileXY, layer: Layer, pool: &mut HeightsPool) -> Layer {
        if self.depth_mm.is_none() && !self.locks_anything() {
            return layer;
        }
        self.restrain_slowly(at, layer, pool)
    }

    fn restrain_slowly(&self, at: TileXY, mut layer: Layer, pool: &mut HeightsPool) -> Layer {
        let old = self.snapshot.ground.tile(at).sculpted();
        if let (Layer::Heights(heights), Some((dig, pile))) = (&layer, self.depth_mm) {
            let (base, old, new) = (self.base_posts(at), old.heights.posts(), heights.posts());
            let mut kept = pool.take();
            // A post that is already past a limit stays where it is, and may come back.
            let keep = |post: usize| {
                new[post].max(old[post].min(base[post] - dig)).min(old[post].max(base[post] + pile))
            };
            kept.edit(|posts| *posts = std::array::from_fn(keep));
            std::mem::replace(&mut layer, Layer::Heights(kept.shareable())).recycle(pool);
        }
        if self.locks_anything() {
            let locked = if matches!(layer, Layer::Classes(_)) {
                self.locked_cells(at)
            } else {
                self.locked_posts(at)
            };
            let kept = layer.mixed_with(&old.layer(layer.kind()), &locked, pool);
            std::mem::replace(&mut layer, kept).recycle(pool);
        }
        layer
    }

    /// Lowers each post's figure to how far it may move, both up and down.
    pub fn limit_to_leeway(&self, at: TileXY, allowed: &mut Posts) {
        if let Some((dig, pile)) = self.depth_mm {
            let heights = self.snapshot.ground.tile(at).sculpted().heights.posts();
            for ((allowed, height), base) in allowed.iter_mut().zip(heights).zip(self.base_posts(at)) {
                *allowed = (*allowed).min(height - base + dig).min(base - height + pile).max(0);
            }
        }
        if self.locks_anything() {
            allowed
                .iter_mut()
                .zip(self.locked_posts(at))
                .for_each(|(allowed, locked)| *allowed *= i32::from(!locked));
        }
    }

    fn base_posts(&self, at: TileXY) -> &Posts {
        self.snapshot.authored.tile(at).heights.posts()
    }

    fn locks_anything(&self) -> bool {
        self.near_guarded_holes || !self.features.is_empty()
    }

    fn locked_cells(&self, at: TileXY) -> Flags {
        let mut locked = [false; POSTS];
        self.for_each_guarded_hole(at, |x, y| locked[y as usize * SIDE + x as usize] = true);
        self.lock_near_features(&Places::new(&self.snapshot.grid, at, true), &mut locked);
        locked
    }

    fn locked_posts(&self, at: TileXY) -> Flags {
        let (grid, mut locked) = (&self.snapshot.grid, [false; POSTS]);
        for neighbour in TileRange::from(at).grown(1).intersection(grid.tiles()).iter() {
            let (shift_x, shift_y) = ((neighbour.x - at.x) * SIDE as i32, (neighbour.y - at.y) * SIDE as i32);
            self.for_each_guarded_hole(neighbour, |x, y| {
                for (x, y) in
                    [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| (x + shift_x + dx, y + shift_y + dy))
                {
                    if (0..=SIDE as i32).contains(&x) && (0..=SIDE as i32).contains(&y) {
                        locked[post_index(x as usize, y as usize)] = true;
                    }
                }
            });
        }
        self.lock_near_features(&Places::new(grid, at, false), &mut locked);
        Extent::of(grid, at).repeat_rim(&mut locked);
        locked
    }

    fn lock_near_features(&self, places: &Places, locked: &mut Flags) {
        let (min, max) = places.corners();
        for feature in &self.features {
            let segments = feature.outline.segments_near(min, max, self.margin_mm);
            if !segments.is_empty() || feature.outline.touches(min, min) {
                places.flag_within(feature, &segments, self.margin_mm, locked);
            }
        }
    }

    fn for_each_guarded_hole(&self, at: TileXY, mut visit: impl FnMut(i32, i32)) {
        let classes = self.snapshot.ground.tile(at).classes.as_ref();
        let Some(classes) = classes.filter(|classes| self.near_guarded_holes && classes.has_holes()) else {
            return;
        };
        for (cell, _) in classes.cells().iter().enumerate().filter(|(_, class)| **class == HOLE_CLASS) {
            visit((cell % SIDE) as i32, (cell / SIDE) as i32);
        }
    }
}

#[inline]
fn features_near<'a>(
    snapshot: &'a Snapshot,
    stack: &'a Stack,
    written: &[TileRange],
    margin_mm: u32,
) -> Vec<&'a Arc<PlacedFeature>> {
    let (grid, all) = (&snapshot.grid, stack.all());
    if all.len() == 0 {
        return Vec::new();
    }
    let margin_tiles = margin_mm.div_ceil(grid.spacing_mm).div_ceil(grid.tile_cells).min(MAX_WORLD_CELLS);
    let around = written.iter().map(|tiles| tiles.grown(margin_tiles as i32).intersection(grid.tiles()));
    // A margin may be as wide as the map, and then the list of features is the shorter search.
    if margin_tiles > 1 && around.clone().map(TileRange::count).sum::<u64>() > all.len() as u64 {
        return all.collect();
    }
    features_over(&snapshot.ground, around.flat_map(TileRange::iter))
}
