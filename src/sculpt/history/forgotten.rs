//! The ids of strokes that were forgotten while open, so that their later steps cannot pass for a whole stroke.

use std::collections::BTreeMap;

use smart_default::SmartDefault;

/// Counted for each range: its share of a tree whose nodes may be half empty.
const RANGE_BYTES: usize = 20;
const MIN_RANGES: usize = 16;
const DEFAULT_RANGES: usize = 256;

/// A set of ids in bounded memory. It never loses an id, but when full it takes in ids that lie between its own.
#[derive(SmartDefault)]
pub(crate) struct ForgottenIds {
    /// The first and last id of each range.
    ranges: BTreeMap<u32, u32>,
    #[default(DEFAULT_RANGES)]
    max_ranges: usize,
}

impl ForgottenIds {
    pub fn within(bytes: usize) -> Self {
        Self { ranges: BTreeMap::new(), max_ranges: (bytes / RANGE_BYTES).max(MIN_RANGES) }
    }

    pub fn bytes(&self) -> usize {
        self.ranges.len() * RANGE_BYTES
    }

    pub fn contains(&self, id: u32) -> bool {
        self.range_of(id).is_some()
    }

    fn range_of(&self, id: u32) -> Option<(u32, u32)> {
        self.ranges
            .range(..=id)
            .next_back()
            .map(|(&first, &last)| (first, last))
            .filter(|&(_, last)| id <= last)
    }

    pub fn insert(&mut self, id: u32) {
        if self.contains(id) {
            return;
        }
        let first = id.checked_sub(1).and_then(|below| self.range_of(below)).map_or(id, |(first, _)| first);
        let last = id.checked_add(1).and_then(|above| self.ranges.remove(&above)).unwrap_or(id);
        self.ranges.insert(first, last);
        self.keep_to_size();
    }

    pub fn remove(&mut self, id: u32) {
        let Some((first, last)) = self.range_of(id) else { return };
        self.ranges.remove(&first);
        if first < id {
            self.ranges.insert(first, id - 1);
        }
        if id < last {
            self.ranges.insert(id + 1, last);
        }
        self.keep_to_size();
    }

    /// Closes the narrowest quarter of the gaps, lowest first. Ids that count up have their future in the widest.
    fn keep_to_size(&mut self) {
        if self.ranges.len() <= self.max_ranges {
            return;
        }
        let neighbours = self.ranges.values().zip(self.ranges.keys().skip(1));
        let mut gaps: Vec<_> = neighbours.map(|(&last, &next)| (next - last, next)).collect();
        let (narrowest, ..) = gaps.select_nth_unstable(self.max_ranges / 4);
        for (_, next) in narrowest {
            if let Some(last) = self.ranges.remove(next)
                && let Some((_, below)) = self.ranges.range_mut(..*next).next_back()
            {
                *below = last;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn it_is_exact_while_it_has_room_and_never_loses_an_id() {
        for (bytes, is_exact) in [(1 << 20, true), (400, false)] {
            let (mut dice, mut ids, mut model) =
                (fastrand::Rng::with_seed(1), ForgottenIds::within(bytes), BTreeSet::new());
            for _ in 0..3000 {
                let id = dice.u32(..200).wrapping_sub(100);
                if dice.bool() {
                    ids.insert(id);
                    model.insert(id);
                } else {
                    ids.remove(id);
                    model.remove(&id);
                }
                assert!(ids.bytes() <= bytes && model.iter().all(|&id| ids.contains(id)));
                assert!(
                    !is_exact
                        || (-101..101).all(|id| ids.contains(id as u32) == model.contains(&(id as u32)))
                );
            }
        }
    }
}
