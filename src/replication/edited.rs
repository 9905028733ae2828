//! Which tiles have been edited, for the ceiling on a server's memory.

use crate::grid::{TileRange, TileXY};
use crate::snapshot::Snapshot;

/// A bit for each tile of the map. Every step asks about its tiles, and a hash set's cache misses would show.
pub(super) struct EditedArea {
    map: TileRange,
    bits: Vec<u64>,
    count: usize,
}

impl EditedArea {
    pub fn of(snapshot: &Snapshot) -> Self {
        let map = snapshot.grid().tiles();
        let mut area = Self { map, bits: vec![0; map.count().div_ceil(64) as usize], count: 0 };
        snapshot.edited_tiles().into_iter().for_each(|at| area.insert(at));
        area
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Whether the tile is on the map and has not been edited.
    #[inline]
    pub fn lacks(&self, at: TileXY) -> bool {
        self.place_of(at).is_some_and(|(word, bit)| self.bits[word] & bit == 0)
    }

    pub fn insert(&mut self, at: TileXY) {
        self.count += usize::from(self.lacks(at));
        if let Some((word, bit)) = self.place_of(at) {
            self.bits[word] |= bit;
        }
    }

    #[inline]
    fn place_of(&self, at: TileXY) -> Option<(usize, u64)> {
        self.map.position_of(at).map(|index| (index / 64, 1 << (index % 64)))
    }
}
