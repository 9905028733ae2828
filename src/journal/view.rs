//! Reading: cursors, and the journal as of one publish.

use std::sync::Arc;

use smart_default::SmartDefault;

use super::chunk::Chunk;
use super::{GroundChange, GroundChangeWhat};
use crate::grid::{TileRange, TileXY};
use crate::support::abi_types::Bool;

/// One reader's position in a journal. A new cursor is told to reset on its first read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct GroundCursor {
    /// Which journal the cursor has been reading.
    pub epoch: u64,
    /// How far it has read.
    pub position: u64,
}

/// What one read of the journal gave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct ChangesRead {
    /// How many entries were written to the buffer.
    pub count: usize,
    /// The cursor is new or too far behind, so rebuild everything from the snapshot. The cursor is now up to date.
    pub reset: Bool,
    /// The buffer filled up: read again for the rest.
    pub more: Bool,
    /// Unused.
    pub padding: [u8; 6],
}

/// Which changes a reader wants. The default lets every change through.
#[derive(Clone, Copy, Debug, SmartDefault, PartialEq, Eq)]
#[repr(C)]
pub struct GroundFilter {
    /// Only changes that touch these edit tiles.
    #[default(TileRange { min: TileXY { x: 0, y: 0 }, max: TileXY { x: 2_147_483_647, y: 2_147_483_647 } })]
    pub edit_tiles: TileRange,
    /// Only changes with one of these bits. `None` lets every kind of change through.
    pub what: GroundChangeWhat,
    /// Leaves out far entries, which repeat what the publish's first entry says.
    pub skip_far: Bool,
    /// Unused.
    pub padding: [u8; 2],
}

impl GroundFilter {
    /// The bits that the reader wants.
    #[inline]
    pub(crate) fn wanted(&self) -> GroundChangeWhat {
        if self.what == GroundChangeWhat::None { GroundChangeWhat::EVERY } else { self.what }
    }

    #[inline]
    fn passes(&self, entry: &GroundChange) -> bool {
        entry.what.intersects(self.wanted())
            && !self.edit_tiles.intersection(entry.edit_tiles).is_empty()
            && (entry.levels == 0 || !self.skip_far.get())
    }
}

/// The entries that are kept: a full chunk, then the one being written.
///
/// Positions count entries and never go back. A reset skips one, which leaves every older cursor behind.
pub(super) struct Window {
    pub epoch: u64,
    pub older: Option<Arc<Chunk>>,
    pub newer: Arc<Chunk>,
    /// The position of the first entry of `newer`.
    pub newer_start: u64,
}

impl Window {
    pub fn end(&self) -> u64 {
        self.newer_start + self.newer.entries().len() as u64
    }

    /// Reads up to position `end`. `take` gets each unread run of entries and returns how many it is done with.
    #[inline]
    pub fn read(
        &self,
        end: u64,
        cursor: &mut GroundCursor,
        mut take: impl FnMut(&[GroundChange]) -> usize,
    ) -> ChangesRead {
        let older = self.older.as_deref().map_or(&[][..], Chunk::entries);
        let start = self.newer_start - older.len() as u64;
        if cursor.epoch != self.epoch || cursor.position < start {
            *cursor = GroundCursor { epoch: self.epoch, position: end };
            return ChangesRead { reset: Bool::TRUE, ..ChangesRead::default() };
        }
        if cursor.position < self.newer_start {
            cursor.position += take(&older[(cursor.position - start) as usize..]) as u64;
        }
        if (self.newer_start..end).contains(&cursor.position) {
            let unread = (cursor.position - self.newer_start) as usize..(end - self.newer_start) as usize;
            cursor.position += take(&self.newer.entries()[unread]) as u64;
        }
        ChangesRead { more: (cursor.position < end).into(), ..ChangesRead::default() }
    }

    #[inline]
    pub fn copy(&self, end: u64, cursor: &mut GroundCursor, out: &mut [GroundChange]) -> ChangesRead {
        let mut count = 0;
        let read = self.read(end, cursor, |entries| {
            let taken = entries.len().min(out.len() - count);
            out[count..][..taken].copy_from_slice(&entries[..taken]);
            count += taken;
            taken
        });
        ChangesRead { count, ..read }
    }

    /// Stops only at a wanted entry that has no room, so `more` is never a false alarm.
    pub fn copy_matching(
        &self,
        end: u64,
        cursor: &mut GroundCursor,
        filter: &GroundFilter,
        out: &mut [GroundChange],
    ) -> ChangesRead {
        let mut count = 0;
        let read = self.read(end, cursor, |entries| {
            for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| filter.passes(entry)) {
                let Some(slot) = out.get_mut(count) else { return index };
                *slot = *entry;
                count += 1;
            }
            entries.len()
        });
        ChangesRead { count, ..read }
    }
}

/// The journal as of one publish. It never changes, however long it is held.
#[derive(Clone)]
pub struct JournalView {
    pub(super) window: Arc<Window>,
    pub(super) end: u64,
}

impl JournalView {
    /// Copies the entries after `cursor` into `out`, oldest first, and moves the cursor past them.
    #[inline]
    pub fn changes_since(&self, cursor: &mut GroundCursor, out: &mut [GroundChange]) -> ChangesRead {
        self.window.copy(self.end, cursor, out)
    }

    /// The same for the entries that match `filter`, which are not clipped to it. The cursor moves past the others too.
    pub fn matching_changes_since(
        &self,
        cursor: &mut GroundCursor,
        filter: &GroundFilter,
        out: &mut [GroundChange],
    ) -> ChangesRead {
        self.window.copy_matching(self.end, cursor, filter, out)
    }
}
