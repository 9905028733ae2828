//! Which tiles a reader holds, which of them are stale, and in what order to hand those out.
//!
//! Time is counted in tiles handed out. A stale tile is due after about twice as many as lie nearer than it does.
//! So near tiles go first, and yet digging without pause cannot hold back the rest for ever.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use rustc_hash::FxHashMap;

use super::reach::Reach;
use crate::grid::{TileRange, TileXY};
use crate::journal::GroundChangeWhat;

#[derive(Clone, Copy)]
struct Held {
    /// How long it may wait when stale.
    patience: u64,
    stale: GroundChangeWhat,
    stale_since: u64,
    was_handed_out: bool,
}

/// When a tile is due, then its row and column.
type Due = Reverse<(u64, (i32, i32))>;

impl Held {
    fn is_stale(&self) -> bool {
        self.stale != GroundChangeWhat::None
    }

    fn due(&self, tile: TileXY) -> Due {
        Reverse((self.stale_since + self.patience, tile.row_major()))
    }
}

#[derive(Default)]
pub(super) struct Backlog {
    held: FxHashMap<TileXY, Held>,
    /// Each stale tile, once.
    due: BinaryHeap<Due>,
    /// Given up by us, and not yet by the reader: each row and column.
    dropped: BTreeSet<(i32, i32)>,
    now: u64,
}

impl Backlog {
    /// Holds the tiles that these reaches call for. Those that are new lack `everything`.
    pub fn follow(&mut self, reaches: &[Reach], everything: GroundChangeWhat) {
        let mut held = FxHashMap::<_, Held>::default();
        for reach in reaches {
            for tile in reach.kept.iter() {
                let (across, down) = (tile.x.abs_diff(reach.centre.x), tile.y.abs_diff(reach.centre.y));
                let patience = 6 * reaches.len() as u64 * (u64::from(across).pow(2) + u64::from(down).pow(2));
                let known = held.get(&tile).copied().or_else(|| {
                    self.held.get(&tile).filter(|old| old.was_handed_out).map(|&old| Held { patience, ..old })
                });
                if let Some(known) = known {
                    held.insert(tile, Held { patience: patience.min(known.patience), ..known });
                } else if reach.wanted.contains(tile) {
                    let stale_since = self.held.get(&tile).map_or(self.now, |old| old.stale_since);
                    let was_handed_out = self.dropped.remove(&tile.row_major());
                    held.insert(tile, Held { patience, stale: everything, stale_since, was_handed_out });
                }
            }
        }
        let left = self.held.iter().filter(|(tile, old)| old.was_handed_out && !held.contains_key(tile));
        self.dropped.extend(left.map(|(tile, _)| tile.row_major()));
        self.due =
            held.iter().filter(|(_, held)| held.is_stale()).map(|(&tile, held)| held.due(tile)).collect();
        self.held = held;
    }

    /// Makes those of `tiles` that are held stale.
    pub fn mark(&mut self, tiles: TileRange, what: GroundChangeWhat) {
        let mut mark = |tile: TileXY, held: &mut Held| {
            if !held.is_stale() {
                held.stale_since = self.now;
                self.due.push(held.due(tile));
            }
            held.stale |= what;
        };
        if tiles.count() < self.held.len() as u64 {
            tiles
                .iter()
                .for_each(|tile| self.held.get_mut(&tile).into_iter().for_each(|held| mark(tile, held)));
        } else {
            self.held
                .iter_mut()
                .filter(|(tile, _)| tiles.contains(**tile))
                .for_each(|(&tile, held)| mark(tile, held));
        }
    }

    pub fn next_stale(&mut self) -> Option<(TileXY, GroundChangeWhat)> {
        let Reverse((_, (y, x))) = self.due.pop()?;
        let tile = TileXY::new(x, y);
        let held = self.held.get_mut(&tile)?;
        held.was_handed_out = true;
        self.now += 1;
        Some((tile, std::mem::take(&mut held.stale)))
    }

    pub fn next_dropped(&mut self) -> Option<TileXY> {
        self.dropped.pop_first().map(|(y, x)| TileXY::new(x, y))
    }

    pub fn stale_count(&self) -> usize {
        self.due.len()
    }
}
