//! A direct-mapped cache of what was worked out from the features, for the tiles that brushes are working on.

use crate::grid::TileXY;

/// Tiles this far apart share a slot, so memory has a limit, and neighbours never compete.
const SLOTS_PER_SIDE: usize = 32;

/// A tile's value is good for as long as its key stays the same.
pub(crate) struct TileCache<Key, Value> {
    /// Empty until it is first used.
    slots: Vec<Option<Box<(TileXY, Key, Value)>>>,
}

impl<Key, Value> Default for TileCache<Key, Value> {
    fn default() -> Self {
        Self { slots: Vec::new() }
    }
}

impl<Key: PartialEq, Value> TileCache<Key, Value> {
    pub fn get_or_make(&mut self, at: TileXY, key: Key, make: impl FnOnce() -> Value) -> &Value {
        self.slots.resize_with(SLOTS_PER_SIDE * SLOTS_PER_SIDE, || None);
        let slot =
            &mut self.slots[at.y as usize % SLOTS_PER_SIDE * SLOTS_PER_SIDE + at.x as usize % SLOTS_PER_SIDE];
        if slot.as_ref().is_some_and(|held| held.0 != at || held.1 != key) {
            *slot = None;
        }
        &slot.get_or_insert_with(|| Box::new((at, key, make()))).2
    }
}
