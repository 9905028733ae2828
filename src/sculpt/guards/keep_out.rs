//! The margin that a player's brush keeps from features.
//!
//! It holds every post of a triangle, and every cell, that overlaps an outline grown by the margin. Version 1 held only
//! the posts and cell centres within the margin, and its records still replay that way.

use std::cell::OnceCell;
use std::sync::Arc;

use crate::feature::PlacedFeature;
use crate::grid::{TileRange, TileXY};
use crate::ground::{MAX_WORLD_CELLS, features_over};
use crate::query::Snapshot;
use crate::tile::{Positions, PostSet, TileCache};

/// All that a tile's protected posts or cells depend on, besides the tile and the stack.
#[derive(PartialEq)]
pub(super) struct Key {
    margin_mm: u32,
    on_cells: bool,
    is_version_1: bool,
    /// Near the rim, version 1 saw an outline that is off the map only if the step's own search found it.
    found_by_version_1: Vec<u64>,
}

pub(super) type KeepOutCache = TileCache<Key, PostSet>;

pub(super) struct KeepOut<'a> {
    snapshot: &'a Snapshot,
    written: &'a [TileRange],
    margin_mm: u32,
    is_version_1: bool,
    /// Every feature that may be within the margin. Most steps find all that they need in the cache.
    features: OnceCell<Vec<&'a Arc<PlacedFeature>>>,
}

impl<'a> KeepOut<'a> {
    /// `None` if no feature is near.
    #[inline]
    pub fn around(
        snapshot: &'a Snapshot,
        written: &'a [TileRange],
        margin_mm: u32,
        is_version_1: bool,
    ) -> Option<Self> {
        let is_covered = |at| !snapshot.ground.page_of(at).features_at(at).is_empty();
        (!snapshot.stack.is_empty())
            .then(|| Self { snapshot, written, margin_mm, is_version_1, features: OnceCell::new() })
            .filter(|keep_out| {
                keep_out.tiles_to_search().is_none_or(|mut tiles| tiles.any(is_covered))
                    || keep_out.overhanging().next().is_some()
            })
    }

    /// How far from a tile an outline can be, and still protect some of it.
    fn reach_in_tiles(&self) -> i32 {
        let grid = &self.snapshot.grid;
        // A post's triangles reach one cell further.
        let cells = self.margin_mm.div_ceil(grid.spacing_mm).saturating_add((!self.is_version_1).into());
        cells.div_ceil(grid.tile_cells).min(MAX_WORLD_CELLS) as i32
    }

    fn is_near_the_rim(&self, tiles: TileRange) -> bool {
        let reach = tiles.grown(self.reach_in_tiles() + 1);
        reach.intersection(self.snapshot.grid.tiles()) != reach
    }

    /// A margin may be as wide as the map, and then the list of features is the shorter search.
    fn tiles_to_search(&self) -> Option<impl Iterator<Item = TileXY>> {
        let (map, reach) = (self.snapshot.grid.tiles(), self.reach_in_tiles());
        let around = self.written.iter().map(move |tiles| tiles.grown(reach).intersection(map));
        (reach <= 1
            || around.clone().map(TileRange::count).sum::<u64>() <= self.snapshot.stack.all().len() as u64)
            .then(|| around.flat_map(TileRange::iter))
    }

    /// No tile lists the part of an outline that is off the map, though its margin may reach onto it.
    fn overhanging(&self) -> impl Iterator<Item = &'a Arc<PlacedFeature>> {
        let may_count = !self.is_version_1 && self.written.iter().any(|&tiles| self.is_near_the_rim(tiles));
        may_count.then(|| self.snapshot.stack.overhanging()).into_iter().flatten()
    }

    fn features(&self) -> &[&'a Arc<PlacedFeature>] {
        self.features.get_or_init(|| match self.tiles_to_search() {
            Some(tiles) => {
                let mut found = features_over(&self.snapshot.ground, tiles, |listed| {
                    listed.is_hashed || !self.is_version_1
                });
                found.extend(self.overhanging());
                found
            }
            None => self.snapshot.stack.all().collect(),
        })
    }

    /// The protected posts, or cells, of one tile.
    pub fn over(&self, at: TileXY, on_cells: bool, cache: &mut KeepOutCache) -> PostSet {
        let Self { margin_mm, is_version_1, .. } = *self;
        let mut key = Key { margin_mm, on_cells, is_version_1, found_by_version_1: Vec::new() };
        if is_version_1 && self.is_near_the_rim(at.into()) {
            key.found_by_version_1.extend(self.features().iter().map(|placed| placed.feature().id));
        }
        *cache.get_or_make(at, key, || {
            let protected = if is_version_1 { Positions::near_any } else { Positions::overlapping_any };
            protected(&Positions::new(&self.snapshot.grid, at, on_cells), self.features(), margin_mm.into())
        })
    }
}
