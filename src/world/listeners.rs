//! Callbacks that hear of each publish.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

use super::World;
use crate::grid::{Revision, TileRange};
use crate::journal::ChangeCause;
use crate::support::abi_types::Bool;

/// What a listener is told after a publish.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct GroundNotice {
    /// The revision of the snapshot that was just published.
    pub revision: Revision,
    /// The changed range. It is empty if the publish wrote no tile.
    pub changed: TileRange,
    /// Why the publish happened.
    pub cause: ChangeCause,
    /// The whole ground was replaced, and the journal reset.
    pub reset: Bool,
    /// Unused.
    pub padding: [u8; 6],
}

type Listener = Arc<dyn Fn(&GroundNotice) + Send + Sync>;

/// Listeners may add and remove listeners, themselves included, while they are being told.
#[derive(Default)]
pub(super) struct Listeners {
    by_rising_id: Mutex<Vec<(u64, Listener)>>,
    last_id: AtomicU64,
}

impl World {
    /// Calls `listener` after each publish, on the publishing thread. Returns an id for `remove_listener`.
    pub fn add_listener(&self, listener: impl Fn(&GroundNotice) + Send + Sync + 'static) -> u64 {
        let mut listeners = self.listeners.by_rising_id.lock();
        let id = self.listeners.last_id.fetch_add(1, Ordering::SeqCst) + 1;
        listeners.push((id, Arc::new(listener)));
        id
    }

    /// Whether there was such a listener. Once this returns, it is not called again.
    pub fn remove_listener(&self, id: u64) -> bool {
        self.remove_listeners(|held| held == id)
    }

    /// Counts one more of the host's own handles, as opposed to those of an authority or a call in progress.
    pub(crate) fn add_host_handle(&self) {
        self.host_handles.fetch_add(1, Ordering::Relaxed);
    }

    /// With its last handle the host loses the means to remove its listeners, so they go too.
    pub(crate) fn drop_host_handle(&self) {
        if self.host_handles.fetch_sub(1, Ordering::AcqRel) == 1 {
            self.remove_listeners(|_| true);
        }
    }

    fn remove_listeners(&self, is_removed: impl Fn(u64) -> bool) -> bool {
        let removed: Vec<_> =
            self.listeners.by_rising_id.lock().extract_if(.., |(id, _)| is_removed(*id)).collect();
        // Waits for a call that has begun on another thread, unless that call is itself waiting for this thread.
        drop(self.guarded.lock());
        !removed.is_empty()
    }
}

impl Listeners {
    /// Tells each listener that was there at the publish and still is, oldest first.
    pub fn tell(&self, notice: &GroundNotice) {
        let (mut told, newest) = (0, self.last_id.load(Ordering::SeqCst));
        while told < newest
            && let Some((id, listener)) = self.first_after(told).filter(|(id, _)| *id <= newest)
        {
            listener(notice);
            told = id;
        }
    }

    fn first_after(&self, told: u64) -> Option<(u64, Listener)> {
        let listeners = self.by_rising_id.lock();
        listeners.get(listeners.partition_point(|(id, _)| *id <= told)).cloned()
    }
}
