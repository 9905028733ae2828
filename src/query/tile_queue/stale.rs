//! Which tiles a reader holds, and which of them are stale.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::backlog::Backlog;
use super::reach::Reach;
use crate::grid::{TileRange, TileXY};
use crate::journal::GroundChangeWhat;

/// What has changed in a tile, and why.
#[derive(Clone, Copy, Default)]
pub(super) struct Staleness {
    pub what: GroundChangeWhat,
    pub edited: bool,
    pub streamed: bool,
}

struct Held {
    stale: Staleness,
    stale_since: u64,
    was_handed_out: bool,
}

/// About how many tiles are nearer to a point than this one is.
fn nearer(tile: TileXY, reaches: &[Reach]) -> u64 {
    let squared = |a: i32, b: i32| u64::from(a.abs_diff(b)).pow(2);
    let distances =
        reaches.iter().map(|reach| squared(tile.x, reach.centre.x) + squared(tile.y, reach.centre.y));
    3 * reaches.len() as u64 * distances.min().unwrap_or(0)
}

#[derive(Default)]
pub(super) struct StaleTiles {
    reaches: Vec<Reach>,
    held: FxHashMap<TileXY, Held>,
    /// Each stale tile, once.
    due: Backlog<TileXY>,
    /// Tiles that were handed out and are no longer wanted, until the reader is told.
    dropped: BTreeSet<TileXY>,
}

impl StaleTiles {
    /// Holds the tiles that these reaches call for. Those that are new lack `everything`.
    /// It visits the tiles that come, go or are stale, and no others.
    pub fn follow(&mut self, reaches: Vec<Reach>, everything: GroundChangeWhat) {
        if reaches == self.reaches {
            return;
        }
        let before = std::mem::replace(&mut self.reaches, reaches);
        let mut stale: Vec<_> = self.due.drain().collect();
        for index in 0..before.len().max(self.reaches.len()) {
            let [old, new] = [&before, &self.reaches].map(|all| all.get(index).copied().unwrap_or_default());
            for tile in outside(new.wanted, old.wanted) {
                self.held.entry(tile).or_insert_with(|| {
                    stale.push(tile);
                    let was_handed_out = self.dropped.remove(&tile);
                    Held {
                        stale: Staleness { what: everything, ..Staleness::default() },
                        stale_since: self.due.now(),
                        was_handed_out,
                    }
                });
            }
            for tile in outside(old.kept, new.kept) {
                if !self.reaches.iter().any(|reach| reach.kept.contains(tile))
                    && self.held.remove(&tile).is_some_and(|held| held.was_handed_out)
                {
                    self.dropped.insert(tile);
                }
            }
        }
        for tile in stale {
            if let Some(held) = self.held.get(&tile) {
                self.due.push(tile, held.stale_since, nearer(tile, &self.reaches));
            }
        }
    }

    /// Makes those of `tiles` that are held stale.
    pub fn mark(&mut self, tiles: TileRange, change: Staleness) {
        let mut mark = |tile: TileXY, held: &mut Held| {
            if held.stale.what == GroundChangeWhat::None {
                held.stale_since = self.due.now();
                self.due.push(tile, held.stale_since, nearer(tile, &self.reaches));
            }
            held.stale.what |= change.what;
            held.stale.edited |= change.edited;
            held.stale.streamed |= change.streamed;
        };
        if tiles.count() < self.held.len() as u64 {
            for tile in tiles.iter() {
                if let Some(held) = self.held.get_mut(&tile) {
                    mark(tile, held);
                }
            }
        } else {
            self.held
                .iter_mut()
                .filter(|(tile, _)| tiles.contains(**tile))
                .for_each(|(&tile, held)| mark(tile, held));
        }
    }

    pub fn next_stale(&mut self) -> Option<(TileXY, Staleness)> {
        let tile = self.due.pop()?;
        let held = self.held.get_mut(&tile)?;
        held.was_handed_out = true;
        Some((tile, std::mem::take(&mut held.stale)))
    }

    pub fn next_dropped(&mut self) -> Option<TileXY> {
        self.dropped.pop_first()
    }

    pub fn stale_count(&self) -> usize {
        self.due.len()
    }
}

/// The tiles of `range` that are not in `other`.
fn outside(range: TileRange, other: TileRange) -> impl Iterator<Item = TileXY> {
    let (TileRange { min, max }, both) = (range, range.intersection(other));
    let strips = if both.is_empty() {
        [range, TileRange::EMPTY, TileRange::EMPTY, TileRange::EMPTY]
    } else {
        [
            TileRange::new(min.x, min.y, max.x, both.min.y - 1),
            TileRange::new(min.x, both.min.y, both.min.x - 1, both.max.y),
            TileRange::new(both.max.x + 1, both.min.y, max.x, both.max.y),
            TileRange::new(min.x, both.max.y + 1, max.x, max.y),
        ]
    };
    strips.into_iter().flat_map(TileRange::iter)
}
