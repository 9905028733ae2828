//! Everything that one stroke did.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::change::{OpenChange, take_back};
use crate::grid::{TerrainGrid, TileXY};
use crate::ground::Ground;
use crate::support::byte_io::Reader;
use crate::support::error::Result;
use crate::tile::layout::Extent;
use crate::tile::{Component, ComponentKind, HeightsPool, Tile};

/// Counted for each run of packed changes, on top of its bytes.
const RUN_OVERHEAD: usize = 96;

/// Changes that were packed together: which layers of which tiles, each at most once, and then their bytes.
struct Run {
    layers: Box<[(TileXY, ComponentKind)]>,
    bytes: Box<[u8]>,
}

#[derive(Default)]
pub(super) struct Changes {
    open: FxHashMap<(TileXY, ComponentKind), OpenChange>,
    /// Oldest first.
    packed: Vec<Run>,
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
            Entry::Vacant(entry) => entry.insert(OpenChange::new(before.layer(after.kind()), after)),
        };
        self.open_bytes += change.bytes();
    }

    /// Packs the open changes, and lets go of the tiles that they held.
    pub fn seal(&mut self, scratch: &mut Vec<u8>, pool: &mut HeightsPool) {
        if self.open.is_empty() {
            return;
        }
        let run = self.pack_open(scratch, pool);
        std::mem::take(&mut self.open).into_values().for_each(|change| change.recycle(pool));
        self.packed_bytes += size_of_val(&*run.layers) + run.bytes.len() + RUN_OVERHEAD;
        // Most strokes have one run, and a `Vec` would make room for four.
        self.packed.reserve_exact(usize::from(self.packed.is_empty()));
        self.packed.push(run);
        self.open_bytes = 0;
    }

    fn pack_open(&self, scratch: &mut Vec<u8>, pool: &mut HeightsPool) -> Run {
        scratch.clear();
        self.open.values().for_each(|change| change.pack(scratch, pool));
        Run { layers: self.open.keys().copied().collect(), bytes: scratch.as_slice().into() }
    }

    pub fn tiles(&self) -> impl Iterator<Item = TileXY> {
        self.packed.iter().flat_map(|run| &run.layers).chain(self.open.keys()).map(|layer| layer.0)
    }

    /// The sculpted tiles with these changes taken back, by ascending Y, then X.
    pub fn reversal(
        &self,
        ground: &Ground,
        grid: &TerrainGrid,
        pool: &mut HeightsPool,
    ) -> Result<Vec<(TileXY, Tile)>> {
        let (newest, mut tiles) = (self.pack_open(&mut Vec::new(), pool), BTreeMap::new());
        for run in self.packed.iter().chain([&newest]).rev() {
            let mut reader = Reader::new(&run.bytes);
            for &(at, kind) in &run.layers {
                let (_, tile) =
                    tiles.entry(at.row_major()).or_insert_with(|| (at, ground.tile(at).sculpted().clone()));
                *tile = tile.with(take_back(kind, &mut reader, (tile, Extent::of(grid, at)), pool)?);
            }
        }
        Ok(tiles.into_values().collect())
    }
}
