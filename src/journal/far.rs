//! Merges far rectangles down to the number that one publish may add.

use arrayvec::ArrayVec;

use super::{FAR_JOURNAL_MAX_PER_PUBLISH, FarChange};

const MAX_ENTRIES: usize = FAR_JOURNAL_MAX_PER_PUBLISH as usize;

/// Each merge is the cheapest among this many rectangles, which keeps the work linear in their number.
const CANDIDATES: usize = 2 * MAX_ENTRIES;

/// Gives `add` rectangles that cover `changes` and their levels, by ascending Y, then X.
#[inline]
pub(super) fn for_each_merged(mut changes: impl Iterator<Item = FarChange>, add: impl FnMut(FarChange)) {
    let mut few: ArrayVec<FarChange, MAX_ENTRIES> = changes.by_ref().take(MAX_ENTRIES).collect();
    if let Some(one_too_many) = changes.next() {
        few = merge(few.into_iter().chain([one_too_many]).chain(changes));
    }
    few.sort_by_key(|change| change.edit_tiles.min);
    few.into_iter().for_each(add);
}

fn merge(changes: impl Iterator<Item = FarChange>) -> ArrayVec<FarChange, MAX_ENTRIES> {
    let mut pool = Pool::default();
    for change in changes {
        if pool.changes.is_full() {
            pool.merge_cheapest_pair();
        }
        pool.insert(change);
    }
    while pool.changes.len() > MAX_ENTRIES {
        pool.merge_cheapest_pair();
    }
    pool.changes.into_iter().collect()
}

#[derive(Default)]
struct Pool {
    changes: ArrayVec<FarChange, CANDIDATES>,
    /// `growth[a][b]`, for `b < a`: the work that merging the two would add for readers.
    growth: [[f64; CANDIDATES]; CANDIDATES],
}

impl Pool {
    fn insert(&mut self, change: FarChange) {
        self.changes.push(change);
        self.measure(self.changes.len() - 1);
    }

    fn measure(&mut self, index: usize) {
        let change = self.changes[index];
        for (other_index, &other) in self.changes.iter().enumerate() {
            self.growth[index.max(other_index)][index.min(other_index)] =
                work(merged(change, other)) - work(change) - work(other);
        }
    }

    fn merge_cheapest_pair(&mut self) {
        let (mut min_growth, mut pair) = (f64::INFINITY, (1, 0));
        for later in 1..self.changes.len() {
            for (earlier, &growth) in self.growth[later][..later].iter().enumerate() {
                if growth < min_growth {
                    (min_growth, pair) = (growth, (later, earlier));
                }
            }
        }
        let (later, earlier) = pair;
        let removed = self.changes.swap_remove(later);
        self.changes[earlier] = merged(self.changes[earlier], removed);
        self.measure(earlier);
        if later < self.changes.len() {
            self.measure(later);
        }
    }
}

fn merged(a: FarChange, b: FarChange) -> FarChange {
    FarChange { edit_tiles: a.edit_tiles.union(b.edit_tiles), levels: a.levels | b.levels, padding: 0 }
}

/// How many tiles a reader of every level would refresh.
fn work(change: FarChange) -> f64 {
    change.edit_tiles.count() as f64 * f64::from(change.levels.count_ones())
}
