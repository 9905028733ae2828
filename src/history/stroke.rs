//! Everything that one stroke did.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::change::{OpenChange, take_back};
use crate::error::Result;
use crate::grid::{TerrainGrid, TileXY};
use crate::ground::layout::Extent;
use crate::ground::{Ground, HeightsPool, Layer, LayerKind, Tile};
use crate::reader::{Reader, write};

/// Counted for each run of packed changes, on top of its bytes.
const RUN_OVERHEAD: usize = 64;

#[derive(Default)]
pub(super) struct Changes {
    open: FxHashMap<(TileXY, LayerKind), OpenChange>,
    /// Oldest first. A run names each layer of each tile at most once.
    packed: Vec<Box<[u8]>>,
    pub open_bytes: usize,
    pub packed_bytes: usize,
}

impl Changes {
    #[inline]
    pub fn record(&mut self, at: TileXY, before: &Tile, after: Layer, pool: &mut HeightsPool) {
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
        scratch.clear();
        self.pack_open(scratch, pool);
        std::mem::take(&mut self.open).into_values().for_each(|change| change.recycle(pool));
        self.packed.push(scratch.as_slice().into());
        self.packed_bytes += scratch.len() + RUN_OVERHEAD;
        self.open_bytes = 0;
    }

    fn pack_open(&self, out: &mut Vec<u8>, pool: &mut HeightsPool) {
        for (&(at, kind), change) in &self.open {
            write(out, [at.x as u16, at.y as u16, kind as u16]);
            change.pack(out, pool);
        }
    }

    /// The sculpted tiles with these changes taken back, by ascending Y, then X.
    pub fn reversal(
        &self,
        ground: &Ground,
        grid: &TerrainGrid,
        pool: &mut HeightsPool,
    ) -> Result<Vec<(TileXY, Tile)>> {
        let mut newest = Vec::new();
        self.pack_open(&mut newest, pool);
        let mut tiles = BTreeMap::new();
        for run in self.packed.iter().map(|run| &**run).chain([&*newest]).rev() {
            let mut reader = Reader::new(run);
            while !reader.is_empty() {
                let [x, y, kind]: [u16; 3] = reader.read()?;
                let (at, kind) = (TileXY::new(x.into(), y.into()), LayerKind::ALL[usize::from(kind)]);
                let (_, tile) =
                    tiles.entry(at.row_major()).or_insert_with(|| (at, ground.tile(at).sculpted().clone()));
                *tile = tile.with(take_back(kind, &mut reader, (tile, Extent::of(grid, at)), pool)?);
            }
        }
        Ok(tiles.into_values().collect())
    }
}
