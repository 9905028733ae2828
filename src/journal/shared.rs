//! The journal on its own, for an engine that keeps its own terrain.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::sync::{ArcSwap, AtomicU64, Mutex};
use super::view::Window;
use super::{ChangesRead, GroundChange, GroundCursor, GroundFilter, JournalView, Log, Publish};
use crate::grid::TerrainGrid;
use crate::support::error::Result;

/// Keeps a value off its neighbours' cache lines, so that polling readers do not slow the writer's lock.
#[repr(align(128))]
struct OwnCacheLine<T>(T);

/// A journal that any thread may publish to or read. Readers take no lock.
pub struct Journal {
    epoch: u64,
    window: ArcSwap<Window>,
    /// Lets a poll that finds nothing return without touching `window`.
    end: OwnCacheLine<AtomicU64>,
    log: OwnCacheLine<Mutex<Log>>,
}

impl Journal {
    /// An empty journal that keeps at least the newest `capacity` entries.
    pub fn new(grid: TerrainGrid, capacity: usize) -> Result<Self> {
        let log = Log::new(grid, capacity)?;
        Ok(Self {
            epoch: log.window().epoch,
            window: ArcSwap::new(log.window().clone()),
            end: OwnCacheLine(AtomicU64::new(log.end())),
            log: OwnCacheLine(Mutex::new(log)),
        })
    }

    /// Adds the entries of one publish. Readers see all of them or none.
    #[inline]
    pub fn publish(&self, publish: &Publish<'_>) -> Result<()> {
        self.write(|log| log.publish(publish))
    }

    /// Whether later publishes add far entries.
    pub fn set_far_data(&self, on: bool) {
        self.log.0.lock().far_data = on;
    }

    /// Forgets every entry, as a load must. Views that were taken before keep theirs.
    pub fn reset(&self) -> Result<()> {
        self.write(Log::reset)
    }

    /// The journal as of the newest publish.
    pub fn view(&self) -> JournalView {
        let window = self.window.load_full();
        JournalView { end: window.end(), window }
    }

    /// [`JournalView::changes_since`] on the newest view.
    #[inline]
    pub fn changes_since(&self, cursor: &mut GroundCursor, out: &mut [GroundChange]) -> ChangesRead {
        if self.is_at_end(cursor) {
            return ChangesRead::default();
        }
        let window = self.window.load();
        window.copy(window.end(), cursor, out)
    }

    /// [`JournalView::matching_changes_since`] on the newest view.
    pub fn matching_changes_since(
        &self,
        cursor: &mut GroundCursor,
        filter: &GroundFilter,
        out: &mut [GroundChange],
    ) -> ChangesRead {
        if self.is_at_end(cursor) {
            return ChangesRead::default();
        }
        let window = self.window.load();
        window.copy_matching(window.end(), cursor, filter, out)
    }

    #[inline(always)]
    fn is_at_end(&self, cursor: &GroundCursor) -> bool {
        cursor.epoch == self.epoch && cursor.position == self.end.0.load(Ordering::Acquire)
    }

    #[inline]
    fn write(&self, change: impl FnOnce(&mut Log) -> Result<()>) -> Result<()> {
        let mut log = self.log.0.lock();
        let window_before = Arc::as_ptr(log.window());
        change(&mut log)?;
        if Arc::as_ptr(log.window()) != window_before {
            self.window.store(log.window().clone());
        }
        self.end.0.store(log.end(), Ordering::Release);
        Ok(())
    }
}
