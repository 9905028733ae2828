//! The writer's side of a journal.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use super::chunk::{Chunk, ChunkWriter};
use super::view::Window;
use super::{FAR_JOURNAL_MAX_PER_PUBLISH, GroundChange, JournalView, Publish};
use crate::grid::{Revision, TerrainGrid, TileRange};
use crate::support::error::{Result, ensure};

/// How many of the newest entries a world keeps unless told otherwise.
pub const DEFAULT_JOURNAL_CAPACITY: usize = 4096;
/// The largest capacity that a journal takes.
pub const MAX_JOURNAL_CAPACITY: usize = 16_777_216;

/// The changed range, the features and the far entries. A publish is never split between chunks.
const MAX_PER_PUBLISH: usize = 2 + FAR_JOURNAL_MAX_PER_PUBLISH as usize;

/// A journal starts this small, so that a large capacity costs nothing until it is used.
const FIRST_ROOM: usize = 2 * MAX_PER_PUBLISH;

/// Turns publishes into entries. Holds at most two chunks, each a little over the capacity.
pub(crate) struct Log {
    grid: TerrainGrid,
    map: TileRange,
    capacity: usize,
    pub far_data: bool,
    last_revision: Option<Revision>,
    writer: ChunkWriter,
    window: Arc<Window>,
}

impl Log {
    pub fn new(grid: TerrainGrid, capacity: usize) -> Result<Self> {
        grid.validate()?;
        ensure!(
            capacity <= MAX_JOURNAL_CAPACITY,
            TooLarge,
            "a journal capacity of {capacity} entries is past the limit of {MAX_JOURNAL_CAPACITY}"
        );
        let capacity = capacity.max(MAX_PER_PUBLISH);
        let writer = ChunkWriter::with_room_for(FIRST_ROOM)?;
        // Random rather than counted, so that two copies of the library in one process cannot collide.
        let epoch = RandomState::new().hash_one(()) | 1;
        let window = Arc::new(Window { epoch, older: None, newer: writer.chunk().clone(), newer_start: 0 });
        Ok(Self { grid, map: grid.tiles(), capacity, far_data: false, last_revision: None, writer, window })
    }

    /// After this, the next publish cannot run out of memory.
    #[inline]
    pub fn reserve(&mut self) -> Result<()> {
        if self.writer.len() + MAX_PER_PUBLISH > self.writer.room() { self.make_room() } else { Ok(()) }
    }

    #[inline]
    pub fn publish(&mut self, publish: &Publish<'_>) -> Result<()> {
        publish.validate(self.last_revision)?;
        self.reserve()?;
        let Publish { revision, cause, .. } = *publish;
        let seq = if cause.is_local() { 0 } else { publish.seq };
        publish.for_each_entry(self.map, self.far_data, |edit_tiles, what, levels| {
            let (min, max) = self.grid.corners(edit_tiles);
            self.writer.push(GroundChange {
                revision,
                seq,
                edit_tiles,
                min,
                max,
                cause,
                what,
                levels,
                padding: 0,
            });
        });
        self.writer.commit();
        self.last_revision = Some(revision);
        Ok(())
    }

    /// Forgets every entry, and leaves every cursor behind.
    pub fn reset(&mut self) -> Result<()> {
        self.switch_to(ChunkWriter::with_room_for(FIRST_ROOM)?, None, self.end() + 1);
        self.last_revision = None;
        Ok(())
    }

    pub fn view(&self) -> JournalView {
        JournalView { window: self.window.clone(), end: self.end() }
    }

    /// Brings `view` up to date, usually without touching a reference count.
    pub fn refresh(&self, view: &mut JournalView) {
        if Arc::ptr_eq(&view.window, &self.window) {
            view.end = self.end();
        } else {
            *view = self.view();
        }
    }

    pub(super) fn window(&self) -> &Arc<Window> {
        &self.window
    }

    pub(super) fn end(&self) -> u64 {
        self.window.newer_start + self.writer.len() as u64
    }

    /// Moves to a chunk twice the size or, once it holds the capacity, starts the next.
    #[cold]
    fn make_room(&mut self) -> Result<()> {
        let mut next =
            ChunkWriter::with_room_for((2 * self.writer.room()).min(self.capacity + MAX_PER_PUBLISH))?;
        let full = self.writer.chunk().clone();
        if self.writer.len() >= self.capacity {
            self.switch_to(next, Some(full), self.end());
        } else {
            full.entries().iter().for_each(|&entry| next.push(entry));
            next.commit();
            self.switch_to(next, self.window.older.clone(), self.window.newer_start);
        }
        Ok(())
    }

    fn switch_to(&mut self, writer: ChunkWriter, older: Option<Arc<Chunk>>, newer_start: u64) {
        self.window =
            Arc::new(Window { epoch: self.window.epoch, older, newer: writer.chunk().clone(), newer_start });
        self.writer = writer;
    }
}
