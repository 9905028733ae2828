//! The values that one stroke, or one undo, changed.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::change::{OpenChange, take_back};
use crate::command::{SculptRefusal, Verdict, require};
use crate::grid::{TerrainGrid, TileXY};
use crate::ground::Ground;
use crate::support::byte_io::Reader;
use crate::tile::layout::Extent;
use crate::tile::{Component, ComponentKind, Heights, HeightsPool, Tile};

/// Counted for each run of packed changes, on top of its bytes.
const RUN_OVERHEAD: usize = 96;

/// Changes that were packed together: which components of which tiles, each at most once, and then their bytes.
struct PackedRun {
    components: Box<[(TileXY, ComponentKind)]>,
    bytes: Box<[u8]>,
}

#[derive(Default)]
pub(super) struct Changes {
    open: FxHashMap<(TileXY, ComponentKind), OpenChange>,
    /// Oldest first.
    packed: Vec<PackedRun>,
    pub open_bytes: usize,
    pub packed_bytes: usize,
}

impl Changes {
    #[inline]
    pub fn record(&mut self, at: TileXY, before: &Tile, after: Component, pool: &mut HeightsPool) {
        let change = match self.open.entry((at, after.kind())) {
            Entry::Occupied(entry) => {
                let change = entry.into_mut();
                self.open_bytes -= change.bytes();
                change.extend(before, after, pool);
                change
            }
            Entry::Vacant(entry) => entry.insert(OpenChange::new(before.component(after.kind()), after)),
        };
        self.open_bytes += change.bytes();
    }

    /// Adds a change to a component that has no open one.
    pub fn insert(&mut self, at: TileXY, before: Component, after: Component) {
        let (kind, change) = (after.kind(), OpenChange::new(before, after));
        self.open_bytes += change.bytes();
        self.open.insert((at, kind), change);
    }

    /// What the last step left in each component that is not packed yet.
    pub fn open_results(&self) -> impl Iterator<Item = (TileXY, &Component)> {
        self.open.iter().map(|(&(at, _), change)| (at, change.result()))
    }

    /// Packs the open changes, and lets go of the tiles that they held.
    pub fn seal(&mut self, scratch: &mut Vec<u8>, pool: &mut HeightsPool) {
        if self.open.is_empty() {
            return;
        }
        let run = self.pack_open(scratch, pool);
        std::mem::take(&mut self.open).into_values().for_each(|change| change.recycle(pool));
        self.packed_bytes += size_of_val(&*run.components) + run.bytes.len() + RUN_OVERHEAD;
        // Most strokes have one run, and a `Vec` would make room for four.
        self.packed.reserve_exact(usize::from(self.packed.is_empty()));
        self.packed.push(run);
        self.open_bytes = 0;
    }

    fn pack_open(&self, scratch: &mut Vec<u8>, pool: &mut HeightsPool) -> PackedRun {
        scratch.clear();
        self.open.values().for_each(|change| change.pack(scratch, pool));
        PackedRun { components: self.open.keys().copied().collect(), bytes: scratch.as_slice().into() }
    }

    pub fn tiles(&self) -> impl Iterator<Item = TileXY> {
        self.packed.iter().flat_map(|run| &run.components).chain(self.open.keys()).map(|&(at, _)| at)
    }

    /// The sculpted tiles with these changes taken back, by ascending Y, then X.
    pub fn reversal(
        &self,
        ground: &Ground,
        grid: &TerrainGrid,
        pool: &mut HeightsPool,
    ) -> Verdict<Vec<(TileXY, Tile)>> {
        let (newest, mut tiles) = (self.pack_open(&mut Vec::new(), pool), BTreeMap::new());
        for run in self.packed.iter().chain([&newest]).rev() {
            let mut reader = Reader::new(&run.bytes);
            for &(at, kind) in &run.components {
                let tile = tiles.entry(at).or_insert_with(|| ground.tile(at).sculpted().clone());
                let earlier = take_back(kind, &mut reader, tile, Extent::of(grid, at), pool);
                *tile = tile.with(earlier.map_err(|_| SculptRefusal::Internal)?);
            }
        }
        // Other strokes have used the room that these changes made.
        require(
            tiles.values().all(|tile| Heights::RANGE.contains(tile.heights.bounds())),
            SculptRefusal::Superseded,
        )?;
        Ok(tiles.into_iter().collect())
    }
}
