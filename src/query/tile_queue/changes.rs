//! What the journal has made stale.

use crate::grid::TileRange;
use crate::journal::{ChangeCause, FAR_ALL_LEVELS, GroundChange, GroundChangeWhat as What, GroundCursor};
use crate::query::Snapshot;

/// Some tiles that may have changed, at some far levels.
#[derive(Clone, Copy)]
pub(in crate::query) struct Change {
    pub edit_tiles: TileRange,
    pub what: What,
    pub levels: u16,
    /// After a reset there is none: anything may have happened.
    pub cause: Option<ChangeCause>,
}

/// Gives `take` each change since the cursor. A new cursor gets none, since its reader has yet to build anything.
pub(in crate::query) fn read_changes(
    ground: &Snapshot,
    cursor: &mut GroundCursor,
    mut take: impl FnMut(Change),
) {
    let mut give = |entry: &GroundChange, what: What, levels: u16| {
        take(Change { edit_tiles: entry.edit_tiles, what, levels, cause: Some(entry.cause) });
    };
    // A publish's far entries say more exactly where heights moved, and at which levels. So its first entry's
    // `Heights` bit is held back, and is used only if no far entry follows.
    let (mut held_back, mut is_reset): (Option<GroundChange>, _) = (None, false);
    let mut entries = [GroundChange::default(); 8];
    loop {
        let is_first = *cursor == GroundCursor::default();
        let read = ground.journal().changes_since(cursor, &mut entries);
        is_reset |= read.reset.get() && !is_first;
        for entry in &entries[..read.count] {
            if let Some(first) = held_back.take_if(|first| first.revision != entry.revision) {
                give(&first, What::Heights, FAR_ALL_LEVELS);
            }
            if entry.levels == 0 {
                give(entry, What(entry.what.0 & !What::Heights.0), FAR_ALL_LEVELS);
                held_back = held_back.or(entry.what.intersects(What::Heights).then_some(*entry));
            } else {
                held_back = None;
                give(entry, What::Heights, entry.levels);
            }
        }
        if !read.more.get() {
            break;
        }
    }
    if let Some(first) = held_back {
        give(&first, What::Heights, FAR_ALL_LEVELS);
    }
    if is_reset {
        take(Change {
            edit_tiles: ground.grid().tiles(),
            what: What::EVERY,
            levels: FAR_ALL_LEVELS,
            cause: None,
        });
    }
}
